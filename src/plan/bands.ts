import { eventsOf } from '../deployers/helm/hooks';
import { ObjectIndex } from '../model/object-index';
import { isFoundation, slowReasons } from '../model/ends';
import { canHoldWave, spoilsSync } from '../model/holding';
import { overriddenTypesOf, stageOf } from '../model/helm-hooks';
import { workloads } from '../model/workloads';
import { Arc, Graph, Node } from './graph';

/** Where each band of objects starts. They are far apart so that a longer chain in one moves nothing in another. */
export const BANDS = { first: -100, preSync: -50, middle: 0, last: 100, postSync: 150 };
export type Band = keyof typeof BANDS;

/** The seeds, and all that cannot come before them. */
function withFollowers(seeds: readonly Node[]): Set<Node> {
  const reached = new Set(seeds);
  const follow = ({ kept, to }: Arc): unknown => kept && reached.add(to);
  reached.forEach(({ outgoing }) => outgoing.forEach(follow));
  return reached;
}

/** The seeds, and all among `within` that cannot come after them. */
function withLeaders(seeds: readonly Node[], within: (node: Node) => boolean): Set<Node> {
  const reached = new Set(seeds);
  for (const node of reached) for (const arc of node.incoming) if (arc.kept && within(arc.from)) reached.add(arc.from);
  return reached;
}

/** A hook that a first install has no use for, that could hold one up, and that need not precede its release. */
export function isUpgradeStep(objects: ObjectIndex, { resource, isHook }: Node): boolean {
  if (!isHook || !canHoldWave(objects, resource!)) return false;
  return (
    stageOf(objects, resource!) === 'post-upgrade' ||
    eventsOf(overriddenTypesOf(objects, resource!)).join() === 'upgrade'
  );
}

/** The slow objects and post-upgrade hooks that nothing waits for, and whatever cannot come before them. */
function lastBand(objects: ObjectIndex, graph: Graph, pins: ReadonlyMap<Node, number>): Set<Node> {
  const slow = objects.view(slowReasons);
  const seeds = graph.nodes.filter((node) => (slow[node.id] || isUpgradeStep(objects, node)) && node.phase === 'Sync');
  const following = withFollowers(seeds);
  const waits = ({ kept, gap, edge, to }: Arc): boolean =>
    kept && gap > 0 && !edge.yieldsInLastWave && !isUpgradeStep(objects, to);
  const holdsBack = (node: Node): boolean => (pins.get(node) ?? BANDS.last) < BANDS.last || node.outgoing.some(waits);
  const awaited = withLeaders([...following].filter(holdsBack), (node) => following.has(node));
  return awaited.size === 0 ? following : withFollowers(seeds.filter((node) => !awaited.has(node)));
}

/** The band of each node, by id. It gives up the waits that the last wave has no use for. */
export function assignBands(objects: ObjectIndex, graph: Graph, pins: ReadonlyMap<Node, number>): Band[] {
  const unlessSlow = graph.arcs.filter(({ kept, edge }) => kept && edge.yieldsToSlow);
  for (const arc of unlessSlow) arc.kept = false;
  const last = lastBand(objects, graph, pins);
  for (const arc of unlessSlow) arc.kept = !last.has(arc.from);
  for (const arc of graph.arcs.filter(({ edge }) => edge.yieldsInLastWave)) {
    if (last.has(arc.to) && !pins.has(arc.to)) arc.kept = false;
  }
  return graph.nodes.map((node) => {
    if (node.resource && isFoundation(node.resource)) return 'first';
    if (node.phase === 'PreSync') return 'preSync';
    if (node.phase === 'PostSync') return 'postSync';
    return last.has(node) ? 'last' : 'middle';
  });
}

/**
 * Argo CD waits for the whole of a last wave that holds a hook.
 * What would then fail or hang the sync, and no pod needs, goes one wave further.
 */
export function afterLastHook(objects: ObjectIndex, lastWave: readonly Node[]): Node[] {
  const lineOf = ({ resource }: Node): unknown => resource && objects.platform.lineOf(resource);
  const withHook = new Set(lastWave.filter(({ isHook }) => isHook).map(lineOf));
  if (withHook.size === 0) return [];
  const last = lastWave.filter((node) => node.resource && withHook.has(lineOf(node)));
  const running = new Set(
    objects.view(workloads).flatMap(({ resource, life }) => (life === 'dormant' ? [] : resource)),
  );
  const spoils = ({ resource }: Node): boolean => Boolean(resource && spoilsSync(objects, resource));
  const needed = withLeaders(
    last.filter((node) => node.isHook || (running.has(node.resource!) && !spoils(node))),
    () => true,
  );
  return last.filter((node) => spoils(node) && !needed.has(node));
}
