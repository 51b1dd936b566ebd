import { Resource } from '../../manifest/resource';
import { asFailure, Failure } from '../failure';
import { Target } from '../target';
import { hasFailed, Pending, pendingWhenSent, tryObserve, Watched } from './observe';
import { isReporter, reportsOf } from './readiness';
import { Task } from './tasks';

/** How long a controller has to say anything at all. Some kinds never get a status. */
const FIRST_REPORT_MS = 5000;
const PATIENCE_MS = 120_000;
/** kubectl reads one object at a time, so a long list is shared among a few calls. */
const [SMALLEST_PART, MOST_PARTS] = [100, 6];

/** How the wait for a task has ended. `unready` is for a kind that we have no rule for, and which fails no install. */
export type Verdict = 'healthy' | 'unready' | 'failed' | Failure;

interface Entry {
  readonly watched: Watched;
  readonly since: number;
}

/** Watches all the objects that a run waits for, and reads them together. */
export class Poller {
  /** What was last seen of each task that is not healthy, also after it has failed. */
  public readonly pending = new Map<Task, Pending>();
  private readonly entries = new Map<Task, Entry>();

  /** @param inFull reporters get the whole time-out */
  public constructor(
    private readonly target: Target,
    private readonly inFull: boolean,
  ) {}

  public get tasks(): Task[] {
    return [...this.entries.keys()];
  }

  /** Begins to watch a task that was just sent, unless the server's answer has settled it. */
  public add(task: Task, watched: Watched): Verdict | undefined {
    const [pending] = pendingWhenSent([watched]);
    if (!pending && !isReporter(watched)) return 'healthy';
    if (pending) this.pending.set(task, pending);
    if (pending && hasFailed(pending)) return 'failed';
    this.entries.set(task, { watched, since: this.now() });
    return undefined;
  }

  /** Those whose wait is over. */
  public async look(): Promise<Map<Task, Verdict>> {
    const verdicts = new Map<Task, Verdict>();
    const entries = [...this.entries];
    const ruled = entries.filter(([, { watched }]) => !isReporter(watched));
    const reporters = entries.filter(([, { watched }]) => isReporter(watched));
    await Promise.all([
      ...inParts(ruled).map((part) => this.lookAtRuled(part, verdicts)),
      this.lookAtReporters(reporters, verdicts),
    ]);
    for (const [task, verdict] of verdicts) {
      this.entries.delete(task);
      if (verdict !== 'failed') this.pending.delete(task);
    }
    return verdicts;
  }

  private now(): number {
    return this.target.connection.kubectl.host.clock.now();
  }

  private async lookAtRuled(entries: readonly [Task, Entry][], verdicts: Map<Task, Verdict>): Promise<void> {
    const watched = entries.map(([, entry]) => entry.watched);
    try {
      const sight = await tryObserve(this.target.connection, watched);
      const [unhealthy, failure] = [byResource(sight.pending), sight.error && asFailure(sight.error)];
      for (const [task, entry] of entries) {
        const pending = unhealthy.get(entry.watched.resource);
        if (pending) this.pending.set(task, pending);
        if (!pending || hasFailed(pending)) verdicts.set(task, pending ? 'failed' : 'healthy');
        else if (failure && !pending.live) verdicts.set(task, failure);
      }
    } catch (error) {
      const failure = asFailure(error);
      entries.forEach(([task]) => verdicts.set(task, failure));
    }
  }

  /** They get some time and no more, since one may well need what waits for it. */
  private async lookAtReporters(entries: readonly [Task, Entry][], verdicts: Map<Task, Verdict>): Promise<void> {
    const { connection, timeoutMs } = this.target;
    const reports = await reportsOf(
      connection,
      entries.map(([, { watched }]) => watched),
    );
    const [unready, silent] = [byResource(reports.unready), byResource(reports.silent)];
    const patienceMs = this.inFull ? timeoutMs : Math.min(timeoutMs, PATIENCE_MS);
    for (const [task, { watched, since }] of entries) {
      const [pending, waitedMs] = [unready.get(watched.resource), this.now() - since];
      if (pending) this.pending.set(task, pending);
      if (pending && (!pending.live || waitedMs >= patienceMs)) verdicts.set(task, 'unready');
      const mayYetReport = silent.has(watched.resource) && waitedMs < Math.min(timeoutMs, FIRST_REPORT_MS);
      if (!pending && !mayYetReport) verdicts.set(task, 'healthy');
    }
  }
}

function byResource<T extends Watched>(items: readonly T[]): Map<Resource, T> {
  return new Map(items.map((item) => [item.resource, item]));
}

function inParts<T>(items: readonly T[]): T[][] {
  const size = Math.max(SMALLEST_PART, Math.ceil(items.length / MOST_PARTS));
  return Array.from({ length: Math.ceil(items.length / size) }, (_, part) =>
    items.slice(part * size, (part + 1) * size),
  );
}
