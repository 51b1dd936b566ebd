// The model's clusters, for what a construct derives before the charts are serialised.
import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { groupBy, KubeObject } from '../manifest/json';
import { Document } from '../manifest/resource';
import { clustersOf } from '../model/clusters';
import { platformOf } from './app-plan';
import { currentTree } from './app-tree';
import { ChartGraph } from './chart-graph';
import { ChartUnit, handoversIn, withHandovers } from './handover';

/** @param body by default only what identifies the object, which runs none of its lazy values */
export function documentOf(object: ApiObject, body?: KubeObject): Document {
  const { apiVersion, kind, name, metadata, node } = object;
  return {
    body: body ?? { apiVersion, kind, metadata: { name, namespace: metadata.namespace } },
    origin: { path: node.path },
  };
}

/** For each cluster, the charts that go there. A chart may be in several. */
export function chartsByCluster(root: IConstruct, defined: readonly ApiObject[]): Chart[][] {
  const byChart = groupBy(defined, ({ chart }) => chart);
  if (byChart.size < 2) return [[...byChart.keys()]];
  // Content tells clusters apart only where an object is repeated, so no other is serialised.
  const alike = groupBy(defined, ({ kind, name, metadata }) => `${kind}/${metadata.namespace}/${name}`);
  const repeated = new Set([...alike.values()].filter(({ length }) => length > 1).flat());
  const tree = currentTree(root);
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
