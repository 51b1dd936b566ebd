import { kindRank } from '../deployers/argo-cd/waves';
import { PHASES } from '../deployers/deployer';
import { appendTo, compareText, concatenated } from '../manifest/json';
import { Arc, Graph, isKept, Node } from './graph';

/** More than any chain is long, and small enough for the engine to keep every tier an integer. */
const TIERS_PER_RANK = 2 ** 22;

/** The objects by wave, and within a wave in Argo CD's order, except that each comes after what it needs. */
export function fileOrder(graph: Graph, waves: Float64Array, solved: readonly Node[][]): Node[] {
  const orders = ({ from, to, gap, edge }: Arc): boolean =>
    gap === 0 && waves[from.id] === waves[to.id] && !edge.waveOnly;
  const ranks = graph.nodes.map(({ resource, phase }) =>
    resource ? PHASES.indexOf(phase ?? 'Sync') * 100 + kindRank(resource.kind) : 0,
  );
  const tiers = new Float64Array(graph.nodes.length);
  // With no loop and no arc given up, the solver's order already has each node after what it needs.
  const isSorted = solved.length === graph.nodes.length && graph.arcs.every(isKept);
  let tier = 0;
  const riseAbove = (arc: Arc): void => {
    if (orders(arc)) tier = Math.max(tier, tiers[arc.from.id] + 1);
  };
  const rise = ({ id, incoming }: Node): void => {
    tier = Math.max(tier, ranks[id] * TIERS_PER_RANK);
    incoming.forEach(riseAbove);
  };
  // Sorting each tier alone leaves little but names to compare.
  const byWave = new Map<number, Map<number, Node[]>>();
  const file = (node: Node): void => {
    tiers[node.id] = tier;
    if (!node.resource || node.resource.external) return;
    const wave = waves[node.id];
    let byTier = byWave.get(wave);
    if (!byTier) byWave.set(wave, (byTier = new Map()));
    appendTo(byTier, tier, node);
  };
  (isSorted ? solved : graph.components(orders, solved.flat())).forEach((component) => {
    tier = 0;
    component.forEach(rise);
    component.forEach(file);
  });
  const byKindAndName = (a: Node, b: Node): number =>
    ranks[a.id] - ranks[b.id] ||
    compareText(a.resource!.name, b.resource!.name) ||
    compareText(a.vertex.key, b.vertex.key);
  return concatenated(
    ascending(byWave)
      .flatMap(ascending)
      .map((nodes) => nodes.sort(byKindAndName)),
  );
}

function ascending<T>(byNumber: ReadonlyMap<number, T>): T[] {
  return [...byNumber].sort(([a], [b]) => a - b).map(([, value]) => value);
}
