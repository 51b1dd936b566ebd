// What an object's old unit does to it. That depends on what becomes of the unit's own definition, which is an object
// of another unit, and so on up to the root.
import { hookOf } from '../../deployers/argo-cd/hooks';
import { cascades } from '../../deployers/definitions';
import { adding, Circumstances, DELETED, destroys, Fates, leftBehind, STAYS } from '../../deployers/fate';
import { FLUX } from '../../deployers/flux';
import { isOnlyCreated, ownerNamedBy } from '../../deployers/flux/fates';
import { groupBy, KubeObject, memoize } from '../../manifest/json';
import { identityOf } from '../../manifest/resource';
import { fluxSourceOf } from '../../model/flux';
import { Platform } from '../../model/platform';
import { destinationOf, Unit } from '../../model/unit';
import { Sides } from '../sides';
import { Held, titleOf } from './definitions';
import { Endings } from './endings';
import { folderOf, Folders } from './folders';
import { clusterSecretOf, isDeletedAfter, permits, projectOf } from './projects';
import { Succession } from './succession';
import { underAnyTool } from './unknown-tools';

export class Owners {
  public readonly units: Succession;
  public readonly endings: Endings;

  private readonly folders: Folders;
  private readonly kustomizations: Map<string, Unit[]>;
  private readonly lostClusterOf = memoize((application: KubeObject) =>
    clusterSecretOf(application, this.units.after) ? undefined : clusterSecretOf(application, this.units.before),
  );
  private readonly trackedBy = memoize(
    ({ tracked = [] }: Unit) => new Set(tracked.map(({ body }) => identityOf(body))),
  );
  private readonly isEmpty = memoize(
    ({ complete, documents }: Unit) => complete && documents.every(({ body }) => hookOf(body)),
  );

  public constructor(private readonly platforms: Sides<Platform>) {
    this.units = new Succession(platforms);
    this.folders = new Folders(this.units.after);
    // `apply` takes a definition for data, as it may deploy some.
    this.endings = new Endings(this.units, (old, now) => this.fatesOf(old, now, cascades(old.body) ? 'yes' : 'no'));
    this.kustomizations = groupBy(
      platforms.before.units.filter(({ flux }) => flux?.kind === 'Kustomization'),
      ({ flux }) => `${flux!.namespace}/${flux!.name}`,
    );
  }

  /**
   * @param now the object on the new side, if it is there
   * @param holdsData for a deployer that asks
   */
  public fatesOf(old: Held, now?: Held, holdsData?: Circumstances['holdsData']): Fates {
    const circumstances = { isOfCrdsFolder: old.origin.isOfCrdsFolder, holdsData };
    if (!this.units.definitionOf(old.unit, 'before')) {
      if (now) return STAYS;
      const next = old.unit && this.platforms.after.unitOf({ unit: old.unit.name });
      const isEmptied = old.unit?.bundleName !== undefined && !next;
      return this.endings.unlessHung(
        old.body,
        old,
        underAnyTool(this.units.toolsFor(next ?? old.unit), old, { ...circumstances, isEmptied }),
      );
    }
    const owner = this.ownerOf(old);
    const taker = now && this.units.isDeployed(now, old) ? now : undefined;
    if (!owner) return taker ? STAYS : [leftBehind('its labels name a Kustomization that does not list it')];
    const fates = this.departureOf(old, owner, taker?.unit, circumstances);
    if (taker) return this.takenOver(fates, owner, taker);
    const unapplied = leftBehind('it is marked so that Flux no longer applies it');
    return fates === STAYS ? [unapplied] : this.endings.unlessHung(old.body, old, fates);
  }

  /** What a unit does to the objects that it has beyond those that were read, if it removes them all. */
  public fatesOfUnread(unit: Unit): Fates {
    const anything = { body: { apiVersion: '', kind: '', metadata: {} }, origin: {}, namespace: '', unit };
    const { successor } = this.endings.of(unit);
    const fates = this.departureOf(anything, unit, successor, {});
    return successor ? this.takenOver(fates, unit, { ...anything, unit: successor }) : fates;
  }

  /** Flux deletes only what has the labels of the Kustomization that lists it, and commonMetadata may name another. */
  private ownerOf({ body, unit }: Held): Unit | undefined {
    const name = unit!.deployer === FLUX ? ownerNamedBy(this.units.definitionOf(unit, 'before')!.body) : undefined;
    if (name === undefined) return unit;
    const named = this.kustomizations.get(name) ?? [];
    const owners = named.filter((each) => each === unit || this.trackedBy(each).has(identityOf(body)));
    return owners.find(({ root, site }) => root === unit!.root && site === unit!.site) ?? owners[0];
  }

  /** What the owner does if no other unit steps in. `STAYS` if it keeps the object. */
  private departureOf(old: Held, owner: Unit, holder: Unit | undefined, circumstances: Circumstances): Fates {
    const { fates, definition, successor, reinstall } = this.endings.of(owner);
    const title = titleOf(this.units.definitionOf(owner, 'before')!.body);
    if (successor && destinationOf(successor) !== destinationOf(owner) && !fates.some(destroys))
      return [leftBehind(`${title} turns to another cluster, and deletes nothing in this one`)];
    const isListed =
      !!successor &&
      (holder === successor || (!!successor.tracked?.length && this.trackedBy(successor).has(identityOf(old.body))));
    if (reinstall) return this.deletionOf(old, owner, `${title} is uninstalled, as ${reinstall}`, circumstances);
    if (fates === STAYS && isListed) return STAYS;

    const all = fates.flatMap((fate): Fates => {
      const isDeleted = destroys(fate);
      if (definition && !(isDeleted && cascades(this.units.definitionOf(owner, 'before')!.body)))
        return isListed ? [] : this.pruningOf(old, owner, circumstances);
      if (!isDeleted) return [adding(`${title} stays`, fate)];
      const how = fate.outcome === 'deleted' ? 'is deleted' : 'may be deleted and made anew';
      const [first, ...rest] = this.deletionOf(old, owner, `${title} ${how}`, circumstances);
      const then = fate.because && fate !== fates[0] ? adding(fate.because, { ...first, because: undefined }) : first;
      // What an Application would leave anyway needs no word on how that may go.
      return destroys(first) || fate === fates[0] ? [{ ...then, isByHand: fate.isByHand }, ...rest] : [];
    });
    if (all.length === 0) return STAYS;
    return definition || all.some(destroys) ? all : this.withLastPruning(all, old, owner, circumstances);
  }

  /** A definition that has left the files goes on pruning by its folder for as long as the cluster has it. */
  private withLastPruning(fates: Fates, old: Held, owner: Unit, circumstances: Circumstances): Fates {
    const earlier = this.units.definitionOf(owner, 'before')!;
    if (this.folders.stillHas(earlier, old.body) !== false) return fates;
    const [fate] = owner.deployer.removalOf(old.body, 'Prune', { ...circumstances, definition: earlier.body });
    if (!destroys(fate)) return fates;
    const title = titleOf(earlier.body);
    return this.endings.isDeleted(owner)
      ? [...fates, { ...fate, because: `${title} may prune it before that` }]
      : [{ ...fate, because: `${title} stays in the cluster, and prunes what leaves its folder` }];
  }

  /** When the whole unit goes. */
  private deletionOf(old: Held, owner: Unit, cause: string, circumstances: Circumstances): Fates {
    const { body: definition } = this.units.definitionOf(owner, 'before')!;
    const orphans = this.endings.of(owner).reinstall ? undefined : owner.deployer.whyOrphans(definition);
    if (orphans) return [leftBehind(`${titleOf(definition)} ${orphans}, so its objects outlive it`)];
    const [fate] = owner.deployer.removalOf(old.body, 'Delete', { ...circumstances, definition });
    if (!destroys(fate)) return [fate];
    const secret = definition.kind === 'Application' && this.lostClusterOf(definition);
    if (!secret) return [adding(cause, fate)];
    const unknown = leftBehind(`the Secret of its cluster goes too, and Argo CD deletes nothing in an unknown cluster`);
    return isDeletedAfter(secret, this.units.definitionOf(owner, 'before')!.written)
      ? [adding(cause, fate)]
      : [unknown, { ...fate, because: `it is deleted if ${titleOf(definition)} goes before that Secret` }];
  }

  /** When the object leaves a unit that stays. */
  private pruningOf(old: Held, owner: Unit, given: Circumstances): Fates {
    const { definition, successor } = this.endings.of(owner);
    const { body: earlier, written } = this.units.definitionOf(owner, 'before')!;
    const circumstances = { ...given, isEmptied: !!successor && this.isEmpty(successor) };
    const under = (settings?: KubeObject): Fates =>
      owner.deployer.removalOf(old.body, 'Prune', { ...circumstances, definition: settings });
    let fates = under(definition);
    if (earlier.kind === 'Application' && fates.some(destroys)) {
      const [was, is] = [
        projectOf(earlier, written, this.units.before),
        projectOf(definition!, written, this.units.after),
      ];
      if (is && (!was || permits(was, earlier, old)) && !permits(is, definition!, old))
        fates = [leftBehind(`${titleOf(is.body)} no longer lets Argo CD touch it`)];
    }
    if (destroys(fates[0]) || !destroys(under(earlier)[0]) || this.learnsSettingsFirst(owner, old)) return fates;
    const because = `${titleOf(earlier)} may prune it before the new settings reach the cluster`;
    return [fates[0], { ...DELETED, because }];
  }

  /**
   * A unit and the one that holds its definition hear of a commit at once, so its old settings may meet the new files.
   * That is harmless if it takes the new definition to lose the object.
   */
  private learnsSettingsFirst(unit: Unit, { body }: Held): boolean {
    const earlier = this.units.definitionOf(unit, 'before')!;
    const { definition } = this.endings.of(unit);
    if (earlier.body.kind === 'HelmRelease') return true;
    const turnsAway = !!definition && folderOf(definition) !== folderOf(earlier.body);
    if (this.folders.stillHas(earlier, body) ?? turnsAway) return true;
    return unit.deployer === FLUX && this.platforms.before.isDeclaredBefore(earlier.written.unit, unit);
  }

  /** What is left of these fates for an object that another unit, or the same one, applies on the new side. */
  private takenOver(fates: Fates, owner: Unit, taker: Held): Fates {
    // Whoever syncs by hand does so in the right order.
    const doom = fates.find((fate) => destroys(fate) && !fate.isByHand);
    if (!doom || this.waitsForTaker(owner, taker)) return STAYS;
    const { reinstall, successor } = this.endings.of(owner);
    if (reinstall && taker.unit === successor) return [{ ...doom, outcome: 'replaced' }];
    const cause = doom.because ?? `${titleOf(this.units.definitionOf(owner, 'before')!.body)} prunes it`;
    const because = taker.unit === successor ? cause : `${cause}, perhaps before its new owner has taken it over`;
    return [{ outcome: 'may-be-replaced', because }];
  }

  /** Whether the Kustomization that would delete an object acts only once another has given it its own labels. */
  private waitsForTaker(owner: Unit, taker: Held): boolean {
    const { unit } = taker;
    if (owner.deployer !== FLUX || unit?.deployer !== FLUX || isOnlyCreated(taker.body)) return false;
    const { fates, successor } = this.endings.of(owner);
    if (fates.some(destroys)) {
      // A Kustomization applies before it prunes.
      const holder = this.units.definitionOf(owner, 'before')!.written.unit;
      if (!holder || !this.units.definitionOf(holder, 'before')) return false;
      return this.units.successorOf(holder) === unit || this.waitsForTaker(holder, taker);
    }
    const sourceOf = ({ flux }: Unit): string => JSON.stringify(flux && fluxSourceOf(flux));
    // dependsOn waits for the same revision only where both have one source.
    if (!this.platforms.after.isDeclaredBefore(unit, successor) || sourceOf(unit) !== sourceOf(successor!))
      return false;
    return (
      this.platforms.before.isDeclaredBefore(this.units.predecessorOf(unit), owner) ||
      this.learnsSettingsFirst(owner, taker)
    );
  }
}
