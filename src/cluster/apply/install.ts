import { APPLY } from '../../deployers/apply';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { isNamespace, Resource } from '../../manifest/resource';
import { send } from '../client/send';
import { asFailure } from '../failure';
import { InventoryWriter } from '../inventory/writer';
import { DryRunOptions } from '../preview/dry-run';
import { Preview, PreviewOptions } from '../preview/preview';
import { remove } from '../prune/delete-objects';
import { deadlineOf, PlacedChart, Target, titleOf } from '../target';
import { Applied } from './batch';
import { Leases } from './lease';
import { observe, Pending, pendingWhenSent, Watched } from './observe';
import { reportsOf } from './readiness';
import { Held, Stop } from './stalls';
import { Task } from './tasks';

export interface ApplyOptions extends PreviewOptions {
  /** Wait for slow objects and for Applications too. */
  readonly wait?: boolean;
}

/** What all the charts of one `apply` share. */
export interface Session {
  readonly target: Target;
  readonly leases: Leases;
  readonly preview: Preview;
  readonly folders: readonly string[];
  readonly options: ApplyOptions & DryRunOptions;
}

/** One chart's part in an `apply`: its records in the cluster, and in its public fields what came of it. */
export class Install {
  /** An object that is not here was not applied. */
  public readonly applied = new Map<Resource, Applied>();
  /** Those that were deleted to be replaced. */
  public readonly removed = new Set<Resource>();
  /** Those that were sent, and not waited for to the end. */
  public readonly unwatched: Watched[] = [];
  public readonly inventory: InventoryWriter;
  /** What is not healthy yet among those. */
  public pending: readonly Pending[] = [];
  /** What went wrong with its own objects. */
  public readonly stops: Stop[] = [];
  public readonly held: Held[] = [];
  public isFinished = false;

  private readonly succeeded: Task[] = [];
  private readonly deletedHooks = new Set<string>();
  private recording: Promise<unknown> = Promise.resolve();

  public constructor(
    private readonly session: Session,
    public readonly chart: PlacedChart,
  ) {
    const { target, preview, folders } = session;
    this.inventory = new InventoryWriter(target, chart, preview.state, folders, {
      isSent: (resource) => this.applied.has(resource),
      hasSucceeded: (run) =>
        this.succeeded.some(({ hookRun, resource }) => (hookRun ? hookRun === run : resource === run.resource)),
    });
  }

  public get hasSucceeded(): boolean {
    return this.isFinished && this.stops.length === 0;
  }

  /** The chart whose failure has stopped this one, which has none of its own. */
  public get blockedBy(): PlacedChart | undefined {
    return this.stops.length === 0 ? this.held[0]?.cause.chart : undefined;
  }

  public noteSent({ resource }: Task, applied: Applied): void {
    this.applied.set(resource, applied);
    if (applied.action !== 'skipped') this.deletedHooks.delete(resource.key);
  }

  public noteDone(task: Task): void {
    if (hookOf(task.resource.body)) this.succeeded.push(task);
  }

  /** The inventory is written first, since nothing else will show that they have run. */
  public async removeHooks(hooks: readonly Resource[]): Promise<void> {
    const { target } = this.session;
    const sent = hooks.flatMap((hook) => (this.applied.get(hook)?.sent ? this.applied.get(hook)!.resource : []));
    if (sent.length === 0) return;
    await this.record();
    const title = `finished hooks of ${titleOf(this.chart)}`;
    await remove(target, sent, title, deadlineOf(target)).finally(() => target.progress.ended(title));
    for (const { key } of hooks) this.deletedHooks.add(key);
  }

  /** Brings the inventory up to date before these are sent. Batches overlap, and must not undo each other's record. */
  public record(next?: readonly Resource[]): Promise<void> {
    const recorded = this.recording.then(() => this.recordNow(next));
    this.recording = recorded.catch(() => undefined);
    return recorded;
  }

  /** Once all its tasks are done. */
  public async finish(): Promise<void> {
    const { connection } = this.session.target;
    this.inventory.noteFinished();
    await this.record();
    await this.removeSpentHooks();
    const left = this.unwatched.filter(({ resource }) => !this.deletedHooks.has(resource.key));
    const pending = await observe(connection, pendingWhenSent(left));
    this.pending = [...pending, ...(await reportsOf(connection, left)).unready];
    this.isFinished = true;
  }

  /** Once the run has ended. It records the hooks that have run, unless the chart is now another run's. */
  public async close(): Promise<void> {
    if (this.blockedBy && this.applied.size === 0) return;
    if (!this.isFinished) await this.session.leases.confirm(this.chart).then(() => this.inventory.save(), asFailure);
    const failure = this.hasSucceeded && this.inventory.checkSaved();
    if (failure) this.stops.push({ chart: this.chart, failure, waiting: [] });
  }

  /** On a first install, the inventory's namespace may have to come first. */
  private async recordNow(next?: readonly Resource[]): Promise<void> {
    const { target, leases, preview, options } = this.session;
    if (leases.lacksNamespace(this.chart)) {
      const home = next?.find((resource) => isNamespace(resource) && resource.name === this.chart.home);
      if (home) await send(target.connection, [preview.dryRunOf.get(home)!], options);
      await leases.acquireLate(this.chart);
    }
    await leases.confirm(this.chart);
    if (!next || !leases.lacksNamespace(this.chart)) await this.inventory.save();
  }

  /** Argo CD's hooks stay until their chart is done, and so do those of Helm's that a later object needs. */
  private removeSpentHooks(): Promise<void> {
    const ordinary = new Set(this.chart.resources.filter(({ body }) => !hookOf(body)).map(({ key }) => key));
    const sent = this.succeeded.filter(({ dryRun, hookRun }) => !dryRun.skipped || hookRun || dryRun.running);
    const lastOfEachName = new Map(sent.map(({ resource }) => [resource.key, resource]));
    return this.removeHooks(
      [...lastOfEachName.values()].filter(
        ({ key, body }) => APPLY.deletesAfterSync(body) && !ordinary.has(key) && !this.deletedHooks.has(key),
      ),
    );
  }
}
