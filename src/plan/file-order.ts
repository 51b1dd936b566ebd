import { PHASES } from '../model/hooks';
import { appendTo, compareText } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { Arc, Graph, isKept, Node } from './graph';

/** The order in which Argo CD applies kinds within a wave. All others come after these. */
const KIND_ORDER = new Map(
  (
    'Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount Secret ' +
    'ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ' +
    'ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment ' +
    'HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService'
  )
    .split(' ')
    .map((kind, rank) => [kind, rank]),
);

/** More than any chain is long, and small enough for the engine to keep every tier an integer. */
const TIERS_PER_RANK = 2 ** 22;

function kindRank({ kind }: Pick<Resource, 'kind'>): number {
  return KIND_ORDER.get(kind) ?? KIND_ORDER.size;
}

/** The objects by wave, and within a wave in Argo CD's order, except that each comes after what it needs. */
export function fileOrder(graph: Graph, waves: Float64Array, solved: readonly Node[][]): Node[] {
  const orders = ({ from, to, gap, edge }: Arc): boolean =>
    gap === 0 && waves[from.id] === waves[to.id] && !edge.waveOnly;
  const ranks = graph.nodes.map(({ resource, phase }) =>
    resource ? PHASES.indexOf(phase ?? 'Sync') * 100 + kindRank(resource) : 0,
  );
  const tiers = new Float64Array(graph.nodes.length);
  // With no loop and no arc given up, the solver's order already has each node after what it needs.
  const isSorted = solved.length === graph.nodes.length && graph.arcs.every(isKept);
  for (const component of isSorted ? solved : graph.components(orders)) {
    let tier = 0;
    for (const node of component) {
      tier = Math.max(tier, ranks[node.id] * TIERS_PER_RANK);
      for (const arc of node.incoming) if (orders(arc)) tier = Math.max(tier, tiers[arc.from.id] + 1);
    }
    for (const node of component) tiers[node.id] = tier;
  }
  // Sorting each tier alone leaves little but names to compare.
  const byWave = new Map<number, Map<number, Node[]>>();
  for (const node of graph.nodes) {
    if (!node.resource) continue;
    if (!byWave.has(waves[node.id])) byWave.set(waves[node.id], new Map());
    appendTo(byWave.get(waves[node.id])!, tiers[node.id], node);
  }
  const byKindAndName = (a: Node, b: Node): number =>
    ranks[a.id] - ranks[b.id] ||
    compareText(a.resource!.name, b.resource!.name) ||
    compareText(a.vertex.key, b.vertex.key);
  const ordered: Node[] = [];
  for (const tier of ascending(byWave).flatMap(ascending))
    for (const node of tier.sort(byKindAndName)) ordered.push(node);
  return ordered;
}

function ascending<T>(byNumber: ReadonlyMap<number, T>): T[] {
  return [...byNumber].sort(([a], [b]) => a - b).map(([, value]) => value);
}
