import { isRecord, KubeObject, list, Untyped } from '../manifest/json';
import { groupOf } from '../manifest/resource';

const inSpec = (body: KubeObject): Untyped => body.spec?.template;

const WORKLOADS = new Map<string, { group: string; templateOf: (body: KubeObject) => Untyped }>([
  ['Pod', { group: '', templateOf: (body) => body }],
  ['ReplicationController', { group: '', templateOf: inSpec }],
  ['Deployment', { group: 'apps', templateOf: inSpec }],
  ['StatefulSet', { group: 'apps', templateOf: inSpec }],
  ['DaemonSet', { group: 'apps', templateOf: inSpec }],
  ['ReplicaSet', { group: 'apps', templateOf: inSpec }],
  ['Job', { group: 'batch', templateOf: inSpec }],
  ['CronJob', { group: 'batch', templateOf: (body) => body.spec?.jobTemplate?.spec?.template }],
  ['Rollout', { group: 'argoproj.io', templateOf: inSpec }],
  ['DeploymentConfig', { group: 'apps.openshift.io', templateOf: inSpec }],
]);

/** Every kind that makes pods, as group and kind. */
export const WORKLOAD_KINDS = [...WORKLOADS].map(([kind, { group }]): [string, string] => [group, kind]);

export interface PodTemplate {
  metadata?: Untyped;
  spec: Record<string, Untyped>;
}

/** The pod template of a workload, in place, or undefined for any other object. */
export function podTemplateOf(body: KubeObject): PodTemplate | undefined {
  const workload = WORKLOADS.get(body.kind);
  const template = workload && workload.group === groupOf(body.apiVersion) ? workload.templateOf(body) : undefined;
  return isRecord(template?.spec) ? template : undefined;
}

/** Init containers and containers. */
export function containersOf(podSpec: Record<string, Untyped>): Record<string, Untyped>[] {
  const containers = list(podSpec.containers);
  return (podSpec.initContainers ? list(podSpec.initContainers).concat(containers) : containers).filter(isRecord);
}
