import { list, record, Untyped } from '../manifest/json';
import { labelsOf, Resource } from '../manifest/resource';
import { ObjectIndex } from './object-index';
import { Sync, Unit } from './unit';

function meets(requirement: Untyped, labels: Readonly<Record<string, unknown>>): boolean {
  const { key, operator, values } = record(requirement);
  const holds =
    operator === 'In' || operator === 'NotIn' ? list(values).includes(labels[key]) : Object.hasOwn(labels, key);
  return operator === 'NotIn' || operator === 'DoesNotExist' ? !holds : holds;
}

/** Kubernetes' label selector. An absent one matches everything. */
export function matchesSelector(selector: Untyped, labels: Readonly<Record<string, unknown>>): boolean {
  if (!selector) return true;
  const wanted = record(selector.matchLabels);
  for (const key in wanted) if (labels[key] !== wanted[key]) return false;
  return list(selector.matchExpressions).every((requirement) => meets(requirement, labels));
}

/** By namespace, the labels that an Application manages. Its own manifest of the Namespace replaces them. */
function managedLabels(objects: ObjectIndex): Map<string | undefined, Sync['namespaceLabels']> {
  const holds = ({ name, sync }: Unit): boolean =>
    objects.appliedCopiesOf(objects.find('', 'Namespace', '', sync!.namespace)).some(({ unit }) => unit === name);
  const managers = objects.units.filter(
    (unit) => Object.keys(unit.sync?.namespaceLabels ?? {}).length > 0 && !holds(unit),
  );
  return new Map(managers.map(({ sync }) => [sync!.namespace, sync!.namespaceLabels]));
}

/** Only the labels that the input shows. Those that someone put on a namespace made elsewhere cannot be known. */
export function namespaceLabels(objects: ObjectIndex, name: string): Record<string, unknown> {
  const namespace = objects.find('', 'Namespace', '', name);
  const managed = objects.view(managedLabels).get(name);
  return { ...managed, ...(namespace && labelsOf(namespace.body)), 'kubernetes.io/metadata.name': name };
}

/** The labels that the selectors of a webhook or an admission policy see. */
export interface Subject {
  readonly labels: Readonly<Record<string, unknown>>;
  /** Undefined for a cluster-scoped object, which every namespace selector takes. */
  readonly ofNamespace?: Readonly<Record<string, unknown>>;
}

export function subjectOf(objects: ObjectIndex, resource: Resource, labels = labelsOf(resource.body)): Subject {
  return { labels, ofNamespace: resource.clusterScoped ? undefined : namespaceLabels(objects, resource.namespace) };
}

export function selectsSubject(
  { objectSelector, namespaceSelector }: Untyped,
  { labels, ofNamespace }: Subject,
): boolean {
  return matchesSelector(objectSelector, labels) && (!ofNamespace || matchesSelector(namespaceSelector, ofNamespace));
}
