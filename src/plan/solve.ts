import { Finding } from '../manifest/finding';
import { hookOf } from '../model/hooks';
import { appendTo } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { Arc, compareArcs, Graph, isKept, Node } from './graph';
import { breakLoops } from './loops';
import { honourPins } from './pins';
import { propagate } from './propagate';
import { isFoundation, slowBecause } from '../model/ends';

/** Where each band of objects starts. They are far apart so that a longer chain in one moves nothing in another. */
export const BANDS = { first: -100, preSync: -50, middle: 0, last: 100, postSync: 150 };
export type Band = keyof typeof BANDS;

export interface Solution {
  /** By node id, as are the others. */
  readonly waves: Float64Array;
  readonly bands: readonly Band[];
  /** The arc along which a pin pulled a node earlier than its band. */
  readonly pulledBy: readonly (Arc | undefined)[];
  readonly findings: readonly Finding[];
}

/** The seeds, and all that cannot come before them. */
function withFollowers(seeds: readonly Node[]): Set<Node> {
  const reached = new Set(seeds);
  for (const node of reached) for (const arc of node.outgoing) if (arc.kept) reached.add(arc.to);
  return reached;
}

/** The slow objects that nothing waits for, and whatever cannot come before them. */
function lastBand(objects: ObjectIndex, graph: Graph, pins: ReadonlyMap<Node, number>): Set<Node> {
  const slow = graph.nodes.filter(
    ({ resource, phase }) => resource && phase === 'Sync' && slowBecause(objects, resource),
  );
  const following = withFollowers(slow);
  // Argo CD waits for the whole last wave if it holds a hook.
  const holdsBack = (node: Node): boolean =>
    (pins.get(node) ?? BANDS.last) < BANDS.last ||
    node.outgoing.some(({ kept, gap }) => kept && gap > 0) ||
    Boolean(node.resource && hookOf(node.resource.body));
  const awaited = new Set([...following].filter(holdsBack));
  for (const node of awaited)
    for (const arc of node.incoming) if (arc.kept && following.has(arc.from)) awaited.add(arc.from);
  return awaited.size === 0 ? following : withFollowers(slow.filter((node) => !awaited.has(node)));
}

function bandOf(node: Node, last: ReadonlySet<Node>): Band {
  if (node.resource && isFoundation(node.resource)) return 'first';
  if (node.phase === 'PreSync') return 'preSync';
  if (node.phase === 'PostSync') return 'postSync';
  return last.has(node) ? 'last' : 'middle';
}

function number(objects: ObjectIndex, graph: Graph, pins: ReadonlyMap<Node, number>): Solution {
  let components = graph.components(isKept);
  const findings = [...breakLoops(components), ...honourPins(graph, pins)];
  if (!graph.arcs.every(isKept)) components = graph.components(isKept);
  const last = lastBand(objects, graph, pins);
  const bands = graph.nodes.map((node) => bandOf(node, last));
  const latest = pins.size > 0 ? propagate('earlier', components, pins, () => Infinity) : undefined;
  const place = (starts: typeof BANDS): Float64Array =>
    propagate('later', components, pins, ({ id, resource }) =>
      resource ? Math.min(starts[bands[id]], latest?.values[id] ?? Infinity) : -Infinity,
    ).values;

  // The outer bands move outward when a pin or a chain has passed them.
  const trial = place(BANDS);
  const starts = { ...BANDS };
  const preSyncCount = bands.filter((band) => band === 'preSync').length;
  for (const { id, resource, phase } of graph.nodes) {
    if (!resource || !phase || bands[id] === 'first') continue;
    starts.first = Math.min(starts.first, trial[id] - 1);
    if (phase !== 'Sync') continue;
    starts.preSync = Math.min(starts.preSync, trial[id] - preSyncCount);
    starts.last = Math.max(starts.last, bands[id] === 'last' ? trial[id] : trial[id] + 1);
  }
  if (preSyncCount > 0) starts.first = Math.min(starts.first, starts.preSync - 1);
  starts.postSync = Math.max(starts.postSync, starts.last + 1);

  const waves = (Object.keys(BANDS) as Band[]).every((band) => starts[band] === BANDS[band]) ? trial : place(starts);
  const pulledBy = graph.nodes.map(({ id }) => (waves[id] < starts[bands[id]] ? latest?.via[id] : undefined));
  return { waves, bands, pulledBy, findings };
}

/** Gives each node the earliest wave of its band that its edges and the pins allow. */
export function solve(objects: ObjectIndex, graph: Graph, pins: ReadonlyMap<Node, number>): Solution {
  const alternatives = new Map<Node, Arc[]>();
  for (const arc of graph.arcs) if (arc.edge.earliestOnly) appendTo(alternatives, arc.to, arc);
  const choices = [...alternatives.values()].filter(({ length }) => length > 1);
  if (choices.length > 0) {
    // Which pod is the first to mount a shared claim is known only from a trial without those ties.
    for (const arc of choices.flat()) arc.kept = false;
    const { waves } = number(objects, graph, pins);
    for (const arc of graph.arcs) arc.kept = true;
    for (const arcs of choices) {
      for (const arc of arcs.sort((a, b) => waves[a.from.id] - waves[b.from.id] || compareArcs(a, b)).slice(1))
        arc.kept = false;
    }
  }
  return number(objects, graph, pins);
}
