import { Phase, phaseOf } from '../model/hooks';
import { compareText } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { Edge, isResource, Vertex } from './edge';

export interface Node {
  /** The position in `Graph.nodes`. */
  readonly id: number;
  readonly vertex: Vertex;
  /** Undefined for a junction. */
  readonly resource?: Resource;
  /** Undefined for a hook that no install runs. */
  readonly phase?: Phase;
  incoming: Arc[];
  outgoing: Arc[];
}

export interface Arc {
  readonly from: Node;
  readonly to: Node;
  /** How many waves `to` must be after `from`. */
  readonly gap: 0 | 1;
  readonly edge: Edge;
  /** Cleared when the planner gives the edge up. */
  kept: boolean;
}

const NO_ARCS: Arc[] = [];

/** Most nodes have one arc or none, and the first `push` would reserve room for seventeen. */
function withArc(arcs: Arc[], arc: Arc): Arc[] {
  if (arcs.length === 0) return [arc];
  arcs.push(arc);
  return arcs;
}

export function isKept(arc: Arc): boolean {
  return arc.kept;
}

/** A total order, so that no choice between arcs depends on the order of the input. */
export function compareArcs(a: Arc, b: Arc): number {
  return (
    compareText(a.from.vertex.key, b.from.vertex.key) ||
    compareText(a.to.vertex.key, b.to.vertex.key) ||
    b.gap - a.gap ||
    compareText(a.edge.reason, b.edge.reason)
  );
}

/** The edges that waves can honour: those between the install's own objects, within one phase of a sync. */
export class Graph {
  public readonly nodes: Node[] = [];
  public readonly arcs: Arc[] = [];
  private readonly byVertex = new Map<Vertex, Node>();

  public constructor(resources: readonly Resource[], edges: readonly Edge[]) {
    for (const resource of resources) this.add(resource);
    for (const edge of edges) {
      const from = this.nodeOf(edge.before);
      const to = this.nodeOf(edge.after);
      if (!from?.phase || from.phase !== to?.phase) continue;
      const arc: Arc = { from, to, gap: edge.strength === 'ready' ? 1 : 0, edge, kept: true };
      this.arcs.push(arc);
      from.outgoing = withArc(from.outgoing, arc);
      to.incoming = withArc(to.incoming, arc);
    }
  }

  public nodeOf(vertex: Vertex): Node | undefined {
    return this.byVertex.get(vertex) ?? (isResource(vertex) ? undefined : this.add(vertex));
  }

  /** Makes every walk independent of the order of the input. */
  public sortArcs(): void {
    for (const { incoming, outgoing } of this.nodes) {
      incoming.sort(compareArcs);
      outgoing.sort(compareArcs);
    }
  }

  /**
   * The loops over the chosen arcs, with each other node alone, every one after all that lead to it. Tarjan's
   * algorithm, without recursion.
   */
  public components(follows: (arc: Arc) => boolean): Node[][] {
    const components: Node[][] = [];
    const [entered, lowest, cursor] = [0, 1, 2].map(() => new Int32Array(this.nodes.length));
    const open: Node[] = [];
    const path: Node[] = [];
    const CLOSED = 2 ** 31 - 1;
    let clock = 0;
    const enter = (node: Node): void => {
      entered[node.id] = lowest[node.id] = ++clock;
      open.push(node);
      path.push(node);
    };
    for (const root of this.nodes) {
      if (entered[root.id]) continue;
      if (root.incoming.length === 0) {
        entered[root.id] = CLOSED;
        components.push([root]);
        continue;
      }
      enter(root);
      while (path.length > 0) {
        const node = path[path.length - 1];
        if (cursor[node.id] < node.incoming.length) {
          const arc = node.incoming[cursor[node.id]++];
          if (!follows(arc)) continue;
          if (entered[arc.from.id]) lowest[node.id] = Math.min(lowest[node.id], entered[arc.from.id]);
          else enter(arc.from);
          continue;
        }
        path.pop();
        if (lowest[node.id] === entered[node.id]) {
          const component = open.splice(open.lastIndexOf(node));
          for (const member of component) entered[member.id] = CLOSED;
          components.push(component);
        } else {
          const parent = path[path.length - 1];
          lowest[parent.id] = Math.min(lowest[parent.id], lowest[node.id]);
        }
      }
    }
    return components;
  }

  private add(vertex: Vertex): Node {
    const resource = isResource(vertex) ? vertex : undefined;
    const node: Node = {
      id: this.nodes.length,
      vertex,
      resource,
      phase: resource ? phaseOf(resource.body) : 'Sync',
      incoming: NO_ARCS,
      outgoing: NO_ARCS,
    };
    this.nodes.push(node);
    this.byVertex.set(vertex, node);
    return node;
  }
}
