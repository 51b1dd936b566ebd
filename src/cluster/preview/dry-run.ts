import { healthOf } from '../../deployers/argo-cd/health';
import { isDeepStrictEqual } from 'node:util';
import { APPLY } from '../../deployers/apply';
import { protectedKindOf } from '../../deployers/apply/retention';
import { deletePoliciesOf } from '../../deployers/helm/hooks';
import { KubeObject } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isCrd, isNamespace, labelOf, Resource } from '../../manifest/resource';
import { holdsData } from '../../model/data';
import { helmTypesOf } from '../../model/helm-hooks';
import { hooksThatMayDelete } from '../../model/hooked-releases';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { definesKind } from '../../model/provides';
import { resolveKind } from '../../model/resolve-kind';
import { isAdoptable, otherInstallersOf, ownersAfter } from '../apply/ownership';
import { Connection } from '../client/connection';
import { Deadline } from '../client/deadline';
import { conflictingManagers, isConflict, isOutage, isTransient, shortenMessage } from '../client/messages';
import { dryRunCreate, send } from '../client/send';
import { LiveClaims } from '../prune/live-claims';
import { Target } from '../target';
import { mayEndOutage } from './outages';
import { Intent, withReplicas } from './intents';
import { Finding, errorAt } from '../../findings/finding';

/** What the server says it would make of one object. */
export interface DryRunResult extends Intent {
  /** The object after the dry run. A hook that is made anew has none. */
  readonly result?: KubeObject;
  /** Why the server refuses it, and what helps. */
  readonly rejection?: string;
  readonly remedy?: string;
  /** Why the server cannot tell before the earlier waves are there. */
  readonly whyUnchecked?: string;
  /** It must be deleted and made anew, and the user has allowed that. */
  readonly replace?: boolean;
  /** It cannot be changed in place, and this hook, which runs first, may delete it. Only a later dry run can tell. */
  readonly afterHook?: Resource;
}

export interface DryRunOptions {
  readonly forceConflicts?: boolean;
  /** Delete and make anew what cannot be changed in place. */
  readonly deleteAndRecreate?: boolean;
  readonly lateNamespaces: ReadonlySet<string>;
}

const CORRECT_IT = 'change the chart, or the rule that refuses it';
export const AWAIT_IT =
  'run the command again once that is up. If this change mends it, first apply only the files that do';
const DRY_RUN = 'the dry run';
const POLICY_KINDS = ['ResourceQuota', 'LimitRange'];

export function differs(before: KubeObject, after: KubeObject): boolean {
  const content = (body: KubeObject): KubeObject => {
    const bookkeeping = { managedFields: undefined, resourceVersion: undefined, generation: undefined };
    return { ...body, status: undefined, metadata: { ...body.metadata, ...bookkeeping } };
  };
  return !isDeepStrictEqual(content(before), content(after));
}

/** False only if the object is known to stay as it is. */
export function mayChange({ skipped, live, result, transfer }: DryRunResult): boolean {
  if (skipped) return false;
  return !live || !result || differs(live, result) || Boolean(transfer.adopt && otherInstallersOf(live).length > 0);
}

export function rejectedKeys(dryRuns: readonly DryRunResult[]): Set<string> {
  return new Set(dryRuns.filter(({ rejection }) => rejection).map(({ resource }) => resource.key));
}

/** Whether the cluster has an object rolled out and healthy. */
export function settledAmong(dryRuns: readonly DryRunResult[]): (resource: Resource) => boolean {
  const byKey = new Map(dryRuns.map(({ resource, live }) => [resource.key, live]));
  return ({ key }) => !!byKey.get(key) && healthOf(byKey.get(key)!).status === 'Healthy';
}

export function remedyFor(error: string, live: KubeObject | undefined): string {
  if (/ cannot \w+ resource /.test(error)) return 'use credentials that have this right';
  if (!isConflict(error)) return CORRECT_IT;
  return conflictingManagers(error).every((manager) => live && isAdoptable(live, manager))
    ? 'another tool installed this: take it over with --adopt'
    : 'another manager has set these fields: leave them out of the chart, or take them over with --force-conflicts';
}

export function rejectedUpdates(dryRuns: readonly DryRunResult[]): Finding[] {
  return dryRuns.flatMap(({ resource, rejection, remedy = 'change the chart' }) =>
    rejection
      ? errorAt(resource, 'rejected-update', `the cluster would reject ${labelOf(resource)}: ${rejection}`, remedy)
      : [],
  );
}

/** Whether the error may go away once this earlier change has been applied. */
function mayResolve(
  objects: ObjectIndex,
  error: string,
  { group, kind, namespace }: Resource,
  { resource: earlier, live }: DryRunResult,
): boolean {
  if (isConflict(error)) return false;
  if (/ cannot \w+ resource /.test(error)) {
    // Some clusters give whoever creates a namespace rights in it.
    const grants = isNamespace(earlier)
      ? earlier.name === namespace
      : earlier.kind.endsWith('RoleBinding') && earlier.namespace === namespace;
    return grants && !live;
  }
  if (isCrd(earlier)) return definesKind(earlier.body, { group, kind });
  if (resolveKind(objects, group, kind).makers.some(({ key }) => key === earlier.key)) return true;
  // An operator may update its own CRDs when it starts.
  if (!isBuiltInGroup(group) && error.includes('not declared in schema'))
    return !isBuiltInGroup(earlier.group) || podTemplateOf(earlier.body) !== undefined;
  if (error.includes('must support resize')) return earlier.kind === 'StorageClass';
  if (error.includes('already allocated')) return earlier.kind === 'Service' && live !== undefined;
  // A mutating webhook may yet complete an object that is invalid as it stands.
  if (earlier.kind === 'MutatingWebhookConfiguration' && !isBuiltInGroup(group)) return true;
  if (!/denied|is forbidden|not found|attempting to grant/.test(error)) return false;

  const isPolicy = earlier.group === 'admissionregistration.k8s.io' || POLICY_KINDS.includes(earlier.kind);
  if (isPolicy || (isNamespace(earlier) && earlier.name === namespace)) return true;
  // Webhooks read policies that are custom resources, and look up what a custom resource refers to.
  if (error.includes('admission webhook') && !(isBuiltInGroup(earlier.group) && isBuiltInGroup(group))) return true;
  const reason = error.replace(/^.*?(denied( the)? request|is forbidden)/s, '');
  return reason.split(/[^-\w.]+/).includes(earlier.name) || reason.includes(`"${earlier.name}"`);
}

/** The dry run of an update. A conflict does not count if the other manager's fields are about to become ours. */
async function dryRunUpdates(
  connection: Connection,
  intents: readonly Intent[],
  { forceConflicts }: DryRunOptions,
): Promise<{ answers: Map<Resource, KubeObject | string>; timedOut: Intent[]; warnings: Set<string> }> {
  const outgoing = intents.map((intent) => withReplicas(intent, intent.live?.spec?.replicas));
  const first = await send(connection, outgoing, { dryRun: true, forceConflicts });
  const yielding = [...first.failed].filter(([{ live, transfer }, error]) => {
    const formerOwners = (live && isConflict(error) && ownersAfter(live, transfer)?.formerOwners) || undefined;
    // The autoscaler may have moved on since the object was read.
    const isScaling = transfer.replicas === 'yield' && /1 conflict: .*\.spec\.replicas$/.test(error);
    return isScaling || (formerOwners && conflictingManagers(error).every((manager) => formerOwners.includes(manager)));
  });
  const retried = yielding.map(([intent]) => intent);
  const second = await send(connection, retried, { dryRun: true, forceConflicts: true });
  const answers = [...first.accepted, ...first.failed, ...second.accepted, ...second.failed];
  return {
    answers: new Map(answers.map(([{ resource }, answer]) => [resource, answer])),
    timedOut: [...first.timedOut, ...second.timedOut],
    warnings: first.warnings,
  };
}

/** Helm deletes a hook before it creates it. We update one that does not run, unless that cannot be done. */
function isRemadeByHelm(objects: ObjectIndex, resource: Resource): boolean {
  return helmTypesOf(objects, resource).length > 0 && deletePoliciesOf(resource.body).includes('before-hook-creation');
}

/** If an update is invalid and the same object would be valid as a new one, it changes an immutable field. */
async function withReplacements(
  { connection, objects, order }: Target,
  dryRuns: readonly DryRunResult[],
  { deleteAndRecreate }: DryRunOptions,
): Promise<DryRunResult[]> {
  const invalid = dryRuns.filter(
    ({ resource, live, rejection = '' }) =>
      live &&
      !APPLY.recreates(resource.body) &&
      /is invalid|is immutable/.test(rejection) &&
      !/denied|allocated/.test(rejection),
  );
  const { failed: refused } = await dryRunCreate(connection, invalid);
  const immutable = new Set(invalid.filter((dryRun) => !refused.has(dryRun)));
  const [claims, lossy] = [new LiveClaims(connection), new Set<DryRunResult>()];
  for (const dryRun of immutable) {
    const [{ resource }, live] = [dryRun, dryRun.live!];
    // A StatefulSet lets go of its claims first.
    const holds = !isBuiltInGroup(resource.group) && holdsData(order, { ...resource, body: live }) !== 'no';
    if (holds || protectedKindOf(resource) || (await claims.deletedWith(resource, live))) lossy.add(dryRun);
  }
  const toBeSent = new Set(dryRuns.filter(({ skipped }) => !skipped).map(({ resource }) => resource.key));
  return dryRuns.map((dryRun) => {
    if (!immutable.has(dryRun)) return dryRun;
    if (lossy.has(dryRun)) {
      const remedy = `undo that change, or copy the data to an object of a new name: to make ${labelOf(dryRun.resource)} anew may lose data`;
      return { ...dryRun, remedy };
    }
    if (deleteAndRecreate || isRemadeByHelm(objects, dryRun.resource))
      return { ...dryRun, rejection: undefined, replace: true };
    const afterHook = hooksThatMayDelete(objects, dryRun.resource).find(({ key }) => toBeSent.has(key));
    if (afterHook) {
      const whyUnchecked = `it cannot be changed in place, but the hook ${labelOf(afterHook)} may delete it first`;
      return { ...dryRun, rejection: undefined, remedy: undefined, whyUnchecked, afterHook };
    }
    return { ...dryRun, remedy: 'undo that change, or pass --delete-and-recreate' };
  });
}

/** What the server makes of each object, or why it does not. An answer that timed out is an outage. */
async function ask(
  connection: Connection,
  intents: readonly Intent[],
  options: DryRunOptions,
): Promise<{ answers: Map<Resource, KubeObject | string>; outages: Intent[]; warnings: Set<string> }> {
  const isMadeAnew = ({ resource, live }: Intent): boolean => live !== undefined && APPLY.recreates(resource.body);
  const updates = intents.filter((intent) => !isMadeAnew(intent));
  const [{ answers, timedOut, warnings }, creations] = await Promise.all([
    dryRunUpdates(connection, updates, options),
    dryRunCreate(connection, intents.filter(isMadeAnew)),
  ]);
  for (const [{ resource }, error] of creations.failed) answers.set(resource, error);
  const unanswered = new Set([...timedOut, ...creations.timedOut].map(({ resource }) => resource));
  const outages = intents.filter(({ resource }) => {
    const answer = answers.get(resource);
    return unanswered.has(resource) || (typeof answer === 'string' && isOutage(answer));
  });
  return { answers, outages, warnings: new Set([...warnings, ...creations.warnings]) };
}

/**
 * Sends the objects, which are in install order, to the server as a dry run. One that cannot be sent until the deadline,
 * as behind a webhook that is down, counts as rejected: the others would make half a change.
 */
export async function dryRunAll(
  target: Target,
  intents: readonly Intent[],
  options: DryRunOptions,
  deadline: Deadline,
  whyNotYet: (resource: Resource) => string | undefined = () => undefined,
): Promise<{ dryRuns: DryRunResult[]; warnings: Set<string> }> {
  const { connection, objects, progress } = target;
  const checkable = intents.filter(({ resource, skipped }) => !skipped && !whyNotYet(resource));
  const { answers, outages, warnings } = await ask(connection, checkable, options);
  const errorOf = ({ resource }: Intent): string => answers.get(resource) as string;
  const isChange = (intent: Intent): boolean => {
    const answer = answers.get(intent.resource);
    return mayChange({ ...intent, result: typeof answer === 'string' ? undefined : answer });
  };
  const menders = outages.length > 0 ? intents.filter((one) => !outages.includes(one) && isChange(one)) : [];
  const isUnmended = (intent: Intent): boolean => !mayEndOutage(objects, errorOf(intent), menders);
  const pause = deadline.backoff(5000);
  let blocked = outages.filter(isUnmended);
  while (blocked.length > 0) {
    const details = blocked.map((one) => `${labelOf(one.resource)}: ${shortenMessage(errorOf(one))}`);
    progress.waiting(DRY_RUN, 'waiting for the server to answer', details);
    if (!(await pause())) break;
    const again = await ask(connection, blocked, options);
    again.warnings.forEach((warning) => warnings.add(warning));
    for (const { resource } of blocked) answers.delete(resource);
    again.answers.forEach((answer, resource) => answers.set(resource, answer));
    blocked = again.outages.filter(isUnmended);
  }
  progress.ended(DRY_RUN);

  const changes: DryRunResult[] = [];
  const resultOf = (intent: Intent): DryRunResult => {
    const { resource, live, skipped } = intent;
    const answer = answers.get(resource);
    if (typeof answer !== 'string')
      return { ...intent, result: answer, whyUnchecked: skipped ? undefined : whyNotYet(resource) };
    if (blocked.includes(intent)) return { ...intent, rejection: shortenMessage(answer), remedy: AWAIT_IT };
    const mayPass = isTransient(answer, options.lateNamespaces);
    if (mayPass || changes.some((earlier) => mayResolve(objects, answer, resource, earlier)))
      return { ...intent, whyUnchecked: shortenMessage(answer) };
    return { ...intent, rejection: shortenMessage(answer), remedy: remedyFor(answer, live) };
  };
  const dryRuns = intents.map((intent) => {
    const dryRun = resultOf(intent);
    if (!dryRun.rejection && mayChange(dryRun)) changes.push(dryRun);
    return dryRun;
  });
  return { dryRuns: await withReplacements(target, dryRuns, options), warnings };
}
