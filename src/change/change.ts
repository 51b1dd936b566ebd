import { APPLY, candidatesFor } from '../deployers/apply';
import { ProtectedKind } from '../deployers/apply/retention';
import { ApplyMethod, Deployer, Removal } from '../deployers/deployer';
import { Finding } from '../findings/finding';
import { labelOf, Resource, writtenNamespaceOf } from '../manifest/resource';
import { deployedHookOf } from '../model/applied';
import { ObjectIndex } from '../model/object-index';
import { Unit } from '../model/unit';
import { FieldChange } from './meaning/differences';

export interface Sides<T> {
  readonly before: T;
  readonly after: T;
}

/** A unit under a name that is the same on both sides. */
export interface ComparedUnit extends Unit {
  /** What users call its chart or Application. Plain files have none. */
  readonly owner?: string;
}

/** An object that is on both sides and differs. */
export interface Update {
  readonly before: Resource;
  readonly after: Resource;
  /** With no Secret's value. */
  readonly fields: readonly FieldChange[];
  /** Absent where its deployer is not known. */
  readonly applyMethod?: ApplyMethod;
}

/** What happens to the objects of one cluster. */
export interface ChangeSet extends Sides<ObjectIndex> {
  readonly added: readonly Resource[];
  readonly removed: readonly Resource[];
  /** The old versions of the objects that go from an Application which prunes to another chart or Application. */
  readonly handedOver: readonly Resource[];
  /** By the new object. */
  readonly updates: ReadonlyMap<Resource, Update>;
  /** Whether anything changes in the chart or Application of a new object, so that it is synced. */
  isSynced(resource: Resource): boolean;
  /** Where `apply` makes the change, the protected kinds that the user gives up. */
  readonly alsoDelete?: ReadonlySet<ProtectedKind>;
  /** Where a cluster is the old side, whether it has a workload rolled out and healthy. If not, this may be the repair. */
  isSettled?(resource: Resource): boolean;
  /** By default `Prune`. */
  readonly removal?: Removal;
  /** Undefined where the input does not say. */
  deployerOf(resource: Resource): Deployer | undefined;
}

function toolsFor({ deployerOf, alsoDelete }: ChangeSet, resource: Resource): Deployer[] {
  return alsoDelete ? [APPLY] : candidatesFor(deployerOf(resource));
}

/** Whether the object is gone after each sync anyway, so that its removal takes nothing away. */
export function isTransient(changes: ChangeSet, resource: Resource): boolean {
  return toolsFor(changes, resource).every(({ deletesAfterSync }) => deletesAfterSync(resource.body));
}

/** Each tool that may prune an object that is removed, with the reason for which it does not. */
export function prunersOf(changes: ChangeSet, resource: Resource): { name: string; whyKept?: string }[] {
  return toolsFor(changes, resource).map(({ name, whyKept }) => ({
    name,
    whyKept: whyKept(resource.body, changes.removal ?? 'Prune', changes.alsoDelete ?? new Set()),
  }));
}

/** Why an object that is removed stays in the cluster. A mark counts only if each tool that may prune it heeds it. */
export function whyKept(changes: ChangeSet, resource: Resource): string | undefined {
  const pruners = prunersOf(changes, resource);
  return pruners.every((each) => each.whyKept) ? pruners.at(-1)!.whyKept : undefined;
}

/** Whether the object is a hook to whatever deploys it, and so is deleted and made anew as a matter of course. */
export function isRunAsHook({ before, after }: ChangeSet, resource: Resource): boolean {
  return deployedHookOf(after.platform.unitOf(resource) ? after : before, resource) !== undefined;
}

/** What follows from an object's removal, allowing for a deployer that leaves it behind. */
export function unlessKept(changes: ChangeSet, removed: Resource, finding: Finding): Finding {
  const why = whyKept(changes, removed);
  const but = `. That is so in a new cluster, or once someone deletes ${labelOf(removed)}. Pruning keeps it: ${why}`;
  return why ? { ...finding, cause: finding.cause + but } : finding;
}

/** Says what follows from a change. */
export type HarmRule = (changes: ChangeSet) => Finding[];

/** The same object on the other side. Where its unit has a destination on one side alone, that does not change it. */
export function counterpart(resource: Resource, side: ObjectIndex): Resource | undefined {
  const { group, kind, namespace, name, unit } = resource;
  if (resource.clusterScoped || writtenNamespaceOf(resource) !== '') return side.at(group, kind, namespace, name);
  const there = side.platform.unitOf(resource)?.sync?.namespace ?? '';
  const found = !namespace !== !there ? side.at(group, kind, there, name) : undefined;
  return (found && side.holdersOf(found).find((each) => each.unit === unit)) ?? side.at(group, kind, namespace, name);
}

/** Whether an object of any of these kinds is added, removed or changed. */
export function touches({ added, removed, updates }: ChangeSet, kinds: readonly string[]): boolean {
  return [added, removed, [...updates.keys()]].some((resources) => resources.some(({ kind }) => kinds.includes(kind)));
}
