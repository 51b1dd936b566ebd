import { podTemplateOf } from '../model/pods';
import { Arc, compareArcs, Graph, Node } from './graph';
import { extended, Link, Path } from './link';

function waits({ gap }: Arc): boolean {
  return gap > 0;
}

/** A need tells more than a preference, and a workload more than what supports it. */
function interest({ from: { resource }, edge }: Arc): number {
  return (edge.preference ?? 5) * 2 + Number(!resource || podTemplateOf(resource.body) !== undefined);
}

/**
 * Picks, for each object, the one link that best says why it is not earlier.
 * It looks at the final waves alone, so planning a bundle again gives the same reasons.
 */
export class Reasons {
  /** By node id. */
  private readonly links: (Link | undefined)[];
  private readonly intoJunction = new Map<Node, Path | undefined>();

  /** @param anchored whether a node's wave needs no link to explain it */
  public constructor(
    graph: Graph,
    private readonly waves: Float64Array,
    anchored: (node: Node) => boolean,
  ) {
    this.links = new Array(graph.nodes.length);
    const loose: [Node, Arc][] = [];
    let explained: Node[] = [];
    const unexplained = new Set<Node>();
    graph.nodes.forEach((node) => {
      if (!node.resource) return;
      const arc = node.incoming.some(waits) ? this.best(node.incoming, waits) : undefined;
      const settled =
        this.waves[node.id] <= 0 || (arc && this.waves[arc.from.id] + 1 === this.waves[node.id]) || anchored(node);
      if (arc && settled) this.choose(node, arc);
      else if (arc) loose.push([node, arc]);
      if (settled) explained.push(node);
      else unexplained.add(node);
    });

    // The rest share a wave with something that they cannot precede. Going outward in rounds keeps a claim and its pod
    // from blaming each other.
    const passed = new Set<Node>();
    while (explained.length > 0 && unexplained.size > 0) {
      const reached = new Set<Node>();
      for (const { outgoing } of explained) {
        for (const { to } of outgoing) {
          if (to.resource) reached.add(to);
          else if (!passed.has(to)) explained.push(to);
          if (!to.resource) passed.add(to);
        }
      }
      const round = [...reached]
        .filter((node) => unexplained.has(node))
        .flatMap((node) => {
          const arc = this.best(
            node.incoming,
            ({ from }) => this.waves[from.id] === this.waves[node.id] && !unexplained.has(from),
          );
          return arc ? [{ node, arc }] : [];
        });
      for (const { node, arc } of round) this.choose(node, arc);
      explained = round.map(({ node }) => node);
      explained.forEach((node) => unexplained.delete(node));
    }
    for (const [node, arc] of loose) if (unexplained.has(node)) this.choose(node, arc);
  }

  public linkTo(node: Node): Link | undefined {
    return this.links[node.id];
  }

  private choose(node: Node, arc: Arc): void {
    this.links[node.id] = this.pathEndingWith(arc) as Link | undefined;
  }

  private pathEndingWith({ from, edge }: Arc): Path | undefined {
    if (from.resource) return extended(undefined, edge);
    if (!this.intoJunction.has(from)) {
      // Set first, since junctions can form a loop.
      this.intoJunction.set(from, undefined);
      const feeder = this.best(from.incoming, () => true);
      this.intoJunction.set(from, feeder && this.pathEndingWith(feeder));
    }
    const start = this.intoJunction.get(from);
    return start && extended(start, edge);
  }

  private holds({ from, to, gap }: Arc): boolean {
    return this.waves[from.id] > -Infinity && this.waves[from.id] + gap <= this.waves[to.id];
  }

  /** The latest, and among equals the most telling. */
  private best(arcs: readonly Arc[], eligible: (arc: Arc) => boolean): Arc | undefined {
    let best: Arc | undefined;
    for (let index = 0; index < arcs.length; index++) {
      const arc = arcs[index];
      if (eligible(arc) && this.holds(arc) && (!best || this.compare(arc, best) > 0)) best = arc;
    }
    return best;
  }

  private compare(a: Arc, b: Arc): number {
    return this.waves[a.from.id] - this.waves[b.from.id] || interest(a) - interest(b) || compareArcs(b, a);
  }
}
