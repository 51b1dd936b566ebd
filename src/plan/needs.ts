import { APPLY } from '../deployers/apply';
import { stepAt } from '../deployers/deployer';
import { appendTo, getOrInsert } from '../manifest/json';
import { compareNames, isCrd, isNamespace, Resource } from '../manifest/resource';
import { phaseIn, isApplied } from '../model/applied';
import { infrastructure } from '../model/guesses/infrastructure';
import { ObjectIndex } from '../model/object-index';
import { namespaceReferences } from '../model/references';
import { resolve } from '../model/resolve';
import { lineOf, Unit } from '../model/unit';
import { workloadOf, workloads } from '../model/workloads';
import { Edge, isResource, Preference, present, Vertex } from './edge';
import { extended, Link, Path } from './link';
import { namespaceMakers } from './rules/namespaces';

/** One unit needs an object of another. */
export interface Need extends Link {
  /** That of `after`. */
  readonly unit: Unit;
  /** That of `before`. */
  readonly provider: Unit;
  /** The unit cannot be installed without it. Otherwise it would only fail at first, or work badly. */
  readonly isVital: boolean;
  /** Until it is met, `after` is rejected or stays unhealthy. */
  readonly blocks: boolean;
}

/** A path of edges, and what it amounts to so far. */
interface Source {
  readonly path: Path;
  /** No edge on it is a mere guess. */
  readonly isFirm: boolean;
  /** No edge on it may give way. */
  readonly mustHold: boolean;
}

function isFirm({ waveOnly, preference, hazard }: Edge): boolean {
  return !waveOnly && (preference !== Preference.SILENT || hazard !== undefined);
}

function isSure({ hazard }: Edge): boolean {
  return hazard !== undefined && !hazard.guess;
}

/** A claim that is waited for binds only once its pod has come. */
function bindsClaim(edge: Edge): boolean {
  const { kind, order } = edge.after as Resource;
  return edge.waveOnly === true && isSure(edge) && kind === 'PersistentVolumeClaim' && !order?.slow;
}

function extend(start: Source | undefined, edge: Edge): Source {
  return {
    path: extended(start?.path, edge),
    isFirm: (start?.isFirm ?? true) && isFirm(edge),
    mustHold: (start?.mustHold ?? true) && !edge.preference,
  };
}

/** Within a chart these give way freely, since the objects are sent again until their namespace is there. */
function namespaceNeeds(objects: ObjectIndex): Edge[] {
  const makers = objects.view(namespaceMakers);
  return (makers.size > 0 ? objects.view(namespaceReferences) : []).flatMap(({ name, from }) => {
    const made = makers.get(name);
    return made ? present(made.maker, from, 'that makes its namespace', { preference: Preference.STRONG }) : [];
  });
}

/** A unit uses a namespace that another creates as a whole, as an Application does its destination. */
export interface NamespaceNeed {
  readonly unit: Unit;
  readonly provider: Unit;
  readonly namespace: string;
}

function needsOfCreators(objects: ObjectIndex): NamespaceNeed[] {
  const { platform, units } = objects;
  const mayNeed = units.length > 1 && units.some(({ sync }) => sync?.createsNamespace);
  return (mayNeed ? objects.view(namespaceReferences) : []).flatMap((reference) => {
    const unit = platform.unitOf(reference.from)!;
    const { status, makers, makingUnits } = resolve(objects, reference);
    if (!unit.sync || status !== 'made' || makers.length > 0 || makingUnits.includes(unit)) return [];
    const provider = makingUnits.find((other) => !platform.isDeclaredBefore(unit, other));
    return provider ? { unit, provider, namespace: reference.name } : [];
  });
}

function writtenWaveOf({ platform }: ObjectIndex, resource: Resource): number {
  return (platform.unitOf(resource)?.deployer ?? APPLY).positionsOf(resource.body)[0]?.wave ?? 0;
}

/** What the units of one cluster need of each other, found at a cost that is linear in the edges. */
export class ClusterNeeds {
  /** For each wave of each unit, the latest object that it needs of each other. */
  public readonly needs: readonly Need[];
  public readonly ofNamespaces: readonly NamespaceNeed[];

  private readonly intoJunctions = new Map<Vertex, Edge[]>();
  /** By the unit of `after`, the edges that may come from another. */
  private readonly intoUnits = new Map<string | undefined, Edge[]>();
  private readonly sources = new Map<Vertex, Source[]>();
  /** By position. Keeping `waveOf` instead would keep the whole graph in memory. */
  private readonly steps: readonly number[];

  public constructor(
    private readonly objects: ObjectIndex,
    edges: readonly Edge[],
    waveOf = (resource: Resource): number => writtenWaveOf(objects, resource),
  ) {
    const sort = (edge: Edge): void => {
      const { before, after } = edge;
      if (!isResource(after)) appendTo(this.intoJunctions, after, edge);
      else if (!isResource(before) || before.unit !== after.unit) appendTo(this.intoUnits, after.unit, edge);
    };
    const isOneUnit = objects.units.length < 2;
    this.steps = isOneUnit ? [] : objects.all.map((each) => stepAt(phaseIn(objects, each) ?? 'Sync', waveOf(each)));
    if (!isOneUnit) for (const some of [edges, namespaceNeeds(objects)]) some.forEach(sort);
    this.needs = objects.units.flatMap((unit) => this.needsAlong(unit, false));
    this.ofNamespaces = needsOfCreators(objects);
  }

  /**
   * What a unit needs or may need. Nothing waits for a guess, but it must not be kept from coming. Each of many units
   * may need each other, so this is worked out only when asked for.
   */
  public possibleNeedsOf(unit: Unit): Pick<Need, 'after' | 'provider'>[] {
    const { objects } = this;
    // No manifest shows that a pod needs the network, DNS, storage or a node.
    const suppliers = new Set(infrastructure(objects).flatMap((each) => objects.platform.unitOf(each) ?? []));
    const pods =
      suppliers.size > 0 ? objects.view(workloads).filter(({ resource }) => resource.unit === unit.name) : [];
    suppliers.delete(unit);
    return [
      ...this.needsAlong(unit, true),
      ...pods.flatMap(({ resource: after }) => [...suppliers].map((provider) => ({ after, provider }))),
    ];
  }

  private needsAlong(unit: Unit, withGuesses: boolean): Need[] {
    // Many objects of one wave wait for one thing in one way, and one of them says it all.
    const samples = new Map<number, Map<unknown, Edge>>();
    this.intoUnits.get(unit.name)?.forEach((edge) => {
      const after = edge.after as Resource;
      if (!(withGuesses || isFirm(edge) || bindsClaim(edge)) || !isApplied(this.objects, after)) return;
      const way = Number(edge.strength === 'ready') + 2 * Number(isFirm(edge)) + 4 * Number(!edge.preference);
      const alike = getOrInsert(
        samples,
        this.stepOf(after) * 32 + way + 8 * Number(this.hangsWithout(edge)) + 16 * Number(isSure(edge)),
        () => new Map(),
      );
      // So does one of the Namespaces that another unit brings.
      const isPlain =
        !edge.preference && (edge.before as Resource).kind === 'Namespace' && this.objects.copies.size === 0;
      const source = isPlain ? (edge.before as Resource).unit : edge.before;
      const known = alike.get(source);
      const lead =
        known && known.before !== edge.before ? this.compare(edge.before as Resource, known.before as Resource) : 0;
      if (!known || (lead || compareNames(known.after as Resource, after)) > 0) alike.set(source, edge);
    });
    const latest = new Map<string, Need>();
    const consider = (edge: Edge): void =>
      this.pathsTo(edge).forEach((source) => {
        const need = (withGuesses || source.isFirm || bindsClaim(edge)) && this.needOf(unit, source, edge);
        if (!need) return;
        const key = `${this.stepOf(need.after)} ${need.provider.name} ${need.strength} ${need.isVital} ${need.blocks}`;
        const known = latest.get(key);
        if (!known || (this.compare(need.before, known.before) || compareNames(known.after, need.after)) > 0)
          latest.set(key, need);
      });
    samples.forEach((alike) => alike.forEach(consider));
    return [...latest.values()];
  }

  private needOf(unit: Unit, { path, mustHold }: Source, last: Edge): Need | undefined {
    const { strength, reason } = path;
    const before = holderFor(this.objects, unit, path.before);
    const after = last.after as Resource;
    const provider = this.objects.platform.unitOf(before);
    if (!provider || provider === unit || !isApplied(this.objects, before)) return undefined;
    // What serves several sites is installed before any of them.
    if (after.external && unit.site !== provider.site) return undefined;
    const gaveWay = !mustHold && this.stepOf(before) + Number(strength === 'ready') > this.stepOf(after);
    if (gaveWay && lineOf(unit) === lineOf(provider)) return undefined;
    const isVital = isNamespace(before) || isCrd(before) ? mustHold : this.hangsWithout(last);
    return { unit, provider, before, after, strength, reason, isVital, blocks: isVital || isSure(last) };
  }

  private hangsWithout(edge: Edge): boolean {
    return bindsClaim(edge) || (isSure(edge) && workloadOf(this.objects, edge.after as Resource) !== undefined);
  }

  private stepOf(resource: Resource): number {
    return this.steps[resource.position];
  }

  /** Above zero if the first is applied later. */
  private compare(a: Resource, b: Resource): number {
    return this.stepOf(a) - this.stepOf(b) || compareNames(b, a);
  }

  private pathsTo(edge: Edge): Source[] {
    if (isResource(edge.before)) return [extend(undefined, edge)];
    return this.sourcesOf(edge.before).map((start) => extend(start, edge));
  }

  /** For each unit, the latest of its objects that the junction stands for. */
  private sourcesOf(junction: Vertex): Source[] {
    if (this.sources.has(junction)) return this.sources.get(junction)!;
    // Set first, since junctions can form a loop.
    this.sources.set(junction, []);
    const latest = new Map<string, Source>();
    for (const source of (this.intoJunctions.get(junction) ?? []).flatMap((edge) => this.pathsTo(edge))) {
      const { before, strength } = source.path;
      const key = `${before.unit} ${strength} ${source.isFirm} ${source.mustHold}`;
      if (!latest.has(key) || this.compare(before, latest.get(key)!.path.before) > 0) latest.set(key, source);
    }
    this.sources.set(junction, [...latest.values()]);
    return this.sources.get(junction)!;
  }
}

/** Of several units that have an object, the user's own serves it, or else one that it comes after anyway. */
export function holderFor(objects: ObjectIndex, unit: Unit, resource: Resource): Resource {
  const { platform } = objects;
  if (objects.copies.size === 0) return resource;
  const holders = objects.appliedCopiesOf(resource);
  return (
    holders.find((holder) => holder.unit === unit.name) ??
    holders.find((holder) => platform.prerequisitesOf(unit).has(platform.unitOf(holder)!)) ??
    holders[0] ??
    resource
  );
}
