// When Helm runs a hook, and in what order. See pkg/action/hooks.go and pkg/release/v1/util/kind_sorter.go in Helm.
import { listAnnotation } from '../../manifest/annotations';
import { compareText, KubeObject } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { hookWeightOf } from '../argo-cd/waves';
import { HELM_HOOK_DELETE_POLICY } from './annotations';

export const HELM_EVENTS = ['install', 'upgrade'] as const;
export type HelmEvent = (typeof HELM_EVENTS)[number];

/** A hook type that an install or an upgrade runs. */
export type Stage = `${'pre' | 'post'}-${HelmEvent}`;

/** The events on which a hook of these types runs. */
export function eventsOf(types: readonly string[]): HelmEvent[] {
  return HELM_EVENTS.filter((event) => types.includes(`pre-${event}`) || types.includes(`post-${event}`));
}

/** Such as `hook-succeeded`. */
export function deletePoliciesOf(body: KubeObject): string[] {
  const policies = listAnnotation(body, HELM_HOOK_DELETE_POLICY).map((policy) => policy.toLowerCase());
  return policies.length > 0 ? policies : ['before-hook-creation'];
}

const INSTALL_ORDER = (
  'PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ' +
  'ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ' +
  'ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment ' +
  'HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService MutatingWebhookConfiguration ' +
  'ValidatingWebhookConfiguration'
).split(' ');

export function installRankOf(kind: string): number {
  return INSTALL_ORDER.includes(kind) ? INSTALL_ORDER.indexOf(kind) : INSTALL_ORDER.length;
}

/** By weight, then by name, then by kind. Helm takes the rest from the templates' file names, which we do not have. */
export function compareHooks(a: Resource, b: Resource): number {
  return (
    hookWeightOf(a.body) - hookWeightOf(b.body) ||
    compareText(a.body.metadata.name ?? '', b.body.metadata.name ?? '') ||
    installRankOf(a.kind) - installRankOf(b.kind) ||
    compareText(a.kind, b.kind) ||
    compareText(a.key, b.key)
  );
}
