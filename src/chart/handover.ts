import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';
import { PlatformPlan } from '../plan/platform-plan';
import { AppTree, declaringIn } from './app-tree';
import { ChartGraph } from './chart-graph';
import { declareOn, Problem } from './declarations';

/** A chart as the model sees it. */
export interface ChartUnit extends Unit {
  readonly chart: Chart;
}

export interface Verdict {
  readonly errors: readonly Problem[];
  readonly warnings: readonly Problem[];
}

export type ChildSettings = Pick<Unit, 'sync' | 'syncOptions'> & { readonly after: readonly Chart[] };

/** What an app of apps does with the app as it stands. A synthesis asks for it once, and then for each step in turn. */
export interface Handover {
  readonly root: IConstruct;
  /** The chart that holds the children's Applications. It is empty between syntheses. */
  readonly holder: Chart;
  /** The charts that get an Application, each with those that must be in place before that can exist. */
  readonly children: ReadonlyMap<Chart, ChildSettings>;
  /** After the plan: puts the Applications into the holder. */
  addApplications(plan: PlatformPlan, platform: Platform<ChartUnit>): void;
  /** Once those are planned too. */
  check(plan: PlatformPlan, platform: Platform<ChartUnit>): Verdict;
}

type HandsOver = (tree: AppTree, graph: ChartGraph) => Handover;

const HANDS_OVER = Symbol.for('cdk8s-waves.Handover');

export function handOverAtSynthesis(root: IConstruct, handsOver: HandsOver): void {
  Object.defineProperty(declareOn(root), HANDS_OVER, { value: handsOver });
}

export function handoversIn(tree: AppTree, graph: ChartGraph): Handover[] {
  return declaringIn(tree).flatMap(
    (construct) => (declareOn(construct) as { [HANDS_OVER]?: HandsOver })[HANDS_OVER]?.(tree, graph) ?? [],
  );
}

/** The graph with what the apps of apps add to it. */
export function withHandovers(tree: AppTree, graph: ChartGraph, handovers: readonly Handover[]): ChartGraph {
  const further = handovers.flatMap(({ root, holder, children }) => [
    [holder, Chart.of(root)] as [Chart, Chart],
    ...[...children].flatMap(([chart, { after }]) => after.map((earlier): [Chart, Chart] => [chart, earlier])),
  ]);
  return further.length > 0 ? new ChartGraph(tree, further) : graph;
}
