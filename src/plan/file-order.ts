import { kindRank } from '../deployers/argo-cd/waves';
import { PHASES } from '../deployers/deployer';
import { appendTo, compareText, concatenated, groupBy } from '../manifest/json';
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
  const place = (component: readonly Node[]): void => {
    tier = 0;
    component.forEach(rise);
    component.forEach(file);
  };
  // With no arc given up, the solver's order has each node after what it needs, except within its loops.
  (graph.arcs.every(isKept) ? withLoopsOpened(graph, solved, orders) : graph.components(orders, solved.flat())).forEach(
    place,
  );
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

/** The same order, with each loop divided into those that remain over the chosen arcs. */
function withLoopsOpened(graph: Graph, solved: readonly Node[][], follows: (arc: Arc) => boolean): readonly Node[][] {
  if (solved.length === graph.nodes.length) return solved;
  const loopOf = new Map(solved.filter(({ length }) => length > 1).flatMap((loop) => loop.map((node) => [node, loop])));
  const isInLoop = (arc: Arc): boolean => follows(arc) && loopOf.get(arc.from) === loopOf.get(arc.to);
  const parts = groupBy(graph.components(isInLoop, [...loopOf.keys()]), ([node]) => loopOf.get(node));
  const opened: Node[][] = [];
  solved.forEach((component) =>
    (component.length > 1 ? parts.get(component)! : [component]).forEach((part) => opened.push(part)),
  );
  return opened;
}
