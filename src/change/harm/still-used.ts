import { Finding, warningAt } from '../../findings/finding';
import { appendTo, list } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { hasPart, isMet, resolve } from '../../model/resolve';
import { workloadOf } from '../../model/workloads';
import { ChangeSet, HarmRule, isTransient } from '../change';
import { counterpart } from '../sides';
import { firstOf } from '../wording';

/** What a reference led to before a change, and no longer does. */
interface Loss {
  readonly reference: Reference;
  /** The object itself, or what made it. */
  readonly old: Resource;
  /** Such as `port 80 of Service/shop/web`. */
  readonly what: string;
}

function lossOf(reference: Reference, changes: ChangeSet): Loss[] {
  const { before, after } = changes;
  const now = resolve(after, reference);
  // What makes a Secret may fill in a key that its manifest lacks.
  const mayGainKey = reference.key !== undefined && now.makers.length > 0;
  if (isMet(now) && (!now.object || mayGainKey || hasPart(now.object, reference))) return [];
  const { object, makers } = resolve(before, reference);
  const old = object ?? makers[0];
  // The default class was written into the object when it was made, and stays though it is no longer the default.
  if (!old || isTransient(changes, old) || (reference.relation === 'default-class' && counterpart(old, after)))
    return [];
  if (!now.object) return [{ reference, old, what: labelOf(object ?? reference) }];
  const { key, port } = reference;
  const isLost =
    object && hasPart(object, reference) && (key !== undefined || list(object.body.spec?.ports).length > 0);
  const part = key === undefined ? `port ${port}` : `key ${key}`;
  return isLost ? [{ reference, old, what: `${part} of ${labelOf(object)}` }] : [];
}

/** Many workloads may lose one object, so that is what is named. */
function ofPods(losses: readonly Loss[], removed: ReadonlySet<Resource>, after: ObjectIndex): Finding {
  const [{ old, what }] = losses;
  const users = `no new pod of ${firstOf(losses.map(({ reference }) => labelOf(reference.from)))} can start`;
  const fix = 'keep it, or see that something else makes it';
  if (!removed.has(old)) {
    const { key, kind } = losses[0].reference;
    const lacks = key !== undefined && kind === old.kind ? `no longer has the key ${key}` : `no longer makes ${what}`;
    const change = what === labelOf(old) ? 'is no longer applied' : lacks;
    const cause = `${labelOf(old)} ${change}, and once that is gone ${users}`;
    return warningAt(counterpart(old, after) ?? old, 'removed-but-used', cause, fix);
  }
  const made = what === labelOf(old) ? '' : `, which makes ${what},`;
  return warningAt(old, 'removed-but-used', `${labelOf(old)}${made} is removed, and once it is gone ${users}`, fix);
}

function ofObject(user: Resource, losses: readonly Loss[]): Finding {
  const cause = `${labelOf(user)} still needs ${firstOf(losses.map(({ what }) => what))}, which is removed`;
  return warningAt(user, 'removed-but-used', cause, `keep it, or change this ${user.kind} too`);
}

/** The references that were met before the change, and are not after it. */
export function lossesOf(changes: ChangeSet): Loss[] {
  const { after, removed, updates } = changes;
  // A new image takes nothing away from anything else.
  if (removed.length === 0 && [...updates.keys()].every((resource) => resource.group === 'apps')) return [];
  return allReferences(after).flatMap((reference) => {
    const { from, optional, atCreation } = reference;
    const isSetUp = atCreation && counterpart(from, changes.before) !== undefined;
    return optional || isSetUp || from.external ? [] : lossOf(reference, changes);
  });
}

export const stillUsed: HarmRule = (changes) => {
  const { after, removed } = changes;
  const [byObject, byUser] = [new Map<Resource, Loss[]>(), new Map<Resource, Loss[]>()];
  const gone = new Set(removed);
  // What merely stays behind still serves.
  for (const loss of lossesOf(changes).filter(({ old }) => !gone.has(old) || changes.fates.mayGo(old))) {
    const { from, relation } = loss.reference;
    // `lostServers` says more of it.
    if (relation === 'server' && gone.has(loss.old) && loss.old.kind === 'Service') continue;
    if (workloadOf(after, from) && relation !== 'need') appendTo(byObject, loss.old, loss);
    else appendTo(byUser, from, loss);
  }
  return [
    ...[...byUser].map(([user, losses]) => ofObject(user, losses)),
    ...[...byObject.values()].map((losses) => ofPods(losses, gone, after)),
  ];
};
