// Follows the Validate*Update functions of Kubernetes' pkg/apis, for an update that is sent by server-side apply.
import { list, record, text } from '../../manifest/json';
import { describeField } from '../wording';
import { changesUnder, immutable, rejectFields, Rejection, setOnce, UpdateRule } from './rejection';
import { claim, csiNode, volume } from './storage';
import { job, leavesRollingUpdate, pod, statefulSet } from './workloads';

const sealed: UpdateRule = (update) => {
  const fields = update.before.body.immutable === true ? changesUnder(update, 'data', 'binaryData', 'immutable') : [];
  return rejectFields(fields, 'and the object is marked immutable');
};

const service: UpdateRule = (update) => {
  const [old, now] = [record(update.before.body.spec), record(update.after.body.spec)];
  if (old.type === 'ExternalName' || now.type === 'ExternalName') return [];
  const both = (name: string, value: string): boolean => old[name] === value && now[name] === value;
  const rejections = both('type', 'LoadBalancer') ? rejectFields(changesUnder(update, 'spec.loadBalancerClass')) : [];
  /** The server keeps what it has allocated when a manifest stops naming it. */
  const allocated = (name: string, before: unknown, after: unknown): Rejection[] => {
    if (!after || before === after) return [];
    const field = { path: `spec.${name}`, pattern: `spec.${name}`, before: before || undefined, after };
    if (before || after === 'None') return rejectFields([field]);
    return [{ reason: describeField(field), unless: 'the Service already has that value' }];
  };
  const [oldAddress, address] = [old, now].map((spec) => text(spec.clusterIP) || list(spec.clusterIPs)[0]);
  rejections.push(...allocated('clusterIP', oldAddress, address));
  if (oldAddress === 'None' && !address && ['NodePort', 'LoadBalancer'].includes(now.type))
    rejections.push({ reason: `spec.type becomes ${now.type}, and a headless Service stays headless` });
  const [oldFamily, family] = [old, now].map((spec) => list(spec.ipFamilies)[0]);
  // Most clusters have IPv4 first, and charts often come to say so.
  if (oldAddress !== 'None' && (oldFamily || family !== 'IPv4'))
    rejections.push(...allocated('ipFamilies[0]', oldFamily, family));
  if (both('type', 'LoadBalancer') && both('externalTrafficPolicy', 'Local'))
    rejections.push(...allocated('healthCheckNodePort', old.healthCheckNodePort, now.healthCheckNodePort));
  return rejections;
};

const storedVersion: UpdateRule = ({ before, after }) => {
  const stored = list(before.body.spec?.versions).find((version) => version?.storage === true)?.name;
  const names = new Set(list(after.body.spec?.versions).map((version) => version?.name));
  const fix = 'keep the version until every object is stored in another and it has left status.storedVersions';
  return list(before.body.spec?.versions)
    .filter((version) => !names.has(version?.name))
    .map((version) =>
      version?.name === stored
        ? { reason: `version ${stored} is removed, and objects are stored in it`, fix }
        : { reason: `version ${version?.name} is removed`, unless: 'status.storedVersions does not list it', fix },
    );
};

const serviceCidr: UpdateRule = (update) => {
  const [old, now] = [list(update.before.body.spec?.cidrs), list(update.after.body.spec?.cidrs)];
  return old.every((cidr, i) => cidr === now[i]) ? [] : rejectFields(changesUnder(update, 'spec.cidrs'));
};

const SELECTOR = immutable('spec.selector');
const SPEC = immutable('spec');

/** By `group/Kind`. */
export const UPDATE_RULES: Readonly<Record<string, readonly UpdateRule[]>> = {
  '/ConfigMap': [sealed],
  '/Secret': [immutable('type'), sealed],
  '/Service': [service],
  '/Pod': [pod],
  '/PersistentVolumeClaim': [claim],
  '/PersistentVolume': [volume],
  '/ResourceQuota': [immutable('spec.scopes')],
  '/Node': [setOnce('spec.podCIDR', 'spec.podCIDRs', 'spec.providerID'), immutable('spec.externalID')],
  'apps/Deployment': [SELECTOR, leavesRollingUpdate],
  'apps/DaemonSet': [SELECTOR],
  'apps/ReplicaSet': [SELECTOR],
  'apps/StatefulSet': [statefulSet, leavesRollingUpdate],
  'apps/ControllerRevision': [immutable('data')],
  'batch/Job': [job],
  'apiextensions.k8s.io/CustomResourceDefinition': [immutable('spec.scope', 'spec.names.kind'), storedVersion],
  'certificates.k8s.io/ClusterTrustBundle': [immutable('spec.signerName')],
  'coordination.k8s.io/LeaseCandidate': [immutable('spec.leaseName')],
  'discovery.k8s.io/EndpointSlice': [immutable('addressType')],
  'networking.k8s.io/IngressClass': [immutable('spec.controller')],
  'networking.k8s.io/IPAddress': [immutable('spec.parentRef')],
  'networking.k8s.io/ServiceCIDR': [serviceCidr],
  'node.k8s.io/RuntimeClass': [immutable('handler')],
  'rbac.authorization.k8s.io/RoleBinding': [immutable('roleRef')],
  'rbac.authorization.k8s.io/ClusterRoleBinding': [immutable('roleRef')],
  'resource.k8s.io/ResourceClaim': [SPEC],
  'resource.k8s.io/ResourceClaimTemplate': [SPEC],
  'resource.k8s.io/ResourceSlice': [immutable('spec.driver', 'spec.nodeName', 'spec.pool.name')],
  'scheduling.k8s.io/PriorityClass': [immutable('value', 'preemptionPolicy')],
  'storage.k8s.io/StorageClass': [immutable('provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode')],
  'storage.k8s.io/CSIDriver': [immutable('spec.attachRequired', 'spec.volumeLifecycleModes')],
  'storage.k8s.io/CSINode': [csiNode],
  'storage.k8s.io/CSIStorageCapacity': [immutable('nodeTopology', 'storageClassName')],
  'storage.k8s.io/VolumeAttachment': [SPEC],
  'storage.k8s.io/VolumeAttributesClass': [immutable('driverName', 'parameters')],
  'storagemigration.k8s.io/StorageVersionMigration': [SPEC],
};
