import { APPLY, runsOnce } from '../../deployers/apply';
import { Health, healthOf } from '../../deployers/argo-cd/health';
import { conditionOf, degraded, HEALTHY, progressing, UNSEEN } from '../../deployers/argo-cd/health/status';
import { KubeObject, list, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { Connection } from '../client/connection';
import { eventsOf } from '../client/events';
import { KubectlError } from '../client/kubectl';
import { isForbidden, shortenMessage } from '../client/messages';

export interface Watched {
  readonly resource: Resource;
  /** What the server answered when the object was sent. */
  readonly sent?: KubeObject;
}

/** An object that is not healthy. */
export interface Pending extends Watched {
  readonly live?: KubeObject;
  readonly health: Health;
  /** What is there now is not what was sent, so its health would prove nothing. */
  readonly superseded?: boolean;
}

const JOB_FAILURES = [
  'BackoffLimitExceeded',
  'DeadlineExceeded',
  'PodFailurePolicy',
  'MaxFailedIndexesExceeded',
  'FailedIndexes',
];

export function describePending({ resource, health: { status, message } }: Pending): string {
  const parts = status === 'Progressing' && message ? [message] : [status, message];
  return shortenMessage([labelOf(resource), ...parts].filter(Boolean).join(': '));
}

/**
 * Whether waiting is pointless. Anything else that is Degraded may recover, as an Issuer does once its
 * Secret exists.
 */
export function hasFailed({ resource, health, superseded }: Pending): boolean {
  return superseded || (health.status === 'Degraded' && runsOnce(resource.body));
}

/** A Job that deleted itself has finished. Only its events, which outlive it, tell how. */
async function healthOfAbsent(connection: Connection, { resource, sent }: Watched): Promise<Health> {
  if (!runsOnce(resource.body)) return progressing('was deleted by someone else');
  const events = await eventsOf(connection.kubectl, resource, { mayMiss: isForbidden });
  const failure = events.find(({ reason }) => JOB_FAILURES.includes(reason));
  if (failure) return degraded(`${failure.message}, and then deleted itself`);
  const cannotExpire = resource.kind === 'Job' && sent?.spec?.ttlSecondsAfterFinished === undefined;
  const isCutShort = cannotExpire && events.length > 0 && !events.some(({ reason }) => reason === 'Completed');
  return isCutShort ? degraded('was deleted by someone else before it finished') : HEALTHY;
}

/**
 * Argo CD pauses 2 s before it looks. We look at once, so must not trust a Ready that describes the
 * previous version.
 */
export function freshHealthOf(live: KubeObject): Health {
  const seen = conditionOf(live.status, 'Ready')?.observedGeneration;
  const isStale = live.apiVersion.startsWith('cert-manager.io/') && seen < live.metadata.generation;
  const health = healthOf(live);
  return isStale && health.status === 'Healthy' ? UNSEEN : health;
}

/** The first of the written values that has been given another since. What others only add or drop does not count. */
function overwrittenField(written: Untyped, sent: Untyped, live: Untyped, path: string): string | undefined {
  if (written == null || sent == null || live == null) return undefined;
  if (typeof written !== 'object') return typeof sent === 'object' || sent === live ? undefined : path;
  for (const [key, value] of Object.entries<Untyped>(written)) {
    const byName = Array.isArray(written) && value?.name;
    const childOf = (parent: Untyped): Untyped =>
      byName ? list(parent).find((item) => item?.name === byName) : parent[key];
    const field = overwrittenField(value, childOf(sent), childOf(live), `${path}.${byName || key}`);
    if (field) return field;
  }
  return undefined;
}

/** A later generation does not prove that our write was replaced: autoscalers and Application statuses raise it too. */
function whySuperseded({ resource, sent }: Watched, live: KubeObject): string | undefined {
  if (!sent) return undefined;
  if (live.metadata.uid !== sent.metadata.uid) return 'someone else has replaced it since it was sent';
  if (live.metadata.generation === sent.metadata.generation) return undefined;
  const written = { ...resource.body.spec, replicas: undefined, suspend: undefined, paused: undefined };
  const field = overwrittenField(written, sent.spec, live.spec, 'spec');
  return field && `someone else has changed ${field} since it was sent`;
}

function hasHealth({ resource }: Watched): boolean {
  return APPLY.waitsFor(resource);
}

/** Those of the objects that were not healthy yet in the server's answer. Costs no call. */
export function pendingWhenSent(watched: readonly Watched[]): Pending[] {
  return watched
    .filter(hasHealth)
    .map(({ resource, sent }) => ({ resource, sent, live: sent, health: sent ? freshHealthOf(sent) : progressing('') }))
    .filter(({ health }) => health.status !== 'Healthy');
}

/** What one look has shown. */
export interface Sight {
  /** Those that are not healthy now, or could not be read. */
  readonly pending: Pending[];
  /** Why some could not be read, if that will not pass by itself. */
  readonly error?: KubectlError;
}

/** What cannot be read, as behind a conversion webhook that is down, does not hide the health of the rest. */
export async function tryObserve(connection: Connection, watched: readonly Watched[]): Promise<Sight> {
  const checked = watched.filter(hasHealth);
  const { found, error } = await connection.tryRead(checked.map(({ resource }) => resource));
  const states: Pending[] = [];
  for (const { resource, sent } of checked) {
    const live = found.get(resource);
    if (error && !live) {
      states.push({ resource, sent, health: { status: 'Unknown', message: error.messages[0] } });
      continue;
    }
    const superseded = live && whySuperseded({ resource, sent }, live);
    const health = live ? freshHealthOf(live) : await healthOfAbsent(connection, { resource, sent });
    const state = { resource, sent, live, health };
    states.push(superseded ? { ...state, health: progressing(superseded), superseded: true } : state);
  }
  const pending = states.filter(({ health }) => health.status !== 'Healthy');
  return { pending, error: error?.isTransient ? undefined : error };
}

/** Those of the objects that are not healthy now. */
export async function observe(connection: Connection, watched: readonly Watched[]): Promise<Pending[]> {
  const { pending, error } = await tryObserve(connection, watched);
  if (error) throw error;
  return pending;
}
