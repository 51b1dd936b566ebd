// The model's clusters, for what a construct derives before the charts are serialised.
import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { groupBy, KubeObject } from '../manifest/json';
import { Document } from '../manifest/resource';
import { clustersOf } from '../model/clusters';
import { platformOf } from './app-plan';
import { AppTree, currentTree } from './app-tree';
import { ChartGraph } from './chart-graph';
import { ChartUnit, handoversIn, withHandovers } from './handover';
import { declareOn } from './declarations';
import { Synthesis } from './synthesis';
import { isUnchanged, editsIn } from './edits';

/** @param body by default only what identifies the object, which runs none of its lazy values */
export function documentOf(object: ApiObject, body?: KubeObject): Document {
  const { apiVersion, kind, name, metadata, node } = object;
  return {
    body: body ?? { apiVersion, kind, metadata: { name, namespace: metadata.namespace } },
    origin: { path: node.path },
  };
}

/** For each cluster, the charts that go there. A chart may be in several. */
export function chartsByCluster(tree: AppTree, defined: readonly ApiObject[]): Chart[][] {
  if (tree.charts.size < 2) return [[...tree.charts.keys()]];
  const byChart = groupBy(defined, ({ chart }) => chart);
  // Content tells clusters apart only where an object is repeated, so no other is serialised.
  const alike = groupBy(defined, ({ kind, name, metadata }) => `${kind}/${metadata.namespace}/${name}`);
  const repeated = new Set([...alike.values()].filter(({ length }) => length > 1).flat());
  const declared = new ChartGraph(tree);
  const handovers = handoversIn(tree, declared);
  const platform = platformOf({
    tree,
    handovers,
    graph: withHandovers(tree, declared, handovers),
    documentsOf: ({ chart }) =>
      (byChart.get(chart) ?? []).map((each) => documentOf(each, repeated.has(each) ? each.toJson() : undefined)),
  });
  return clustersOf(platform).map(({ units, shared }) =>
    [...units, ...shared].map((unit) => (unit as ChartUnit).chart),
  );
}

/** What is known of an app's charts while no synthesis of ours is under way. Each validation sees whether it holds. */
class Outline {
  private known?: { tree: AppTree; graph: ChartGraph; clusters: Chart[][] };
  private edits?: unknown[];

  public constructor(private readonly root: IConstruct) {
    root.node.addValidation(this);
    declareOn(root).preparations.unshift(() => (this.known = undefined));
  }

  public validate(): string[] {
    if (this.known && !isUnchanged(this.root, this.edits)) this.known = undefined;
    return [];
  }

  public get graph(): ChartGraph {
    return this.known!.graph;
  }

  public chartsWith(chart: Chart): Set<Chart> {
    if (!this.known?.tree.charts.has(chart)) {
      const tree = currentTree(this.root);
      // A lazy value may ask meanwhile, and is then told the declared charts alone.
      const known = (this.known = { tree, graph: new ChartGraph(tree), clusters: [] as Chart[][] });
      known.clusters = chartsByCluster(
        tree,
        [...tree.charts.values()].flatMap(({ objects }) => objects),
      );
      [this.known, this.edits] = [known, editsIn(this.root)];
    }
    return this.known.graph.withCompanions(chart, this.known.clusters);
  }
}

const outlines = new WeakMap<IConstruct, Outline>();

function knowledgeOf(chart: Chart): Synthesis | Outline {
  const { root } = chart.node;
  if (!Synthesis.around(chart) && !outlines.has(root)) outlines.set(root, new Outline(root));
  return Synthesis.around(chart) ?? outlines.get(root)!;
}

/** The charts that go to a cluster with this one, its prerequisites first. */
export function chartsWith(chart: Chart): Set<Chart> {
  return knowledgeOf(chart).chartsWith(chart);
}

/** Those, and its prerequisites in other clusters, from where an Argo CD may deploy it. */
export function chartsInReach(chart: Chart): Set<Chart> {
  const near = chartsWith(chart);
  return new Set([...knowledgeOf(chart).graph.withPrerequisites(chart), ...near]);
}
