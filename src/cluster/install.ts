import { labelOf, Resource } from '../manifest/resource';
import { displacedCrds } from './compact-crds';
import { Connection } from './connection';
import { Deadline } from './deadline';
import { diagnose } from './diagnose';
import { gateOf } from './gates';
import { isConflict, isTransient } from './messages';
import { describePending, hasFailed, observe, Pending } from './observe';
import { count, formatDuration, indent, Progress, someOf } from './progress';
import { remove } from './remove';
import { preciousKindOf } from './retention';
import { isDeletedOnSuccess, runsAgain } from './runs';
import { send } from './send';
import { Step } from './steps';

export interface InstallOptions {
  /** For each wave. */
  readonly timeoutMs: number;
  readonly forceConflicts?: boolean;
  /** Wait for the last wave and for Applications too. */
  readonly wait?: boolean;
  readonly lateNamespaces: ReadonlySet<string>;
}

export const CONFLICT_FIX =
  'Another manager has set these fields. fix: leave them out of the chart, or take them over with --force-conflicts';

/** The step's objects, without the compact CRDs that would replace someone else's. */
export async function withoutDisplacedCrds(
  connection: Connection,
  step: Step,
  progress: Progress,
): Promise<Resource[]> {
  const displaced = await displacedCrds(connection, step.resources);
  for (const crd of displaced.keys())
    progress.line(`Kept the cluster's own ${labelOf(crd)} in place of our compact one`);
  return step.resources.filter((resource) => !displaced.has(resource));
}

/** Keeps no state of its own, in the cluster or on disk, so running it again after an interruption finishes the job. */
export class Install {
  private readonly warned = new Set<string>();

  public constructor(
    private readonly connection: Connection,
    private readonly progress: Progress,
    private readonly options: InstallOptions,
  ) {}

  /** Returns what is not healthy yet among the objects that were not waited for. Throws at the first wave that fails. */
  public async run(steps: readonly Step[]): Promise<Pending[]> {
    const unwatched: Resource[] = [];
    const spentHooks: Resource[] = [];
    for (const [position, step] of steps.entries()) {
      const later = steps.slice(position + 1);
      const isGate = gateOf(step, this.options.wait ?? false);
      const applied = await this.runStep(step, isGate).catch((error: Error) => {
        if (later.length > 0)
          error.message += `\nNot applied: ${someOf(later.map(({ title }) => title))}. Run the command again to carry on.`;
        throw error;
      });
      unwatched.push(...applied.filter((resource) => !isGate(resource)));
      spentHooks.push(...applied.filter((resource) => isDeletedOnSuccess(resource) && !preciousKindOf(resource)));
      // As in Argo CD, hooks stay until their chart is done: a later hook may need their ServiceAccount.
      if (later[0]?.chart !== step.chart)
        await remove(this.connection, spentHooks.splice(0), 'finished hooks', this.newDeadline(), this.progress);
    }
    return observe(this.connection, unwatched);
  }

  private newDeadline(): Deadline {
    return new Deadline(this.options.timeoutMs);
  }

  private async runStep(step: Step, isGate: (resource: Resource) => boolean): Promise<Resource[]> {
    const deadline = this.newDeadline();
    this.progress.waiting(`${step.title}: applying ${count(step.resources.length, 'object')}`, []);
    // Looked up now, because an earlier wave may have brought upstream's CRDs.
    const resources = await withoutDisplacedCrds(this.connection, step, this.progress);
    await remove(
      this.connection,
      resources.filter(runsAgain),
      `${step.title}, previous run of its hooks`,
      deadline,
      this.progress,
    );
    const applied = await this.apply(step, resources, deadline);
    const gates = applied.filter(isGate);
    await this.awaitHealth(step, gates, deadline);
    const outcome =
      gates.length === 0 && applied.length > 0
        ? 'applied, not waited for'
        : `ready in ${formatDuration(deadline.elapsedMs)}`;
    this.progress.line(`${step.title}: ${count(applied.length, 'object')} ${outcome}`);
    return applied;
  }

  private async apply({ title }: Step, resources: readonly Resource[], deadline: Deadline): Promise<Resource[]> {
    const applied: Resource[] = [];
    let left = resources;
    let errors: string[];
    const pause = deadline.backoff(5000);
    do {
      // Only what failed is sent again, or a Job that has already deleted itself would run twice.
      const sent = await send(this.connection, left, { forceConflicts: this.options.forceConflicts });
      applied.push(...sent.accepted);
      sent.warnings
        .filter((warning) => !this.warned.has(warning) && this.warned.add(warning))
        .forEach((warning) => this.progress.warn(warning));
      [left, errors] = [sent.failed, sent.errors];
      if (left.length === 0) return applied;
      const rejections = errors.filter((error) => !isTransient(error, this.options.lateNamespaces));
      if (rejections.length > 0) {
        throw new Error(
          [
            `${title} was rejected:`,
            ...indent(rejections),
            ...(rejections.some(isConflict) ? [CONFLICT_FIX] : []),
          ].join('\n'),
        );
      }
      this.progress.waiting(`${title}: retrying ${count(left.length, 'object')}`, errors);
    } while (await pause());
    throw new Error(
      [
        `${title}: ${someOf(left.map(labelOf))} could not be applied in ${formatDuration(deadline.limitMs)}:`,
        ...indent(errors),
      ].join('\n'),
    );
  }

  private async awaitHealth({ title }: Step, resources: readonly Resource[], deadline: Deadline): Promise<void> {
    let pending: Pending[] | undefined;
    const pause = deadline.backoff(1000);
    do {
      pending = await observe(this.connection, pending?.map(({ resource }) => resource) ?? resources);
      if (pending.length === 0) return;
      if (pending.some(hasFailed)) break;
      this.progress.waiting(`${title}: waiting for ${count(pending.length, 'object')}`, pending.map(describePending));
    } while (await pause());
    const failed = pending.filter(hasFailed);
    const heading =
      failed.length > 0 ? `${title} failed:` : `${title} is not healthy after ${formatDuration(deadline.limitMs)}:`;
    throw new Error(
      [heading, ...indent(await diagnose(this.connection.kubectl, failed.length > 0 ? failed : pending))].join('\n'),
    );
  }
}
