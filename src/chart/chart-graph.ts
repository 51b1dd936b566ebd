import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Finding } from '../findings/finding';
import { getOrInsert } from '../manifest/json';
import { inDependencyOrder } from '../model/platform';
import { AppTree, chartOf } from './app-tree';
import { declarationsOn } from './declarations';

function loopFinding(members: readonly Chart[]): Finding {
  const loop = [...members, members[0]].map(({ node }) => node.path).join(' depends on ');
  const fix = members.some(({ node }) => members.includes(node.scope as Chart))
    ? 'cdk8s puts a nested chart before its parent, so make the two siblings'
    : 'remove these dependencies, since the order between charts is inferred, or one of them';
  const origin = { path: members.at(-1)!.node.path };
  return { id: 'cycle', severity: 'error', origin, cause: `charts wait for each other: ${loop}`, fix };
}

/** What the code says of the charts' dependencies. What their objects need of each other is the planner's to find. */
export class ChartGraph {
  /** Each after those that it was declared to depend on, as cdk8s orders them. */
  public readonly charts: readonly Chart[];
  /** The loops, which are cut. */
  public readonly findings: Finding[] = [];

  private readonly after = new Map<Chart, Set<Chart>>();
  private readonly uses = new Map<Chart, Chart[]>();
  private readonly prerequisites = new Map<Chart, ReadonlySet<Chart>>();

  /**
   * As in cdk8s, a chart depends on the charts nested directly in it, and on any that one of its constructs depends on.
   * @param further more dependencies, each a chart and one before it
   */
  public constructor({ charts, outerDependencies }: AppTree, further: readonly [Chart, Chart][] = []) {
    for (const { chart, declaring } of charts.values()) {
      const used = new Set(declaring.flatMap((construct) => declarationsOn(construct)!.uses) as Chart[]);
      this.after.set(chart, new Set());
      this.uses.set(
        chart,
        [...used].filter((other) => charts.has(other)),
      );
    }
    const add = (chart: IConstruct | undefined, earlier: Chart): void => {
      if (chart !== earlier && charts.has(earlier)) this.after.get(chart as Chart)?.add(earlier);
    };
    const chartsOf = (construct: IConstruct): Chart[] => {
      const home = chartOf(construct);
      return home ? [home] : (construct.node.findAll().filter(Chart.isChart) as Chart[]);
    };
    const declared = [...charts.values()].flatMap(({ dependencies }) => dependencies).concat(outerDependencies);
    for (const { source, target, reason } of charts.size > 1 ? declared : []) {
      const sources = chartsOf(source);
      if (!reason && sources.length === 1 && declarationsOn(sources[0])?.impliedDependencies?.has(chartOf(target)!))
        continue;
      for (const earlier of chartsOf(target))
        if (!sources.includes(earlier)) sources.forEach((chart) => add(chart, earlier));
    }
    for (const chart of charts.keys()) add(chart.node.scope, chart);
    for (const [chart, earlier] of further) add(chart, earlier);

    const needed = new Set([...this.after.values()].flatMap((earlier) => [...earlier]));
    const starts = [...charts.keys()].filter((chart) => !needed.has(chart)).concat([...needed]);
    const cut = (members: Chart[]): void => {
      this.findings.push(loopFinding(members));
      this.after.get(members.at(-1)!)!.delete(members[0]);
    };
    this.charts = inDependencyOrder(starts, (chart) => this.after.get(chart)!, cut);
  }

  /** The charts that it was directly declared to come after. */
  public declaredBefore(chart: Chart): Chart[] {
    return [...this.after.get(chart)!];
  }

  /** The charts whose constructs it was given. */
  public usedBy(chart: Chart): readonly Chart[] {
    return this.uses.get(chart)!;
  }

  /**
   * The charts of the clusters that it is in, its prerequisites first.
   * @param clusters none while they are not known, and then its prerequisites stand in
   */
  public withCompanions(chart: Chart, clusters: readonly (readonly Chart[])[]): Set<Chart> {
    const members = new Set(clusters.filter((charts) => charts.includes(chart)).flat());
    const first = [...this.withPrerequisites(chart)].filter((each) => members.size === 0 || members.has(each));
    return new Set([...first, ...members]);
  }

  /** The chart, those that it comes after or uses, and theirs in turn. */
  public withPrerequisites(chart: Chart): ReadonlySet<Chart> {
    return getOrInsert(this.prerequisites, chart, () => {
      const found = new Set([chart]);
      for (const each of found) for (const other of [...this.after.get(each)!, ...this.usedBy(each)]) found.add(other);
      return found;
    });
  }
}
