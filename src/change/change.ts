import { ProtectedKind } from '../deployers/apply/retention';
import { Deployer } from '../deployers/deployer';
import { Removal } from '../deployers/fate';
import { Finding } from '../findings/finding';
import { Resource } from '../manifest/resource';
import { deployedHookOf } from '../model/applied';
import { ObjectIndex } from '../model/object-index';
import { Unit } from '../model/unit';
import { ClusterFates } from './fate';
import { Sides, Update } from './sides';

/** A unit under a name that is the same on both sides. */
export interface ComparedUnit extends Unit {
  /** What users call its chart or Application. Plain files have none. */
  readonly owner?: string;
}

/** What happens to the objects of one cluster. */
export interface ChangeSet extends Sides<ObjectIndex> {
  readonly added: readonly Resource[];
  readonly removed: readonly Resource[];
  /** What becomes of each old object. */
  readonly fates: ClusterFates;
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

/** Whether the object is gone after each sync anyway, so that its removal takes nothing away. */
export function isTransient(changes: ChangeSet, resource: Resource): boolean {
  return changes.fates.toolsFor(resource).every(({ deletesAfterSync }) => deletesAfterSync(resource.body));
}

/** Whether the object is a hook to whatever deploys it, and so is deleted and made anew as a matter of course. */
export function isRunAsHook({ before, after }: ChangeSet, resource: Resource): boolean {
  return deployedHookOf(after.platform.unitOf(resource) ? after : before, resource) !== undefined;
}

/** Says what follows from a change. */
export type HarmRule = (changes: ChangeSet) => Finding[];

/** Whether an object of any of these kinds is added, removed or changed. */
export function touches({ added, removed, updates }: ChangeSet, kinds: readonly string[]): boolean {
  return [added, removed, [...updates.keys()]].some((resources) => resources.some(({ kind }) => kinds.includes(kind)));
}
