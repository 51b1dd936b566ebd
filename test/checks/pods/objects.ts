import { edited } from '../../change/update-cases';
import { claim, deployment, labelled, mountsClaim, namespace, object } from '../../support/objects';

export const POD = 'spec.template.spec';
export const MAIN = `${POD}.containers.0`;

export const web = (changes: Record<string, unknown> = {}, name = 'web') => edited(deployment(name), changes);
export const daemon = (changes: Record<string, unknown> = {}) => web({ kind: 'DaemonSet', ...changes });
export const rolling = (maxSurge?: unknown, maxUnavailable?: unknown) => ({
  'spec.strategy.rollingUpdate': { maxSurge, maxUnavailable },
});
export const SURGES = { 'spec.updateStrategy.rollingUpdate': { maxSurge: 1, maxUnavailable: 0 } };
export const HOST_PORT = { [`${MAIN}.ports`]: [{ containerPort: 80, hostPort: 8080 }] };
export const MOUNTS = { [`${POD}.volumes`]: mountsClaim('data').volumes };
export const pinnedTo = (node: string) => ({ [`${POD}.nodeSelector`]: { 'kubernetes.io/hostname': node } });
export const APART = {
  [`${POD}.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution`]: [
    { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: { app: 'web' } } },
  ],
};
export const asking = (requests?: object, limits?: object) => ({ [`${MAIN}.resources`]: { requests, limits } });

export const forOneNode = (spec = {}) => claim('data', { accessModes: ['ReadWriteOnce'], ...spec });
export const forOnePod = claim('data', { accessModes: ['ReadWriteOncePod'] });
export const enforcing = (level: string, more = {}) =>
  labelled(namespace('ns'), { 'pod-security.kubernetes.io/enforce': level, ...more });
export const quota = (hard: object, more = {}) => object('v1', 'ResourceQuota', 'quota', { spec: { hard, ...more } });
export const range = (bounds: object, type = 'Container') =>
  object('v1', 'LimitRange', 'range', { spec: { limits: [{ type, ...bounds }] } });
export const budget = (amount: object, name = 'web') =>
  object('policy/v1', 'PodDisruptionBudget', name, { spec: { selector: { matchLabels: { app: 'web' } }, ...amount } });
export const scaling = (minReplicas: number, maxReplicas = 9) =>
  object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
    spec: { minReplicas, maxReplicas, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } },
  });
