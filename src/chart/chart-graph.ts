import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Finding } from '../manifest/finding';
import { AppTree, chartOf, currentTree } from './app-tree';

export interface ChartNode {
  readonly chart: Chart;
  /** The charts that it directly depends on. */
  readonly dependencies: readonly Chart[];
}

export interface ChartOrder {
  /** Each after those that it depends on, as cdk8s numbers them. */
  readonly nodes: readonly ChartNode[];
  readonly findings: readonly Finding[];
}

/** As in cdk8s, a chart depends on the charts nested directly in it, and on any chart that one of its constructs depends on. */
function directDependencies({ charts, outerDependencies }: AppTree): Map<Chart, Set<Chart>> {
  const direct = new Map([...charts.keys()].map((chart) => [chart, new Set<Chart>()]));
  const chartsOf = (construct: IConstruct): Chart[] => {
    const home = chartOf(construct);
    return (home ? [home] : (construct.node.findAll().filter(Chart.isChart) as Chart[])).filter((chart) =>
      charts.has(chart),
    );
  };
  for (const { source, target } of [...charts.values()]
    .flatMap(({ dependencies }) => dependencies)
    .concat(outerDependencies)) {
    const sources = chartsOf(source);
    for (const other of chartsOf(target).filter((chart) => !sources.includes(chart)))
      sources.forEach((chart) => direct.get(chart)!.add(other));
  }
  for (const chart of charts.keys()) direct.get(chart.node.scope as Chart)?.add(chart);
  return direct;
}

export function orderCharts(tree: AppTree): ChartOrder {
  const direct = directDependencies(tree);
  const nodes: ChartNode[] = [];
  const findings: Finding[] = [];
  const done = new Set<Chart>();
  const visit = (chart: Chart, trail: readonly Chart[]): void => {
    if (done.has(chart)) return;
    const dependencies = [...direct.get(chart)!].filter((other) => {
      if (!trail.includes(other)) return true;
      const members = [...trail.slice(trail.indexOf(other)), chart];
      const loop = [...members, other].map(({ node }) => node.path).join(' depends on ');
      const fix = members.some(({ node }) => members.includes(node.scope as Chart))
        ? 'cdk8s puts a nested chart before its parent, so make the two siblings'
        : 'move what both need into a chart of its own, or remove one of the dependencies';
      findings.push({
        id: 'cycle',
        severity: 'error',
        origin: { path: chart.node.path },
        cause: `charts wait for each other: ${loop}`,
        fix,
      });
      return false;
    });
    for (const other of dependencies) visit(other, [...trail, chart]);
    done.add(chart);
    nodes.push({ chart, dependencies });
  };
  const needed = new Set([...direct.values()].flatMap((others) => [...others]));
  for (const chart of [...[...direct.keys()].filter((candidate) => !needed.has(candidate)), ...needed])
    visit(chart, []);
  return { nodes, findings };
}

/** The app's charts as they stand, in install order. A loop is cut here, and reported at synthesis. */
export function chartGraph(app: IConstruct): readonly ChartNode[] {
  return orderCharts(currentTree(app.node.root)).nodes;
}
