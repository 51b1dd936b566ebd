// How a workload replaces its pods.
import { candidatesFor } from '../deployers/apply';
import { record, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { deployedHookOf } from './applied';
import { ObjectIndex } from './object-index';
import { podsIn, replicasOf } from './replicas';

const ROLLING_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet', 'Rollout', 'DeploymentConfig'];

/** Why new pods are not started when the template changes, if they are not. */
export function whyNotRolled({ kind, body }: Resource): string | undefined {
  if (!ROLLING_KINDS.includes(kind)) return `a ${kind} does not replace its pods`;
  if (body.spec?.updateStrategy?.type === 'OnDelete') return 'its update strategy is OnDelete';
  return body.spec?.paused === true ? 'it is paused' : undefined;
}

/** The settings of a rolling update, for the kinds that can start a pod before they stop one. */
function rollingUpdateOf({ kind, body }: Resource): Untyped {
  const { type, rollingUpdate, rollingParams, canary, blueGreen } = record(body.spec?.strategy);
  if (kind === 'Deployment') return (type ?? 'RollingUpdate') === 'RollingUpdate' ? record(rollingUpdate) : undefined;
  if (kind === 'DeploymentConfig') return (type ?? 'Rolling') === 'Rolling' ? record(rollingParams) : undefined;
  // Where a router or a Service moves the traffic, the old pods stay until it has.
  return kind === 'Rollout'
    ? blueGreen || canary?.trafficRouting
      ? { maxSurge: '100%', maxUnavailable: 0 }
      : canary
    : undefined;
}

/** How many of so many pods may be down at once. */
function mostUnavailable({ maxSurge, maxUnavailable }: Untyped, replicas: number): number {
  const unavailable = podsIn(maxUnavailable ?? '25%', replicas, Math.floor);
  const surge = podsIn(maxSurge ?? '25%', replicas, Math.ceil);
  if (unavailable !== 0 || surge > 0) return unavailable;
  // Where both come to none, the controller stops one so that it gets anywhere.
  return surge === 0 ? 1 : NaN;
}

/** The fewest pods that a rollout may find running. */
export function fewestRunning(objects: ObjectIndex, resource: Resource): number {
  return Math.max(1, replicasOf(objects, resource).fewest);
}

/** Whether it stops no old pod until a new one is ready. A DaemonSet then has both on one node. */
export function startsBeforeItStops(objects: ObjectIndex, resource: Resource): boolean {
  const tools = candidatesFor(objects.platform.unitOf(resource)?.deployer);
  const isMadeAnew = deployedHookOf(objects, resource) || tools.some(({ recreates }) => recreates(resource.body));
  if (isMadeAnew || whyNotRolled(resource)) return false;
  if (resource.kind === 'DaemonSet')
    return podsIn(resource.body.spec?.updateStrategy?.rollingUpdate?.maxSurge, 1, Math.ceil) > 0;
  const settings = rollingUpdateOf(resource);
  return !!settings && mostUnavailable(settings, fewestRunning(objects, resource)) === 0;
}

/** Why a rolling update stops every pod before a new one is ready, if it does. */
export function whyRollingStopsAll(objects: ObjectIndex, resource: Resource): string | undefined {
  const [settings, replicas] = [rollingUpdateOf(resource), fewestRunning(objects, resource)];
  if (!settings || !(mostUnavailable(settings, replicas) >= replicas)) return undefined;
  return podsIn(settings.maxUnavailable, replicas, Math.floor) >= replicas
    ? `its maxUnavailable is ${settings.maxUnavailable}`
    : `it has one pod and its maxSurge is ${settings.maxSurge}`;
}

/** Why all pods are down at once during a rollout, if they are. */
export function whyNoOverlap(objects: ObjectIndex, resource: Resource): string | undefined {
  if (resource.body.spec?.strategy?.type === 'Recreate') return 'its strategy is Recreate';
  if (resource.kind === 'StatefulSet' && fewestRunning(objects, resource) === 1)
    return 'it is a StatefulSet of one pod';
  return whyRollingStopsAll(objects, resource);
}
