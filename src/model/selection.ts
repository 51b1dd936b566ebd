// What picks pods, Services or routes by their labels, and what it picks.
import { isRecord, list, record, Untyped } from '../manifest/json';
import { labelsOf, nextNamespace, Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { GATEWAY_API } from './ecosystems/gateways';
import { customKinds } from './knowledge';
import { LabelIndex } from './label-index';
import { keyedView, ObjectIndex } from './object-index';
import { workloads } from './workloads';

/** An object, or the pods of a workload. */
export interface Labelled {
  readonly resource: Resource;
  readonly labels: Readonly<Record<string, unknown>>;
}

export const PODS = '/Pod';
export const SERVICES = '/Service';

export interface Selection {
  readonly from: Resource;
  /** As `group/Kind`. */
  readonly of: string;
  /** A label selector, with `matchLabels` and `matchExpressions`. */
  readonly selector: Untyped;
  /** `*` is any. */
  readonly namespaces: readonly string[];
  /** It picks those that a policy lets in or out, and not those that it is for. */
  readonly isPeer?: boolean;
}

export const MONITORING = 'monitoring.coreos.com';

const SELECTING: readonly (readonly [group: string, kind: string, of: string, field: string])[] = [
  ['', 'Service', PODS, 'selector'],
  ['policy', 'PodDisruptionBudget', PODS, 'selector'],
  ['networking.k8s.io', 'NetworkPolicy', PODS, 'podSelector'],
  ['cilium.io', 'CiliumNetworkPolicy', PODS, 'endpointSelector'],
  ['security.istio.io', 'AuthorizationPolicy', PODS, 'selector'],
  [MONITORING, 'PodMonitor', PODS, 'selector'],
  [MONITORING, 'ServiceMonitor', SERVICES, 'selector'],
];

function namespacesOf({ group, namespace, body }: Resource): readonly string[] {
  const { any, matchNames } = record(group === MONITORING ? body.spec.namespaceSelector : undefined);
  return any ? ['*'] : list(matchNames).length > 0 ? matchNames : [namespace];
}

function peersOf(from: Resource): Selection[] {
  const { ingress, egress } = record(from.body.spec);
  return [...list(ingress), ...list(egress)]
    .flatMap((rule) => list(rule?.from ?? rule?.to))
    .filter((peer) => peer?.podSelector && !peer.namespaceSelector)
    .map(({ podSelector: selector }) => ({ from, of: PODS, selector, namespaces: [from.namespace], isPeer: true }));
}

/** How a policy of the Gateway API's kind picks its routes and Gateways, where it does not name them. */
export function targetSelectionsOf(from: Resource): Selection[] {
  return list(from.body.spec?.targetSelectors)
    .filter(isRecord)
    .map((selector) => ({
      from,
      of: `${selector.group ?? GATEWAY_API}/${selector.kind}`,
      selector,
      namespaces: [from.namespace],
    }));
}

/** The selectors of the objects that an install applies. */
export function selections(objects: ObjectIndex): Selection[] {
  const found: Selection[] = [];
  for (const [group, kind, of, field] of SELECTING) {
    objects.ofKind(group, kind).forEach((from) => {
      const written = from.body.spec?.[field];
      if (!written || from.body.spec.type === 'ExternalName' || !isApplied(objects, from)) return;
      const selector = kind === 'Service' ? { matchLabels: written } : written;
      found.push({ from, of, selector, namespaces: namespacesOf(from) });
      if (kind === 'NetworkPolicy') peersOf(from).forEach((peer) => found.push(peer));
    });
  }
  const policies = objects.view(customKinds).filter(([{ kind }]) => kind.endsWith('Policy'));
  return found.concat(policies.flat().flatMap((each) => (isApplied(objects, each) ? targetSelectionsOf(each) : [])));
}

export const labelled = keyedView((objects, of: string): Labelled[] =>
  of === PODS
    ? objects.view(workloads).map(({ resource, podLabels }) => ({ resource, labels: podLabels }))
    : objects
        .ofKind(...(of.split('/') as [string, string]))
        .map((resource) => ({ resource, labels: labelsOf(resource.body) })),
);

const byNamespace = keyedView(
  (objects, of: string) =>
    new LabelIndex(
      labelled(objects, of),
      ({ resource }) => resource.namespace,
      ({ labels }) => labels,
    ),
);
const anywhere = keyedView(
  (objects, of: string) =>
    new LabelIndex(
      labelled(objects, of),
      () => '*',
      ({ labels }) => labels,
    ),
);

/** What the input has that a selection picks, whether it runs or not. */
export function selected(objects: ObjectIndex, { of, selector, namespaces }: Selection): Labelled[] {
  return namespaces.flatMap((namespace) => {
    if (namespace === '*') return anywhere(objects, of).matching(namespace, selector);
    const found = byNamespace(objects, of).matching(namespace, selector);
    return found.length > 0 ? found : byNamespace(objects, of).matching(nextNamespace(namespace), selector);
  });
}
