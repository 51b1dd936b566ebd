import { Faults } from '../checks';
import { strictestFor } from '../deployers/apply';
import { SERVER_SIDE_APPLY } from '../deployers/argo-cd/sync-options';
import { Fates } from '../deployers/fate';
import { isHarm } from '../findings/acceptance';
import { Finding, formatProblem } from '../findings/finding';
import { SecretMask } from '../findings/secret-mask';
import { WAIVER_PREFIX } from '../manifest/annotations';
import { appendTo, concatenated, memoize } from '../manifest/json';
import { annotationOf, Document, Origin, Resource } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { Platform, Surroundings } from '../model/platform';
import { destinationOf, foundIn, Unit } from '../model/unit';
import { inCurrentVersion } from '../schema/built-in/conversions';
import { broughtFaults } from './brought-faults';
import { ChangeSet, ComparedUnit } from './change';
import { counterpart, Sides, Update } from './sides';
import { pairClusters } from './clusters';
import { ClusterFates, Passage } from './fate';
import { Owners } from './fate/owners';
import { findHarm, HarmOptions } from './harm';
import { changedFields } from './meaning';
import { FieldChange, isSame } from './meaning/differences';
import { documentsToMatch } from './renamed-units';
import { maskFields } from './secrets';

export interface ObjectChange {
  readonly action: 'added' | 'changed' | 'removed';
  /** The new object, unless it is removed. */
  readonly resource: Resource;
  /** Its cluster, chart or folder, where the input has objects for several clusters. */
  readonly place?: string;
  /** None for an object whose manifest is as it was, and which is deleted all the same. */
  readonly fields: readonly FieldChange[];
  /** Absent for one that is added. */
  readonly fates?: Fates;
}

/** An object that went to another wave or another chart. */
export interface Move {
  readonly resource: Resource;
  readonly from: string;
  readonly to: string;
  /** Absent for a move to another wave. */
  readonly fates?: Fates;
}

/** All that differs between two sets of objects. The fields of its changes hold no Secret's value. */
export interface Comparison {
  readonly changes: ObjectChange[];
  readonly waveMoves: Move[];
  readonly ownerMoves: Move[];
  /** How many objects mean what they did. */
  unchanged: number;
  /** Not yet waived or masked. */
  readonly findings: Finding[];
  /** Knows the Secrets of both sides. */
  readonly secrets: SecretMask;
}

function ownCounterpart(resource: Resource, side: ObjectIndex): Resource | undefined {
  const found = resource.body.metadata?.name ? counterpart(resource, side) : side.get(resource.key);
  return found?.external ? undefined : found;
}

/** Each object with its copies in other units, and with those that its own unit repeats. */
function copiesIn(objects: ObjectIndex): (resource: Resource) => readonly Resource[] {
  const repeats = new Map<string, Resource[]>();
  for (const [again] of objects.duplicates) appendTo(repeats, again.key, again);
  return (resource) =>
    repeats.size > 0
      ? objects.holdersOf(resource).concat(repeats.get(resource.key) ?? [])
      : objects.holdersOf(resource);
}

/** The old version of each new object. Among copies, that is the one in the same unit, or else any that is left. */
function matchObjects({ before, after }: Sides<ObjectIndex>): Map<Resource, Resource | undefined> {
  const olds = new Map<Resource, Resource | undefined>();
  const [oldCopies, newCopies] = [copiesIn(before), copiesIn(after)];
  const hasCopies = [before, after].some(({ copies, duplicates }) => copies.size + duplicates.length > 0);
  for (const resource of after.own) {
    if (olds.has(resource)) continue;
    const old = ownCounterpart(resource, before);
    olds.set(resource, old);
    if (!hasCopies) continue;
    const [left, copies] = [new Set(old && oldCopies(old)), newCopies(resource)];
    const take = (found?: Resource): Resource | undefined => (found && left.delete(found) ? found : undefined);
    for (const copy of copies) olds.set(copy, take([...left].find(({ unit }) => unit === copy.unit)));
    for (const copy of copies) if (!olds.get(copy)) olds.set(copy, take([...left][0]));
  }
  return olds;
}

/** What to call a unit's cluster where there are several. */
function placeOf(unit: ComparedUnit): string {
  return (destinationOf(unit) && unit.application?.cluster) || unit.cluster || unit.owner || unit.name;
}

/** A waiver of harm counts in the change that brings it. An object that is removed can only carry one from before. */
function withOldWaiver(finding: Finding, { before, after }: Sides<ObjectIndex>): Finding {
  const { id, resource } = finding;
  const reasonOn = (each?: Resource): string | undefined => each && annotationOf(each.body, WAIVER_PREFIX + id);
  if (!resource || !isHarm(finding) || !reasonOn(resource) || !counterpart(resource, after)) return finding;
  return reasonOn(counterpart(resource, before)) === reasonOn(resource) ? { ...finding, hasOldWaiver: true } : finding;
}

class Comparer {
  private readonly result: Comparison;
  private readonly owners: Owners;
  private readonly seen = new Map<Origin, Set<unknown>>();
  /** The new objects that some cluster had before. */
  private readonly matched = new Set<Origin>();

  /** @param hasSeveral there are several clusters, so each change says where it is */
  public constructor(
    private readonly platforms: Sides<Platform<ComparedUnit>>,
    secrets: SecretMask,
    private readonly hasSeveral: boolean,
  ) {
    this.owners = new Owners(platforms);
    this.result = { changes: [], waveMoves: [], ownerMoves: [], unchanged: 0, findings: [], secrets };
  }

  public add(sides: Sides<ObjectIndex>, options: CompareOptions): void {
    const { alsoDelete, removal, isSettled } = options;
    const changes = { ...this.changesIn(sides, options), alsoDelete, removal, isSettled };
    if (changes.added.length + changes.updates.size + changes.removed.length === 0 && !changes.fates.areEventful)
      return;
    const harm = findHarm(changes, options).map((each) => withOldWaiver(each, sides));
    const faults = new Set(options.faults ? broughtFaults(changes, options.faults, harm) : []);
    for (const finding of [...harm, ...faults]) {
      if (!this.isNew(finding.origin, formatProblem(finding))) continue;
      const unit = finding.resource && this.unitOf(finding.resource);
      const placed = unit && this.hasSeveral ? { ...finding, place: placeOf(unit) } : finding;
      if (faults.has(finding) && unit?.source !== undefined) this.result.findings.push(foundIn(unit, placed));
      else
        this.result.findings.push(
          unit?.application || (unit?.flux && !unit.bundleName) ? foundIn({ ...unit, spare: false }, placed) : placed,
        );
    }
  }

  /** An object that moves into a unit that several clusters share is new to some of them, and is told as a move. */
  public finish(): Comparison {
    const isMoved = ({ action, resource }: ObjectChange): boolean =>
      action === 'added' && this.matched.has(resource.origin);
    return { ...this.result, changes: this.result.changes.filter((change) => !isMoved(change)) };
  }

  /** A unit that several clusters share is compared in each of them, and what comes of that is told once. */
  private isNew(origin: Origin, fact: unknown): boolean {
    const facts = this.seen.get(origin) ?? new Set();
    this.seen.set(origin, facts);
    return facts.size < facts.add(fact).size;
  }

  private isFirstTime({ origin }: Resource, fact: unknown): boolean {
    return !this.hasSeveral || this.isNew(origin, fact);
  }

  /** A unit that is still there is what prunes its old objects. */
  private unitOf(resource: Resource): ComparedUnit | undefined {
    return this.platforms.after.unitOf(resource) ?? this.platforms.before.unitOf(resource);
  }

  private ownerOf(resource: Resource): string | undefined {
    return this.unitOf(resource) ? this.unitOf(resource)!.owner : resource.unit;
  }

  private changesIn({ before, after }: Sides<ObjectIndex>, options: CompareOptions): ChangeSet {
    const olds = matchObjects({ before, after });
    const kept = new Set(olds.values());
    const added = [...olds.keys()].filter((resource) => !olds.get(resource));
    const repeats = new Set(before.duplicates.map(([again]) => again));
    const hasMoved = (resource: Resource): boolean => {
      const now = ownCounterpart(resource, after);
      return !!now && after.holdersOf(now).some((copy) => olds.get(copy)?.unit !== copy.unit);
    };
    const removed = [...before.own, ...repeats].filter((resource) => !kept.has(resource) && !hasMoved(resource));
    const updates = new Map<Resource, Update>();
    const passages: Passage[] = [];
    olds.forEach((old, now) => {
      if (!old) return;
      const update = this.updateOf(old, now, after);
      if (update) updates.set(now, update);
      passages.push({ old, now, update });
    });
    const dropped = removed.map((old) => ({ old, now: repeats.has(old) ? undefined : ownCounterpart(old, after) }));
    const fates = new ClusterFates(this.owners, { before, after }, [...passages, ...dropped], options);

    for (const resource of added) if (this.isFirstTime(resource, 'added')) this.note('added', resource, before);
    for (const { old, now, update } of passages) {
      if (this.hasSeveral) this.matched.add(now!.origin);
      if (!this.isFirstTime(now!, old.origin)) continue;
      const isMove = this.noteMoves(old, now!, fates.of(old), fates.uprooted.has(old));
      if (update || (!isMove && fates.of(old)[0].outcome !== 'updated'))
        this.note('changed', now!, after, fates.of(old), update?.fields);
      else this.result.unchanged++;
    }
    for (const old of removed) if (this.isFirstTime(old, 'removed')) this.note('removed', old, after, fates.of(old));

    const synced = new Set([...added, ...updates.keys(), ...removed].map((resource) => this.ownerOf(resource)));
    return {
      before,
      after,
      // The cluster neither gains nor loses an object of which another unit has a copy.
      added: added.filter((resource) => !ownCounterpart(resource, before)),
      removed: removed.filter((resource) => repeats.has(resource) || !ownCounterpart(resource, after)),
      fates,
      updates,
      isSynced: (resource) => synced.has(this.ownerOf(resource)),
      deployerOf: (resource) => this.unitOf(resource)?.deployer,
    };
  }

  private updateOf(before: Resource, after: Resource, objects: ObjectIndex): Update | undefined {
    const changed = isSame(before.body, after.body) ? [] : changedFields(before, after, objects);
    if (changed.length === 0) return undefined;
    const fields = maskFields(changed, before.body, after.body, this.result.secrets);
    // An Application that was not read may well have this option, under which more updates are rejected.
    const { deployer, syncOptions = [SERVER_SIDE_APPLY] } = this.unitOf(after) ?? {};
    return { before, after, fields, applyMethod: deployer?.applyMethodOf(after.body, syncOptions) };
  }

  /** @param others where a copy of it makes its place worth telling */
  private note(
    action: ObjectChange['action'],
    resource: Resource,
    others: ObjectIndex,
    fates?: Fates,
    fields: Update['fields'] = [],
  ): void {
    const hasCopy = action === 'changed' ? others.holdersOf(resource).length > 1 : ownCounterpart(resource, others);
    const unit = this.hasSeveral || hasCopy ? this.unitOf(resource) : undefined;
    this.result.changes.push({ action, resource, fields, fates, place: unit && placeOf(unit) });
  }

  /** @returns whether it has another owner, or its owner is made anew */
  private noteMoves(old: Resource, resource: Resource, fates: Fates, isUprooted: boolean): boolean {
    if (old.body === resource.body && old.unit === resource.unit && !isUprooted) return false;
    const { positionsOf } = strictestFor(this.unitOf(resource)?.deployer);
    const [wave, newWave] = [old, resource].map(({ body }) => positionsOf(body)[0]?.wave);
    if (wave !== newWave && wave !== undefined && newWave !== undefined)
      this.result.waveMoves.push({ resource, from: String(wave), to: String(newWave) });
    const [from, to] = [this.ownerOf(old), this.ownerOf(resource)];
    const isMove = !!from && !!to && (from !== to || isUprooted);
    if (isMove) this.result.ownerMoves.push({ resource, from, to, fates });
    return isMove;
  }
}

export interface CompareOptions extends Surroundings, HarmOptions {
  /** Objects that are not compared, but whose Secrets' values must be hidden too. */
  readonly others?: SecretMask['documents'];
  /** Which of the faults that the change brings are reported too. By default none. */
  readonly faults?: Faults;
  /** How to show the place of an old object. */
  readonly showOld?: (origin: Origin) => Origin;
}

/** Each gets an origin of its own, by which it is known in every cluster that has it. */
function prepare(documents: readonly Document[], unit?: string, show = (origin: Origin): Origin => origin): Document[] {
  return documents.map((each) => ({
    body: inCurrentVersion(each.body),
    origin: { ...show(each.origin) },
    unit: unit ?? each.unit,
    order: each.order,
  }));
}

/** One side of one cluster. */
interface Contents {
  readonly documents: readonly Document[];
  readonly units?: readonly Unit[];
}

function compareClusters(
  platforms: Sides<Platform<ComparedUnit>>,
  documents: readonly Document[],
  clusters: readonly Sides<Contents>[],
  options: CompareOptions,
): Comparison {
  const { crds, facts, kubeVersion, others = [] } = options;
  const [old, now] = [platforms.before, platforms.after].map(
    ({ units }) => new Platform(units, { facts, crds, kubeVersion }),
  );
  const comparer = new Comparer(platforms, new SecretMask(others.concat(documents)), clusters.length > 1);
  const indexed = (side: Contents, platform: Platform): ObjectIndex =>
    new ObjectIndex(side.documents, [], platform, side.units);
  for (const { before, after } of clusters)
    comparer.add({ before: indexed(before, old), after: indexed(after, now) }, options);
  return comparer.finish();
}

/** Compares the old and new objects of one cluster by identity and meaning, and works out what follows. */
export function compare(
  before: readonly Document[],
  after: readonly Document[],
  options: CompareOptions = {},
): Comparison {
  const sides = { before: { documents: prepare(before) }, after: { documents: prepare(after) } };
  return compareClusters({ before: Platform.EMPTY, after: Platform.EMPTY }, before.concat(after), [sides], options);
}

/** The same for each cluster of a platform. */
export function comparePlatforms(
  old: Platform<ComparedUnit>,
  now: Platform<ComparedUnit>,
  options: CompareOptions,
): Comparison {
  const prepared = memoize((unit: Unit) =>
    old.unitOf({ unit: unit.name }) === unit
      ? prepare(documentsToMatch(unit, old, now), unit.name, options.showOld)
      : prepare(documentsToMatch(unit, now, old), unit.name),
  );
  const contentsOf = (units: readonly Unit[]): Contents => ({ documents: concatenated(units.map(prepared)), units });
  const clusters = pairClusters(old, now).map(({ before, after }) => ({
    before: contentsOf(before),
    after: contentsOf(after),
  }));
  const { documents } = contentsOf(old.units.concat(now.units));
  return compareClusters({ before: old, after: now }, documents, clusters, options);
}
