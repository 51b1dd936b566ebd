import { count } from '../../findings/wording';
import { appendTo, groupBy } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Clock } from '../client/host';
import { indent, Progress } from '../progress';
import { Refusal } from './batch';
import { describePending, Pending } from './observe';
import { describeBlock } from './stalls';
import { Step } from './steps';
import { Block } from './task-graph';
import { Task } from './tasks';

const WAITS_SHOWN = 6;

interface Tally {
  left: number;
  startedAt?: number;
  /** Those that were not skipped. */
  active: number;
  awaited: number;
  hasUnready?: boolean;
}

/** Tells of a run by its waves, as the files and `status` have them, although several are under way at once. */
export class StepProgress {
  private readonly tallies = new Map<Step, Tally>();
  private readonly shown = new Set<Step>();

  public constructor(
    private readonly progress: Progress,
    private readonly clock: Clock,
    tasks: readonly Task[],
  ) {
    for (const [step, { length }] of groupBy(tasks, (task) => task.step))
      this.tallies.set(step, { left: length, active: 0, awaited: 0 });
  }

  public sending(tasks: readonly Task[]): void {
    const [{ step }] = tasks;
    this.tallies.get(step)!.startedAt ??= this.clock.now();
    if (!this.shown.has(step)) this.waiting(step, `applying ${count(tasks.length, 'object')}`, []);
  }

  public sent({ step, isAwaited }: Task, isActive: boolean): void {
    const tally = this.tallies.get(step)!;
    tally.active += Number(isActive);
    tally.awaited += Number(isActive && isAwaited);
  }

  public done({ step }: Task, isReady: boolean): void {
    const tally = this.tallies.get(step)!;
    tally.hasUnready ||= !isReady;
    if (--tally.left > 0) return;
    const { active: objects, awaited, hasUnready, startedAt } = tally;
    const outcome = hasUnready || (awaited === 0 && objects > 0) ? 'sent' : 'ready';
    this.shown.delete(step);
    this.progress.ended(step.title, { outcome, objects, elapsedMs: this.clock.now() - startedAt! });
  }

  /** What each wave waits for now. */
  public show(
    watched: readonly Task[],
    pending: ReadonlyMap<Task, Pending>,
    refused: ReadonlyMap<Task, Refusal>,
  ): void {
    const details = new Map<Step, string[]>();
    // One that has failed is no longer watched, and is reported only when all else has ended.
    for (const task of new Set([...watched, ...pending.keys()])) {
      const seen = pending.get(task);
      appendTo(details, task.step, seen ? describePending(seen) : labelOf(task.resource));
    }
    const waiting = new Set(details.keys());
    for (const [{ step, resource }, { message }] of refused)
      appendTo(details, step, `${labelOf(resource)}: ${message}`);
    for (const step of this.shown) if (!details.has(step)) this.hide(step);
    for (const [step, lines] of details)
      this.waiting(step, `${waiting.has(step) ? 'waiting for' : 'retrying'} ${count(lines.length, 'object')}`, lines);
  }

  public gaveWay(dropped: ReadonlyMap<Task, readonly Block[]>): void {
    if (dropped.size === 0) return;
    const lines = [...dropped]
      .slice(0, WAITS_SHOWN)
      .map(([{ resource }, [block]]) => `${labelOf(resource)} waited for ${describeBlock(block)}`);
    if (dropped.size > WAITS_SHOWN) lines.push(`and ${dropped.size - WAITS_SHOWN} more`);
    this.progress.warn(['nothing else moves, so these wait no longer:', ...indent(lines)].join('\n'));
  }

  public close(): void {
    for (const step of this.shown) this.hide(step);
  }

  private waiting(step: Step, activity: string, details: readonly string[]): void {
    this.shown.add(step);
    this.progress.waiting(step.title, activity, details);
  }

  private hide(step: Step): void {
    this.shown.delete(step);
    this.progress.ended(step.title);
  }
}
