import { Phase } from '../deployers/deployer';
import { hookOf } from '../deployers/argo-cd/hooks';
import { compareText } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { Edge, isResource, Vertex } from './edge';

export interface Node {
  /** The position in `Graph.nodes`, which for an own object is its `position`. */
  readonly id: number;
  readonly vertex: Vertex;
  /** Undefined for a junction. */
  readonly resource?: Resource;
  /** Undefined for a hook that no install runs. */
  readonly phase?: Phase;
  readonly isHook: boolean;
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

/** Most nodes have very few arcs, and the first `push` would reserve room for seventeen. */
function withArc(arcs: Arc[], arc: Arc): Arc[] {
  if (arcs.length === 0) return [arc];
  if (arcs.length === 1) return [arcs[0], arc];
  if (arcs.length === 2) return [arcs[0], arcs[1], arc];
  arcs.push(arc);
  return arcs;
}

function newNode(id: number, vertex: Vertex, resource?: Resource, phase?: Phase, isHook = false): Node {
  return { id, vertex, resource, phase, isHook, incoming: NO_ARCS, outgoing: NO_ARCS };
}

function objectNode(resource: Resource, id: number): Node {
  const hook = hookOf(resource.body);
  return newNode(id, resource, resource, hook ? hook.phases[0] : 'Sync', hook !== undefined);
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

/** The edges that waves can honour: those within one phase of a sync. */
export class Graph {
  public readonly nodes: Node[];
  public readonly arcs: Arc[] = [];
  /** The nodes of the external objects that something waits for. Those never move. */
  public readonly fixed: Node[] = [];
  private readonly others = new Map<Vertex, Node>();

  /**
   * @param resources the own objects of an index
   * @param isInLine whether an external object's wave counts, since it is synced with them
   */
  public constructor(
    resources: readonly Resource[],
    edges: readonly Edge[],
    private readonly isInLine: (external: Resource) => boolean = () => false,
  ) {
    this.nodes = resources.map(objectNode);
    edges.forEach(this.add, this);
  }

  public add(edge: Edge): void {
    const to = this.nodeOf(edge.after);
    const from = to && (this.nodeOf(edge.before) ?? this.fixedNodeOf(edge.before as Resource));
    if (!to || !from?.phase || from.phase !== to.phase) return;
    const arc: Arc = { from, to, gap: edge.strength === 'ready' ? 1 : 0, edge, kept: true };
    this.arcs.push(arc);
    from.outgoing = withArc(from.outgoing, arc);
    to.incoming = withArc(to.incoming, arc);
  }

  /** Undefined for an external object. */
  public nodeOf(vertex: Vertex): Node | undefined {
    if (isResource(vertex)) return vertex.external ? undefined : this.nodes[vertex.position];
    return this.others.get(vertex) ?? this.addNode(newNode(this.nodes.length, vertex, undefined, 'Sync'));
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
   * @param nodes all of them, and the search is shortest if they are nearly in order
   */
  public components(follows: (arc: Arc) => boolean, nodes = this.nodes): Node[][] {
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
    const search = (root: Node): void => {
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
    };
    const isFromClosed = ({ from }: Arc): boolean => entered[from.id] === CLOSED;
    nodes.forEach((node) => {
      if (entered[node.id]) return;
      // Most nodes come after all that they need, and take no search.
      if (!node.incoming.every(isFromClosed)) return search(node);
      entered[node.id] = CLOSED;
      components.push([node]);
    });
    return components;
  }

  private fixedNodeOf(external: Resource): Node | undefined {
    if (!this.others.has(external) && this.isInLine(external))
      this.fixed.push(this.addNode(objectNode(external, this.nodes.length)));
    return this.others.get(external);
  }

  private addNode(node: Node): Node {
    this.nodes.push(node);
    this.others.set(node.vertex, node);
    return node;
  }
}
