// The defaults are those of Kubernetes' pkg/apis/*/defaults.go, and Go's zero values for fields that are not pointers.
import { list } from '../../manifest/json';
import { CLAIM_SPEC, CLAIM_TEMPLATE, POD_SPEC, POD_TEMPLATE, VOLUME_SOURCES } from './pod-shapes';
import { Fields, LITERAL, SELECTOR, SET, Shape, TCP } from '../shape';

const SERVICE_PORTS: Shape = {
  ...SET,
  defaults: ({ port }) => ({ protocol: 'TCP', targetPort: port, nodePort: 0 }),
};

const RBAC = 'rbac.authorization.k8s.io';

function withSpec(defaults: Shape['defaults'], fields?: Shape['fields']): Shape {
  return { defaults: { spec: {} }, fields: { spec: { defaults, fields } } };
}

function rolling(rollingUpdate: Fields): Shape {
  return {
    defaults: ({ type }) =>
      (type || 'RollingUpdate') === 'RollingUpdate' ? { type: 'RollingUpdate', rollingUpdate } : {},
    fields: { rollingUpdate: { defaults: rollingUpdate } },
  };
}

const PODS = { selector: SELECTOR, template: POD_TEMPLATE };
const CONTROLLER = { minReadySeconds: 0, revisionHistoryLimit: 10 };

const JOB = withSpec(
  ({ parallelism, backoffLimitPerIndex, podFailurePolicy }) => ({
    parallelism: 1,
    completions: parallelism == null ? 1 : undefined,
    backoffLimit: backoffLimitPerIndex == null ? 6 : 2 ** 31 - 1,
    completionMode: 'NonIndexed',
    podReplacementPolicy: podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
    suspend: false,
    manualSelector: false,
  }),
  {
    ...PODS,
    podFailurePolicy: { fields: { rules: { fields: { onPodConditions: { defaults: { status: 'True' } } } } } },
  },
);

const SERVICE = withSpec(
  ({ type, sessionAffinity, clusterIP, clusterIPs }) => ({
    type: 'ClusterIP',
    selector: {},
    clusterIP: list(clusterIPs)[0],
    clusterIPs: clusterIP ? [clusterIP] : undefined,
    ipFamilyPolicy: 'SingleStack',
    publishNotReadyAddresses: false,
    sessionAffinity: 'None',
    sessionAffinityConfig: sessionAffinity === 'ClientIP' ? { clientIP: { timeoutSeconds: 10800 } } : undefined,
    internalTrafficPolicy: 'Cluster',
    externalTrafficPolicy: 'Cluster',
    allocateLoadBalancerNodePorts: type === 'LoadBalancer' || undefined,
  }),
  {
    loadBalancerSourceRanges: SET,
    ports: SERVICE_PORTS,
  },
);

const ROLE: Shape = {
  fields: { rules: { ...SET, fields: { apiGroups: SET, resources: SET, verbs: SET, resourceNames: SET } } },
};

const BINDING: Shape = {
  fields: {
    roleRef: { defaults: { apiGroup: RBAC } },
    subjects: {
      ...SET,
      key: ['kind', 'namespace', 'name'],
      defaults: ({ kind }) => (kind === 'ServiceAccount' ? {} : { apiGroup: RBAC }),
    },
  },
};

const CLIENT_CONFIG: Shape = { fields: { service: { defaults: { port: 443 } } } };
const ADMISSION_RULES: Shape = {
  ...SET,
  defaults: { scope: '*' },
  fields: { apiGroups: SET, apiVersions: SET, operations: SET, resources: SET },
};
const MATCH_DEFAULTS = { matchPolicy: 'Equivalent', namespaceSelector: {}, objectSelector: {} };
const MATCH: Shape = {
  defaults: MATCH_DEFAULTS,
  fields: { resourceRules: ADMISSION_RULES, excludeResourceRules: ADMISSION_RULES },
};
const WEBHOOKS: Shape = {
  defaults: { ...MATCH_DEFAULTS, failurePolicy: 'Fail', timeoutSeconds: 10, reinvocationPolicy: 'Never' },
  fields: {
    rules: ADMISSION_RULES,
    clientConfig: CLIENT_CONFIG,
    namespaceSelector: SELECTOR,
    objectSelector: SELECTOR,
  },
};
const POLICY = withSpec({ failurePolicy: 'Fail' }, { matchConstraints: MATCH });
const POLICY_BINDING = withSpec({}, { matchResources: MATCH });

const CRD = withSpec(
  { conversion: {}, preserveUnknownFields: false },
  {
    names: { defaults: ({ kind }) => ({ singular: String(kind).toLowerCase(), listKind: `${kind}List` }) },
    conversion: { defaults: { strategy: 'None' }, fields: { webhook: { fields: { clientConfig: CLIENT_CONFIG } } } },
    versions: {
      ...SET,
      key: ['name'],
      defaults: { deprecated: false, subresources: {} },
      fields: { schema: LITERAL, additionalPrinterColumns: { key: ['name'], defaults: { priority: 0 } } },
    },
  },
);

const AUTOSCALER = withSpec(
  {
    minReplicas: 1,
    metrics: [{ type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } } }],
  },
  { metrics: SET },
);

const LIMITS: Shape = {
  defaults: ({ type, max, min, default: limit }) =>
    type === 'Container' ? { default: max, defaultRequest: { ...min, ...max, ...limit } } : {},
};

const PEERS: Shape = { ...SET, fields: { podSelector: SELECTOR, namespaceSelector: SELECTOR } };
const NETWORK_RULES: Shape = { ...SET, fields: { ports: { ...SET, ...TCP }, from: PEERS, to: PEERS } };

/** By `group/Kind`. The metadata of the object itself is the same for all, and not listed. */
export const BUILT_IN_SHAPES: Readonly<Record<string, Shape>> = {
  '/Pod': { fields: { spec: POD_SPEC } },
  '/PodTemplate': { fields: { template: POD_TEMPLATE } },
  '/ReplicationController': withSpec(
    ({ template }) => ({ replicas: 1, minReadySeconds: 0, selector: template?.metadata?.labels }),
    { template: POD_TEMPLATE },
  ),
  '/Service': SERVICE,
  '/Endpoints': { fields: { subsets: { ...SET, fields: { ports: TCP } } } },
  '/ConfigMap': {
    defaults: { data: {}, binaryData: {}, immutable: false },
  },
  '/Secret': { defaults: { type: 'Opaque', data: {}, immutable: false } },
  '/Namespace': withSpec({ finalizers: ['kubernetes'] }),
  '/PersistentVolumeClaim': { fields: { spec: CLAIM_SPEC } },
  '/PersistentVolume': withSpec({ persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' }, VOLUME_SOURCES),
  '/ResourceQuota': withSpec({ hard: {} }, { scopes: SET }),
  '/LimitRange': withSpec({}, { limits: LIMITS }),
  'apps/Deployment': withSpec(
    { ...CONTROLLER, replicas: 1, progressDeadlineSeconds: 600, paused: false, strategy: {} },
    { ...PODS, strategy: rolling({ maxSurge: '25%', maxUnavailable: '25%' }) },
  ),
  'apps/DaemonSet': withSpec(
    { ...CONTROLLER, updateStrategy: {} },
    { ...PODS, updateStrategy: rolling({ maxSurge: 0, maxUnavailable: 1 }) },
  ),
  'apps/StatefulSet': withSpec(
    {
      ...CONTROLLER,
      replicas: 1,
      podManagementPolicy: 'OrderedReady',
      updateStrategy: {},
      persistentVolumeClaimRetentionPolicy: {},
    },
    {
      ...PODS,
      updateStrategy: rolling({ partition: 0, maxUnavailable: 1 }),
      persistentVolumeClaimRetentionPolicy: { defaults: { whenDeleted: 'Retain', whenScaled: 'Retain' } },
      volumeClaimTemplates: CLAIM_TEMPLATE,
    },
  ),
  'apps/ReplicaSet': withSpec({ replicas: 1, minReadySeconds: 0 }, PODS),
  'apps/ControllerRevision': { fields: { data: LITERAL } },
  'batch/Job': JOB,
  'batch/CronJob': withSpec(
    { concurrencyPolicy: 'Allow', suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1 },
    { jobTemplate: { ...JOB, defaults: { metadata: {} } } },
  ),
  'autoscaling/HorizontalPodAutoscaler': AUTOSCALER,
  'policy/PodDisruptionBudget': withSpec({}, { selector: SELECTOR }),
  'networking.k8s.io/Ingress': withSpec(
    {},
    {
      tls: { ...SET, fields: { hosts: SET } },
      rules: { ...SET, key: ['host'], fields: { http: { fields: { paths: { key: ['path'] } } } } },
    },
  ),
  'networking.k8s.io/IngressClass': withSpec({}, { parameters: { defaults: { scope: 'Cluster' } } }),
  'networking.k8s.io/NetworkPolicy': withSpec(
    ({ egress }) => ({ podSelector: {}, policyTypes: list(egress).length > 0 ? ['Ingress', 'Egress'] : ['Ingress'] }),
    { podSelector: SELECTOR, policyTypes: SET, ingress: NETWORK_RULES, egress: NETWORK_RULES },
  ),
  'discovery.k8s.io/EndpointSlice': { fields: { ports: TCP, endpoints: SET } },
  [`${RBAC}/Role`]: ROLE,
  [`${RBAC}/ClusterRole`]: ROLE,
  [`${RBAC}/RoleBinding`]: BINDING,
  [`${RBAC}/ClusterRoleBinding`]: BINDING,
  'storage.k8s.io/StorageClass': {
    defaults: { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate', allowVolumeExpansion: false, parameters: {} },
  },
  'storage.k8s.io/CSIStorageCapacity': {
    fields: { nodeTopology: SELECTOR },
  },
  'storage.k8s.io/CSINode': withSpec({}, { drivers: SET }),
  'storage.k8s.io/CSIDriver': withSpec({
    attachRequired: true,
    podInfoOnMount: false,
    storageCapacity: false,
    requiresRepublish: false,
    seLinuxMount: false,
    fsGroupPolicy: 'ReadWriteOnceWithFSType',
    volumeLifecycleModes: ['Persistent'],
  }),
  'scheduling.k8s.io/PriorityClass': {
    defaults: { value: 0, globalDefault: false, preemptionPolicy: 'PreemptLowerPriority' },
  },
  'admissionregistration.k8s.io/ValidatingWebhookConfiguration': { fields: { webhooks: { ...WEBHOOKS, ...SET } } },
  'admissionregistration.k8s.io/MutatingWebhookConfiguration': { fields: { webhooks: WEBHOOKS } },
  'admissionregistration.k8s.io/ValidatingAdmissionPolicy': POLICY,
  'admissionregistration.k8s.io/MutatingAdmissionPolicy': POLICY,
  'admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding': POLICY_BINDING,
  'admissionregistration.k8s.io/MutatingAdmissionPolicyBinding': POLICY_BINDING,
  'apiextensions.k8s.io/CustomResourceDefinition': CRD,
  'apiregistration.k8s.io/APIService': withSpec({ insecureSkipTLSVerify: false }, CLIENT_CONFIG.fields),
  'flowcontrol.apiserver.k8s.io/FlowSchema': withSpec({ matchingPrecedence: 1000 }),
  'flowcontrol.apiserver.k8s.io/PriorityLevelConfiguration': withSpec(
    {},
    {
      exempt: { defaults: { nominalConcurrencyShares: 0, lendablePercent: 0 } },
      limited: {
        defaults: { nominalConcurrencyShares: 30, lendablePercent: 0 },
        fields: {
          limitResponse: { fields: { queuing: { defaults: { handSize: 8, queues: 64, queueLengthLimit: 50 } } } },
        },
      },
    },
  ),
};
