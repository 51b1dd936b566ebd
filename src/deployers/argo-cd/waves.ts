import { KubeObject, memoize } from '../../manifest/json';
import { annotationOf, withAnnotations } from '../../manifest/resource';
import { HELM_HOOK_WEIGHT } from '../helm/annotations';
import { SYNC_WAVE } from './annotations';

/** Far beyond real use, and small enough for exact arithmetic and readable file names. */
export const MAX_WAVE = 2 ** 31 - 1;

const KIND_ORDER = new Map(
  (
    'Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount Secret ' +
    'ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole ' +
    'ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment ' +
    'HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService'
  )
    .split(' ')
    .map((kind, rank) => [kind, rank]),
);

/** The order in which Argo CD applies kinds within a wave. Those that it does not know come last. */
export function kindRank(kind: string): number {
  return KIND_ORDER.get(kind) ?? KIND_ORDER.size;
}

// Thousands of objects share a few waves.
const annotationFor = memoize((wave: number) => ({ [SYNC_WAVE]: String(wave) }));

/** Reads a wave as Go's `strconv.Atoi` does. Undefined where Argo CD would silently ignore it. */
export function parseWave(value: unknown): number | undefined {
  if (typeof value !== 'string' || !/^[+-]?\d+$/.test(value)) return undefined;
  return Math.abs(Number(value)) <= MAX_WAVE ? Number(value) || 0 : undefined;
}

export function isWaveAnnotation(key: string): boolean {
  return key === SYNC_WAVE;
}

/** Whether a wave is written on the object, even a malformed one. */
export function hasWave(body: KubeObject): boolean {
  return body.metadata?.annotations?.[SYNC_WAVE] !== undefined;
}

/** The wave that is written on the object, if it is well formed. */
export function syncWaveOf(body: Pick<KubeObject, 'metadata'>): number | undefined {
  return parseWave(body.metadata?.annotations?.[SYNC_WAVE]);
}

export function hookWeightOf(body: KubeObject): number {
  return parseWave(annotationOf(body, HELM_HOOK_WEIGHT)) ?? 0;
}

/** The wave that Argo CD gives the object: Helm's hook weight serves where none is written. */
export function waveOf(body: KubeObject): number {
  return syncWaveOf(body) ?? hookWeightOf(body);
}

export function withWave(body: KubeObject, wave: number): KubeObject {
  return withAnnotations(body, annotationFor(wave));
}
