import { list, record, text } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { ObjectIndex } from './object-index';
import { allReferences } from './references';
import { targetOf } from './resolve';
import { Workload } from './workloads';

/** Amounts that are no numbers, such as placeholders, are NaN, so that no comparison with them holds. */
export interface Replicas {
  readonly fewest: number;
  readonly most: number;
  readonly autoscaler?: Resource;
}

function amount(value: unknown, otherwise: number): number {
  return value == null ? otherwise : typeof value === 'number' ? value : NaN;
}

function autoscaled(objects: ObjectIndex): Map<Resource | undefined, Replicas> {
  const found = new Map<Resource | undefined, Replicas>();
  for (const reference of allReferences(objects, 'scale-target')) {
    const autoscaler = reference.from;
    const { minReplicas, maxReplicas, minReplicaCount, maxReplicaCount, idleReplicaCount } = autoscaler.body.spec;
    const note = (fewest: number, most: number): unknown =>
      found.set(targetOf(objects, reference), { fewest, most, autoscaler });
    if (autoscaler.kind === 'HorizontalPodAutoscaler') note(amount(minReplicas, 1), amount(maxReplicas, NaN));
    if (autoscaler.kind === 'ScaledObject')
      note(amount(idleReplicaCount ?? minReplicaCount, 0), amount(maxReplicaCount, 100));
  }
  return found;
}

/** How many pods a long-running workload keeps. A DaemonSet has from none to any number. */
export function replicasOf(objects: ObjectIndex, resource: Resource): Replicas {
  if (resource.kind === 'DaemonSet') return { fewest: 0, most: Infinity };
  const written = amount(resource.body.spec?.replicas, 1);
  const scaled = objects.view(autoscaled).get(resource);
  // Kubernetes' autoscaler leaves alone what is scaled to zero.
  return scaled && (written !== 0 || scaled.autoscaler!.kind === 'ScaledObject')
    ? scaled
    : { fewest: written, most: written };
}

/** Whether it starts a pod sooner or later, as a CronJob does and a suspended Job does not. */
export function startsPods(objects: ObjectIndex, { resource }: Workload): boolean {
  return resource.body.spec?.suspend !== true && replicasOf(objects, resource).most !== 0;
}

/** A number of pods, or a percentage of `total`. */
export function podsIn(share: unknown, total: number, round: (amount: number) => number): number {
  if (typeof share === 'number') return share;
  return typeof share === 'string' && /^\d+%$/.test(share) ? round((parseInt(share) * total) / 100) : NaN;
}

const OF_REPLICAS = /replicas|managedFieldsManagers|"[/.]spec"/;

/** Argo CD's own settings may be in its ConfigMap, in its operator's resource or in the values of its chart. */
function areIgnoredEverywhere({ platform }: ObjectIndex): boolean {
  const holdsSettings = /^(ConfigMap|ArgoCD|Application|HelmRelease)$/;
  const setting = /(customizations|resourceIgnoreDifferences).{0,400}(spec.replicas|kube-controller-manager)/;
  return platform.units.some(({ documents }) =>
    documents.some(({ body }) => holdsSettings.test(body.kind) && setting.test(JSON.stringify(body))),
  );
}

/** Whether Argo CD may be told to take no change of a workload's replicas for drift. */
export function ignoresReplicas(objects: ObjectIndex, resource: Resource): boolean {
  const rules = list(objects.platform.unitOf(resource)?.sync?.ignoredDifferences).map(record);
  const isFor = (pattern: unknown, value: string): boolean =>
    !pattern || pattern === value || text(pattern).includes('*');
  const ofKind = rules.filter(({ kind, name }) => isFor(kind, resource.kind) && isFor(name, resource.name));
  return OF_REPLICAS.test(JSON.stringify(ofKind)) || objects.view(areIgnoredEverywhere);
}

/** Whether a sync also leaves them as they are. */
export function keepsReplicas(objects: ObjectIndex, resource: Resource): boolean {
  const options = objects.platform.unitOf(resource)?.syncOptions;
  return !!options?.includes('RespectIgnoreDifferences=true') && ignoresReplicas(objects, resource);
}
