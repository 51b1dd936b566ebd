// What picks pods or Services by their labels, and what it picks.
import { list, record, Untyped } from '../manifest/json';
import { labelsOf, nextNamespace, Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { LabelIndex } from './label-index';
import { keyedView, ObjectIndex } from './object-index';
import { workloads } from './workloads';

/** A Service, or the pods of a workload. */
export interface Labelled {
  readonly resource: Resource;
  readonly labels: Readonly<Record<string, unknown>>;
}

export interface Selection {
  readonly from: Resource;
  readonly of: 'pods' | 'Services';
  /** A label selector, with `matchLabels` and `matchExpressions`. */
  readonly selector: Untyped;
  /** `*` is any. */
  readonly namespaces: readonly string[];
}

export const MONITORING = 'monitoring.coreos.com';

const SELECTING: readonly (readonly [group: string, kind: string, of: Selection['of'], field: string])[] = [
  ['', 'Service', 'pods', 'selector'],
  ['policy', 'PodDisruptionBudget', 'pods', 'selector'],
  ['networking.k8s.io', 'NetworkPolicy', 'pods', 'podSelector'],
  ['cilium.io', 'CiliumNetworkPolicy', 'pods', 'endpointSelector'],
  ['security.istio.io', 'AuthorizationPolicy', 'pods', 'selector'],
  [MONITORING, 'PodMonitor', 'pods', 'selector'],
  [MONITORING, 'ServiceMonitor', 'Services', 'selector'],
];

function namespacesOf({ group, namespace, body }: Resource): readonly string[] {
  const { any, matchNames } = record(group === MONITORING ? body.spec.namespaceSelector : undefined);
  return any ? ['*'] : list(matchNames).length > 0 ? matchNames : [namespace];
}

/** Each object that an install applies and that has a selector. */
export function selections(objects: ObjectIndex): Selection[] {
  const found: Selection[] = [];
  for (const [group, kind, of, field] of SELECTING) {
    objects.ofKind(group, kind).forEach((from) => {
      const written = from.body.spec?.[field];
      if (!written || from.body.spec.type === 'ExternalName' || !isApplied(objects, from)) return;
      const selector = kind === 'Service' ? { matchLabels: written } : written;
      found.push({ from, of, selector, namespaces: namespacesOf(from) });
    });
  }
  return found;
}

export function labelled(objects: ObjectIndex, of: Selection['of']): Labelled[] {
  return of === 'pods'
    ? objects.view(workloads).map(({ resource, podLabels }) => ({ resource, labels: podLabels }))
    : objects.ofKind('', 'Service').map((resource) => ({ resource, labels: labelsOf(resource.body) }));
}

const indexOf = keyedView((objects, key: `${Selection['of']}${'' | '*'}`) => {
  const items = labelled(objects, key.startsWith('pods') ? 'pods' : 'Services');
  return new LabelIndex(
    items,
    ({ resource }) => (key.endsWith('*') ? '*' : resource.namespace),
    ({ labels }) => labels,
  );
});

function selectedIn(objects: ObjectIndex, { of, selector }: Selection, namespace: string): readonly Labelled[] {
  return indexOf(objects, namespace === '*' ? `${of}*` : of).matching(namespace, selector);
}

/** What the input has that a selection picks, whether it runs or not. */
export function selected(objects: ObjectIndex, selection: Selection): Labelled[] {
  return selection.namespaces.flatMap((namespace) => {
    const found = selectedIn(objects, selection, namespace);
    return found.length > 0 || namespace === '*' ? found : selectedIn(objects, selection, nextNamespace(namespace));
  });
}
