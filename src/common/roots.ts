// What an app of apps and a FluxSync have in common.
import { App, Chart, YamlOutputType } from 'cdk8s';
import { IConstruct } from 'constructs';
import { AppTree } from '../chart/app-tree';
import { ChartGraph } from '../chart/chart-graph';
import { Problem } from '../chart/declarations';
import { Claim } from '../chart/handover';
import type { WaveChart } from '../chart/wave-chart';
import { environmentOf } from '../chart/wave-environment';
import { settingsOf } from '../chart/wave-settings';

export function isWaveChart(chart: Chart): chart is WaveChart {
  return settingsOf(chart) !== undefined;
}

/** Such as `root-shop`. A root in an environment is named for that already, or is alone in its cluster. */
export function childNameOf(root: IConstruct, rootName: string, chart: WaveChart): string {
  const environment = environmentOf(chart) === environmentOf(root) ? environmentOf(chart) : undefined;
  const prefix = environment ? `${environment.node.id.toLowerCase()}-` : '';
  return `${rootName}-${chart.bundleName.startsWith(prefix) ? chart.bundleName.slice(prefix.length) : chart.bundleName}`;
}

/** @param need why the root needs a file for each chart */
export function layoutProblems({ yamlOutputType }: App, need: string): Problem[] {
  if (yamlOutputType === YamlOutputType.FILE_PER_CHART) return [];
  const cause = `${need}, and the app writes ${YamlOutputType[yamlOutputType]}`;
  return [{ id: 'unreadable-bundles', cause, fix: "leave the app's yamlOutputType unset" }];
}

export function unmanageable(chart: Chart, why: string, fix: string): Problem {
  return { id: 'unmanageable-chart', cause: `chart ${chart.node.path} ${why}`, fix };
}

export function ownershipProblems({ meant, reserved, rivals }: Claim, configured: Iterable<Chart>): Problem[] {
  const claimed = new Set<Chart>(meant.filter(isWaveChart));
  const orUntie = "or remove what makes the root's chart depend on it";
  return [
    ...[...claimed].flatMap((chart) => {
      if (reserved.has(chart))
        return unmanageable(chart, 'must be installed before the root can start', `take it out of charts, ${orUntie}`);
      const rival = rivals.get(chart);
      return rival ? unmanageable(chart, `also belongs to ${rival.node.path}`, 'give each root its own charts') : [];
    }),
    ...[...configured]
      .filter((chart) => !claimed.has(chart))
      .map((chart) =>
        unmanageable(chart, 'is configured, but is no child of this root', `add it to charts, ${orUntie}`),
      ),
  ];
}

/**
 * A plain cdk8s chart has no waves, and no header to keep `apply` away from it.
 * @param lacking completes "gives it no ... does not deploy it"
 */
export function undeployedChartProblems(
  root: IConstruct,
  { meant, reserved }: Claim,
  tree: AppTree,
  graph: ChartGraph,
  lacking: string,
): Problem[] {
  const beneath = [...new Set(meant.flatMap((chart) => [...graph.withPrerequisites(chart)]))];
  return beneath
    .filter((chart) => !reserved.has(chart) && !isWaveChart(chart) && tree.charts.get(chart)?.objects.length)
    .map((chart) => ({
      id: 'chart-not-deployed',
      about: chart,
      cause: `it is a plain Chart, so ${root.node.path} gives it no ${lacking} does not deploy it`,
      fix: 'make it a WaveChart, or waive this warning on it if something else applies it',
    }));
}
