import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { declarationsOn, DeclaredDependency } from './declarations';

export interface SourcedDependency extends Omit<DeclaredDependency, 'reason'> {
  readonly source: IConstruct;
  /** Absent for `addDependency`. */
  readonly reason?: string;
}

/** One chart's share of the construct tree, without the charts nested in it. */
export interface ChartContents {
  readonly chart: Chart;
  readonly objects: ApiObject[];
  /** The constructs on which anything has been declared, outermost first. */
  readonly declaring: IConstruct[];
  /** Those whose source is in this chart. The target may be in any. */
  readonly dependencies: SourcedDependency[];
}

/** What one walk over an app finds. cdk8s's own dependency graph takes exponential time, so it is never used. */
export interface AppTree {
  /** In the order of the tree. */
  readonly charts: ReadonlyMap<Chart, ChartContents>;
  readonly constructs: readonly IConstruct[];
  /** The constructs in no chart on which anything has been declared. */
  readonly outerDeclaring: readonly IConstruct[];
  /** Those of constructs that lie in no chart, but may hold some. */
  readonly outerDependencies: readonly SourcedDependency[];
}

function addDependencies(found: SourcedDependency[], source: IConstruct, targets: readonly IConstruct[]): void {
  for (const target of targets) found.push({ source, target, strength: 'ready' });
  for (const dependency of declarationsOn(source)?.dependencies ?? []) found.push({ source, ...dependency });
}

/** The tree as it stands. */
export function currentTree(root: IConstruct): AppTree {
  const charts = new Map<Chart, ChartContents>();
  const constructs: IConstruct[] = [];
  const outerDeclaring: IConstruct[] = [];
  const outerDependencies: SourcedDependency[] = [];
  const visit = (construct: IConstruct, outer: ChartContents | undefined): void => {
    let contents = outer;
    constructs.push(construct);
    if (Chart.isChart(construct)) {
      contents = { chart: construct as Chart, objects: [], declaring: [], dependencies: [] };
      charts.set(contents.chart, contents);
    }
    const declared = declarationsOn(construct);
    if (ApiObject.isApiObject(construct)) contents?.objects.push(construct as ApiObject);
    if (declared) (contents?.declaring ?? outerDeclaring).push(construct);
    const { dependencies: targets, children } = construct.node;
    if (declared || targets.length > 0)
      addDependencies(contents?.dependencies ?? outerDependencies, construct, targets);
    for (let index = 0; index < children.length; index++) visit(children[index], contents);
  };
  visit(root, undefined);
  return { charts, constructs, outerDeclaring, outerDependencies };
}

/** Every construct on which anything has been declared. */
export function declaringIn({ outerDeclaring, charts }: AppTree): IConstruct[] {
  return [outerDeclaring, ...[...charts.values()].map(({ declaring }) => declaring)].flat();
}

/** The apps that are being prepared, so that work which asks for a plan does not loop. */
const preparing = new WeakSet<IConstruct>();

/** The tree once the work that constructs deferred has run. */
export function preparedTree(root: IConstruct): AppTree {
  if (preparing.has(root)) return currentTree(root);
  preparing.add(root);
  try {
    for (const prepare of declarationsOn(root)?.preparations ?? []) prepare();
  } finally {
    preparing.delete(root);
  }
  return currentTree(root);
}

export function chartOf(construct: IConstruct): Chart | undefined {
  let scope: IConstruct | undefined = construct;
  while (scope && !Chart.isChart(scope)) scope = scope.node.scope;
  return scope as Chart | undefined;
}

/** Whether `inner` is `outer` or lies inside it. */
export function isWithin(inner: IConstruct, outer: IConstruct): boolean {
  let scope: IConstruct | undefined = inner;
  while (scope && scope !== outer) scope = scope.node.scope;
  return scope !== undefined;
}
