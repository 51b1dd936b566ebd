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
  for (const component of later ? components : [...components].reverse()) {
    for (const node of component) values[node.id] = pins.get(node) ?? start(node);
    let changed: boolean;
    do {
      changed = false;
      for (const node of component) {
        if (pins.has(node)) continue;
        for (const arc of later ? node.incoming : node.outgoing) {
          if (!arc.kept) continue;
          const value = later ? values[arc.from.id] + arc.gap : values[arc.to.id] - arc.gap;
          if (later ? value <= values[node.id] : value >= values[node.id]) continue;
          values[node.id] = value;
          via[node.id] = arc;
          changed = true;
        }
      }
    } while (changed && component.length > 1);
  }
  return { values, via };
}
