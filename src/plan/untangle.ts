import { getOrInsert } from '../manifest/json';
import { edge, Edge, junction, Junction } from './edge';
import { Graph, isKept } from './graph';
import { breakLoops } from './loops';

/** An edge between any two things that have keys. */
interface Tie<T> extends Pick<Edge, 'reason' | 'preference'> {
  readonly before: T;
  readonly after: T;
  /** Only ties of `present` may form a loop. */
  readonly strength: string;
}

/**
 * Breaks loops as the planner does, whatever the phases. Ties with no preference must form none among themselves.
 * @returns the ties that stay, and the points in order, with those of a remaining loop in one group
 */
export function untangle<T extends { readonly key: string }, U extends Tie<T>>(
  points: readonly T[],
  ties: readonly U[],
): { kept: U[]; groups: T[][] } {
  const graph = new Graph([], []);
  const vertices = new Map<T, Junction>();
  const vertexOf = (point: T): Junction =>
    getOrInsert(vertices, point, () => graph.nodeOf(junction(point.key))!.vertex as Junction);
  points.forEach(vertexOf);
  for (const { before, after, strength, reason, preference } of ties)
    graph.add(
      edge(vertexOf(before), vertexOf(after), strength === 'present' ? strength : 'ready', reason, { preference }),
    );
  breakLoops(graph, graph.components(isKept), new Set());
  const byId = [...vertices.keys()];
  return {
    kept: ties.filter(({ before, after }, position) => graph.arcs[position].kept && before !== after),
    groups: graph.components(isKept).map((component) => component.map(({ id }) => byId[id])),
  };
}
