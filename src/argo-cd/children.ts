import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { chartGraph } from '../chart/chart-graph';
import { planOf } from '../chart/synthesis';
import { WaveChart } from '../chart/wave-chart';
import { settingsOf } from '../chart/wave-settings';
import { Awaited } from './health-check';

/** A chart's place under the root. */
export interface Child {
  readonly chart: WaveChart;
  /** The siblings that it comes directly after, each with the reason. */
  readonly dependencies: ReadonlyMap<WaveChart, string>;
  /** As early as its dependencies allow, so that a broken chart holds back as few others as it can. */
  readonly wave: number;
  readonly isNeeded: boolean;
  readonly isInFinalWave: boolean;
}

export function isWaveChart(chart: Chart): chart is WaveChart {
  return settingsOf(chart) !== undefined;
}

/**
 * In install order.
 * @param siblings the charts, each with the wave that the user has given its Application, if any
 */
export function childrenOf(root: IConstruct, siblings: ReadonlyMap<Chart, number | undefined>): Child[] {
  const graph = new Map(chartGraph(root).map((node) => [node.chart, node]));
  const waves = new Map<Chart, number>();
  const placed = [...graph.values()]
    .filter(({ chart }) => siblings.has(chart))
    .map((node) => {
      const chart = node.chart as WaveChart;
      // A chart that is no sibling has no Application here, but still passes on what it comes after.
      const reached = new Set(node.dependencies);
      for (const other of reached) {
        if (!siblings.has(other)) graph.get(other)!.dependencies.forEach((further) => reached.add(further));
      }
      const earlier = [...reached].filter((other): other is WaveChart => siblings.has(other));
      const wave = siblings.get(chart) ?? Math.max(0, ...earlier.map((other) => waves.get(other)! + 1));
      waves.set(chart, wave);
      const reasonFor = (other: WaveChart): string =>
        node.providers.has(other)
          ? `chart ${other.bundleName} provides the kind ${node.providers.get(other)}`
          : `chart ${chart.bundleName} depends on chart ${other.bundleName}`;
      return { chart, wave, dependencies: new Map(earlier.map((other) => [other, reasonFor(other)])) };
    });
  const needed = new Set(placed.flatMap(({ dependencies }) => [...dependencies.keys()]));
  const finalWave = Math.max(...waves.values());
  return placed.map((child) => ({
    ...child,
    isNeeded: needed.has(child.chart),
    isInFinalWave: child.wave === finalWave,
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
