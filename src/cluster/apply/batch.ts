import { isDeepStrictEqual } from 'node:util';
import { isCompactCrd } from '../../manifest/annotations';
import { KubeObject } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { Deadline } from '../client/deadline';
import { isTransient, shortenMessage } from '../client/messages';
import { send } from '../client/send';
import { isSuperseded } from '../preview/compact-crds';
import { AWAIT_IT, differs, dryRunAll, DryRunOptions, DryRunResult, mayChange, remedyFor } from '../preview/dry-run';
import { withReplicas } from '../preview/intents';
import { remove } from '../prune/delete-objects';
import { deadlineOf, Target } from '../target';
import { releaseClaims } from './claims';
import { Watched } from './observe';
import { transferOwnership } from './ownership';
import { Task } from './tasks';

export type Action = 'created' | 'changed' | 'replaced' | 'unchanged' | 'skipped';

/** An object that an `apply` has dealt with. */
export interface Applied extends Watched {
  readonly action: Action;
}

/** Why the server has not taken an object. */
export interface Refusal {
  readonly message: string;
  /** What helps. Absent if it may pass without anyone's help. */
  readonly remedy?: string;
  /** It was only a dry run that failed. */
  readonly isForeseen?: boolean;
  /** Once it is known to be checked, and what was in its way is deleted or taken over. */
  readonly prepared?: DryRunResult;
}

function actionOf({ live, replace }: DryRunResult, sent: KubeObject): Action {
  if (replace) return 'replaced';
  if (live?.metadata.uid !== sent.metadata.uid) return 'created';
  return differs(live!, sent) ? 'changed' : 'unchanged';
}

/**
 * One try at sending some tasks of one step. What it has done can be read also after it has thrown. A task that is
 * neither applied nor refused was held back, since it may need one that was refused.
 */
export class Batch {
  public readonly applied = new Map<Task, Applied>();
  public readonly refused = new Map<Task, Refusal>();
  /** Those that have been deleted, to be made anew. */
  public readonly removed = new Set<Resource>();

  public constructor(
    private readonly target: Target,
    private readonly options: DryRunOptions,
    private readonly tasks: readonly Task[],
  ) {}

  /** @param earlier how the last try of each ended, if there was one */
  public async send(earlier: (task: Task) => Refusal | undefined): Promise<void> {
    const fresh = this.tasks.filter((task) => !earlier(task)?.prepared);
    const displaced = await this.supersededCrds(fresh);
    const isSkipped = ({ dryRun, resource }: Task): boolean => dryRun.skipped !== undefined || displaced.has(resource);
    for (const task of fresh.filter(isSkipped))
      this.applied.set(task, { resource: task.resource, sent: task.dryRun.live, action: 'skipped' });
    const checked = await this.repeatDryRun(fresh.filter((task) => !isSkipped(task)));
    if (this.refused.size > 0) return;

    const isMadeAnew = ([task, { replace }]: [Task, DryRunResult]): boolean => task.isMadeAnew || Boolean(replace);
    await this.deleteForReplacement([...checked].filter(isMadeAnew).map(([, dryRun]) => dryRun));
    for (const [, { resource, live, transfer }] of [...checked].filter((entry) => !isMadeAnew(entry)))
      if (live) await transferOwnership(this.target.connection, resource, live, transfer);
    await this.write(
      this.tasks.flatMap((task) => {
        const one = earlier(task)?.prepared ?? checked.get(task);
        return one
          ? { ...withReplicas(one, one.replace ? one.live?.spec?.replicas : undefined), task, prepared: one }
          : [];
      }),
    );
  }

  /** Looked up now, because another task may have brought upstream's CRDs. */
  private async supersededCrds(tasks: readonly Task[]): Promise<Set<Resource>> {
    const compact = tasks
      .filter(({ dryRun: { body, skipped } }) => !skipped && isCompactCrd(body))
      .map(({ resource }) => resource);
    const live = await this.target.connection.read(compact, '--show-managed-fields');
    return new Set(compact.filter((resource) => isSuperseded(resource, live.get(resource))));
  }

  /** Objects that the first dry run could not check get another, if the batch changes any existing object. */
  private async repeatDryRun(tasks: readonly Task[]): Promise<Map<Task, DryRunResult>> {
    let dryRuns = tasks.map(({ dryRun }) => dryRun);
    const isAtStake = dryRuns.some((dryRun) => dryRun.live && mayChange(dryRun));
    if (isAtStake && dryRuns.some(({ whyUnchecked }) => whyUnchecked)) {
      const intents = dryRuns.map(({ resource, body, live, transfer }) => ({ resource, body, live, transfer }));
      // It does not wait for what is down, which may need one of these very objects.
      const noTime = new Deadline(this.target.connection.kubectl.host.clock, 0);
      dryRuns = (await dryRunAll(this.target, intents, this.options, noTime)).dryRuns;
      dryRuns.forEach(({ rejection: message, remedy }, position) => {
        if (message)
          this.refused.set(tasks[position], {
            message,
            remedy: remedy === AWAIT_IT ? undefined : remedy,
            isForeseen: true,
          });
      });
    }
    return new Map(tasks.map((task, position) => [task, dryRuns[position]]));
  }

  private async deleteForReplacement(dryRuns: readonly DryRunResult[]): Promise<void> {
    const [orphaning, deadline] = [new Set<Resource>(), deadlineOf(this.target)];
    for (const { resource, body, live } of dryRuns) {
      if (!live || !isKind(resource, 'apps', 'StatefulSet')) continue;
      // The new one adopts the pods that it selects, so those keep running.
      if (isDeepStrictEqual(live.spec?.selector, body.spec?.selector)) orphaning.add(resource);
      else await releaseClaims(this.target.connection, resource, live, deadline);
    }
    dryRuns.filter(({ replace }) => replace).forEach(({ resource }) => this.removed.add(resource));
    const resources = dryRuns.map(({ resource }) => resource);
    await remove(this.target, resources, this.tasks[0].step.title, deadline, orphaning);
  }

  private async write(outgoing: readonly (DryRunResult & { task: Task; prepared: DryRunResult })[]): Promise<void> {
    const { target, options } = this;
    const { accepted, failed, timedOut, warnings } = await send(target.connection, outgoing, options);
    warnings.forEach((warning) => target.progress.warn(warning));
    for (const [one, sent] of accepted) {
      const named = { ...one.resource, name: sent.metadata.name };
      this.applied.set(one.task, { resource: named, sent, action: actionOf(one, sent) });
    }
    for (const [one, error] of failed) {
      const mayPass = timedOut.has(one) || isTransient(error, options.lateNamespaces);
      const remedy = mayPass ? undefined : remedyFor(error, one.live);
      this.refused.set(one.task, { message: shortenMessage(error), remedy, prepared: one.prepared });
    }
  }
}
