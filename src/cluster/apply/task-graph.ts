import { Edge } from '../../plan/edge';
import { untangle } from '../../plan/untangle';
import { Chore, Hold, isJunction, isTask, Point, Task, Wait, Work } from './tasks';

export type Job = Task | Chore;

/** `begun` is not yet accepted by the server, and `sent` is not yet healthy. */
export type State = 'waiting' | 'begun' | 'sent' | 'done';

/** What one job still waits for, with any junctions on the way left out. */
export interface Block extends Pick<Wait, 'reason' | 'guess' | 'hold'> {
  readonly before: Job;
  readonly strength: Edge['strength'];
}

/** Whether something has been sent, or else the call that is about to send it. */
type Sent = boolean | object;

interface Node {
  readonly point: Point;
  /** Those that are met for good are taken off as they are found. */
  arcs: Arc[];
  state: State;
  sent: Sent;
}

interface Arc {
  readonly from: Node;
  readonly wait: Wait;
}

function joined(a: Sent, b: Sent): Sent {
  return a === true || a === b ? b : b === true && a;
}

function isMet({ from, wait }: Arc): Sent {
  if (from.state === 'done' || wait.strength === 'ready') return from.state === 'done';
  return wait.strength === 'present' ? from.sent : from.sent === true;
}

function allMet(arcs: Arc[], counts: (arc: Arc) => boolean = () => true): Sent {
  while (arcs.at(-1)?.from.state === 'done') arcs.pop();
  let met: Sent = true;
  for (let index = arcs.length - 1; met && index >= 0; index--)
    if (counts(arcs[index])) met = joined(met, isMet(arcs[index]));
  return met;
}

/** Whether anything has changed. */
function updateJunction(node: Node): boolean {
  const { sent, state } = node;
  node.sent = allMet(node.arcs);
  if (node.arcs.length === 0) node.state = 'done';
  return node.sent !== sent || node.state !== state;
}

/** The members of a loop go together, once all that is outside it allows. */
function visitLoop(
  group: readonly Node[],
  callOf: (job: Job) => object | undefined,
  visit: (node: Node, met: Sent) => Sent,
): void {
  const inside = new Set(group);
  const junctions = group.filter(({ point }) => isJunction(point));
  const jobs = group.filter(({ point, state }) => !isJunction(point) && state === 'waiting');
  const settle = (): void => {
    while (junctions.map(updateJunction).includes(true));
  };
  for (const node of group) if (node.state === 'waiting') node.sent = false;
  const outside = group.map(({ arcs }) => allMet(arcs, ({ from }) => !inside.has(from))).reduce(joined);
  const met = outside === true || jobs.every(({ point }) => callOf(point as Job) === outside) ? outside : false;
  settle();
  // One that has given up its waits need not stay with the others.
  for (const node of jobs) node.sent = visit(node, met || allMet(node.arcs));
  settle();
}

function holdAlong(a: Hold, b: Hold): Hold {
  return a === 'loose' || b === 'need' ? a : b;
}

/** The tasks of one run and their waits. It says what is due and what blocks the rest, and does nothing itself. */
export class TaskGraph {
  private readonly nodes = new Map<Point, Node>();
  /** What is not done, each after all that it waits for. Those of one group need each other to be present. */
  private groups: Node[][];

  public constructor({ tasks, chores, waits }: Work) {
    const { kept, groups } = untangle<Point, Wait>([...tasks, ...chores], waits);
    this.groups = groups.map((group) =>
      group.map((point): Node => ({ point, arcs: [], state: 'waiting', sent: false })),
    );
    for (const node of this.groups.flat()) this.nodes.set(node.point, node);
    for (const wait of kept) this.add(wait);
  }

  public stateOf(job: Job): State {
    return this.nodes.get(job)!.state;
  }

  public advance(job: Job, state: State): void {
    Object.assign(this.nodes.get(job)!, { state, sent: state === 'sent' || state === 'done' });
  }

  /** During the run, only a wait for a task that has begun can be added, since that closes no loop. */
  public add(wait: Wait): void {
    this.nodes.get(wait.after)!.arcs.push({ from: this.nodes.get(wait.before)!, wait });
  }

  /**
   * The jobs that can begin. One that needs another only to be present can go in the same call.
   * @param callOf the same for the jobs that would go in one call, and undefined for one that cannot begin yet
   */
  public due(callOf: (job: Job) => object | undefined): Job[] {
    const due: Job[] = [];
    const visit = ({ point }: Node, met: Sent): Sent => {
      const call = met ? callOf(point as Job) : undefined;
      if (!call || (met !== true && met !== call)) return false;
      due.push(point as Job);
      return call;
    };
    this.groups = this.groups.filter((group) => {
      const [node] = group;
      if (group.length > 1) visitLoop(group, callOf, visit);
      else if (isJunction(node.point)) updateJunction(node);
      else if (node.state === 'waiting') node.sent = visit(node, allMet(node.arcs));
      return group.some(({ state }) => state !== 'done');
    });
    return due;
  }

  /**
   * For the jobs that have not begun, what blocks each. Of the many behind one junction, one of each sort stands for all.
   * @param sortOf the same for the jobs that block alike
   */
  public blocks(sortOf: (before: Job) => string): Map<Job, Block[]> {
    const behind = this.tracer(sortOf);
    return new Map(this.waiting().map(({ point, arcs }) => [point as Job, arcs.flatMap(behind)]));
  }

  /**
   * Drops the waits of which every block is given up.
   * @param judge gets all that blocks a task, and picks which of it to give up
   */
  public giveWay(
    sortOf: (before: Job) => string,
    judge: (task: Task, blocks: readonly Block[]) => (block: Block) => boolean,
  ): Map<Task, Block[]> {
    const behind = this.tracer(sortOf);
    const dropped = new Map<Task, Block[]>();
    for (const node of this.waiting()) {
      if (!isTask(node.point)) continue;
      const blocks = node.arcs.map(behind);
      const isGivenUp = judge(node.point, blocks.flat());
      const passes = blocks.map((ofArc) => ofArc.every(isGivenUp));
      const passed = blocks.filter((_, position) => passes[position]).flat();
      node.arcs = node.arcs.filter((_, position) => !passes[position]);
      if (passed.length > 0) dropped.set(node.point, passed);
    }
    return dropped;
  }

  private waiting(): Node[] {
    return this.groups.flat().filter(({ point, state }) => state === 'waiting' && !isJunction(point));
  }

  private tracer(sortOf: (before: Job) => string): (arc: Arc) => Block[] {
    const known = { present: new Map<Node, Block[]>(), ready: new Map<Node, Block[]>() };
    const behind = ({ from, wait }: Arc, strength: Edge['strength']): Block[] => {
      const { point, state } = from;
      const { reason, guess, hold } = wait;
      if (wait.strength === 'ready') strength = 'ready';
      if (state === 'done' || (strength === 'present' && state === 'sent')) return [];
      if (!isJunction(point)) return [{ before: point, strength, reason, guess, hold }];
      if (!known[strength].has(from)) {
        // Set first, since junctions can form a loop.
        known[strength].set(from, []);
        const all = from.arcs.flatMap((arc) => behind(arc, strength));
        const sorts = new Map(
          all.reverse().map((block) => [`${block.hold} ${block.strength} ${sortOf(block.before)}`, block]),
        );
        known[strength].set(from, [...sorts.values()]);
      }
      return known[strength].get(from)!.map((block) => ({
        ...block,
        reason: block.reason || reason,
        guess: block.guess || guess,
        hold: holdAlong(block.hold, hold),
      }));
    };
    return (arc) => behind(arc, 'present');
  }
}
