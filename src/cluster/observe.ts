import { canJudgeHealth, Health, healthOf } from '../model/health';
import { conditionOf, degraded, HEALTHY, progressing } from '../model/health/status';
import { KubeObject } from '../manifest/json';
import { labelOf, Resource } from '../manifest/resource';
import { Connection } from './connection';
import { eventsOf } from './events';
import { KubectlError } from './kubectl';
import { isTransient, messagesOf } from './messages';
import { runsOnce } from './runs';

/** An object that is not healthy. */
export interface Pending {
  readonly resource: Resource;
  readonly live?: KubeObject;
  readonly health: Health;
}

const JOB_FAILURES = [
  'BackoffLimitExceeded',
  'DeadlineExceeded',
  'PodFailurePolicy',
  'MaxFailedIndexesExceeded',
  'FailedIndexes',
];

export function describePending({ resource, health }: Pending): string {
  return `${labelOf(resource)}: ${health.status === 'Progressing' ? health.message || health.status : [health.status, health.message].filter(Boolean).join(': ')}`;
}

/** Whether waiting is pointless. Anything else that is Degraded may recover, as an Issuer does once its Secret exists. */
export function hasFailed({ resource, health }: Pending): boolean {
  return health.status === 'Degraded' && runsOnce(resource);
}

/** A Job that deleted itself has finished. Only its events, which outlive it, tell how. */
async function healthOfAbsent(connection: Connection, resource: Resource): Promise<Health> {
  if (!runsOnce(resource)) return progressing('was deleted by someone else');
  const failure = (await eventsOf(connection.kubectl, resource)).find(({ reason }) => JOB_FAILURES.includes(reason));
  return failure ? degraded(`${failure.message}, and then deleted itself`) : HEALTHY;
}

/** Argo CD pauses 2 s before it looks. We look at once, so must not trust a Ready that describes the previous version. */
function freshHealthOf(live: KubeObject): Health {
  const seen = conditionOf(live.status, 'Ready')?.observedGeneration;
  const isStale = live.apiVersion.startsWith('cert-manager.io/') && seen < live.metadata.generation;
  const health = healthOf(live);
  return isStale && health.status === 'Healthy' ? progressing('its controller has not seen this version yet') : health;
}

/** Those of the objects that are not healthy now. */
export async function observe(connection: Connection, resources: readonly Resource[]): Promise<Pending[]> {
  const judged = resources.filter(
    ({ group, kind, body }) =>
      canJudgeHealth(group, kind) && (kind !== 'Service' || body.spec?.type === 'LoadBalancer'),
  );
  let found: Map<Resource, KubeObject>;
  try {
    found = await connection.read(judged);
  } catch (error) {
    const errors = error instanceof KubectlError ? messagesOf(error.stderr).errors : [];
    if (errors.length === 0 || !errors.every((message) => isTransient(message))) throw error;
    return judged.map((resource) => ({ resource, health: { status: 'Unknown', message: errors[0] } }));
  }
  const states: Pending[] = [];
  for (const resource of judged) {
    const live = found.get(resource);
    states.push({ resource, live, health: live ? freshHealthOf(live) : await healthOfAbsent(connection, resource) });
  }
  return states.filter(({ health }) => health.status !== 'Healthy');
}
