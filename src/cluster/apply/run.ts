import { getOrInsert, groupBy } from '../../manifest/json';
import { releaseIdOf } from '../../model/releases';
import { Clock } from '../client/host';
import { isDenial } from '../client/messages';
import { asFailure, Failure } from '../failure';
import { mayChange } from '../preview/dry-run';
import { PlacedChart } from '../target';
import { Batch, Refusal } from './batch';
import { changesAdmission, judgeOf, Round, roundsOf, Standing } from './giving-way';
import { Install, Session } from './install';
import { Poller, Verdict } from './poller';
import { isReporter } from './readiness';
import { failureOfHealth, Halt } from './stalls';
import { StepProgress } from './step-progress';
import { Block, Job, TaskGraph } from './task-graph';
import { Chore, isTask, Task, Work } from './tasks';

const [SHORTEST_PAUSE_MS, LONGEST_LOOK_PAUSE_MS, LONGEST_RETRY_PAUSE_MS] = [200, 1000, 5000];

function pauseAfter(tries: number, longestMs: number): number {
  return Math.min(SHORTEST_PAUSE_MS * 1.5 ** tries, longestMs);
}

/** A task that the server has not taken, and that will be tried again. */
interface Retry extends Refusal {
  readonly tries: number;
  readonly at: number;
  /** How often anything had moved when this try began. */
  readonly moves: number;
}

/** The tasks of one step that can share a call. Deleting can take long, so those that need it go apart. */
type Calls = Record<'plain' | 'anew', object>;

/**
 * Does the work of one `apply`: each task as soon as its waits allow. It ends when all is done, when all that is left
 * waits for what has failed, or when nothing has moved for the length of the time-out.
 */
export class Run {
  private readonly clock: Clock;
  private readonly graph: TaskGraph;
  private readonly poller: Poller;
  private readonly steps: StepProgress;
  private readonly ranks: ReadonlyMap<Job, number>;
  private readonly calls = new Map<unknown, Calls>();
  private readonly retries = new Map<Task, Retry>();
  /** A failed Job has no Failure until it is diagnosed. */
  private readonly failed = new Map<Job, Failure | undefined>();
  private readonly passed = new Map<Task, Block[]>();
  /** What is under way, and whether the clock stands still for it, as it does not for a retry. */
  private readonly activities = new Map<Promise<void>, boolean>();
  /** A chart sends one batch at a time, the earliest first, so that what can come early does. */
  private readonly busyCharts = new Set<PlacedChart>();
  /** Two charts do not write one object at once, or a compact CRD could overwrite the real one. */
  private readonly busyKeys = new Set<string>();
  private moves = 0;
  private movedAt: number;
  private roundsHeld = 0;
  private looks = 0;
  private lookAt = 0;
  private wake?: () => void;
  private bug?: { error: unknown };

  public constructor(
    private readonly session: Session,
    private readonly installs: ReadonlyMap<PlacedChart, Install>,
    private readonly work: Work,
  ) {
    const { target, options } = session;
    this.clock = target.connection.kubectl.host.clock;
    this.graph = new TaskGraph(work);
    this.poller = new Poller(target, options.wait ?? false);
    this.steps = new StepProgress(target.progress, this.clock, work.tasks);
    this.ranks = new Map([...work.tasks, ...work.chores].map((job, rank) => [job, rank]));
    this.movedAt = this.clock.now();
  }

  /** Resolves to what was left undone, and why. */
  public async toEnd(): Promise<Halt> {
    try {
      this.dispatch();
      while (!this.bug && (await this.turn()));
    } finally {
      while (this.activities.size > 0) await Promise.all(this.activities.keys());
      this.steps.close();
    }
    if (this.bug) throw this.bug.error;
    const { failed, retries, passed } = this;
    const blocks = this.graph.blocks((job) => this.sortOf(job));
    return { work: this.work, failed, refused: retries, pending: this.poller.pending, blocks, passed };
  }

  /** Waits for one thing to happen. False once nothing more can. */
  private async turn(): Promise<boolean> {
    const { timeoutMs } = this.session.target;
    const mayPass = [...this.retries.values()].some(({ remedy }) => !remedy);
    if (this.poller.tasks.length === 0 && !mayPass) {
      // What a webhook has denied may lack something that waits for it. Any other rejection is final by now.
      const round = [...this.retries.values()].some(({ message }) => isDenial(message)) ? 'presence' : 'last';
      if (this.activities.size === 0) return this.retryRejected() || this.giveWay(round);
      await this.anyChange();
      return true;
    }
    this.lookAt = Math.min(this.clock.now() + pauseAfter(this.looks++, LONGEST_LOOK_PAUSE_MS), this.nextLimit());
    // In slices, since what is sent meanwhile deserves an early look.
    while (this.clock.now() < this.lookAt)
      await this.clock.sleep(Math.min(SHORTEST_PAUSE_MS, this.lookAt - this.clock.now()));
    const isOver = this.clock.now() - this.movedAt >= timeoutMs;
    const moves = this.moves;
    for (const [task, verdict] of await this.poller.look()) this.settle(task, verdict);
    this.retry(([, { remedy, at }]) => !remedy && (isOver || at <= this.clock.now()));
    this.dispatch();
    this.steps.show(this.poller.tasks, this.poller.pending, this.retries);
    if ([...this.activities.values()].includes(true)) return true;

    const next = roundsOf(timeoutMs).at(this.roundsHeld);
    if (next && this.clock.now() - this.movedAt >= next.afterMs) {
      this.roundsHeld++;
      this.retryRejected();
      this.giveWay(next.round);
      return true;
    }
    if (isOver) await Promise.all(this.activities.keys());
    return !isOver || this.moves > moves || this.activities.size > 0;
  }

  private anyChange(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }

  /** When the next round or the time-out is due, unless that has passed. */
  private nextLimit(): number {
    const { timeoutMs } = this.session.target;
    const limit = this.movedAt + (roundsOf(timeoutMs).at(this.roundsHeld)?.afterMs ?? timeoutMs);
    return limit > this.clock.now() ? limit : Infinity;
  }

  private noteMove(): void {
    this.moves++;
    this.movedAt = this.clock.now();
    this.roundsHeld = 0;
  }

  private start(holdsClock: boolean, act: () => Promise<void>): void {
    const activity: Promise<void> = act()
      .then(() => this.dispatch())
      .catch((error) => void (this.bug ??= { error }))
      .finally(() => {
        this.activities.delete(activity);
        this.wake?.();
      });
    this.activities.set(activity, holdsClock);
  }

  private callOf(job: Job): object | undefined {
    if (!isTask(job)) return job;
    if (this.busyCharts.has(job.chart) || this.busyKeys.has(job.resource.key)) return undefined;
    return getOrInsert(this.calls, job.step, () => ({ plain: {}, anew: {} }))[job.isMadeAnew ? 'anew' : 'plain'];
  }

  /** Begins all that is due. */
  private dispatch(): void {
    if (this.bug) return;
    const due = this.graph.due((job) => this.callOf(job)).sort((a, b) => this.ranks.get(a)! - this.ranks.get(b)!);
    for (const jobs of groupBy(due, (job) => this.callOf(job)).values()) {
      const [first] = jobs;
      if (!isTask(first)) this.doChore(first);
      else if (jobs.every((job) => this.callOf(job))) this.send(jobs as Task[], false);
    }
  }

  private doChore(chore: Chore): void {
    this.graph.advance(chore, 'begun');
    this.start(true, () => this.finish(chore, chore.run()));
  }

  private async finish(job: Job, lastAct: Promise<void>): Promise<void> {
    try {
      await lastAct;
      this.markDone(job);
    } catch (error) {
      this.failed.set(job, asFailure(error));
    }
  }

  private markDone(job: Job): void {
    this.graph.advance(job, 'done');
    this.noteMove();
  }

  private send(tasks: readonly Task[], isRetry: boolean): void {
    const [{ chart, isMadeAnew }] = tasks;
    const holdsChart = !isRetry && !isMadeAnew;
    if (holdsChart) this.busyCharts.add(chart);
    for (const task of tasks) {
      this.graph.advance(task, 'begun');
      this.busyKeys.add(task.resource.key);
    }
    this.start(!isRetry, async () => {
      await this.sendBatch(tasks);
      if (holdsChart) this.busyCharts.delete(chart);
      for (const { resource } of tasks) this.busyKeys.delete(resource.key);
    });
  }

  private async sendBatch(tasks: readonly Task[]): Promise<void> {
    const [install, { moves }] = [this.installs.get(tasks[0].chart)!, this];
    const batch = new Batch(this.session.target, this.session.options, tasks);
    this.steps.sending(tasks);
    const failure = await install
      .record(tasks.map(({ resource }) => resource))
      .then(() => batch.send((task) => this.retries.get(task)))
      .catch(asFailure);
    batch.removed.forEach((resource) => install.removed.add(resource));
    for (const task of tasks) {
      const [applied, refusal, earlier] = [batch.applied.get(task), batch.refused.get(task), this.retries.get(task)];
      if (applied || failure) this.retries.delete(task);
      if (applied) {
        install.noteSent(task, applied);
        this.graph.advance(task, 'sent');
        this.noteMove();
        const isActive = task.dryRun.running || applied.action !== 'skipped';
        if (isActive && !task.isAwaited) install.unwatched.push(applied);
        this.steps.sent(task, isActive);
        const verdict = isActive && task.isAwaited ? this.poller.add(task, applied) : 'healthy';
        if (verdict) this.settle(task, verdict);
        else this.looks = 0;
      } else if (failure) this.failed.set(task, failure);
      else if (refusal) {
        const tries = earlier?.tries ?? 0;
        const at = this.clock.now() + pauseAfter(tries, LONGEST_RETRY_PAUSE_MS);
        this.retries.set(task, { ...refusal, tries: tries + 1, at, moves });
        if (!earlier) this.looks = 0;
      } else if (!earlier) this.putBack(task, batch);
    }
    if (this.looks === 0) this.lookAt = Math.min(this.lookAt, this.clock.now() + SHORTEST_PAUSE_MS);
  }

  /** Of one application, no half of a change is made where the other half is known to be refused. */
  private putBack(task: Task, { refused }: Batch): void {
    this.graph.advance(task, 'waiting');
    if (!task.dryRun.live || !mayChange(task.dryRun)) return;
    const before = [...refused.keys()].find(({ resource }) => releaseIdOf(resource) === releaseIdOf(task.resource));
    if (before)
      this.graph.add({ before, after: task, strength: 'accepted', reason: 'they change together', hold: 'need' });
  }

  private settle(task: Task, verdict: Verdict): void {
    const install = this.installs.get(task.chart)!;
    if (verdict instanceof Failure) return void this.failed.set(task, verdict);
    if (verdict === 'failed') {
      this.failed.set(task, undefined);
      // Diagnosed first, since it may be deleted afterwards.
      return this.start(true, async () => {
        const failure = await failureOfHealth(this.session.target, task.step.title, [this.poller.pending.get(task)!]);
        this.failed.set(task, failure);
        await task.afterwards?.(false).catch((error) => this.session.target.progress.warn(asFailure(error).message));
      });
    }
    if (verdict === 'unready') install.unwatched.push(install.applied.get(task.resource)!);
    install.noteDone(task);
    this.steps.done(task, verdict === 'healthy');
    if (task.afterwards) this.start(true, () => this.finish(task, task.afterwards!(true)));
    else this.markDone(task);
  }

  /** Only what failed is sent again, or a Job that has already deleted itself would run twice. */
  private retry(isDue: (entry: [Task, Retry]) => boolean): boolean {
    const due = [...this.retries].filter((entry) => isDue(entry) && !this.busyKeys.has(entry[0].resource.key));
    const tasks = due.map(([task]) => task).sort((a, b) => this.ranks.get(a)! - this.ranks.get(b)!);
    for (const ofStep of groupBy(tasks, ({ step }) => step).values()) this.send(ofStep, true);
    return due.length > 0;
  }

  /** A webhook may have refused an object for the lack of another, which has come since. */
  private retryRejected(): boolean {
    return this.retry(([, { remedy, moves }]) => remedy !== undefined && moves < this.moves);
  }

  private standingOf(job: Job): Standing {
    if (this.failed.has(job)) return 'failed';
    if (!isTask(job) || this.graph.stateOf(job) !== 'sent') return 'unsent';
    return isReporter(job) ? 'reporting' : 'unhealthy';
  }

  private sortOf(job: Job): string {
    return `${this.standingOf(job)} ${this.graph.stateOf(job)} ${changesAdmission(job)}`;
  }

  /** Whether anything has begun as a result. */
  private giveWay(round: Round): boolean {
    const judge = judgeOf(round, (job) => this.standingOf(job));
    const dropped = this.graph.giveWay((job) => this.sortOf(job), judge);
    for (const [task, blocks] of dropped) this.passed.set(task, [...(this.passed.get(task) ?? []), ...blocks]);
    this.dispatch();
    this.steps.gaveWay(dropped);
    return this.activities.size > 0;
  }
}
