import { APPLY } from '../../deployers/apply';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { isNamespace, Resource } from '../../manifest/resource';
import { KubectlError } from '../client/kubectl';
import { shortenMessage } from '../client/messages';
import { send } from '../client/send';
import { Failure } from '../failure';
import { InventoryWriter } from '../inventory/writer';
import { DryRunOptions } from '../preview/dry-run';
import { Preview, PreviewOptions } from '../preview/preview';
import { remove } from '../prune/delete-objects';
import { deadlineOf, PlacedChart, Target, titleOf } from '../target';
import { Leases } from './lease';
import { observe, Pending, pendingWhenSent, Watched } from './observe';
import { awaitReadiness, unreadyAmong } from './readiness';
import { Milestone } from './schedule';
import { gateOf, Step } from './steps';
import { Applied, Wave } from './wave';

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

/** Anything else is a bug of ours, and is thrown on. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof KubectlError)) throw error;
  const details = error.messages.map(shortenMessage);
  return new Failure('kubectl failed', details, 'check your connection and your rights');
}

interface Promised {
  readonly reached: Promise<boolean>;
  settle(ok: boolean): void;
}

function promised(): Promised {
  let settle!: (ok: boolean) => void;
  return { reached: new Promise<boolean>((resolve) => (settle = resolve)), settle };
}

/** Installs one chart, wave by wave. Its public fields say what came of that. */
export class Install {
  /** An object that is not here was not applied. */
  public readonly applied = new Map<Resource, Applied>();
  /** Those that were deleted to be replaced. */
  public readonly removed = new Set<Resource>();
  /** The steps that were not begun. */
  public readonly stepsLeft: Step[];
  public readonly inventory: InventoryWriter;
  /** What is not healthy yet among the objects that were not waited for. */
  public pending: readonly Pending[] = [];
  public failure?: Failure;
  public blockedBy?: PlacedChart;

  private readonly done = new Set<Resource>();
  private readonly unwatched: Watched[] = [];
  private readonly milestones = new Map<Step | undefined, Record<'sent' | 'done', Promised>>();

  public constructor(
    private readonly session: Session,
    public readonly chart: PlacedChart,
  ) {
    const { target, preview, folders } = session;
    this.stepsLeft = [...chart.steps];
    this.inventory = new InventoryWriter(target, chart, preview.state, folders, (resource) => this.done.has(resource));
    for (const step of [...chart.steps, undefined]) this.milestones.set(step, { sent: promised(), done: promised() });
  }

  /** Resolves once it has got that far, or never will. */
  public reaches({ step, isSent }: Milestone): Promise<boolean> {
    return this.milestones.get(step)![isSent ? 'sent' : 'done'].reached;
  }

  /** @param awaitNeeds resolves once a step has what it needs, or else to the chart that it waited for in vain */
  public async run(awaitNeeds: (step: Step) => Promise<PlacedChart | undefined>): Promise<void> {
    const { target, leases } = this.session;
    try {
      for (const step of this.chart.steps) {
        this.blockedBy = await awaitNeeds(step);
        if (this.blockedBy) break;
        await this.record(step);
        this.stepsLeft.shift();
        await this.runStep(step).finally(() => target.progress.ended(step.title));
        this.milestones.get(step)!.done.settle(true);
      }
      if (!this.blockedBy) this.inventory.noteFinished();
      if (!this.blockedBy || this.applied.size > 0) await this.record();
      if (!this.blockedBy) await this.finish();
    } catch (error) {
      this.failure = asFailure(error);
      // For the hooks that have run, unless the chart is now another run's.
      await leases.confirm(this.chart).then(() => this.inventory.save(), asFailure);
    }
    for (const { settle } of [...this.milestones.values()].flatMap(({ sent, done }) => [sent, done]))
      settle(!this.failure && !this.blockedBy);
  }

  private async finish(): Promise<void> {
    const { connection } = this.session.target;
    await this.removeSpentHooks();
    const pending = await observe(connection, pendingWhenSent(this.unwatched));
    this.pending = [...pending, ...(await unreadyAmong(connection, this.unwatched))];
  }

  /** Brings the inventory up to date before a step. On a first install, its namespace may have to come first. */
  private async record(step?: Step): Promise<void> {
    const { target, leases, preview, options } = this.session;
    if (leases.lacksNamespace(this.chart)) {
      const home = step?.resources.find((resource) => isNamespace(resource) && resource.name === this.chart.home);
      if (home) await send(target.connection, [preview.dryRunOf.get(home)!], options);
      await leases.acquireLate(this.chart);
    }
    await leases.confirm(this.chart);
    if (!step || !leases.lacksNamespace(this.chart)) await this.inventory.save();
  }

  private async runStep(step: Step): Promise<void> {
    const { target, options } = this.session;
    const dryRuns = step.resources.map((resource) => this.session.preview.dryRunOf.get(resource)!);
    const wave = new Wave(target, step.title, options);
    try {
      await wave.apply(dryRuns);
      this.milestones.get(step)!.sent.settle(true);
      const isGate = gateOf(step, options.wait ?? false);
      const active = dryRuns.filter(
        ({ resource, running }) => running || wave.applied.get(resource)!.action !== 'skipped',
      );
      const watched = active.map(({ resource }) => wave.applied.get(resource)!);
      const gates = watched.filter(({ resource }) => isGate(resource));
      this.unwatched.push(...watched.filter(({ resource }) => !isGate(resource)));
      await wave.awaitHealth(gates);
      const unready = await awaitReadiness(target, step.title, gates, wave.deadline, options.wait);
      this.unwatched.push(...unready);
      const outcome = unready.length > 0 || (gates.length === 0 && watched.length > 0) ? 'sent' : 'ready';
      target.progress.ended(step.title, { outcome, objects: watched.length, elapsedMs: wave.deadline.elapsedMs });
    } finally {
      const unhealthy = new Set(wave.pending?.map(({ resource }) => resource));
      for (const [resource, applied] of wave.applied) {
        this.applied.set(resource, applied);
        if (!hookOf(resource.body) || (wave.pending && !unhealthy.has(applied.resource))) this.done.add(resource);
      }
      wave.removed.forEach((resource) => this.removed.add(resource));
    }
  }

  /** As in Argo CD, hooks stay until their chart is done: a later hook may need their ServiceAccount. */
  private async removeSpentHooks(): Promise<void> {
    const { target } = this.session;
    const ordinary = new Set(this.chart.resources.filter(({ body }) => !hookOf(body)).map(({ key }) => key));
    const spent = [...this.applied.values()]
      .filter(({ resource, sent }) => sent && APPLY.deletesAfterSync(resource.body))
      .map(({ resource }) => resource)
      .filter((resource) => !ordinary.has(resource.key));
    const title = `finished hooks of ${titleOf(this.chart)}`;
    await remove(target, spent, title, deadlineOf(target)).finally(() => target.progress.ended(title));
  }
}
