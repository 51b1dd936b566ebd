import { compareText } from '../manifest/json';
import { Arc, Node } from './graph';

export interface Propagation {
  /** By node id. */
  readonly values: Float64Array;
  /** The arc that set each node's value, where one did. */
  readonly via: (Arc | undefined)[];
}

/**
 * Carries waves along kept arcs: `later` raises each node above what it needs, `earlier` lowers it below what needs it.
 * A pinned node keeps its pin. `components` must be in order, and their loops free of gaps.
 */
export function propagate(
  direction: 'later' | 'earlier',
  components: readonly Node[][],
  pins: ReadonlyMap<Node, number>,
  start: (node: Node) => number,
): Propagation {
  const later = direction === 'later';
  const values = new Float64Array(components.reduce((count, { length }) => count + length, 0));
  const via: (Arc | undefined)[] = new Array(values.length);
  const sourcesOf = (node: Node): readonly Arc[] => (pins.has(node) ? [] : later ? node.incoming : node.outgoing);
  const carry = (arc: Arc): boolean => {
    const value = later ? values[arc.from.id] + arc.gap : values[arc.to.id] - arc.gap;
    const { id } = later ? arc.to : arc.from;
    if (!arc.kept || (later ? value <= values[id] : value >= values[id])) return false;
    values[id] = value;
    via[id] = arc;
    return true;
  };

  /** Floods from the furthest value first, so that each node of a loop changes at most once. */
  const levelLoop = (loop: readonly Node[]): void => {
    for (const node of loop) values[node.id] = pins.get(node) ?? start(node);
    const unvisited = new Set(loop);
    for (const node of loop) {
      for (const arc of sourcesOf(node)) if (!unvisited.has(later ? arc.from : arc.to)) carry(arc);
    }
    if (loop.every(({ id }) => values[id] === values[loop[0].id])) return;
    const furthestFirst = (a: Node, b: Node): number =>
      (values[b.id] - values[a.id]) * (later ? 1 : -1) || compareText(a.vertex.key, b.vertex.key);
    for (const source of loop.toSorted(furthestFirst)) {
      const flooded = unvisited.delete(source) ? [source] : [];
      for (const node of flooded) {
        for (const arc of later ? node.outgoing : node.incoming) {
          const next = later ? arc.to : arc.from;
          if (!unvisited.has(next) || pins.has(next) || !carry(arc)) continue;
          unvisited.delete(next);
          flooded.push(next);
        }
      }
    }
  };

  (later ? components : components.toReversed()).forEach((component) => {
    if (component.length > 1) return levelLoop(component);
    const node = component[0];
    const pin = pins.size > 0 ? pins.get(node) : undefined;
    values[node.id] = pin ?? start(node);
    if (pin === undefined) (later ? node.incoming : node.outgoing).forEach(carry);
  });
  return { values, via };
}
