import { errorAt, Finding, warningAt } from '../findings/finding';
import { compareText } from '../manifest/json';
import { labelOf } from '../manifest/resource';
import { Edge, Preference } from './edge';
import { Arc, Graph, isKept, Node } from './graph';
import { describeLink, Link, linksAlong } from './link';
import { propagate } from './propagate';

const STRONGEST_FIRST = [Preference.STRONG, Preference.MEDIUM, Preference.WEAK, Preference.SILENT];

/** The search for room for a preference may take this many steps for each arc of the graph, which keeps it linear. */
const STEPS_PER_ARC = 50;
const LEAST_STEPS = 1_000_000;

/** For each node in a loop that holds a wait, and so cannot share a wave, the nodes of that loop. */
type Knots = ReadonlyMap<Node, readonly Node[]>;

function leadsToItself({ from, to }: Arc): boolean {
  return from === to;
}

function isLoop(component: readonly Node[]): boolean {
  return component.length > 1 || component[0].incoming.some(leadsToItself);
}

function knotsOf(components: readonly Node[][]): Knots {
  const knots = new Map<Node, readonly Node[]>();
  for (const component of components.filter(isLoop)) {
    const inside = new Set(component);
    const waits = ({ incoming }: Node): boolean =>
      incoming.some((arc) => arc.kept && arc.gap > 0 && inside.has(arc.from));
    if (component.some(waits)) for (const node of component) knots.set(node, component);
  }
  return knots;
}

function isInside(knots: Knots, { from, to }: Arc): boolean {
  return knots.has(from) && knots.get(from) === knots.get(to);
}

/** The kept arcs inside the knots, in an order that does not depend on the input's. It sorts `outgoing` likewise. */
function sortedArcs(knots: Knots): Arc[] {
  const keyed = [...knots.keys()].map((node) => ({ node, key: node.vertex.key }));
  const nodes = keyed.sort((a, b) => compareText(a.key, b.key)).map(({ node }) => node);
  const ranks = new Map(nodes.map((node, rank) => [node, rank]));
  const rankOf = ({ to }: Arc): number => ranks.get(to) ?? -1;
  return nodes.flatMap(({ outgoing }) =>
    outgoing
      .sort((a, b) => rankOf(a) - rankOf(b) || b.gap - a.gap || compareText(a.edge.reason, b.edge.reason))
      .filter((arc) => arc.kept && isInside(knots, arc)),
  );
}

/** The loop that starts with `closing`, given the arc by which each node was reached from it. */
function loopThrough(closing: Arc, reachedBy: ReadonlyMap<Node, Arc>): Arc[] {
  const loop: Arc[] = [];
  for (let node = closing.from; node !== closing.to; node = loop.at(-1)!.from) loop.push(reachedBy.get(node)!);
  return [closing, ...loop.reverse()];
}

function shortestLoop(closing: Arc, knots: Knots): Arc[] {
  const reachedBy = new Map([[closing.to, closing]]);
  for (const { outgoing } of reachedBy.keys()) {
    for (const arc of outgoing)
      if (arc.kept && isInside(knots, arc) && !reachedBy.has(arc.to)) reachedBy.set(arc.to, arc);
  }
  return loopThrough(closing, reachedBy);
}

function linksAround(loop: readonly Arc[]): Link[] {
  const firstObject = loop.findIndex(({ from }) => from.resource);
  const start = Math.max(0, firstObject);
  return linksAlong([...loop.slice(start), ...loop.slice(0, start)].map(({ edge }) => edge)).reverse();
}

/** Says that a preference was given up. Where the edge has a hazard, the checks say what that means. */
export function preferenceDropped(arc: Arc, links: readonly Link[], because: string): Finding[] {
  const { preference, hazard } = arc.edge;
  const link = links.find(({ after }) => after === arc.to.resource);
  if (preference === Preference.SILENT || hazard || !link) return [];
  const cause =
    `${labelOf(link.after)} does not wait for ${labelOf(link.before)} as it normally would, because ${because}:\n` +
    links.map(describeLink).join('\n');
  const fix = 'change the dependency or the pin that stands in the way, or waive this if the order is right';
  return [warningAt(link.after, 'preference-dropped', cause, fix)];
}

/**
 * Reports one loop in each knot of needs, which is enough to read, and gives up its waits so that planning can go on.
 */
function refuseCycles(graph: Graph, arcs: readonly Arc[]): Finding[] {
  const knots = knotsOf(graph.components(isKept));
  const waits = arcs.filter((arc) => arc.kept && arc.gap > 0 && isInside(knots, arc));
  const firstWaits = new Map(waits.toReversed().map((arc) => [knots.get(arc.from), arc]));
  const findings = [...firstWaits.values()].map((arc) => {
    const links = linksAround(shortestLoop(arc, knots));
    const cause = `these wait for each other, so none can go first:\n${links.map(describeLink).join('\n')}`;
    const fix =
      'remove one of these dependencies, or weaken a declared one to Strength.PRESENT, or in an annotation to =present';
    return errorAt(links[0].after, 'cycle', cause, fix);
  });
  for (const arc of waits) arc.kept = false;
  return findings;
}

/** A numbering that satisfies the kept arcs inside some knots, and is raised to take in more. */
class Levels {
  private readonly levels: Float64Array;
  private steps: number;

  public constructor(
    graph: Graph,
    private readonly knots: Knots,
  ) {
    this.levels = propagate('later', graph.components(isKept), new Map(), () => 0).values;
    this.steps = LEAST_STEPS + STEPS_PER_ARC * graph.arcs.length;
  }

  /** Keeps the arc if there is room for it. Otherwise returns the loop that it closes, or none if time has run out. */
  public admit(candidate: Arc): Arc[] {
    const { levels } = this;
    const former = new Map<Node, number>();
    const reachedBy = new Map<Node, Arc>();
    const queue = [candidate];
    for (const arc of queue) {
      const { from, to, gap } = arc;
      if (levels[from.id] + gap <= levels[to.id]) continue;
      reachedBy.set(to, arc);
      const closes = to === candidate.from;
      if (closes || this.steps < 0) {
        for (const [node, level] of former) levels[node.id] = level;
        return closes ? loopThrough(candidate, reachedBy) : [];
      }
      if (!former.has(to)) former.set(to, levels[to.id]);
      levels[to.id] = levels[from.id] + gap;
      this.steps -= to.outgoing.length;
      for (const next of to.outgoing) if (next.kept && isInside(this.knots, next)) queue.push(next);
    }
    candidate.kept = true;
    return [];
  }
}

/**
 * Drops arcs until every loop can share a wave, the weakest preferences first. A loop of needs is an error.
 * @param declared the user's own edges. A loop with none of them is not reported, since the user could do nothing.
 */
export function breakLoops(graph: Graph, components: readonly Node[][], declared: ReadonlySet<Edge>): Finding[] {
  const arcs = sortedArcs(knotsOf(components));
  if (arcs.length === 0) return [];
  for (const arc of arcs) arc.kept = !arc.edge.preference;
  const findings = refuseCycles(graph, arcs);

  const warned = new Set<Node>();
  for (const preference of STRONGEST_FIRST) {
    const candidates = arcs.filter(({ edge }) => edge.preference === preference);
    if (candidates.length === 0) continue;
    for (const arc of candidates) arc.kept = true;
    const knots = knotsOf(graph.components(isKept));
    const contested = candidates.filter((arc) => isInside(knots, arc));
    if (contested.length === 0) continue;
    for (const arc of contested) arc.kept = false;
    const levels = new Levels(graph, knots);
    for (const arc of contested) {
      const loop = levels.admit(arc);
      if (warned.has(arc.to) || !loop.some(({ edge }) => declared.has(edge))) continue;
      const warnings = preferenceDropped(arc, linksAround(loop), 'that would close a loop');
      if (warnings.length > 0) warned.add(arc.to);
      findings.push(...warnings);
    }
  }
  return findings;
}
