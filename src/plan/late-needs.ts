import { Edge, Preference, present } from './edge';
import { Node } from './graph';

/** The searches of one plan may take this many steps, which keeps them from growing with the square of the gates. */
const MOST_STEPS = 200_000;

/** What gates may need but cannot take along, since something else delays it. Such a gate must come later itself. */
export class LateNeeds {
  public readonly edges: Edge[] = [];
  private steps = MOST_STEPS;

  /** @param earliest each node's earliest wave, by id */
  public constructor(private readonly earliest: Float64Array) {}

  /** @param latestFirst what the gate may need */
  public note(gate: Node, wave: number, latestFirst: readonly Node[], why: string): void {
    for (const member of latestFirst) {
      if (this.earliest[member.id] <= wave || this.steps-- <= 0) return;
      if (this.mayFollow(member, gate)) continue;
      this.edges.push(present(member.vertex, gate.vertex, why, { preference: Preference.SILENT, guess: true }));
    }
  }

  /** Whether the gate is among what delays the member, or there is no time left to tell. */
  private mayFollow(member: Node, gate: Node): boolean {
    const reached = new Set([member]);
    for (const { incoming } of reached) {
      if (reached.has(gate) || (this.steps -= incoming.length) < 0) return true;
      for (const { kept, from } of incoming)
        if (kept && (!from.resource || this.earliest[from.id] >= this.earliest[gate.id])) reached.add(from);
    }
    return reached.has(gate);
  }
}
