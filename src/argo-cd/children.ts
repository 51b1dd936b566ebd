import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { chartGraph } from '../chart/chart-graph';
import { planOf, settingsOf } from '../chart/synthesis';
import type { WaveChart } from '../chart/wave-chart';
import { Awaited } from './health-check';

/** A chart's place under the root. */
export interface Child {
  readonly chart: WaveChart;
  /** Those of its siblings that it directly depends on. */
  readonly dependencies: readonly WaveChart[];
  readonly isNeeded: boolean;
  readonly isInFinalWave: boolean;
}

export function isWaveChart(chart: Chart): chart is WaveChart {
  return settingsOf(chart) !== undefined;
}

/** Every WaveChart of the app, and the given charts with all that they depend on. */
export function prerequisitesOf(charts: readonly Chart[]): { all: WaveChart[]; prerequisites: Set<Chart> } {
  const graph = new Map(chartGraph(charts[0]).map(({ chart, dependencies }) => [chart, dependencies]));
  const prerequisites = new Set(charts);
  for (const chart of prerequisites) for (const earlier of graph.get(chart) ?? []) prerequisites.add(earlier);
  return { all: [...graph.keys()].filter(isWaveChart), prerequisites };
}

/** In install order. */
export function childrenOf(root: IConstruct, charts: readonly WaveChart[]): Child[] {
  const siblings = new Set<Chart>(charts);
  const depths = new Map<Chart, number>();
  const nodes = chartGraph(root)
    .filter(({ chart }) => siblings.has(chart))
    .map(({ chart, dependencies: all }) => {
      const dependencies = all.filter((earlier) => siblings.has(earlier)) as WaveChart[];
      depths.set(chart, Math.max(0, ...dependencies.map((earlier) => depths.get(earlier)! + 1)));
      return { chart: chart as WaveChart, dependencies };
    });
  const needed = new Set(nodes.flatMap(({ dependencies }) => dependencies));
  const deepest = Math.max(...depths.values());
  return nodes.map((node) => ({
    ...node,
    isNeeded: needed.has(node.chart),
    isInFinalWave: depths.get(node.chart) === deepest,
  }));
}

/**
 * A wave of the root holds back all later ones, so each child asks for as little waiting as is safe.
 * Argo CD does not wait for the final wave, whose children can therefore show the root their full health.
 */
export function awaitedOf({ chart, isNeeded, isInFinalWave }: Child): Awaited {
  if (!isNeeded) return isInFinalWave ? 'everything' : 'nothing';
  return planOf(chart).lastWave === undefined ? 'everything' : 'all-but-last-wave';
}
