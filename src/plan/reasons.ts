import { podTemplateOf } from '../model/pods';
import { Edge } from './edge';
import { Arc, compareArcs, Graph, Node } from './graph';
import { Link, linksAlong } from './link';

function waits({ gap }: Arc): boolean {
  return gap > 0;
}

/**
 * Picks, for each object, the one link that best says why it is not earlier.
 * It looks at the final waves alone, so planning a bundle again gives the same reasons.
 */
export class Reasons {
  private readonly links = new Map<Node, Link>();
  private readonly intoJunction = new Map<Node, Arc | undefined>();

  /** @param anchored whether a node's wave needs no link to explain it */
  public constructor(
    graph: Graph,
    private readonly waves: Float64Array,
    anchored: (node: Node) => boolean,
  ) {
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
    return this.links.get(node);
  }

  /** The link that ends with this arc. */
  public linkThrough(last: Arc): Link | undefined {
    const path: Edge[] = [last.edge];
    for (let node = last.from; !node.resource;) {
      const arc = this.feeder(node);
      if (!arc || path.includes(arc.edge)) return undefined;
      path.unshift(arc.edge);
      node = arc.from;
    }
    return linksAlong(path)[0];
  }

  private choose(node: Node, arc: Arc): void {
    const link = this.linkThrough(arc);
    if (link) this.links.set(node, link);
  }

  private feeder(junction: Node): Arc | undefined {
    if (!this.intoJunction.has(junction))
      this.intoJunction.set(
        junction,
        this.best(junction.incoming, () => true),
      );
    return this.intoJunction.get(junction);
  }

  private holds({ from, to, gap }: Arc): boolean {
    return this.waves[from.id] > -Infinity && this.waves[from.id] + gap <= this.waves[to.id];
  }

  /** The latest. Among equals, a need tells more than a preference, and a workload more than what supports it. */
  private best(arcs: readonly Arc[], eligible: (arc: Arc) => boolean): Arc | undefined {
    const interest = ({ from: { resource }, edge }: Arc): number =>
      (edge.preference ?? 5) * 2 + Number(!resource || podTemplateOf(resource.body) !== undefined);
    let best: Arc | undefined;
    for (const arc of arcs) {
      if (!eligible(arc) || !this.holds(arc)) continue;
      if (
        !best ||
        (this.waves[arc.from.id] - this.waves[best.from.id] ||
          interest(arc) - interest(best) ||
          compareArcs(best, arc)) > 0
      )
        best = arc;
    }
    return best;
  }
}
