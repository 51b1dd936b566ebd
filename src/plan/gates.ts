import { labelOf } from '../manifest/resource';
import { slowReasons } from '../model/ends';
import { BANDS } from './bands';
import { Arc, compareArcs, Node } from './graph';
import { Problem } from './problem';
import { Solution } from './solve';

/** The end of a path on which an object waits. */
interface Wait {
  readonly arc: Arc;
  readonly reason: string;
  readonly guess?: boolean;
  /** In words. The members of a group share one wait, and so one text. */
  text?: string;
}

/**
 * Which objects hold up later waves and why, and which nothing need wait for.
 * It reads only the final waves and what a bundle stores, so planning a bundle again gives the same answers.
 */
export class Gates {
  /** By unit, its highest wave, if nothing waits for what that holds. */
  public readonly lastWaves = new Map<string | undefined, number>();
  /** By line of waves. */
  private readonly finalWaves = new Map<string | undefined, number>();
  private readonly gates = new Map<Node, string>();
  private readonly slow = new Set<Node>();
  /** By junction, and by whether the path to it has already waited. */
  private readonly waits = [new Map<Node, Wait | undefined>(), new Map<Node, Wait | undefined>()];

  public constructor(
    private readonly problem: Problem,
    private readonly solution: Solution,
  ) {
    const { waves, holds } = solution;
    const { platform } = problem.objects;
    const highest = new Map<string | undefined, number>();
    const late: Node[] = [];
    problem.graph.nodes.forEach((node) => {
      const { id, resource, phase } = node;
      if (resource?.external !== false || phase !== 'Sync') return;
      if (waves[id] > (highest.get(resource.unit) ?? -Infinity)) highest.set(resource.unit, waves[id]);
      if (waves[id] >= BANDS.last) late.push(node);
    });
    for (const [unit, wave] of highest) {
      const line = platform.lineOf({ unit });
      this.finalWaves.set(line, Math.max(wave, this.finalWaves.get(line) ?? -Infinity));
    }
    problem.graph.nodes.forEach((node) => {
      const reason = holds[node.id] ? this.reasonFor(node) : undefined;
      if (reason) this.gates.set(node, reason);
    });

    const needs = problem.objects.view(slowReasons);
    late.forEach((node) => {
      const { id, resource } = node;
      if (this.gates.has(node)) return;
      if (needs[id]) this.slow.add(node);
      const mayLag = needs[id] || (holds[id] === 1 && !problem.isChosen(node));
      if (mayLag && waves[id] === highest.get(resource!.unit)) this.lastWaves.set(resource!.unit, waves[id]);
    });

    // A pod needs only that a Service exists, but it cannot start before its certificate is issued.
    const spread = ({ to, edge }: Arc): void => {
      const isStuck = edge.hazard && !edge.hazard.guess && to.resource && !to.isHook;
      if (isStuck && waves[to.id] >= BANDS.last && !this.gates.has(to)) this.slow.add(to);
    };
    this.slow.forEach(({ resource, outgoing }) => resource!.kind === 'Service' || outgoing.forEach(spread));
  }

  /** Completes "it is a gate because ...". Undefined for an object that holds up nothing. */
  public whyGate(node: Node): string | undefined {
    return this.gates.get(node);
  }

  /** Whether it may take long to turn healthy and nothing waits for it. */
  public isSlow(node: Node): boolean {
    return this.slow.has(node);
  }

  /** Whether a later object waits for it, directly or as one of a group. */
  public isAwaited(node: Node): boolean {
    return node.outgoing.length > 0 && this.waitFrom(node, false) !== undefined;
  }

  private reasonFor(node: Node): string | undefined {
    const { problem, solution } = this;
    if (node.phase !== 'Sync') return node.phase === 'PreSync' ? 'it is a PreSync hook' : undefined;
    const wave = solution.waves[node.id];
    const wait = node.outgoing.length > 0 && this.waitFrom(node, false);
    if (wait)
      return (wait.text ??= `${labelOf(wait.arc.to.resource!)} waits for it${wait.guess ? ', as a guess' : ''}: ${wait.reason}`);
    const stored = node.resource!.order?.gate;
    if (stored && !problem.isChosen(node)) return stored;
    if (wave === this.finalWaves.get(problem.objects.platform.lineOf(node.resource!)))
      return problem.awaited.has(node.resource!.unit) ? solution.reasons.get(node) : undefined;
    if (problem.isChosen(node)) return 'it is pinned to a wave before the last';
    const leadsNowhere = ({ to, gap }: Arc): boolean => gap > 0 && !to.resource && to.outgoing.length === 0;
    const known = solution.reasons.get(node) ?? node.outgoing.find(leadsNowhere)?.edge.reason;
    return known ?? (wave < BANDS.last ? 'it is in a wave before the last' : undefined);
  }

  /** The earliest object that waits for the node. */
  private waitFrom(node: Node, waited: boolean): Wait | undefined {
    const { waves } = this.solution;
    let first: Wait | undefined;
    for (let index = 0; index < node.outgoing.length; index++) {
      const arc = node.outgoing[index];
      const { to, gap, edge } = arc;
      if (edge.yieldsInLastWave || waves[node.id] + gap > waves[to.id]) continue;
      const waits = waited || gap > 0;
      const onward = to.resource ? waits && { arc, reason: '' } : this.waitThrough(to, waits);
      if (!onward) continue;
      const wait = edge.reason ? { arc: onward.arc, reason: edge.reason, guess: edge.guess } : onward;
      const lead = first && (waves[wait.arc.to.id] - waves[first.arc.to.id] || compareArcs(wait.arc, first.arc));
      if (!first || lead! < 0 || (lead === 0 && wait.reason < first.reason)) first = wait;
    }
    return first;
  }

  private waitThrough(junction: Node, waited: boolean): Wait | undefined {
    const known = this.waits[Number(waited)];
    if (!known.has(junction)) {
      // Set first, since junctions can form a loop.
      known.set(junction, undefined);
      known.set(junction, this.waitFrom(junction, waited));
    }
    return known.get(junction);
  }
}
