import { conditionOf, explanationOf } from '../../deployers/argo-cd/health/status';
import { compareText, KubeObject, list, record, text, Untyped } from '../../manifest/json';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { allReferences } from '../../model/references';
import { resourceOf } from '../client/connection';
import { eventsOf } from '../client/events';
import { Kubectl } from '../client/kubectl';
import { shortenMessage } from '../client/messages';
import { indent } from '../progress';
import { describePending, Pending } from './observe';

const OBJECTS_DIAGNOSED = 8;
const STARTING = ['ContainerCreating', 'PodInitializing'];

function eventsOfLive(kubectl: Kubectl, { kind, metadata }: KubeObject): Promise<KubeObject[]> {
  return eventsOf(
    kubectl,
    { kind, namespace: text(metadata.namespace), name: metadata.name },
    { uid: metadata.uid, mayMiss: () => true },
  );
}

async function lastWarning(kubectl: Kubectl, live: KubeObject): Promise<string[]> {
  const warning = (await eventsOfLive(kubectl, live)).find(({ type }) => type === 'Warning');
  return warning ? [`${warning.reason}: ${text(warning.message).trim()}`] : [];
}

async function whyUnbound(kubectl: Kubectl, claim: KubeObject): Promise<string> {
  const [event] = await eventsOfLive(kubectl, claim);
  const className = claim.spec?.storageClassName;
  const origin = className ? `StorageClass ${className}` : 'no StorageClass';
  return `claim ${claim.metadata.name} is unbound (${origin})${event ? `: ${event.message}` : ''}`;
}

async function unboundClaims(kubectl: Kubectl, pod: KubeObject): Promise<string[]> {
  const names = allReferences(new ObjectIndex([resourceOf(pod)]), 'claim').map(({ name }) => name);
  if (names.length === 0) return [];
  const claims = await kubectl.tryGet(['persistentvolumeclaims', `--namespace=${pod.metadata.namespace}`, ...names]);
  return Promise.all(
    claims.filter(({ status }) => status?.phase !== 'Bound').map((claim) => whyUnbound(kubectl, claim)),
  );
}

/** Logs may hold secrets, so this gives the command for them rather than their text. */
function containerFault(
  { name, image, state, lastState, restartCount, ready }: Untyped,
  { metadata }: KubeObject,
): string[] {
  const reason = text(state?.waiting?.reason);
  if (/Image/.test(reason))
    return [`container ${name} cannot pull image ${image}: ${explanationOf(state.waiting)} (${reason})`];
  if (reason && reason !== 'CrashLoopBackOff' && !STARTING.includes(reason))
    return [`container ${name} cannot start: ${explanationOf(state.waiting)} (${reason})`];
  const ended = state?.terminated ?? lastState?.terminated;
  if (ready || !ended || (ended.exitCode === 0 && !restartCount)) return [];
  const isPlain = ['Error', 'Completed', undefined].includes(ended.reason);
  const ending = `exit code ${ended.exitCode}${isPlain ? '' : `, ${ended.reason}`}`;
  const fault =
    restartCount || reason ? `is in a crash loop (${ending}, restarts: ${restartCount})` : `failed (${ending})`;
  const logs = `kubectl logs -n ${metadata.namespace} ${metadata.name} -c ${name}`;
  return [`container ${name} ${fault}. See: ${logs}${state?.running ? ' --previous' : ''}`];
}

async function whyPodIsStuck(kubectl: Kubectl, pod: KubeObject): Promise<string[]> {
  const unscheduled = conditionOf(pod.status, 'PodScheduled', 'False');
  if (unscheduled)
    return [`cannot be scheduled: ${explanationOf(unscheduled)}`, ...(await unboundClaims(kubectl, pod))];
  const faults = [...list(pod.status?.initContainerStatuses), ...list(pod.status?.containerStatuses)].flatMap(
    (container) => containerFault(container, pod),
  );
  if (faults.length > 0) return faults;
  const reasons = [...(await lastWarning(kubectl, pod)), ...(await unboundClaims(kubectl, pod))];
  const place = pod.spec?.nodeName ? ` on ${pod.spec.nodeName}` : ', and no scheduler has placed it';
  return reasons.length > 0 ? reasons : [`is ${pod.status?.phase}${place}`];
}

function selectorText(selector: Untyped): string {
  const expressions = list(selector?.matchExpressions).map(({ key, operator, values }) => {
    if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists' ? key : `!${key}`;
    return `${key} ${operator.toLowerCase()} (${list(values).join(',')})`;
  });
  return [
    ...Object.entries(record(selector?.matchLabels)).map(([key, value]) => `${key}=${value}`),
    ...expressions,
  ].join(',');
}

async function whyWorkloadIsStuck(kubectl: Kubectl, workload: KubeObject): Promise<string[]> {
  const refusal = conditionOf(workload.status, 'ReplicaFailure', 'True');
  if (refusal) return [`cannot create pods: ${explanationOf(refusal)}`];
  const selector = selectorText(workload.spec?.selector);
  const pods = selector
    ? await kubectl.tryGet(['pods', `--namespace=${workload.metadata.namespace}`, `--selector=${selector}`])
    : [];
  // Replicas mostly fail alike, and the newest has the present template.
  const [pod] = pods
    .filter(({ status }) => status?.phase !== 'Succeeded' && !conditionOf(status, 'Ready', 'True'))
    .sort((a, b) => compareText(b.metadata.creationTimestamp, a.metadata.creationTimestamp));
  if (!pod) return lastWarning(kubectl, workload);
  return (await whyPodIsStuck(kubectl, pod)).map((reason) => `pod ${pod.metadata.name}: ${reason}`);
}

async function whyStuck(kubectl: Kubectl, live: KubeObject): Promise<string[]> {
  if (live.metadata.deletionTimestamp)
    return [`held by finalizers: ${list(live.metadata.finalizers).join(', ') || 'none'}`];
  if (live.kind === 'Pod') return whyPodIsStuck(kubectl, live);
  if (live.kind === 'PersistentVolumeClaim') return [await whyUnbound(kubectl, live)];
  return podTemplateOf(live) ? whyWorkloadIsStuck(kubectl, live) : lastWarning(kubectl, live);
}

/** An object that is not healthy, with the cause as far as pods, claims and events show it. */
export interface Stall extends Pending {
  readonly causes: readonly string[];
}

export function describeStall(stall: Stall): string {
  return [describePending(stall), ...indent(stall.causes)].join('\n');
}

/** @param limit how many of them are worth the calls */
export async function diagnose(
  kubectl: Kubectl,
  stuck: readonly Pending[],
  limit = OBJECTS_DIAGNOSED,
): Promise<Stall[]> {
  const explain = async (pending: Pending, position: number): Promise<Stall> => {
    const live = !pending.superseded && position < limit ? pending.live : undefined;
    return { ...pending, causes: live ? (await whyStuck(kubectl, live)).map(shortenMessage) : [] };
  };
  return Promise.all(stuck.map(explain));
}
