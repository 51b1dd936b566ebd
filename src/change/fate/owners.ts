// What an object's old unit does to it. That depends on what becomes of the unit's own definition, which is an object
// of another unit, and so on up to the root.
import { APPLY, candidatesFor } from '../../deployers/apply';
import { hasFinalizer, holdsUpDeletion, keepingPolicyOf } from '../../deployers/argo-cd/fates';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { cascades } from '../../deployers/definitions';
import { Deployer } from '../../deployers/deployer';
import { Circumstances, DELETED, deletedByHand, destroys, Fate, Fates } from '../../deployers/fate';
import { leftBehind, refused, UPDATED } from '../../deployers/fate';
import { FLUX } from '../../deployers/flux';
import { isOnlyCreated, ownerNamedBy } from '../../deployers/flux/fates';
import { groupBy, KubeObject, memoize, record, text } from '../../manifest/json';
import { identityOf, nameOf } from '../../manifest/resource';
import { Platform } from '../../model/platform';
import { destinationOf, Unit } from '../../model/unit';
import { Sides } from '../sides';
import { isSame } from '../meaning/differences';
import { Definition, Definitions, Held, isNamesake, successorsOf } from './definitions';
import { clusterSecretOf, isDeletedAfter, permits, projectOf } from './projects';
import { Release, whyReinstalled } from './reinstalls';
import { underAnyTool } from './unknown-tools';

/** What becomes of a unit. */
interface Ending {
  /** Those of its definition. */
  readonly fates: Fates;
  /** The definition on the new side, and its unit if that was read. */
  readonly definition?: KubeObject;
  readonly successor?: Unit;
  /** Why its release is uninstalled, though the HelmRelease stays. */
  readonly reinstall?: string;
}

const STAYS: Fates = [UPDATED];

/** The fields of a definition that decide which objects it has. */
const CONTENTS = ['source', 'sources', 'destination', 'path', 'sourceRef', 'targetNamespace', 'patches', 'components'];

function titleOf(body: KubeObject): string {
  return `${body.kind} ${nameOf(body)}`;
}

function adding(because: string, fate: Fate): Fate {
  return { ...fate, because: fate.because ? `${because}: ${fate.because}` : because };
}

export class Owners {
  private readonly sides: Sides<Definitions>;
  private readonly successors: Map<Unit, Unit>;
  private readonly predecessors: Map<Unit, Unit>;
  private readonly hasOnlyFlux: boolean;
  private readonly endings = new Map<Unit, Ending>();
  private readonly kustomizations: Map<string, Unit[]>;
  private readonly byDefinition: Map<KubeObject | undefined, Unit[]>;
  /** By the name of a project, an Application of the new side that has it. */
  private readonly projectUsers: Map<unknown, KubeObject>;
  private readonly lostClusterOf = memoize((application: KubeObject) =>
    clusterSecretOf(application, this.sides.after) ? undefined : clusterSecretOf(application, this.sides.before),
  );
  private readonly trackedBy = memoize(
    ({ tracked = [] }: Unit) => new Set(tracked.map(({ body }) => identityOf(body))),
  );
  private readonly isEmpty = memoize(
    ({ complete, documents }: Unit) => complete && documents.every(({ body }) => hookOf(body)),
  );

  public constructor(private readonly platforms: Sides<Platform>) {
    this.sides = { before: new Definitions(platforms.before), after: new Definitions(platforms.after) };
    const sides = [this.sides.before, this.sides.after];
    this.hasOnlyFlux =
      sides.some(({ platform }) => platform.units.some(({ flux }) => flux?.kind === 'Kustomization')) &&
      sides.every((side) => side.ofKind('Application').length + side.ofKind('ApplicationSet').length === 0);
    this.successors = successorsOf(this.sides.before, this.sides.after);
    this.predecessors = new Map([...this.successors].map(([old, next]) => [next, old]));
    this.byDefinition = groupBy(platforms.before.units, (unit) => this.definitionOf(unit, 'before')?.written.body);
    this.projectUsers = new Map(this.sides.after.ofKind('Application').map(({ body }) => [body.spec?.project, body]));
    this.kustomizations = groupBy(
      platforms.before.units.filter(({ flux }) => flux?.kind === 'Kustomization'),
      ({ flux }) => `${flux!.namespace}/${flux!.name}`,
    );
  }

  public definitionOf(unit: Unit | undefined, side: keyof Sides<unknown>): Definition | undefined {
    return unit && this.sides[side].of(unit);
  }

  /** Each tool that may deploy a unit. Where Flux is the only one in sight, nothing goes to Argo CD. */
  public toolsFor(unit: Unit | undefined): Deployer[] {
    if (!this.hasOnlyFlux || unit?.deployer !== APPLY) return candidatesFor(unit?.deployer);
    return unit.bundleName === undefined ? [FLUX] : [APPLY, FLUX];
  }

  /** The old units that an Application, a set, a Kustomization or a HelmRelease has deployed. */
  public unitsDefinedBy(written: Held): readonly Unit[] {
    const units = this.byDefinition.get(written.body) ?? [];
    return units.filter((unit) => (this.definitionOf(unit, 'before')!.written.unit ?? written.unit) === written.unit);
  }

  /** The new unit that has the same Application, Kustomization or HelmRelease. */
  public successorOf(unit: Unit | undefined): Unit | undefined {
    return unit && this.successors.get(unit);
  }

  /**
   * @param now the object on the new side, if it is there
   * @param holdsData for a deployer that asks
   */
  public fatesOf(old: Held, now?: Held, holdsData?: Circumstances['holdsData']): Fates {
    const circumstances = { isOfCrdsFolder: old.origin.isOfCrdsFolder, holdsData };
    if (!this.definitionOf(old.unit, 'before')) {
      if (now) return STAYS;
      const next = old.unit && this.platforms.after.unitOf({ unit: old.unit.name });
      const isEmptied = old.unit?.bundleName !== undefined && !next;
      return this.unlessHung(
        old.body,
        old,
        underAnyTool(this.toolsFor(next ?? old.unit), old, { ...circumstances, isEmptied }),
      );
    }
    const owner = this.ownerOf(old);
    const taker = now && this.isDeployed(now, old) ? now : undefined;
    if (!owner) return taker ? STAYS : [leftBehind('its labels name a Kustomization that does not list it')];
    const fates = this.departureOf(old, owner, taker?.unit, circumstances);
    if (taker) return this.takenOver(fates, owner, taker);
    const unapplied = leftBehind('it is marked so that Flux no longer applies it');
    return fates === STAYS ? [unapplied] : this.unlessHung(old.body, old, fates);
  }

  /** What a unit does to the objects that it has beyond those that were read, if it removes them all. */
  public fatesOfUnread(unit: Unit): Fates {
    const anything = { body: { apiVersion: '', kind: '', metadata: {} }, origin: {}, namespace: '', unit };
    const { successor } = this.endingOf(unit);
    const fates = this.departureOf(anything, unit, successor, {});
    return successor ? this.takenOver(fates, unit, { ...anything, unit: successor }) : fates;
  }

  /** Whether a unit's definition goes for good, or may. */
  public isDeleted(unit: Unit): boolean {
    return (
      !!this.definitionOf(unit, 'before') && !this.successors.has(unit) && this.endingOf(unit).fates.some(destroys)
    );
  }

  /** Whether a unit's definition leaves the files, and stays in the cluster. */
  public isLeftBehind(unit: Unit): boolean {
    return !this.endingOf(unit).definition && !this.isDeleted(unit);
  }

  /** The project for want of which the deletion of a unit's Application hangs. */
  public missedProjectOf(unit: Unit): Held | undefined {
    const definition = this.isDeleted(unit) ? this.definitionOf(unit, 'before') : undefined;
    return definition && this.projectGoneBefore(definition.body, definition.written);
  }

  /** Flux deletes only what has the labels of the Kustomization that lists it, and commonMetadata may name another. */
  private ownerOf({ body, unit }: Held): Unit | undefined {
    const name = unit!.deployer === FLUX ? ownerNamedBy(this.definitionOf(unit, 'before')!.body) : undefined;
    if (name === undefined) return unit;
    const named = this.kustomizations.get(name) ?? [];
    const owners = named.filter((each) => each === unit || this.trackedBy(each).has(identityOf(body)));
    return owners.find(({ root, site }) => root === unit!.root && site === unit!.site) ?? owners[0];
  }

  /** What the owner does if no other unit steps in. `STAYS` if it keeps the object. */
  private departureOf(old: Held, owner: Unit, holder: Unit | undefined, circumstances: Circumstances): Fates {
    const { fates, definition, successor, reinstall } = this.endingOf(owner);
    const title = titleOf(this.definitionOf(owner, 'before')!.body);
    if (successor && destinationOf(successor) !== destinationOf(owner) && !fates.some(destroys))
      return [leftBehind(`${title} turns to another cluster, and deletes nothing in this one`)];
    const isListed =
      !!successor &&
      (holder === successor || (!!successor.tracked?.length && this.trackedBy(successor).has(identityOf(old.body))));
    if (reinstall) return this.deletionOf(old, owner, `${title} is uninstalled, as ${reinstall}`, circumstances);
    if (fates === STAYS && isListed) return STAYS;

    const all = fates.flatMap((fate): Fates => {
      const isDeleted = destroys(fate);
      if (definition && !(isDeleted && cascades(this.definitionOf(owner, 'before')!.body)))
        return isListed ? [] : this.pruningOf(old, owner, circumstances);
      if (!isDeleted) return [adding(`${title} stays`, fate)];
      const how = fate.outcome === 'deleted' ? 'is deleted' : 'may be deleted and made anew';
      const [first, ...rest] = this.deletionOf(old, owner, `${title} ${how}`, circumstances);
      const then = fate.because && fate !== fates[0] ? adding(fate.because, { ...first, because: undefined }) : first;
      // What an Application would leave anyway needs no word on how that may go.
      return destroys(first) || fate === fates[0] ? [{ ...then, isByHand: fate.isByHand }, ...rest] : [];
    });
    return all.length > 0 ? all : STAYS;
  }

  /** When the whole unit goes. */
  private deletionOf(old: Held, owner: Unit, cause: string, circumstances: Circumstances): Fates {
    const { body: definition } = this.definitionOf(owner, 'before')!;
    const orphans = this.endingOf(owner).reinstall ? undefined : owner.deployer.whyOrphans(definition);
    if (orphans) return [leftBehind(`${titleOf(definition)} ${orphans}, so its objects outlive it`)];
    const [fate] = owner.deployer.removalOf(old.body, 'Delete', { ...circumstances, definition });
    if (!destroys(fate)) return [fate];
    const secret = definition.kind === 'Application' && this.lostClusterOf(definition);
    if (!secret) return [adding(cause, fate)];
    const unknown = leftBehind(`the Secret of its cluster goes too, and Argo CD deletes nothing in an unknown cluster`);
    return isDeletedAfter(secret, this.definitionOf(owner, 'before')!.written)
      ? [adding(cause, fate)]
      : [unknown, { ...fate, because: `it is deleted if ${titleOf(definition)} goes before that Secret` }];
  }

  /** When the object leaves a unit that stays. */
  private pruningOf(old: Held, owner: Unit, given: Circumstances): Fates {
    const { definition, successor } = this.endingOf(owner);
    const { body: earlier, written } = this.definitionOf(owner, 'before')!;
    const circumstances = { ...given, isEmptied: !!successor && this.isEmpty(successor) };
    const under = (settings?: KubeObject): Fates =>
      owner.deployer.removalOf(old.body, 'Prune', { ...circumstances, definition: settings });
    let fates = under(definition);
    if (earlier.kind === 'Application' && fates.some(destroys)) {
      const [was, is] = [
        projectOf(earlier, written, this.sides.before),
        projectOf(definition!, written, this.sides.after),
      ];
      if (is && (!was || permits(was, earlier, old)) && !permits(is, definition!, old))
        fates = [leftBehind(`${titleOf(is.body)} no longer lets Argo CD touch it`)];
    }
    if (destroys(fates[0]) || !destroys(under(earlier)[0]) || this.learnsSettingsFirst(owner)) return fates;
    const because = `${titleOf(earlier)} may prune it before the new settings reach the cluster`;
    return [fates[0], { ...DELETED, because }];
  }

  /** A unit and the one that holds its definition hear of a commit at once, unless it takes the definition to see it. */
  private learnsSettingsFirst(unit: Unit): boolean {
    const { body, written } = this.definitionOf(unit, 'before')!;
    const [old, now] = [record(body.spec), record(this.endingOf(unit).definition?.spec)];
    if (body.kind === 'HelmRelease' || CONTENTS.some((field) => !isSame(old[field], now[field]))) return true;
    return unit.deployer === FLUX && this.platforms.before.isDeclaredBefore(written.unit, unit);
  }

  /** What is left of these fates for an object that another unit, or the same one, applies on the new side. */
  private takenOver(fates: Fates, owner: Unit, taker: Held): Fates {
    // Whoever syncs by hand does so in the right order.
    const doom = fates.find((fate) => destroys(fate) && !fate.isByHand);
    if (!doom || this.waitsForTaker(owner, taker)) return STAYS;
    const { reinstall, successor } = this.endingOf(owner);
    if (reinstall && taker.unit === successor) return [{ ...doom, outcome: 'replaced' }];
    const cause = doom.because ?? `${titleOf(this.definitionOf(owner, 'before')!.body)} prunes it`;
    const isRaceTold = taker.unit === successor || /\bmay\b/.test(cause);
    const because = isRaceTold ? cause : `${cause}, perhaps before its new owner has taken it over`;
    return [{ outcome: 'may-be-replaced', because }];
  }

  /** Whether the Kustomization that would delete an object acts only once another has given it its own labels. */
  private waitsForTaker(owner: Unit, taker: Held): boolean {
    const { unit } = taker;
    if (owner.deployer !== FLUX || unit?.deployer !== FLUX || isOnlyCreated(taker.body)) return false;
    const { fates, successor } = this.endingOf(owner);
    if (fates.some(destroys)) {
      // A Kustomization applies before it prunes.
      const holder = this.definitionOf(owner, 'before')!.written.unit;
      if (!holder || !this.definitionOf(holder, 'before')) return false;
      return this.successors.get(holder) === unit || this.waitsForTaker(holder, taker);
    }
    const sourceOf = ({ flux }: Unit): string =>
      [
        flux?.spec.sourceRef?.kind,
        flux?.spec.sourceRef?.namespace ?? flux?.namespace,
        flux?.spec.sourceRef?.name,
      ].join();
    // dependsOn waits for the same revision only where both have one source.
    if (!this.platforms.after.isDeclaredBefore(unit, successor) || sourceOf(unit) !== sourceOf(successor!))
      return false;
    return (
      this.platforms.before.isDeclaredBefore(this.predecessors.get(unit), owner) || this.learnsSettingsFirst(owner)
    );
  }

  private endingOf(unit: Unit): Ending {
    if (!this.endings.has(unit)) {
      // Definitions may hold each other in a ring.
      this.endings.set(unit, { fates: [DELETED] });
      this.endings.set(unit, this.foresee(unit, this.definitionOf(unit, 'before')!));
    }
    return this.endings.get(unit)!;
  }

  private foresee(unit: Unit, old: Definition): Ending {
    const successor = this.successors.get(unit);
    const next = this.definitionOf(successor, 'after');
    const again = next && isNamesake(next.written.body, old.written.body) ? next.written : this.onNewSide(old.written);
    const definition = next?.body ?? (old.isGenerated ? undefined : again?.body);
    let fates = this.fatesOf(old.written, again, 'yes');
    // Who takes a definition out of files that no known tool applies means it to go.
    if (!again && !this.definitionOf(old.written.unit, 'before') && fates[0].outcome !== 'refused')
      fates = fates.some(destroys) ? [DELETED] : fates;
    if (old.isGenerated) fates = this.fatesOfGenerated(old, fates, again, next);
    if (definition) {
      const doom = fates.find((fate) => destroys(fate) && !fate.isByHand);
      fates = doom ? [{ ...doom, outcome: 'may-be-replaced' }] : STAYS;
    } else if (old.isGenerated) fates = this.unlessHung(old.body, old.written, fates);
    const asks = !definition && destroys(fates[0]) && this.asksBeforeDeletion(unit, old.body);
    if (asks) fates = [refused(`its deletion waits until a person confirms it, as ${titleOf(asks)} asks`)];
    return { fates, definition, successor, reinstall: definition && this.whyReinstalled(unit, definition, successor) };
  }

  private asksBeforeDeletion({ documents }: Unit, definition: KubeObject): KubeObject | undefined {
    if (definition.kind !== 'Application' || !cascades(definition)) return undefined;
    return documents.find(({ body }) => holdsUpDeletion(body, definition))?.body;
  }

  private whyReinstalled(unit: Unit, now: KubeObject, successor?: Unit): string | undefined {
    const { body, written } = this.definitionOf(unit, 'before')!;
    if (body.kind !== 'HelmRelease') return undefined;
    const releaseIn = (side: Definitions, release: KubeObject, rendered?: Unit): Release => ({
      body: release,
      chart: rendered?.documents.find(({ origin }) => origin.chart)?.origin.chart,
      find: (kind, namespace, name) =>
        side.named({ apiVersion: '', kind, metadata: { name, namespace } }, written)[0]?.body,
    });
    return whyReinstalled({
      before: releaseIn(this.sides.before, body, unit),
      after: releaseIn(this.sides.after, now, successor),
    });
  }

  /** @param set the ApplicationSet on the new side, if it is there */
  private fatesOfGenerated({ written }: Definition, ofSet: Fates, set?: Held, next?: Definition): Fates {
    const title = titleOf(written.body);
    if (ofSet !== STAYS) {
      const policy = hasFinalizer(written.body) && keepingPolicyOf(written.body);
      return ofSet.flatMap((fate) => {
        if (!destroys(fate)) return adding(`${title} stays`, fate);
        // The garbage collector does not wait for the set to disown them, unless it is deleted in the background.
        const collected = { ...fate, because: `it goes with ${title} if that is deleted in the foreground` };
        return policy ? [leftBehind(`${title} has the policy ${policy}`), collected] : fate;
      });
    }
    if (next && isNamesake(next.written.body, written.body)) return STAYS;
    const policy = keepingPolicyOf(set!.body);
    return [policy ? leftBehind(`${title} has the policy ${policy}`) : DELETED];
  }

  /** An object may stay in the repository as it leaves what is deployed. */
  private isDeployed(now: Held, old: Held): boolean {
    return !old.unit || !this.sides.after.isIdle(now.unit) || this.sides.before.isIdle(old.unit);
  }

  /** The same object of Argo CD or Flux, unless it is only the copy that another unit had before. */
  private onNewSide(old: Held): Held | undefined {
    const others = this.sides.before.named(old.body, old).filter(({ unit }) => unit !== old.unit);
    const names = new Set(others.map(({ unit }) => (this.successorOf(unit) ?? unit)?.name));
    if (old.unit === undefined) names.clear();
    return this.sides.after.named(old.body, old).find((now) => !names.has(now.unit?.name) && this.isDeployed(now, old));
  }

  /** @param written the Application itself, or its set */
  private projectGoneBefore(application: KubeObject, written: Held): Held | undefined {
    if (application.kind !== 'Application' || !cascades(application)) return undefined;
    const project = projectOf(application, written, this.sides.before);
    if (!project || hasFinalizer(project.body) || isDeletedAfter(project, written)) return undefined;
    // One that the Application deploys itself is there when its deletion starts.
    if (project.unit && this.definitionOf(project.unit, 'before')?.body === application) return undefined;
    const isGone = !this.onNewSide(project) && this.fatesOf(project).some((fate) => destroys(fate));
    return isGone ? project : undefined;
  }

  /** @param written the object, or the set that makes it */
  private unlessHung(body: KubeObject, written: Held, fates: Fates): Fates {
    if (body.kind === 'AppProject' && hasFinalizer(body) && destroys(fates[0])) {
      const user = this.projectUsers.get(nameOf(body));
      if (user) return [refused(`its finalizer waits for ${titleOf(user)}`), deletedByHand('it goes once that does')];
    }
    const project = destroys(fates[0]) && this.projectGoneBefore(body, written);
    if (!project) return fates;
    return [
      refused(`its deletion hangs, since AppProject ${text(body.spec?.project)} goes first`),
      { ...DELETED, because: 'it is deleted if Argo CD is quicker, or once the project is back' },
    ];
  }
}
