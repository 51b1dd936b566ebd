// Quotas, LimitRanges, budgets and NetworkPolicies hold for whatever lands in their namespace.
import { groupBy, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { LabelIndex } from './label-index';
import { keyedView, ObjectIndex } from './object-index';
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

function workloadsByHome(objects: ObjectIndex): LabelIndex<Workload> {
  const inForce = objects.view(workloads).filter(({ resource }) => isInForce(objects, resource));
  return new LabelIndex(
    inForce,
    ({ resource }) => homeOf(resource),
    ({ podLabels }) => podLabels,
  );
}

/** The workloads in the namespace of an object whose pods match a label selector, or with none all of them. */
export function workloadsBeside(objects: ObjectIndex, resource: Resource, selector?: Untyped): readonly Workload[] {
  return objects.view(workloadsByHome).matching(homeOf(resource), selector);
}

/** The same for objects that select alike in one namespace, whose workloads need then be looked up only once. */
export function selectionOf(resource: Resource, selector: Untyped): string {
  return `${homeOf(resource)} ${JSON.stringify(selector)}`;
}
