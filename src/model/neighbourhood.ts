// Quotas, LimitRanges, budgets and NetworkPolicies hold for whatever lands in their namespace.
import { appendTo, groupBy, list, record, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { keyedView, ObjectIndex } from './object-index';
import { matchesSelector } from './selectors';
import { Workload, workloads } from './workloads';

/** The same for objects that are sure to share a namespace. Of those that name none, only one unit's are. */
export function homeOf({ namespace, unit }: Resource): string {
  return namespace || `unit ${unit}`;
}

/** Whether an install applies it, and it is not a further copy of one that another unit has. */
export function isInForce(objects: ObjectIndex, resource: Resource): boolean {
  return resource.namespace ? objects.appliedCopiesOf(resource)[0] === resource : isApplied(objects, resource);
}

const byHome = keyedView((objects, type: string) => {
  const [group, kind] = type.split('/');
  const inForce = objects.ofKind(group, kind).filter((resource) => isInForce(objects, resource));
  return groupBy(inForce, homeOf);
});

/** The objects of a kind, as `group/Kind`, that are in the namespace of this one. */
export function beside(objects: ObjectIndex, resource: Resource, type: string): readonly Resource[] {
  return byHome(objects, type).get(homeOf(resource)) ?? [];
}

/** By home, and by home and pod label. */
function workloadsByHome(objects: ObjectIndex): Map<string, Workload[]> {
  const found = new Map<string, Workload[]>();
  for (const workload of objects.view(workloads)) {
    const { resource, podLabels } = workload;
    if (!isInForce(objects, resource)) continue;
    appendTo(found, homeOf(resource), workload);
    for (const key in podLabels) appendTo(found, `${homeOf(resource)} ${key}=${podLabels[key]}`, workload);
  }
  return found;
}

/** The workloads in the namespace of an object whose pods match a label selector, or with none all of them. */
export function workloadsBeside(objects: ObjectIndex, resource: Resource, selector?: Untyped): readonly Workload[] {
  const [index, home] = [objects.view(workloadsByHome), homeOf(resource)];
  const withLabel = (key: string, value: unknown): Workload[] => index.get(`${home} ${key}=${value}`) ?? [];
  const choices = list(selector?.matchExpressions).filter((term) => term?.operator === 'In');
  const [fewest] = [
    index.get(home) ?? [],
    ...Object.entries(record(selector?.matchLabels)).map(([key, value]) => withLabel(key, value)),
    ...choices.map(({ key, values }) => [...new Set(list(values))].flatMap((value) => withLabel(key, value))),
  ].sort((a, b) => a.length - b.length);
  return selector ? fewest.filter(({ podLabels }) => matchesSelector(selector, podLabels)) : fewest;
}
