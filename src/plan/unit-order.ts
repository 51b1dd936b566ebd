import { appendTo, compareText, groupBy } from '../manifest/json';
import { isFoundation } from '../model/ends';
import { Platform } from '../model/platform';
import { lineOf, Unit } from '../model/unit';
import { junction, present, Vertex } from './edge';
import { Graph } from './graph';
import { ClusterNeeds, NamespaceNeed, Need } from './needs';

/**
 * The units in stages, each after those that it depends on. Units that depend on each other share a stage, and any
 * other is alone in its own.
 */
export function stagesOf(units: readonly Unit[], dependenciesOf: (unit: Unit) => Iterable<Unit>): Unit[][] {
  const graph = new Graph([], []);
  const vertices = new Map(units.map((unit) => [unit, junction(unit.name)]));
  for (const vertex of vertices.values()) graph.nodeOf(vertex);
  for (const [unit, vertex] of vertices) {
    for (const earlier of dependenciesOf(unit)) {
      const before: Vertex | undefined = vertices.get(earlier);
      if (before) graph.add(present(before, vertex, ''));
    }
  }
  return graph.components(() => true).map((nodes) => nodes.sort((a, b) => a.id - b.id).map(({ id }) => units[id]));
}

/** The order between the units of a platform: what the user declared, and what they need of each other. */
export class UnitOrder {
  /** In install order. The units of one stage need each other, and so go through their waves side by side. */
  public readonly stages: readonly (readonly Unit[])[];
  /** The vital needs that cannot be met, because the provider's own sync was declared to come later. */
  public readonly unmet: readonly Need[];

  private readonly needs = new Map<Unit, Need[]>();
  private readonly namespaceNeeds: ReadonlyMap<Unit, NamespaceNeed[]>;
  private readonly stageByUnit: ReadonlyMap<Unit, readonly Unit[]>;

  public constructor(
    public readonly platform: Platform,
    private readonly clusters: readonly ClusterNeeds[],
  ) {
    const unmet: Need[] = [];
    for (const need of clusters.flatMap(({ needs }) => needs)) {
      const { unit, provider, isVital } = need;
      // The user's word stands, unless the earlier unit could then never be installed.
      const isOpposed = platform.isDeclaredBefore(unit, provider);
      if (!isOpposed || (isVital && lineOf(unit) === lineOf(provider))) appendTo(this.needs, unit, need);
      else if (isVital) unmet.push(need);
    }
    this.unmet = unmet;
    this.namespaceNeeds = groupBy(
      clusters.flatMap(({ ofNamespaces }) => ofNamespaces),
      ({ unit }) => unit,
    );
    this.stages = stagesOf(platform.units, (unit) => platform.named(unit.after).concat(this.providersOf(unit)));
    this.stageByUnit = new Map(this.stages.flatMap((stage) => stage.map((unit) => [unit, stage])));
  }

  public needsOf(unit: Unit): readonly Need[] {
    return this.needs.get(unit) ?? [];
  }

  public namespaceNeedsOf(unit: Unit): readonly NamespaceNeed[] {
    return this.namespaceNeeds.get(unit) ?? [];
  }

  /** Guesses too, unless the user has said otherwise. */
  public possibleNeedsOf(unit: Unit): Pick<Need, 'after' | 'provider'>[] {
    const possible = this.clusters.flatMap((cluster) => cluster.possibleNeedsOf(unit));
    return possible.filter(({ provider }) => !this.platform.isDeclaredBefore(unit, provider));
  }

  /** For each unit that it needs, the need that best says why. */
  public reasonsOf(unit: Unit): Need[] {
    const rank = ({ strength, before }: Need): number =>
      Number(strength === 'ready') + 2 * Number(!isFoundation(before));
    const best = new Map<Unit, Need>();
    for (const need of this.needsOf(unit)) {
      const known = best.get(need.provider);
      const lead =
        known &&
        (rank(need) - rank(known) ||
          compareText(known.after.key, need.after.key) ||
          compareText(known.before.key, need.before.key));
      if (!known || lead! > 0) best.set(need.provider, need);
    }
    return [...best.values()].sort((a, b) => compareText(a.provider.name, b.provider.name));
  }

  /**
   * The nearest units that it waits for as a whole, of those that count. Files that are not bundles have no way to declare
   * any, and so wait for all that come before them.
   */
  public predecessorsOf(unit: Unit, counts: (other: Unit) => boolean = (): boolean => true): Unit[] {
    if (unit.name !== '') return this.platform.declaredBefore(unit, counts);
    const all = this.stages.flat();
    return all.slice(0, all.indexOf(unit)).filter(counts);
  }

  /** The units that it directly waits for, whether that was declared or inferred. */
  public dependenciesOf(unit: Unit): Set<Unit> {
    return new Set([...this.predecessorsOf(unit), ...this.providersOf(unit)]);
  }

  public stageOf(unit: Unit): readonly Unit[] {
    return this.stageByUnit.get(unit)!;
  }

  private providersOf(unit: Unit): Unit[] {
    return [...this.needsOf(unit), ...this.namespaceNeedsOf(unit)].map(({ provider }) => provider);
  }
}
