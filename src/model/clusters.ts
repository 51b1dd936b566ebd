import { isDeepStrictEqual } from 'node:util';
import { hasHealthCheck } from '../deployers/argo-cd/health';
import { appendTo, concatenated, groupBy, KubeObject } from '../manifest/json';
import { Document, groupOf, identityOf } from '../manifest/resource';
import { ObjectIndex } from './object-index';
import { Platform } from './platform';
import { destinationOf, hasReadApplications, mayShareCluster, mustShareCluster, Unit } from './unit';

/** Units that are planned and checked together. Each unit belongs to one such cluster, and may serve others. */
export interface Cluster {
  readonly units: readonly Unit[];
  /** The units that go there too, but belong to another. */
  readonly shared: readonly Unit[];
}

/** Whether units for one cluster may each have this object, as they often do. */
function mayRepeat(first: KubeObject, again: KubeObject): boolean {
  if (first.kind === 'Namespace' || first.kind === 'CustomResourceDefinition') return true;
  const content = ({ metadata, ...rest }: KubeObject): unknown => ({ ...rest, labels: metadata.labels });
  return !hasHealthCheck(groupOf(first.apiVersion), first.kind) && isDeepStrictEqual(content(first), content(again));
}

/** For each unit, the identities that another has too and that one cluster cannot hold twice. */
function contestedIdentities(units: readonly Unit[]): Map<Unit, string[]> {
  // Few names occur in two units, and a name is cheaper to look up than an identity is to build.
  const [owners, repeated] = [new Map<unknown, Unit>(), new Set<unknown>()];
  for (const unit of units) {
    unit.documents.forEach(({ body }) => {
      const name = body.metadata?.name;
      const owner = owners.get(name);
      if (!owner) owners.set(name, unit);
      else if (name && owner !== unit) repeated.add(name);
    });
  }
  const copies = (repeated.size > 0 ? units : []).flatMap((unit) =>
    unit.documents.filter(({ body }) => repeated.has(body.metadata?.name)).map(({ body }) => ({ unit, body })),
  );
  const byUnit = new Map<Unit, string[]>();
  for (const [identity, [first, ...others]] of groupBy(copies, ({ unit, body }) =>
    identityOf(body, unit.sync?.namespace),
  )) {
    if (
      others.every(
        ({ unit, body }) => unit === first.unit || mustShareCluster(unit, first.unit) || mayRepeat(first.body, body),
      )
    )
      continue;
    for (const unit of new Set([first, ...others].map((copy) => copy.unit))) appendTo(byUnit, unit, identity);
  }
  return byUnit;
}

/** A cluster that is being filled. */
class Draft {
  public readonly units = new Set<Unit>();
  private readonly holders = new Map<string, Unit>();
  private readonly words = new Set<string>();
  private cluster?: string;

  public admits(unit: Unit, identities: readonly string[]): boolean {
    const { cluster = this.cluster } = unit;
    const holders = identities.flatMap((identity) => this.holders.get(identity) ?? []);
    return (this.cluster ?? cluster) === cluster && holders.every((holder) => mustShareCluster(holder, unit));
  }

  public add(unit: Unit, identities: readonly string[]): void {
    this.units.add(unit);
    this.cluster ??= unit.cluster;
    for (const identity of identities) this.holders.set(identity, unit);
    for (const word of unit.name.split('-')) this.words.add(word);
  }

  /** As `shop-staging` is like `platform-staging`. */
  public likenessTo({ name }: Unit): number {
    return name.split('-').filter((word) => this.words.has(word)).length;
  }
}

/** The clusters of one site, and the units that go to all of them. */
interface Site {
  readonly drafts: Draft[];
  readonly common: Set<Unit>;
}

/**
 * Units that repeat an object, or name different clusters, are kept apart, and what depends on one goes with it.
 * Where that leaves a choice, the names decide. The Applications of one root say where they go, and stay together.
 */
function divide(platform: Platform, units: readonly Unit[]): Site {
  const contested = units.length > 1 ? contestedIdentities(units) : new Map<Unit, string[]>();
  const namesSeveral = new Set(units.flatMap(({ cluster }) => cluster ?? [])).size > 1;
  const [drafts, homes, common] = [[new Draft()], new Map<Unit, Draft>(), new Set<Unit>()];
  for (const unit of units) {
    const identities = contested.get(unit) ?? [];
    const tied = platform.named(unit.after.concat(unit.uses)).flatMap((other) => homes.get(other) ?? []);
    if (identities.length + tied.length === 0 && !(namesSeveral && unit.cluster)) {
      common.add(unit);
      continue;
    }
    const fitting = (tied.length > 0 ? tied : drafts).filter((draft) => draft.admits(unit, identities));
    const home = fitting.reduce<Draft | undefined>(
      (best, draft) => (best && best.likenessTo(unit) >= draft.likenessTo(unit) ? best : draft),
      undefined,
    );
    if (!home) drafts.push(new Draft());
    homes.set(unit, home ?? drafts.at(-1)!);
    homes.get(unit)!.add(unit, identities);
  }
  for (const unit of common) drafts[0].add(unit, []);
  return { drafts, common };
}

function repeatsNothingOf(units: readonly Unit[], outer: readonly Unit[]): Unit[] {
  const contested = outer.length > 0 ? contestedIdentities([...units, ...outer]) : undefined;
  return outer.filter((unit) => !contested!.has(unit));
}

/** Which units go to one cluster. Those of an outer site come last. */
export function clustersOf(platform: Platform): Cluster[] {
  const keyOf = (site: string | undefined, unit: Unit): string => JSON.stringify([site, destinationOf(unit)]);
  const bySite = groupBy(platform.inCanonicalOrder(), (unit) => keyOf(unit.site, unit));
  const sites = new Map([...bySite].map(([key, units]) => [key, divide(platform, units)]));
  const positions = new Map(platform.units.map((unit, position) => [unit, position]));
  const inOrder = (units: Iterable<Unit>): Unit[] => [...units].sort((a, b) => positions.get(a)! - positions.get(b)!);

  const clusters = [...sites.values()].flatMap(({ drafts, common }) =>
    drafts.map((draft): Cluster => {
      const units = inOrder(draft.units);
      const [first] = units;
      const outer = [...(sites.get(keyOf(first.outerSite, first))?.common ?? [])];
      const reached = new Set([...units, ...common]);
      for (const { after, uses } of reached) for (const other of platform.named(after.concat(uses))) reached.add(other);
      for (const unit of repeatsNothingOf(units, outer)) reached.add(unit);
      const named = units.find(({ cluster }) => cluster) ?? first;
      return {
        units,
        shared: inOrder(reached).filter((unit) => !draft.units.has(unit) && mayShareCluster(unit, named)),
      };
    }),
  );
  const outerSites = new Set(platform.units.map(({ outerSite }) => outerSite));
  const isOuter = ({ units }: Cluster): number => Number(outerSites.has(units[0].site));
  return clusters.sort((a, b) => isOuter(a) - isOuter(b));
}

/** The units that may be in the one cluster that these are all put into. */
export function unitsAround(platform: Platform, units: readonly Unit[]): Set<Unit> {
  const clusters = clustersOf(platform).map((cluster) => new Set([...cluster.units, ...cluster.shared]));
  const withAll = clusters.filter((members) => units.every((unit) => members.has(unit)));
  const withAny = clusters.filter((members) => units.some((unit) => members.has(unit)));
  return new Set((withAll.length > 0 ? withAll : withAny).flatMap((members) => [...members]));
}

/**
 * The same units, for a question that must not miss what may go to one cluster, where `clustersOf` alone gives what is
 * known to. A folder is a site only by chance unless it is an output folder. So the others become `site`, and only what
 * they repeat keeps them apart. Where Applications do repeat, their roots tell better.
 */
export function assumingOneSite<U extends Unit>(units: U[], site: string, outputFolders: ReadonlySet<string>): U[] {
  const inOne = units.map((unit) => (outputFolders.has(unit.site) ? unit : { ...unit, site, outerSite: undefined }));
  if (!hasReadApplications(units)) return inOne;
  const loose = inOne.filter((unit) => unit.site === site);
  return clustersOf(new Platform(loose)).length > new Set(loose.map(destinationOf)).size ? units : inOne;
}

/**
 * Whether one unit is installed wherever another is, with no guess from names: it is a prerequisite, or nothing
 * divides their site, or they name one cluster.
 */
export function accompanies(platform: Platform): (holder: Unit, unit: Unit) => boolean {
  let sites: Map<string, Cluster[]> | undefined;
  const siteOf = (unit: Unit): string => JSON.stringify([unit.site, destinationOf(unit)]);
  return (holder, unit) => {
    if (holder === unit || (mayShareCluster(holder, unit) && platform.prerequisitesOf(unit).has(holder))) return true;
    // Only some of the charts may have been handed to Argo CD.
    if (siteOf(holder) !== siteOf(unit) || !holder.sync !== !unit.sync || platform.isDeclaredBefore(unit, holder))
      return false;
    sites ??= groupBy(clustersOf(platform), ({ units }) => siteOf(units[0]));
    return sites.get(siteOf(unit))!.length === 1 || (unit.cluster !== undefined && unit.cluster === holder.cluster);
  };
}

/** The documents of these units, each marked with its unit. A unit's documents are marked all or none. */
export function documentsOf(units: readonly Pick<Unit, 'name' | 'documents'>[]): Document[] {
  const marked = ({ name, documents }: (typeof units)[number]): readonly Document[] =>
    documents[0]?.unit === name ? documents : documents.map((document) => Object.assign({}, document, { unit: name }));
  return concatenated(units.map(marked));
}

/** All objects of a cluster, as they are written. */
export function indexOf(platform: Platform, { units, shared }: Cluster): ObjectIndex {
  return new ObjectIndex(documentsOf(units), documentsOf(shared), platform, [...units, ...shared]);
}
