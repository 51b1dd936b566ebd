import { isDeepStrictEqual } from 'node:util';
import { APPLY } from '../../deployers/apply';
import { protectedKindOf } from '../../deployers/apply/retention';
import { KubeObject } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isCrd, isNamespace, labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { definesKind } from '../../model/provides';
import { resolveKind } from '../../model/resolve-kind';
import { claimsDeletedWith } from '../apply/claims';
import { isAdoptable, otherInstallersOf, ownersAfter } from '../apply/ownership';
import { Connection } from '../client/connection';
import { conflictingManagers, isConflict, isTransient, shortenMessage } from '../client/messages';
import { dryRunCreate, send } from '../client/send';
import { Failure } from '../failure';
import { Target } from '../target';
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
}

export interface DryRunOptions {
  readonly forceConflicts?: boolean;
  /** Delete and make anew what cannot be changed in place. */
  readonly replace?: boolean;
  readonly lateNamespaces: ReadonlySet<string>;
}

const CORRECT_IT = 'change the chart, or the rule that refuses it';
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

export function rejectionOf(heading: string, rejected: readonly DryRunResult[]): Failure {
  const details = rejected.map(({ resource, rejection }) => `${labelOf(resource)}: ${rejection}`);
  return new Failure(heading, details, [...new Set(rejected.map(({ remedy }) => remedy))].join('\nfix: '));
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

/** If an update is invalid and the same object would be valid as a new one, it changes an immutable field. */
async function withReplacements(
  connection: Connection,
  dryRuns: readonly DryRunResult[],
  { replace }: DryRunOptions,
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
  const taken = await claimsDeletedWith(connection, immutable);
  return dryRuns.map((dryRun) => {
    if (!immutable.has(dryRun)) return dryRun;
    if (protectedKindOf(dryRun.resource) || taken.has(dryRun)) {
      const remedy = `undo that change, or use a new name: to replace ${labelOf(dryRun.resource)} would lose data`;
      return { ...dryRun, remedy };
    }
    if (replace) return { ...dryRun, rejection: undefined, replace };
    return { ...dryRun, remedy: 'undo that change, or pass --replace to delete the object and make it anew' };
  });
}

/** Sends the objects, which are in install order, to the server as a dry run. */
export async function dryRunAll(
  { connection, objects }: Target,
  intents: readonly Intent[],
  options: DryRunOptions,
  whyNotYet: (resource: Resource) => string | undefined = () => undefined,
): Promise<{ dryRuns: DryRunResult[]; warnings: Set<string> }> {
  const checkable = intents.filter(({ resource, skipped }) => !skipped && !whyNotYet(resource));
  const isMadeAnew = ({ resource, live }: Intent): boolean => live !== undefined && APPLY.recreates(resource.body);
  const updates = checkable.filter((intent) => !isMadeAnew(intent));
  const [{ answers, timedOut, warnings }, creations] = await Promise.all([
    dryRunUpdates(connection, updates, options),
    dryRunCreate(connection, checkable.filter(isMadeAnew)),
  ]);
  for (const [{ resource }, error] of creations.failed) answers.set(resource, error);
  const unanswered = new Set([...timedOut, ...creations.timedOut].map(({ resource }) => resource));

  const changes: DryRunResult[] = [];
  const resultOf = (intent: Intent): DryRunResult => {
    const { resource, live, skipped } = intent;
    const answer = answers.get(resource);
    if (typeof answer !== 'string')
      return { ...intent, result: answer, whyUnchecked: skipped ? undefined : whyNotYet(resource) };
    const mayPass = unanswered.has(resource) || isTransient(answer, options.lateNamespaces);
    if (mayPass || changes.some((earlier) => mayResolve(objects, answer, resource, earlier)))
      return { ...intent, whyUnchecked: shortenMessage(answer) };
    return { ...intent, rejection: shortenMessage(answer), remedy: remedyFor(answer, live) };
  };
  const dryRuns = intents.map((intent) => {
    const dryRun = resultOf(intent);
    if (!dryRun.rejection && mayChange(dryRun)) changes.push(dryRun);
    return dryRun;
  });
  return { dryRuns: await withReplacements(connection, dryRuns, options), warnings };
}
