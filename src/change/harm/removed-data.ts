// The data that goes, or is left behind, with an object's fate.
import { isContainer } from '../../deployers/apply/retention';
import { cascades, deploysOthers } from '../../deployers/definitions';
import { destroys, Fates } from '../../deployers/fate';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { groupBy } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { holdsData, lossOf, lostWith } from '../../model/data';
import { ObjectIndex } from '../../model/object-index';
import { deploysUnread, Unit } from '../../model/unit';
import { ChangeSet, HarmRule, isTransient } from '../change';
import { counterpart } from '../sides';
import { reasonFor } from '../fate';
import { contentsOf } from '../fate/containers';
import { Release, whyReinstalled } from '../fate/reinstalls';
import { firstOf } from '../wording';

const SAVE = 'keep it, or save what it holds first';

function withReason(cause: string, fates: Fates): string {
  const reason = reasonFor(fates);
  return reason ? `${cause}: ${reason}` : cause;
}

/** A Namespace or a CRD also takes the data of objects that stay in the files, and so have no finding of their own. */
function including({ before, after }: ChangeSet, resource: Resource): string {
  const inside = isContainer(resource) ? contentsOf(before, resource) : [];
  const stores = inside.filter((each) => holdsData(before, each) === 'yes' && counterpart(each, after));
  return stores.length > 0 ? `, including ${firstOf(stores.map(labelOf))}` : '';
}

export const removedData: HarmRule = (changes) => {
  const { before, fates, alsoDelete } = changes;
  const additions = groupBy(changes.added, ({ kind, namespace }) => `${kind}/${namespace}`);
  return changes.removed.flatMap((resource): Finding[] => {
    const { contents, staysBecause, isUncertain } = lossOf(before, resource, alsoDelete) ?? {};
    if (!contents || deploysOthers(resource.body) || isTransient(changes, resource)) return [];
    // With just one added in its place, it looks like a rename.
    const [added, ...others] = additions.get(`${resource.kind}/${resource.namespace}`) ?? [];
    const isStore = !isUncertain && !resource.clusterScoped;
    const twin = fates.isRelocated(resource) && 'the one in the new place';
    const successor = isStore && (twin || (added && others.length === 0 && labelOf(added)));
    const removed = `${labelOf(resource)} is removed${successor ? ` (and ${successor} starts empty)` : ''}`;
    const orFact = isUncertain ? '. If its kind holds none, say so in your facts with holdsData: false' : '';
    const fix = successor ? `keep the old ${twin ? 'place' : 'name'}, or copy the data first` : SAVE + orFact;
    const own = fates.of(resource);
    if (own.some(destroys) && !staysBecause) {
      const verb = destroys(own[0]) && own[0].because ? 'that' : 'pruning it';
      const cause = `${removed}, and ${verb} deletes ${contents}${including(changes, resource)}`;
      return [errorAt(resource, 'data-removed', withReason(cause, own), fix)];
    }
    // What is merely left can be taken up again. Once its successor has been written to, there are two halves.
    const cause = `${removed}, which leaves ${contents} behind: ${staysBecause ?? reasonFor(own)}`;
    return [(successor ? errorAt : warningAt)(resource, 'data-left-behind', cause, fix)];
  });
};

/** The objects that are on both sides, and that their old owner deletes all the same. */
export const uprootedData: HarmRule = (changes) =>
  [...changes.fates.uprooted].flatMap((old): Finding[] => {
    const lost = !deploysOthers(old.body) && !isTransient(changes, old) && lostWith(changes.before, old);
    if (!lost) return [];
    const fates = changes.fates.of(old);
    const what = fates[0].outcome === 'may-be-replaced' ? 'may be deleted' : 'is deleted';
    const cause = `${labelOf(old)} ${what}, and with it ${lost}${including(changes, old)}`;
    const now = counterpart(old, changes.after) ?? old;
    return [errorAt(now, 'data-removed', withReason(cause, fates), changes.fates.howToKeep(old))];
  });

function unreadLoss(resource: Resource, what: string, fates: Fates, fix = SAVE): Finding[] {
  const cause = `${labelOf(resource)} ${what} all that it deployed, with whatever claims it has`;
  return fates.some(destroys) ? [errorAt(resource, 'data-removed', withReason(cause, fates), fix)] : [];
}

/** By what happens to the definition itself, which is all that is known of one that no reader has followed. */
function ofDefinition(changes: ChangeSet, old: Resource): Finding[] {
  const { before, after, fates } = changes;
  const now = counterpart(old, after);
  if (!now) return cascades(old.body) ? unreadLoss(old, 'is removed, and pruning it deletes', fates.of(old)) : [];
  const releaseIn = (side: ObjectIndex, { body }: Resource): Release => ({
    body,
    find: (kind: string, namespace: string, name: string) =>
      side.find('source.toolkit.fluxcd.io', kind, namespace, name)?.body,
  });
  const because = whyReinstalled({ before: releaseIn(before, old), after: releaseIn(after, now) });
  if (because) return unreadLoss(now, 'is uninstalled first, which deletes', [{ outcome: 'replaced', because }]);
  return cascades(old.body) ? unreadLoss(now, 'may be deleted, and with it', fates.of(old), fates.howToKeep(old)) : [];
}

function ofUnit(changes: ChangeSet, written: Resource, unit: Unit): Finding[] {
  const { owners } = changes.fates;
  const fates = deploysUnread(unit) ? owners.fatesOfUnread(unit) : [];
  if (!fates.some(destroys)) return [];
  const { body, isGenerated } = owners.units.definitionOf(unit, 'before')!;
  if (!isGenerated && cascades(body) && changes.fates.of(written).some(destroys)) return ofDefinition(changes, written);
  const [resource] = isGenerated
    ? new ObjectIndex([{ body, origin: written.origin, unit: written.unit }]).own
    : [counterpart(written, changes.after) ?? written];
  return unreadLoss(
    resource,
    fates[0].outcome === 'deleted' || fates[0].outcome === 'replaced' ? 'loses' : 'may lose',
    fates,
  );
}

/** What an Application, a set, a Kustomization or a release deployed, and was not read, may hold anything. */
export const unreadData: HarmRule = (changes) =>
  changes.before.kinds
    .filter(([first]) => deploysOthers(first.body))
    .flat()
    .filter((old) => !old.external && !isTransient(changes, old))
    .flatMap((old) => {
      const unitsOf = (copy: Resource): readonly Unit[] =>
        changes.fates.owners.units.unitsDefinedBy(changes.fates.held(copy, 'before'));
      const units = unitsOf(old);
      // A reader follows one copy of a definition that two units have.
      if (units.length === 0 && changes.before.holdersOf(old).some((copy) => unitsOf(copy).length > 0)) return [];
      const unexpanded = changes.before.platform.unitOf(old)?.unexpandedSets?.some(({ body }) => body === old.body);
      const own = units.length === 0 || unexpanded ? ofDefinition(changes, old) : [];
      return own.length > 0 ? own : units.flatMap((unit) => ofUnit(changes, old, unit));
    });
