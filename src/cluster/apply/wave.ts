import { isDeepStrictEqual } from 'node:util';
import { APPLY } from '../../deployers/apply';
import { count } from '../../findings/wording';
import { isCompactCrd } from '../../manifest/annotations';
import { KubeObject } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { releaseClaims } from './claims';
import { isSuperseded } from '../preview/compact-crds';
import { Deadline } from '../client/deadline';
import { describeStall, diagnose } from './diagnose';
import { Failure } from '../failure';
import { withReplicas } from '../preview/intents';
import { differs, dryRunAll, DryRunOptions, DryRunResult, mayChange, rejectionOf, remedyFor } from '../preview/dry-run';
import { isTransient, shortenMessage } from '../client/messages';
import { describePending, hasFailed, observe, Pending, pendingWhenSent, Watched } from './observe';
import { transferOwnership } from './ownership';
import { formatDuration } from '../progress';
import { remove } from '../prune/delete-objects';
import { send } from '../client/send';
import { deadlineOf, Target } from '../target';

export type Action = 'created' | 'changed' | 'replaced' | 'unchanged' | 'skipped';

/** An object that an `apply` has dealt with. */
export interface Applied extends Watched {
  readonly action: Action;
}

function actionOf({ live, replace }: DryRunResult, sent: KubeObject): Action {
  if (replace) return 'replaced';
  if (live?.metadata.uid !== sent.metadata.uid) return 'created';
  return differs(live!, sent) ? 'changed' : 'unchanged';
}

/** Sends one wave and waits for it. What it has done so far can be read also after it has thrown. */
export class Wave {
  public readonly applied = new Map<Resource, Applied>();
  /** Those that have been deleted, to be made anew. */
  public readonly removed = new Set<Resource>();
  /** Undefined until the wait begins. */
  public pending?: readonly Pending[];
  public readonly deadline: Deadline;

  public constructor(
    private readonly target: Target,
    private readonly title: string,
    private readonly options: DryRunOptions,
  ) {
    this.deadline = deadlineOf(target);
  }

  public async apply(planned: readonly DryRunResult[]): Promise<void> {
    this.target.progress.waiting(this.title, `applying ${count(planned.length, 'object')}`, []);
    const displaced = await this.supersededCrds(planned);
    const isSkipped = (dryRun: DryRunResult): boolean => dryRun.skipped !== undefined || displaced.has(dryRun.resource);
    for (const { resource, live } of planned.filter(isSkipped))
      this.applied.set(resource, { resource, sent: live, action: 'skipped' });
    const dryRuns = await this.repeatDryRun(planned.filter((dryRun) => !isSkipped(dryRun)));

    const isMadeAnew = ({ resource, replace }: DryRunResult): boolean => replace || APPLY.recreates(resource.body);
    await this.deleteForReplacement(dryRuns.filter(isMadeAnew));
    for (const { resource, live, transfer } of dryRuns.filter((dryRun) => !isMadeAnew(dryRun)))
      if (live) await transferOwnership(this.target.connection, resource, live, transfer);
    await this.send(dryRuns.map((one) => withReplicas(one, one.replace ? one.live?.spec?.replicas : undefined)));
  }

  public async awaitHealth(watched: readonly Watched[]): Promise<void> {
    const { target, title, deadline } = this;
    const pause = deadline.backoff(1000);
    let pending = (this.pending = pendingWhenSent(watched));
    while (pending.length > 0 && !pending.some(hasFailed)) {
      target.progress.waiting(title, `waiting for ${count(pending.length, 'object')}`, pending.map(describePending));
      if (!(await pause())) break;
      pending = this.pending = await observe(target.connection, pending);
    }
    if (pending.length === 0) return;

    const failed = pending.filter(hasFailed);
    const stalls = await diagnose(target.connection.kubectl, failed.length > 0 ? failed : pending);
    const details = stalls.map(describeStall);
    if (failed.length === 0) {
      const heading = `${title} is not healthy after ${formatDuration(deadline.limitMs)}`;
      throw new Failure(heading, details, 'mend the cause, or if it only needs more time, raise --timeout');
    }
    throw new Failure(`${title} failed`, details, adviceOn(failed));
  }

  /** Looked up now, because an earlier wave may have brought upstream's CRDs. */
  private async supersededCrds(dryRuns: readonly DryRunResult[]): Promise<Set<Resource>> {
    const compact = dryRuns
      .filter(({ body, skipped }) => !skipped && isCompactCrd(body))
      .map(({ resource }) => resource);
    const live = await this.target.connection.read(compact, '--show-managed-fields');
    return new Set(compact.filter((resource) => isSuperseded(resource, live.get(resource))));
  }

  /** Objects that the first dry run could not check get another, if the wave changes any existing object. */
  private async repeatDryRun(dryRuns: readonly DryRunResult[]): Promise<readonly DryRunResult[]> {
    const isAtStake = dryRuns.some((dryRun) => dryRun.live && mayChange(dryRun));
    if (!isAtStake || !dryRuns.some(({ whyUnchecked }) => whyUnchecked)) return dryRuns;
    const intents = dryRuns.map(({ resource, body, live, transfer }) => ({ resource, body, live, transfer }));
    const checked = (await dryRunAll(this.target, intents, this.options, this.deadline)).dryRuns;
    const rejected = checked.filter(({ rejection }) => rejection);
    if (rejected.length > 0) throw rejectionOf(`${this.title} would be rejected`, rejected);
    return checked;
  }

  private async deleteForReplacement(dryRuns: readonly DryRunResult[]): Promise<void> {
    const orphaning = new Set<Resource>();
    for (const { resource, body, live } of dryRuns) {
      if (!live || !isKind(resource, 'apps', 'StatefulSet')) continue;
      // The new one adopts the pods that it selects, so those keep running.
      if (isDeepStrictEqual(live.spec?.selector, body.spec?.selector)) orphaning.add(resource);
      else await releaseClaims(this.target.connection, resource, live, this.deadline);
    }
    dryRuns.filter(({ replace }) => replace).forEach(({ resource }) => this.removed.add(resource));
    const resources = dryRuns.map(({ resource }) => resource);
    await remove(this.target, resources, this.title, this.deadline, orphaning);
  }

  private async send(dryRuns: readonly DryRunResult[]): Promise<void> {
    const { target, title, deadline, options } = this;
    const pause = deadline.backoff(5000);
    let left = dryRuns;
    let details: string[];
    do {
      // Only what failed is sent again, or a Job that has already deleted itself would run twice.
      const { accepted, failed, timedOut, warnings } = await send(target.connection, left, options);
      warnings.forEach((warning) => target.progress.warn(warning));
      for (const [dryRun, sent] of accepted) {
        const named = { ...dryRun.resource, name: sent.metadata.name };
        this.applied.set(dryRun.resource, { resource: named, sent, action: actionOf(dryRun, sent) });
      }
      if (failed.size === 0) return;
      const rejected = [...failed]
        .filter(([one, error]) => !timedOut.has(one) && !isTransient(error, options.lateNamespaces))
        .map(([one, error]) => ({ ...one, rejection: shortenMessage(error), remedy: remedyFor(error, one.live) }));
      if (rejected.length > 0) throw rejectionOf(`${title} was rejected`, rejected);
      left = left.filter((dryRun) => failed.has(dryRun));
      details = [...failed].map(([{ resource }, error]) => `${labelOf(resource)}: ${shortenMessage(error)}`);
      target.progress.waiting(title, `retrying ${count(left.length, 'object')}`, details);
    } while (await pause());
    const heading = `${title} could not be applied in ${formatDuration(deadline.limitMs)}`;
    throw new Failure(heading, details, 'run the command again once that is up');
  }
}

function adviceOn(failed: readonly Pending[]): string {
  if (failed.some(({ superseded }) => superseded)) return 'find out who else writes to it';
  const stays = failed.some(
    ({ resource, live }) => live && resource.body.metadata.name && !APPLY.recreates(resource.body),
  );
  return stays ? 'mend the cause, and delete what failed: it does not run again by itself' : 'mend the cause first';
}
