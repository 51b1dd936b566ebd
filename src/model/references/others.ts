import { list, record, text, Untyped } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { groupOf, Resource } from '../../manifest/resource';
import { ARGO } from '../ecosystems/argo-cd';
import { ANY_NAME } from '../ecosystems/ecosystem';
import { customKinds, described } from '../knowledge';
import { ObjectIndex } from '../object-index';
import { addressesOf } from '../placeholders';
import { referToCa } from './certificates';
import { Address, ANY_NAMESPACE, Kind, Refer, SERVICE } from './reference';

export const ADMISSION = 'admissionregistration.k8s.io';
export const RBAC = 'rbac.authorization.k8s.io';

export function admissionConfigurations(objects: ObjectIndex): Resource[] {
  return [
    ...objects.ofKind(ADMISSION, 'MutatingWebhookConfiguration'),
    ...objects.ofKind(ADMISSION, 'ValidatingWebhookConfiguration'),
  ];
}

/** What the API server calls. */
function ofExtensions(objects: ObjectIndex, refer: Refer): void {
  const calls = (from: Resource, service: Untyped, holder?: Untyped): void => {
    const details = {
      namespace: service?.namespace,
      port: service?.port,
      holder,
      optional: holder?.failurePolicy === 'Ignore',
    };
    refer(from, 'server', SERVICE, service?.name, 'service', details);
  };
  for (const configuration of admissionConfigurations(objects)) {
    for (const entry of list(configuration.body.webhooks)) calls(configuration, entry?.clientConfig?.service, entry);
    referToCa(configuration, refer);
  }
  for (const api of objects.ofKind('apiregistration.k8s.io', 'APIService')) {
    calls(api, api.body.spec?.service);
    referToCa(api, refer);
  }
  for (const crd of objects.ofKind('apiextensions.k8s.io', 'CustomResourceDefinition'))
    calls(crd, crd.body.spec?.conversion?.webhook?.clientConfig?.service);
}

/** Whether an API group may have a kind of autoscaler. */
export function mayAutoscale(group: string): boolean {
  return group === 'autoscaling' || !isBuiltInGroup(group);
}

/** The workload that an autoscaler of any make points at. */
export function scaleTargetOf({ group, kind, body }: Resource): Untyped {
  if (!mayAutoscale(group)) return undefined;
  return (
    body.spec?.scaleTargetRef ?? (kind === 'VerticalPodAutoscaler' ? body.spec?.targetRef : undefined) ?? undefined
  );
}

/** What an autoscaler scales. The defaults are KEDA's. */
export function scaledBy(autoscaler: Resource): Address | undefined {
  const target = scaleTargetOf(autoscaler);
  if (!target) return undefined;
  const [group, kind] = [groupOf(text(target.apiVersion) || 'apps/v1'), text(target.kind) || 'Deployment'];
  return { group, kind, namespace: autoscaler.namespace, name: text(target.name) };
}

function metricsApisOf({ body }: Resource): string[] {
  const types = list(body.spec?.metrics).map((metric) => text(metric?.type));
  return (types.length > 0 ? types : ['Resource']).map((type) =>
    type.endsWith('Resource') ? 'metrics.k8s.io' : `${type === 'External' ? 'external' : 'custom'}.metrics.k8s.io`,
  );
}

function ofAutoscalers(objects: ObjectIndex, refer: Refer): void {
  for (const autoscaler of objects.ofKind('autoscaling', 'HorizontalPodAutoscaler')) {
    for (const api of new Set(metricsApisOf(autoscaler)))
      refer(autoscaler, 'metrics-api', ['apiregistration.k8s.io', 'APIService'], api, 'metrics');
  }
  for (const resources of objects.kinds.filter(([{ group }]) => mayAutoscale(group))) {
    for (const autoscaler of resources) {
      const scaled = scaledBy(autoscaler);
      if (scaled) refer(autoscaler, 'scale-target', [scaled.group, scaled.kind], scaled.name, 'scaleTargetRef');
    }
  }
}

/** The Applications and the ApplicationSets. */
export function applicationsIn(objects: ObjectIndex): Resource[] {
  return [...objects.ofKind(ARGO, 'Application'), ...objects.ofKind(ARGO, 'ApplicationSet')];
}

/** The spec of an Application, or of those that an ApplicationSet makes. */
export function applicationSpecOf({ kind, body }: Resource): Untyped {
  return kind === 'Application' ? body.spec : body.spec?.template?.spec;
}

/** Undefined for a name that several namespaces have. */
function projectsByName(objects: ObjectIndex): Map<unknown, Resource | undefined> {
  const projects = new Map<unknown, Resource | undefined>();
  for (const project of objects.ofKind(ARGO, 'AppProject'))
    projects.set(project.name, projects.has(project.name) ? undefined : project);
  return projects;
}

/** The project that this name means in an Application, or in one that a set generates. */
export function projectNamed(objects: ObjectIndex, { namespace }: Resource, name: unknown): Resource | undefined {
  return objects.find(ARGO, 'AppProject', objects.view(projectsByName).get(name)?.namespace ?? namespace, name);
}

function ofApplications(objects: ObjectIndex, refer: Refer): void {
  const projects = objects.view(projectsByName);
  for (const application of applicationsIn(objects)) {
    const name = applicationSpecOf(application)?.project;
    // With Applications in any namespace, the project is in Argo CD's namespace and not the Application's.
    const details = { namespace: projects.get(name)?.namespace, optional: name === 'default' };
    refer(application, 'project', [ARGO, 'AppProject'], name, 'project', details);
  }
}

export function policyBindings(objects: ObjectIndex): Resource[] {
  return ['Validating', 'Mutating'].flatMap((kind) => objects.ofKind(ADMISSION, `${kind}AdmissionPolicyBinding`));
}

function ofPolicyBinding(objects: ObjectIndex, binding: Resource, refer: Refer): void {
  const { policyName, paramRef } = record(binding.body.spec);
  const policyKind = binding.kind.replace(/Binding$/, '');
  refer(binding, 'policy', [ADMISSION, policyKind], policyName, 'policyName');
  const { apiVersion, kind } = record(objects.find(ADMISSION, policyKind, '', policyName)?.body.spec?.paramKind);
  const details = {
    namespace: text(paramRef?.namespace) || ANY_NAMESPACE,
    optional: paramRef?.parameterNotFoundAction === 'Allow',
    holder: paramRef,
  };
  if (kind)
    refer(
      binding,
      'parameter',
      [groupOf(text(apiVersion)), text(kind)],
      paramRef?.name || (paramRef?.selector && ANY_NAME),
      'paramRef',
      details,
    );
}

/** The Gateway API's convention, which meshes follow too. Other kinds that have such a field give an `apiVersion`. */
function ofAttachedPolicies(objects: ObjectIndex, refer: Refer): void {
  for (const policies of objects.view(customKinds)) {
    for (const policy of policies) {
      const { targetRef, targetRefs } = record(policy.body.spec);
      if (!targetRef && !targetRefs) continue;
      for (const target of [targetRef, ...list(targetRefs)].filter((each) => each?.kind && !each.apiVersion)) {
        const kind: Kind = [target.group === 'core' ? '' : text(target.group), text(target.kind)];
        const details = { namespace: target.namespace, optional: true, holder: target };
        refer(policy, 'policy-target', kind, target.name, target === targetRef ? 'targetRef' : 'targetRefs', details);
      }
    }
  }
}

function ofBinding(binding: Resource, refer: Refer): void {
  const { roleRef, subjects } = binding.body;
  refer(binding, 'role', [RBAC, text(roleRef?.kind)], roleRef?.name, 'roleRef');
  list(subjects).forEach((subject) => {
    const kind: Kind = [subject?.kind === 'ServiceAccount' ? '' : RBAC, text(subject?.kind)];
    refer(binding, 'subject', kind, subject?.name, 'subjects', { namespace: subject?.namespace, optional: true });
  });
}

export function referencesOfOthers(objects: ObjectIndex, refer: Refer): void {
  for (const binding of policyBindings(objects)) ofPolicyBinding(objects, binding, refer);
  ofExtensions(objects, refer);
  ofAutoscalers(objects, refer);
  ofApplications(objects, refer);
  ofAttachedPolicies(objects, refer);
  for (const kind of ['RoleBinding', 'ClusterRoleBinding'])
    objects.ofKind(RBAC, kind).forEach((binding) => ofBinding(binding, refer));
  for (const { resource, facts } of objects.view(described)) {
    for (const related of facts.needs ?? []) {
      for (const { group, kind, namespace, name } of addressesOf(related, resource))
        refer(resource, 'need', [group, kind], name, related.name, { namespace });
    }
  }
}
