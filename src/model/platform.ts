import { compareText, memoize } from '../manifest/json';
import { Document } from '../manifest/resource';
import { Facts } from './facts';
import { lineOf, Unit } from './unit';

/** Argo CD has no health check for Applications unless it is given one. Only `ours` knows how much a parent awaits. */
export type ApplicationHealth = 'none' | 'some' | 'ours';

/** What is known of a platform besides its units. */
export interface Surroundings {
  /** The user's own, about operators and charts. */
  readonly facts?: readonly Facts[];
  /** The CRDs that its clusters have already. */
  readonly crds?: readonly Document[];
  /** The minor version of Kubernetes that its clusters run, whatever its units say. Ask `kubeVersionOf`. */
  readonly kubeVersion?: number;
  /** What some file says of its Argo CD, though that may be in no manifest that was rendered. */
  readonly argoCd?: {
    readonly applicationHealth?: ApplicationHealth;
    /** Its list of the kinds that it ignores is not the default. */
    readonly setsExclusions?: boolean;
    /** It compares on the server, or ignores differences everywhere. Undefined in a synthesis. */
    readonly setsComparison?: boolean;
  };
}

/** Everything that an app, an output folder or a repository deploys. Every command starts from one. */
export class Platform<U extends Unit = Unit> implements Surroundings {
  public static readonly EMPTY: Platform = new Platform([]);

  /** Each after those that it was declared to follow, and otherwise as they were given. */
  public readonly units: readonly U[];
  public readonly facts: readonly Facts[];
  public readonly crds: readonly Document[];
  public readonly kubeVersion?: number;
  public readonly argoCd: NonNullable<Surroundings['argoCd']>;

  private readonly byName: ReadonlyMap<string | undefined, U>;
  private readonly positions: ReadonlyMap<Unit, number>;
  private readonly lines: ReadonlyMap<string | undefined, string>;
  private readonly declared = memoize((unit: Unit) => this.reachedFrom(unit, ({ after }) => after));
  private readonly prerequisites = memoize((unit: Unit) =>
    this.reachedFrom(unit, ({ after, uses }) => after.concat(uses)),
  );

  public constructor(units: readonly U[], { facts = [], crds = [], kubeVersion, argoCd = {} }: Surroundings = {}) {
    this.byName = new Map(units.map((unit) => [unit.name, unit]));
    this.units = inDependencyOrder<U>(units, ({ after }) => this.named(after));
    this.positions = new Map(this.units.map((unit, position) => [unit, position]));
    this.lines = new Map(units.map((unit) => [unit.name, lineOf(unit)]));
    this.facts = facts;
    this.crds = crds;
    this.kubeVersion = kubeVersion;
    this.argoCd = argoCd;
  }

  public unitOf({ unit }: Pick<Document, 'unit'>): U | undefined {
    return this.byName.get(unit);
  }

  /** Those of these names that are in the platform. */
  public named(names: readonly string[]): U[] {
    return names.flatMap((name) => this.byName.get(name) ?? []);
  }

  /** The line of waves that an object is in. Undefined for one that belongs to no unit. */
  public lineOf({ unit }: Pick<Document, 'unit'>): string | undefined {
    return this.lines.get(unit);
  }

  /** Whether the user has put one unit before another, directly or not. */
  public isDeclaredBefore(earlier: Unit | undefined, later: Unit | undefined): boolean {
    if (!earlier || !later || this.positions.get(earlier)! >= this.positions.get(later)!) return false;
    return this.declared(later).has(earlier);
  }

  /** The nearest units that it was put after. One that does not count still passes on what it comes after. */
  public declaredBefore(unit: Unit, counts: (other: U) => boolean): U[] {
    const reached = new Set(this.named(unit.after));
    for (const other of reached)
      if (!counts(other)) for (const further of this.named(other.after)) reached.add(further);
    return [...reached].filter(counts);
  }

  /** The units that it was put after or that it uses, and theirs in turn. */
  public prerequisitesOf(unit: Unit): ReadonlySet<Unit> {
    return this.prerequisites(unit);
  }

  /** By name, except that each follows its prerequisites, so that neither files nor code decide the order. */
  public inCanonicalOrder(): U[] {
    const byName = this.units.toSorted((a, b) => compareText(a.name, b.name));
    return inDependencyOrder(byName, ({ after, uses }) => this.named(after.concat(uses).sort()));
  }

  private reachedFrom(start: Unit, next: (unit: Unit) => readonly string[]): ReadonlySet<Unit> {
    const reached = new Set<Unit>([start]);
    for (const unit of reached) for (const further of this.named(next(unit))) reached.add(further);
    reached.delete(start);
    return reached;
  }
}

/**
 * Each item after those that it depends on. The walk keeps its own stack, since a chain may be longer than the
 * engine's.
 * @param onLoop is told of each loop, which is then cut
 */
export function inDependencyOrder<T>(
  items: Iterable<T>,
  dependenciesOf: (item: T) => Iterable<T>,
  onLoop?: (members: T[]) => void,
): T[] {
  const [entered, done] = [new Set<T>(), new Set<T>()];
  const trail: { item?: T; rest: Iterator<T> }[] = [{ rest: items[Symbol.iterator]() }];
  while (trail.length > 0) {
    const next = trail.at(-1)!.rest.next();
    if (next.done) {
      const { item } = trail.pop()!;
      if (item !== undefined) done.add(item);
    } else if (!entered.has(next.value)) {
      entered.add(next.value);
      trail.push({ item: next.value, rest: dependenciesOf(next.value)[Symbol.iterator]() });
    } else if (onLoop && !done.has(next.value)) {
      onLoop(trail.slice(trail.findIndex(({ item }) => item === next.value)).map(({ item }) => item!));
    }
  }
  return [...done];
}
