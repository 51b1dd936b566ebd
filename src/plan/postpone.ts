import { appendTo, compareText, getOrInsert } from '../manifest/json';
import { ObjectIndex } from '../model/object-index';
import { labelOf, Resource } from '../manifest/resource';
import { HiddenNeeds, PossibleNeeds } from '../model/guesses/hidden-needs';
import { Edge } from './edge';
import { Arc, Graph, Node } from './graph';
import { LateNeeds } from './late-needs';

/** A wave by which everything of a unit must have come that can. */
export interface Deadline {
  readonly unit?: string;
  readonly wave: number;
  /** Completes "it is a gate because ...". */
  readonly why: string;
}

export interface Layout {
  /** Each node's earliest wave, by id. */
  readonly earliest: Float64Array;
  /** Whether each node can hold up a wave, by id. */
  readonly holds: Uint8Array;
  readonly lastWave: number;
  readonly deadlines: readonly Deadline[];
  /** Whether neither a pin nor a band decides the node's wave. */
  isFree(node: Node): boolean;
}

export interface Postponed {
  /** For each node, by id, the wave that it does not precede. */
  readonly floors: Float64Array;
  /** Why an object that nothing waits for directly is a gate all the same. */
  readonly reasons: ReadonlyMap<Node, string>;
  /** The guesses that these waves break, and that another solution could keep. */
  readonly lateNeeds: readonly Edge[];
}

/** Why a node is kept from the last wave. */
interface Cause {
  readonly why?: string;
  readonly guess?: boolean;
}

/** A node whose wave is settled, and the object on whose behalf it needs things. */
interface Settled {
  readonly node: Node;
  readonly owner?: Resource;
  /** Whether a guess lies between the two. */
  readonly guess?: boolean;
}

/** What is healthy at once, but follows what it needs to the last wave, instead of making a gate of that. */
function followers({ nodes }: Graph, holds: Uint8Array): Set<Node> {
  const found = new Set<Node>();
  const add = ({ kept, gap, to }: Arc): unknown => kept && gap === 0 && !holds[to.id] && found.add(to);
  nodes.forEach(({ id, outgoing }) => holds[id] && outgoing.forEach(add));
  found.forEach(({ outgoing }) => outgoing.forEach(add));
  return found;
}

function isKeptWait({ kept, gap }: Arc): boolean {
  return kept && gap > 0;
}

/** Settles, wave by wave from the earliest, what cannot be left to the last. */
class GatePlacer implements Postponed {
  public readonly floors: Float64Array;
  public readonly reasons = new Map<Node, string>();
  /** Whether each node is still bound for the last wave, by id. */
  private readonly open: Uint8Array;
  /** The members of each group that are open, and those that something delays. Both have the earliest at the end. */
  private readonly members = new Map<PossibleNeeds, { open: Node[]; delayed: Node[] }>();
  private readonly late: LateNeeds;
  /** The gates whose reason is a guess. */
  private readonly guessed = new Set<Node>();
  private hiddenNeeds?: HiddenNeeds;

  public constructor(
    private readonly objects: ObjectIndex,
    private readonly graph: Graph,
    private readonly layout: Layout,
  ) {
    const { earliest, holds, lastWave, isFree } = layout;
    const following = followers(graph, holds);
    this.floors = earliest.slice();
    this.late = new LateNeeds(earliest);
    this.open = new Uint8Array(graph.nodes.length);
    graph.nodes.forEach((node) => {
      const { id } = node;
      if (!(holds[id] || !node.resource || following.has(node)) || !isFree(node) || earliest[id] < 0) return;
      if (node.outgoing.some(isKeptWait)) return;
      this.open[id] = 1;
      if (holds[id]) this.floors[id] = lastWave;
    });
    this.settleAll();
  }

  public get lateNeeds(): readonly Edge[] {
    return this.late.edges;
  }

  private settleAll(): void {
    const { earliest, holds, lastWave, deadlines } = this.layout;
    const fixed = new Map<number, Settled[]>(deadlines.map(({ wave }) => [wave, []]));
    const isFromOpen = ({ from }: Arc): boolean => this.open[from.id] === 1;
    this.graph.nodes.forEach((node) => {
      const { id } = node;
      if (this.open[id] || !(holds[id] || node.incoming.some(isFromOpen)) || node.phase !== 'Sync') return;
      if (earliest[id] >= 0 && earliest[id] < lastWave) appendTo(fixed, earliest[id], { node, owner: node.resource });
    });

    const everything = deadlines.length > 0 ? this.latestFirst(this.graph.nodes) : [];
    const [due, byUnit] = [new Map<number, Deadline[]>(), new Map<string | undefined, Node[]>()];
    for (const deadline of deadlines) appendTo(due, deadline.wave, deadline);
    for (const node of everything) if (node.resource) appendTo(byUnit, node.resource.unit, node);
    for (const wave of [...fixed.keys()].sort((a, b) => a - b)) {
      const overdue = (due.get(wave) ?? []).flatMap(({ unit, why }) =>
        this.takeFrom(byUnit.get(unit) ?? [], wave, { why }),
      );
      let round = fixed.get(wave)!.concat(overdue);
      // Going in sorted rounds makes the reasons independent of the order of the input.
      while (round.length > 0) {
        const keyed = round.map((settled) => ({ settled, key: settled.node.vertex.key }));
        round = keyed.sort((a, b) => compareText(a.key, b.key)).flatMap(({ settled }) => this.needsOf(settled, wave));
      }
    }
  }

  /** Settles what a node needs and, if it is a gate, what it might need. */
  private needsOf(settled: Settled, wave: number): Settled[] {
    const { node, owner } = settled;
    const isOwnerGuessed = owner !== undefined && this.guessed.has(this.graph.nodeOf(owner)!);
    const found = [
      node.incoming.flatMap(({ kept, from, edge }) => {
        if (!kept || !(this.open[from.id] || this.guessed.has(from))) return [];
        const isUnsure = settled.guess || edge.guess;
        const guess = isUnsure || isOwnerGuessed;
        const need = isUnsure ? 'may need it, as a guess' : guess ? 'needs it, and is a gate as a guess' : 'needs it';
        const why = owner && `${labelOf(owner)} ${need}`;
        if (this.open[from.id])
          return this.settle(from, wave, { why, guess: this.layout.holds[from.id] ? guess : isUnsure }, owner);
        // A fact is the better reason for what a guess has settled.
        if (why && !guess && this.guessed.delete(from)) this.reasons.set(from, why);
        return [];
      }),
    ];
    if (this.layout.holds[node.id]) {
      this.hiddenNeeds ??= new HiddenNeeds(this.objects);
      for (const group of this.hiddenNeeds.of(node.resource!, this.reasons.has(node))) {
        if (group.members.length === 0) continue;
        const { open, delayed } = getOrInsert(this.members, group, () => this.sort(group));
        this.late.note(node, wave, delayed, `it may need that: ${group.why}`);
        const why = `the gate ${labelOf(node.resource!)} may need it, as a guess: ${group.why}`;
        found.push(this.takeFrom(open, wave, { why, guess: true }));
      }
    }
    return found.flat();
  }

  private sort({ members }: PossibleNeeds): { open: Node[]; delayed: Node[] } {
    const { earliest, holds, isFree } = this.layout;
    const nodes = members.flatMap((member) => this.graph.nodeOf(member) ?? []);
    const delayed = nodes.filter((node) => earliest[node.id] > 0 && holds[node.id] && !node.isHook && isFree(node));
    delayed.sort((a, b) => earliest[b.id] - earliest[a.id] || compareText(a.vertex.key, b.vertex.key));
    return { open: this.latestFirst(nodes), delayed };
  }

  private latestFirst(nodes: readonly Node[]): Node[] {
    const { earliest } = this.layout;
    return nodes.filter(({ id }) => this.open[id]).sort((a, b) => earliest[b.id] - earliest[a.id]);
  }

  /** Whether anything is left that could join this wave. */
  private hasOpenBy(latestFirst: Node[], wave: number): boolean {
    while (latestFirst.length > 0 && !this.open[latestFirst.at(-1)!.id]) latestFirst.pop();
    return latestFirst.length > 0 && this.layout.earliest[latestFirst.at(-1)!.id] <= wave;
  }

  /** Settles those of the nodes that can be in this wave, and takes them off the list. */
  private takeFrom(latestFirst: Node[], wave: number, cause: Cause): Settled[] {
    const taken: Settled[] = [];
    while (this.hasOpenBy(latestFirst, wave)) taken.push(this.settle(latestFirst.pop()!, wave, cause));
    return taken;
  }

  private settle(node: Node, wave: number, { why, guess }: Cause, owner?: Resource): Settled {
    this.open[node.id] = 0;
    if (this.layout.holds[node.id]) {
      this.floors[node.id] = wave;
      if (why) this.reasons.set(node, why);
      if (why && guess) this.guessed.add(node);
    }
    return this.layout.holds[node.id] ? { node, owner: node.resource } : { node, owner: owner ?? node.resource, guess };
  }
}

/**
 * Every wave but the last is a gate, so whatever can hold up a wave goes last, unless something waits for it.
 * What a gate or an early object needs, or a gate might need, joins that one's wave.
 */
export function postpone(objects: ObjectIndex, graph: Graph, layout: Layout): Postponed {
  return new GatePlacer(objects, graph, layout);
}
