import { Finding } from '../findings/finding';
import { groupBy } from '../manifest/json';
import { labelOf } from '../manifest/resource';
import { canHoldWave } from '../model/holding';
import { afterLastHook, assignBands, Band, BANDS, isUpgradeStep } from './bands';
import { Edge } from './edge';
import { Arc, compareArcs, isKept, Node } from './graph';
import { breakLoops } from './loops';
import { honourPins } from './pins';
import { Deadline, postpone } from './postpone';
import { Problem } from './problem';
import { propagate } from './propagate';

export interface Solution {
  /** By node id, as are the others. */
  readonly waves: Float64Array;
  readonly bands: readonly Band[];
  /** Whether each node can hold up a wave. */
  readonly holds: Uint8Array;
  /** The arc along which a pin pulled a node earlier than its band. */
  readonly pulledBy: readonly (Arc | undefined)[];
  /** Why an object was kept from the last wave, where that is not a wait for it. */
  readonly reasons: ReadonlyMap<Node, string>;
  /** The edges that were added, so that a gate comes no earlier than what it may need. */
  readonly lateNeeds: readonly Edge[];
  /** The loops of the kept arcs, in order. */
  readonly components: readonly Node[][];
  readonly findings: readonly Finding[];
}

/** The outer bands move outward when a pin or a chain has passed them. */
function bandStarts(
  { objects, graph, pins, isChosen }: Problem,
  bands: readonly Band[],
  trial: Float64Array,
): typeof BANDS {
  const starts = { ...BANDS };
  const preSyncCount = bands.filter((band) => band === 'preSync').length;
  graph.nodes.forEach((node) => {
    const { id, resource, phase } = node;
    const wave = trial[id];
    // Most objects lie well between the outer bands.
    const isInside = wave > starts.first && wave - preSyncCount >= starts.preSync && wave < BANDS.last;
    if (isInside || !resource || resource.external || !phase || bands[id] === 'first') return;
    starts.first = Math.min(starts.first, wave - 1);
    if (phase !== 'Sync') return;
    starts.preSync = Math.min(starts.preSync, wave - preSyncCount);
    if (wave < BANDS.last || (bands[id] === 'last' && isUpgradeStep(objects, node))) return;
    const isLast = bands[id] === 'last' || (pins.has(node) && !isChosen(node) && !resource.order?.gate);
    starts.last = Math.max(starts.last, isLast ? wave : wave + 1);
  });
  if (preSyncCount > 0) starts.first = Math.min(starts.first, starts.preSync - 1);
  return starts;
}

/**
 * Within its unit, a pin above 0 means "after what has no pin" and one at 0 "with it".
 * A sync that waits for a unit comes after all of it.
 */
function deadlinesOf({ pins, awaited, isChosen }: Problem, holds: Uint8Array, lastWave: number): Deadline[] {
  const deadlines = new Map<string, Deadline>();
  const add = (deadline: Deadline): void => {
    const key = `${deadline.wave} ${deadline.unit}`;
    if (deadline.why < (deadlines.get(key)?.why ?? '~')) deadlines.set(key, deadline);
  };
  for (const unit of awaited) add({ unit, wave: lastWave - 1, why: 'a later chart waits for this one' });
  for (const [node, pin] of pins) {
    if (node.phase !== 'Sync' || pin < 0 || (pin === 0 && !holds[node.id]) || !isChosen(node)) continue;
    const wave = Math.min(Math.max(0, pin - 1), lastWave - 1);
    const why = `${labelOf(node.resource!)} is pinned to wave ${pin}, ${pin === 0 ? 'beside' : 'after'} what has no pin`;
    add({ unit: node.resource!.unit, wave, why });
  }
  return [...deadlines.values()];
}

function assignWaves(problem: Problem, holds: Uint8Array): Solution {
  const { objects, graph, pins } = problem;
  let components = graph.components(isKept);
  const findings = breakLoops(graph, components, problem.declared).concat(honourPins(problem));
  if (!graph.arcs.every(isKept)) components = graph.components(isKept);
  const bands = assignBands(objects, graph, pins);
  const latest = pins.size > 0 ? propagate('earlier', components, pins, () => Infinity) : undefined;
  const place = (floors: ArrayLike<number>): Float64Array =>
    propagate('later', components, pins, ({ id, resource }) => {
      if (!resource) return -Infinity;
      return latest ? Math.min(floors[id], latest.values[id]) : floors[id];
    }).values;

  const trial = place(bands.map((band) => BANDS[band]));
  const starts = bandStarts(problem, bands, trial);
  const moved = (Object.keys(BANDS) as Band[]).some((band) => starts[band] !== BANDS[band]);
  const earliest = moved ? place(bands.map((band) => starts[band])) : trial;
  const pulledBy = latest?.via.map((arc, id) => (earliest[id] < starts[bands[id]] ? arc : undefined)) ?? [];

  const { floors, reasons, lateNeeds } = postpone(objects, graph, {
    earliest,
    holds,
    lastWave: starts.last,
    deadlines: deadlinesOf(problem, holds, starts.last),
    isFree: (node) => bands[node.id] === 'middle' && node.phase === 'Sync' && !pins.has(node),
  });

  const last = graph.nodes.filter(
    ({ id, phase, resource }) => phase === 'Sync' && floors[id] >= starts.last && !resource?.external,
  );
  const lastHook = last
    .filter(({ isHook }) => isHook)
    .reduce((wave, { id }) => Math.max(wave, floors[id]), starts.last);
  const trailing = afterLastHook(objects, last);
  for (const { id } of trailing) floors[id] = lastHook + 1;
  const afterAll = lastHook + (trailing.length > 0 ? 2 : 1);
  for (let id = bands.indexOf('postSync'); id >= 0; id = bands.indexOf('postSync', id + 1)) {
    floors[id] = Math.max(BANDS.postSync, afterAll);
  }

  return { waves: place(floors), bands, holds, pulledBy, reasons, lateNeeds, components, findings };
}

function solveOnce(problem: Problem, holds: Uint8Array): Solution {
  const { graph } = problem;
  const alternatives = groupBy(
    graph.arcs.filter(({ edge }) => edge.earliestOnly),
    ({ to }) => to,
  );
  const choices = [...alternatives.values()].filter(({ length }) => length > 1);
  if (choices.length > 0) {
    // Which pod is the first to mount a shared claim is known only from a trial without those ties.
    for (const arc of choices.flat()) arc.kept = false;
    const { waves } = assignWaves(problem, holds);
    for (const arc of graph.arcs) arc.kept = true;
    for (const arcs of choices) {
      arcs.sort((a, b) => waves[a.from.id] - waves[b.from.id] || compareArcs(a, b));
      for (const arc of arcs.slice(1)) arc.kept = false;
    }
  }
  return assignWaves(problem, holds);
}

/** A gate that moves can leave another before what that may need. The limit keeps planning linear. */
const MOST_ROUNDS = 4;

/** Gives each node a wave that its edges and the pins allow, so that as few as possible can hold up the others. */
export function solve(problem: Problem): Solution {
  const { objects, graph } = problem;
  const holds = new Uint8Array(graph.nodes.length);
  graph.nodes.forEach(({ id, resource, phase }) => {
    if (resource && !resource.external && phase && canHoldWave(objects, resource)) holds[id] = 1;
  });

  const added = new Map<string, Edge>();
  for (let round = 1; ; round++) {
    const solution = solveOnce(problem, holds);
    const known = added.size;
    for (const edge of round < MOST_ROUNDS ? solution.lateNeeds : []) {
      const pair = `${edge.before.key} ${edge.after.key}`;
      if (!added.has(pair)) graph.add(added.set(pair, edge).get(pair)!);
    }
    if (added.size === known) return { ...solution, lateNeeds: [...added.values()] };
    for (const arc of graph.arcs) arc.kept = true;
  }
}
