// What may fill in a pod's fields before the cluster judges it.
import { list } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { customKinds } from './knowledge';
import { keyedView, ObjectIndex } from './object-index';
import { podTemplateOf } from './pods';
import { allReferences } from './references';
import { ADMISSION } from './references/others';
import { targetOf } from './resolve';
import { selectsSubject, subjectOf } from './selectors';
import { creates } from './webhooks';
import { Workload } from './workloads';

export type PodPart = 'securityContext' | 'resources';

const MENTIONS: Record<PodPart, RegExp> = { securityContext: /securityContext/, resources: /\b(limits|requests)\b/ };

function mutationsOf({ group, kind, body: { spec } }: Resource): unknown {
  if (group === 'kyverno.io') return list(spec?.rules).map((rule) => [rule?.mutate, rule?.generate]);
  return group === 'mutations.gatekeeper.sh' || /^(Namespaced)?(Mutating|Generating).*Policy$/.test(kind) ? spec : '';
}

/** Whether the cluster is set up to fill in this part: by a policy, or by OpenShift's security context constraints. */
export const isFilledIn = keyedView((objects, part: PodPart): boolean => {
  const custom = objects.view(customKinds).flat();
  const policies = custom.concat(objects.ofKind(ADMISSION, 'MutatingAdmissionPolicy'));
  if (policies.some((policy) => MENTIONS[part].test(JSON.stringify(mutationsOf(policy) ?? '')))) return true;
  // A tenant's resource or a project's template may bring a LimitRange.
  const bringsRange = ({ group, body }: Resource): boolean =>
    group !== 'argoproj.io' && /limitRange/i.test(JSON.stringify(body));
  if (part === 'resources') return custom.some(bringsRange);
  const isOfOpenShift = ({ group, body: { metadata } }: Resource): boolean =>
    [group, ...Object.keys({ ...metadata?.labels, ...metadata?.annotations })].some((key) =>
      /(^|\.)openshift\.io(\/|$)/.test(key),
    );
  return custom.concat(objects.ofKind('', 'Namespace')).some(isOfOpenShift);
});

function webhooksOnPods(objects: ObjectIndex): { configuration: Resource; entry: unknown }[] {
  return objects.ofKind(ADMISSION, 'MutatingWebhookConfiguration').flatMap((configuration) =>
    list(configuration.body.webhooks)
      .filter((entry) => list(entry?.rules).some((rule) => creates(rule, '', 'pods')))
      .map((entry) => ({ configuration, entry })),
  );
}

function verticalAutoscalers(objects: ObjectIndex): Map<Resource | undefined, Resource> {
  const active = allReferences(objects, 'scale-target').filter(
    ({ from }) => from.kind === 'VerticalPodAutoscaler' && from.body.spec.updatePolicy?.updateMode !== 'Off',
  );
  return new Map(active.map((reference) => [targetOf(objects, reference), reference.from]));
}

/** Something that sees the pod first, and of which we cannot tell what it does. The operator of a custom kind is one. */
export function mutatorOf(objects: ObjectIndex, { resource, podLabels }: Workload, part: PodPart): string | undefined {
  if (!podTemplateOf(resource.body)) return 'its operator';
  const subject = subjectOf(objects, resource, podLabels);
  const mutator =
    (part === 'resources' && objects.view(verticalAutoscalers).get(resource)) ||
    objects.view(webhooksOnPods).find(({ entry }) => selectsSubject(entry, subject))?.configuration;
  return mutator && `${mutator.kind}/${mutator.name}`;
}
