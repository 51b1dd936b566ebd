// What a deployer does to an object that it has put into a cluster before.
import { KubeObject } from '../manifest/json';
import { ProtectedKind } from './apply/retention';

/**
 * `replaced` is deleted and made anew, and `may-be-replaced` is that if its old owner is quicker than its new one.
 * `refused` stays as it was, though a change was asked for. `updated` keeps its uid.
 */
export type Outcome = 'deleted' | 'left-behind' | 'replaced' | 'may-be-replaced' | 'refused' | 'updated';

export interface Fate {
  readonly outcome: Outcome;
  /** A clause such as `it is marked Prune=false`. Absent where nothing else would be expected. */
  readonly because?: string;
  /** It takes a person's act, such as a sync. */
  readonly isByHand?: boolean;
}

/** What happens by itself, and after that what else may: later, in a race, or under another tool. Never empty. */
export type Fates = readonly Fate[];

export const DELETED: Fate = { outcome: 'deleted' };
export const UPDATED: Fate = { outcome: 'updated' };
export const REJECTED: Fate = { outcome: 'refused', because: 'the API server rejects the update' };

/** For an object that nothing happens to, but for an update in place. */
export const STAYS: Fates = [UPDATED];

export function leftBehind(because: string): Fate {
  return { outcome: 'left-behind', because };
}

export function refused(because?: string): Fate {
  return { outcome: 'refused', because };
}

export function deletedByHand(because: string): Fate {
  return { outcome: 'deleted', because, isByHand: true };
}

/** The fate, with a cause before its own reason. */
export function adding(because: string, fate: Fate): Fate {
  return { ...fate, because: fate.because ? `${because}: ${fate.because}` : because };
}

/** Whether what the object holds goes, or may. */
export function destroys({ outcome }: Fate): boolean {
  return outcome === 'deleted' || outcome === 'replaced' || outcome === 'may-be-replaced';
}

/** `Prune` takes what has left a unit, and `Delete` the whole unit. */
export type Removal = 'Delete' | 'Prune';

/** What a removal depends on, besides the object. */
export interface Circumstances {
  /** The unit's Application, Kustomization or HelmRelease. Where that is not known, it is taken to prune. */
  readonly definition?: KubeObject;
  /** Nothing is left in the unit. */
  readonly isEmptied?: boolean;
  /** The object comes from the folder `crds` of a Helm chart, and from no template. */
  readonly isOfCrdsFolder?: boolean;
  /** For a deployer that asks, whether the object holds data, and the protected kinds that the user gives up. */
  readonly holdsData?: 'yes' | 'maybe' | 'no';
  readonly alsoDelete?: ReadonlySet<ProtectedKind>;
}

/** An object that changes. */
export interface Edit {
  readonly before: KubeObject;
  readonly after: KubeObject;
  /** The status with which the API server refuses the update, if it does. */
  readonly rejection?: 'Invalid' | 'Forbidden';
}

/** The part of a deployer that decides what becomes of the objects that it has applied. */
export interface Remover {
  /** @param body as it was last applied, since deployers go by the marks that an object has in the cluster */
  removalOf(body: KubeObject, removal: Removal, circumstances: Circumstances): Fates;
  updateOf(edit: Edit, circumstances: Circumstances): Fate;
  /** Why deleting a unit's definition leaves all that it deployed. Undefined if it takes that along. */
  whyOrphans(definition: KubeObject): string | undefined;
  /** The advice that has it leave an object behind. */
  readonly howToKeep: string;
}

/** The fate of an update that is sent as it is. */
export function asSent({ rejection }: Edit): Fate {
  return rejection ? REJECTED : UPDATED;
}
