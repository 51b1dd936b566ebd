import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { BundleFile, ChartHeader } from '../bundle/render';
import { Document } from '../manifest/resource';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';
import { PlatformPlan, UnitPlan } from '../plan/platform-plan';
import { AppTree, declaringIn } from './app-tree';
import { ChartGraph } from './chart-graph';
import { declareOn, Problem } from './declarations';
import { environmentOf } from './wave-environment';

/** A chart as the model sees it. */
export interface ChartUnit extends Unit {
  readonly chart: Chart;
}

export interface Verdict {
  readonly errors: readonly Problem[];
  readonly warnings: readonly Problem[];
}

export type ChildSettings = Pick<Unit, 'deployer' | 'sync' | 'syncOptions'> & { readonly after: readonly Chart[] };

/** What the app writes besides the files of a root. */
export interface Output {
  readonly extension: string;
  headerOf(unit: ChartUnit): ChartHeader;
  planOf(unit: ChartUnit): UnitPlan;
  /** From the output folder, the files of a chart that no root writes. */
  filesOf(unit: ChartUnit): string[];
}

/** What a root does with the app as it stands. A synthesis asks for it once, and then for each step in turn. */
export interface Handover {
  readonly root: IConstruct;
  /** The chart that holds the children's Applications. It is empty between syntheses. */
  readonly holder?: Chart;
  /** The charts that it deploys, each with those that must be in place before it can. */
  readonly children: ReadonlyMap<Chart, ChildSettings>;
  /** Before the plan: the charts whose objects it changes or adds to. */
  complete?(platform: Platform<ChartUnit>): ReadonlyMap<Unit, readonly Document[]>;
  /** After the plan: orders the children, fills the holder, and returns the plans whose objects it has rewritten. */
  arrange(plan: PlatformPlan, platform: Platform<ChartUnit>): ReadonlyMap<Unit, UnitPlan> | undefined;
  /** Once the holder is planned too. */
  check(plan: PlatformPlan, platform: Platform<ChartUnit>): Verdict;
  /** All the files of its children, if it lays them out itself. */
  files?(output: Output): BundleFile[];
}

/** The charts that fall to one root. */
export interface Claim {
  /** Of any class. */
  readonly meant: readonly Chart[];
  /** The charts that must be installed before any root can start, and the roots' own. */
  readonly reserved: ReadonlySet<Chart>;
  /** The other root, for each chart that one lays claim to. */
  readonly rivals: ReadonlyMap<Chart, IConstruct>;
}

/** An app of apps or a FluxSync. */
export interface Root {
  /** By default those of its environment, or else of the app. */
  readonly charts?: readonly Chart[];
  readonly holder?: Chart;
  take(claim: Claim, tree: AppTree, graph: ChartGraph): Handover;
}

const HANDS_OVER = Symbol.for('cdk8s-waves.Handover');

export function handOverAtSynthesis(construct: IConstruct, root: Root): void {
  Object.defineProperty(declareOn(construct), HANDS_OVER, { value: root });
}

export function handoversIn(tree: AppTree, graph: ChartGraph): Handover[] {
  const roots = declaringIn(tree).flatMap((construct) => {
    const root = (declareOn(construct) as { [HANDS_OVER]?: Root })[HANDS_OVER];
    return root ? { ...root, construct, environment: environmentOf(construct) } : [];
  });
  const reserved = new Set(
    roots.flatMap(({ construct, holder }) => [...graph.withPrerequisites(Chart.of(construct)), holder ?? []].flat()),
  );
  const taken = new Set(roots.map(({ environment }) => environment));
  const meant = roots.map(({ charts, environment }) => {
    const isOurs = (chart: Chart): boolean =>
      environmentOf(chart) === environment || (!environment && !taken.has(environmentOf(chart)));
    return [...new Set(charts ?? [...tree.charts.keys()].filter((chart) => !reserved.has(chart) && isOurs(chart)))];
  });
  return roots.map((root, position) => {
    const rivals = new Map(
      roots.flatMap(({ construct }, at) => (at === position ? [] : meant[at].map((chart) => [chart, construct]))),
    );
    return root.take({ meant: meant[position], reserved, rivals }, tree, graph);
  });
}

/** The graph with what the roots add to it. */
export function withHandovers(tree: AppTree, graph: ChartGraph, handovers: readonly Handover[]): ChartGraph {
  const further = handovers.flatMap(({ root, holder, children }) => [
    ...(holder ? [[holder, Chart.of(root)] as [Chart, Chart]] : []),
    ...[...children].flatMap(([chart, { after }]) => after.map((earlier): [Chart, Chart] => [chart, earlier])),
  ]);
  return further.length > 0 ? new ChartGraph(tree, further) : graph;
}
