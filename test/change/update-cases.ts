/** Updates that `diff` judges offline in one test, and real API servers in another. */
export interface UpdateCase {
  readonly title: string;
  readonly before: any;
  readonly after: any;
  /** `same`: accepted, and the server stores nothing new. `restarts`: accepted, and the pod template changes. */
  readonly verdict: 'rejected' | 'accepted' | 'same' | 'restarts';
  /** It is not sent to a server of an earlier minor version, which lacks the kind or has another rule. */
  readonly since?: number;
}

export const NAMESPACE = 'updates';
const RBAC = 'rbac.authorization.k8s.io';

/** A copy with values set by path, such as `spec.ports.0.port`. Undefined removes one. */
export function edited(body: any, edits: Record<string, unknown>): any {
  const copy = structuredClone(body);
  for (const [path, value] of Object.entries(edits)) {
    const steps = path.split('.');
    const holder = steps.slice(0, -1).reduce((inner, step) => (inner[step] ??= {}), copy);
    holder[steps.at(-1)!] = value;
  }
  return JSON.parse(JSON.stringify(copy));
}

const namespaced = (apiVersion: string, kind: string, rest: object) => ({
  apiVersion,
  kind,
  metadata: { namespace: NAMESPACE },
  ...rest,
});
const global = (apiVersion: string, kind: string, rest: object) => ({ apiVersion, kind, metadata: {}, ...rest });

const labels = { app: 'web', tier: 'front' };
const env = [
  { name: 'A', value: '1' },
  { name: 'B', value: '2' },
];
const container = { name: 'web', image: 'example.com/web:1', env, resources: { limits: { cpu: '1', memory: '2Gi' } } };
const template = { metadata: { labels }, spec: { containers: [container] } };
const controller = (kind: string, spec = {}) =>
  namespaced('apps/v1', kind, { spec: { selector: { matchLabels: { app: 'web' } }, template, ...spec } });
const claimSpec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '2Gi' } } };
const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: 'view' };
const subjects = [
  { kind: 'User', name: 'a' },
  { kind: 'User', name: 'b' },
];
const version = (name: string, storage: boolean, schema: object = { type: 'object' }) => ({
  name,
  served: true,
  storage,
  schema: { openAPIV3Schema: schema },
});
const devices = { requests: [{ name: 'gpu', exactly: { deviceClassName: 'a' } }] };

const deployment = controller('Deployment');
const daemonSet = controller('DaemonSet');
const statefulSet = controller('StatefulSet', {
  replicas: 0,
  serviceName: 'web',
  volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec }],
});
const job = namespaced('batch/v1', 'Job', { spec: { template: edited(template, { 'spec.restartPolicy': 'Never' }) } });
const cronJob = namespaced('batch/v1', 'CronJob', {
  spec: { schedule: '0 0 1 1 *', jobTemplate: { spec: (job as any).spec } },
});
const pod = namespaced('v1', 'Pod', { spec: template.spec });
const service = namespaced('v1', 'Service', {
  spec: { selector: { app: 'web' }, ports: [{ name: 'http', port: 80 }] },
});
const balancer = edited(service, { 'spec.type': 'LoadBalancer' });
const configMap = namespaced('v1', 'ConfigMap', { data: { a: 'b' } });
const secret = namespaced('v1', 'Secret', { data: { a: 'Yg==' } });
const claim = namespaced('v1', 'PersistentVolumeClaim', { spec: { ...claimSpec, storageClassName: 'growing' } });
const volume = global('v1', 'PersistentVolume', {
  spec: {
    accessModes: ['ReadWriteOnce'],
    capacity: { storage: '1Gi' },
    nfs: { server: 'nfs.example.com', path: '/a' },
  },
});
const storageClass = global('storage.k8s.io/v1', 'StorageClass', { provisioner: 'example.com/a' });
const driver = global('storage.k8s.io/v1', 'CSIDriver', { spec: { podInfoOnMount: true } });
const priority = global('scheduling.k8s.io/v1', 'PriorityClass', { value: 10 });
const binding = namespaced(`${RBAC}/v1`, 'RoleBinding', { roleRef, subjects });
const quota = global('v1', 'ResourceQuota', { metadata: { namespace: 'default' }, spec: { hard: { pods: '1000' } } });
const node = global('v1', 'Node', { spec: { unschedulable: true } });
const autoscaler = namespaced('autoscaling/v1', 'HorizontalPodAutoscaler', {
  spec: {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'none' },
    maxReplicas: 3,
    targetCPUUtilizationPercentage: 60,
  },
});
const crd = (plural: string, kind: string, versions = [version('v1', true)]) =>
  global('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { plural, kind, singular: plural.slice(0, -1), listKind: `${kind}List` },
      versions,
    },
  });

const ruled = (rule: string, schema: object) => ({ ...schema, 'x-kubernetes-validations': [{ rule }] });
const word = { type: 'string', maxLength: 20 };
const words = { type: 'array', maxItems: 5, items: word };
const widgetSpec = ruled('!has(oldSelf.owner) || has(self.owner)', {
  type: 'object',
  properties: {
    owner: word,
    engine: ruled('self == oldSelf', word),
    mode: ruled('self == oldSelf', { ...word, default: 'fast' }),
    size: ruled('self >= oldSelf', { type: 'integer' }),
    zone: ruled("oldSelf == '' || self == oldSelf", word),
    tags: ruled('oldSelf.all(tag, tag in self)', words),
    regions: ruled('self == oldSelf', { ...words, 'x-kubernetes-list-type': 'set' }),
    disks: {
      type: 'array',
      maxItems: 5,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name'],
      items: { type: 'object', required: ['name'], properties: { name: word, class: ruled('self == oldSelf', word) } },
    },
  },
});
const disks = [
  { name: 'a', class: 'ssd' },
  { name: 'b', class: 'hdd' },
];
const widget = namespaced('example.com/v1', 'Widget', {
  spec: { owner: 'a', engine: 'a', size: 2, zone: '', tags: ['a'], regions: ['x', 'y'], disks },
});

/** What the cluster has before any case, and both sides of every case hold. */
export const SURROUNDINGS = [
  global('v1', 'Namespace', { metadata: { name: NAMESPACE } }),
  namespaced('v1', 'ServiceAccount', { metadata: { name: 'default', namespace: NAMESPACE } }),
  edited(storageClass, { 'metadata.name': 'growing', allowVolumeExpansion: true }),
  edited(storageClass, { 'metadata.name': 'fixed' }),
  crd('widgets', 'Widget', [version('v1', true, { type: 'object', properties: { spec: widgetSpec } })]),
];

export const UPDATE_CASES: UpdateCase[] = [];

function cases(
  base: any,
  rows: [UpdateCase['verdict'], string, Record<string, unknown>, Record<string, unknown>?][],
  since?: number,
) {
  for (const [verdict, title, edits, setUp = {}] of rows) {
    const before = edited(base, { 'metadata.name': base.metadata.name ?? `case-${UPDATE_CASES.length}`, ...setUp });
    UPDATE_CASES.push({ title: `${base.kind}: ${title}`, before, after: edited(before, edits), verdict, since });
  }
}

const MAIN = 'spec.template.spec.containers.0';
const NEW_IMAGE = { [`${MAIN}.image`]: 'example.com/web:2' };
const NEW_SELECTOR = { 'spec.selector.matchLabels.tier': 'front' };
const SIZE = 'spec.resources.requests.storage';
const probe = { httpGet: { port: 80 } };
const fullProbe = {
  httpGet: { port: 80, path: '/', scheme: 'HTTP' },
  initialDelaySeconds: 0,
  periodSeconds: 10,
  failureThreshold: 3,
};
const rollingUpdate = { maxSurge: '25%', maxUnavailable: '25%' };

cases(deployment, [
  ['rejected', 'selector', NEW_SELECTOR],
  ['rejected', 'Recreate after the default strategy', { 'spec.strategy.type': 'Recreate' }],
  [
    'rejected',
    'Recreate after a bare RollingUpdate',
    { 'spec.strategy.type': 'Recreate' },
    { 'spec.strategy.type': 'RollingUpdate' },
  ],
  [
    'accepted',
    'Recreate after a strategy written out',
    { 'spec.strategy': { type: 'Recreate' } },
    { 'spec.strategy': { rollingUpdate } },
  ],
  [
    'accepted',
    'Recreate after half a strategy',
    { 'spec.strategy': { type: 'Recreate' } },
    { 'spec.strategy.rollingUpdate.maxSurge': 1 },
  ],
  ['accepted', 'RollingUpdate after Recreate', { 'spec.strategy': undefined }, { 'spec.strategy.type': 'Recreate' }],
  ['accepted', 'replicas', { 'spec.replicas': 0 }],
  ['restarts', 'image', NEW_IMAGE],
  ['restarts', 'variables in another order', { [`${MAIN}.env`]: env.toReversed() }],
  ['restarts', 'an empty affinity', { 'spec.template.spec.affinity': {} }],
  ['restarts', "a container's empty security context", { [`${MAIN}.securityContext`]: {} }],
  [
    'restarts',
    'enableServiceLinks, which only a Pod has a default for',
    { 'spec.template.spec.enableServiceLinks': true },
  ],
  ['restarts', 'a pull policy that is not the default', { [`${MAIN}.imagePullPolicy`]: 'Always' }],
  ['same', 'quantities in other units', { [`${MAIN}.resources.limits`]: { cpu: '1000m', memory: '2048Mi' } }],
  [
    'same',
    'defaults written out',
    {
      'spec.replicas': 1,
      'spec.revisionHistoryLimit': 10,
      'spec.strategy': { type: 'RollingUpdate', rollingUpdate },
      'spec.template.spec.dnsPolicy': 'ClusterFirst',
      'spec.template.spec.terminationGracePeriodSeconds': 30,
      [`${MAIN}.imagePullPolicy`]: 'IfNotPresent',
    },
  ],
  [
    'same',
    'empty values written out',
    {
      'spec.template.metadata.annotations': {},
      'spec.template.spec.securityContext': {},
      'spec.template.spec.tolerations': [],
      'spec.template.spec.hostNetwork': false,
      'spec.template.spec.priorityClassName': '',
    },
  ],
  ['same', "a probe's defaults", { [`${MAIN}.readinessProbe`]: fullProbe }, { [`${MAIN}.readinessProbe`]: probe }],
  [
    'same',
    "a volume's default mode",
    { 'spec.template.spec.volumes.0.secret.defaultMode': 420 },
    { 'spec.template.spec.volumes': [{ name: 'a', secret: { secretName: 'a' } }] },
  ],
]);
cases(daemonSet, [
  ['rejected', 'selector', NEW_SELECTOR],
  ['restarts', 'image', NEW_IMAGE],
  ['accepted', 'OnDelete', { 'spec.updateStrategy.type': 'OnDelete' }],
]);
// Labels of its own, or a Deployment would adopt it.
const ownLabels = { 'spec.selector.matchLabels.app': 'set', 'spec.template.metadata.labels.app': 'set' };
cases(edited(controller('ReplicaSet', { replicas: 0 }), ownLabels), [
  ['rejected', 'selector', NEW_SELECTOR],
  ['accepted', 'image', NEW_IMAGE],
]);
cases(namespaced('v1', 'ReplicationController', { spec: { replicas: 0, selector: { app: 'web' }, template } }), [
  ['accepted', 'selector', { 'spec.selector.tier': 'front' }],
]);
cases(statefulSet, [
  ['rejected', 'selector', NEW_SELECTOR],
  ['rejected', 'serviceName', { 'spec.serviceName': 'other' }],
  ['rejected', 'podManagementPolicy', { 'spec.podManagementPolicy': 'Parallel' }],
  ['rejected', 'a larger claim template', { [`spec.volumeClaimTemplates.0.${SIZE}`]: '4Gi' }],
  ['rejected', 'a label on a claim template', { 'spec.volumeClaimTemplates.0.metadata.labels': { version: '2' } }],
  ['rejected', 'OnDelete after the default strategy', { 'spec.updateStrategy.type': 'OnDelete' }],
  [
    'accepted',
    'OnDelete after a bare RollingUpdate',
    { 'spec.updateStrategy.type': 'OnDelete' },
    { 'spec.updateStrategy.type': 'RollingUpdate' },
  ],
  ['accepted', 'image', NEW_IMAGE],
  ['accepted', 'retention policy', { 'spec.persistentVolumeClaimRetentionPolicy.whenScaled': 'Delete' }],
  [
    'same',
    "a claim template's defaults",
    {
      'spec.podManagementPolicy': 'OrderedReady',
      'spec.volumeClaimTemplates.0.spec.volumeMode': 'Filesystem',
      [`spec.volumeClaimTemplates.0.${SIZE}`]: '2048Mi',
    },
  ],
]);
cases(statefulSet, [['accepted', 'revisionHistoryLimit', { 'spec.revisionHistoryLimit': 3 }]], 34);
cases(namespaced('apps/v1', 'ControllerRevision', { revision: 1, data: { a: 1 } }), [
  ['rejected', 'data', { 'data.a': 2 }],
]);
cases(job, [
  ['rejected', 'image', NEW_IMAGE],
  ['rejected', 'a label on its pods', { 'spec.template.metadata.labels.version': '2' }],
  ['rejected', 'completions', { 'spec.completions': 3 }],
  ['rejected', 'completionMode', { 'spec.completionMode': 'Indexed' }],
  ['rejected', 'a node selector while it runs', { 'spec.template.spec.nodeSelector.pool': 'a' }],
  ['rejected', 'image while it is suspended', NEW_IMAGE, { 'spec.suspend': true }],
  [
    'accepted',
    'a node selector while it is suspended',
    { 'spec.template.spec.nodeSelector.pool': 'a' },
    { 'spec.suspend': true },
  ],
  ['accepted', 'parallelism and backoffLimit', { 'spec.parallelism': 2, 'spec.backoffLimit': 1 }],
  [
    'accepted',
    'completions with parallelism, when indexed',
    { 'spec.completions': 2, 'spec.parallelism': 2 },
    { 'spec.completionMode': 'Indexed', 'spec.completions': 1 },
  ],
  [
    'same',
    'defaults written out',
    { 'spec.completions': 1, 'spec.backoffLimit': 6, [`${MAIN}.resources.limits.cpu`]: 1 },
  ],
]);
cases(cronJob, [
  ['accepted', 'image', { [`spec.jobTemplate.${MAIN}.image`]: 'example.com/web:2' }],
  ['same', 'defaults written out', { 'spec.concurrencyPolicy': 'Allow', 'spec.suspend': false }],
]);
cases(pod, [
  ['rejected', 'a variable', { 'spec.containers.0.env.0.value': '3' }],
  ['rejected', 'resources', { 'spec.containers.0.resources.limits.cpu': '2' }],
  ['rejected', 'a longer deadline', { 'spec.activeDeadlineSeconds': 9000 }, { 'spec.activeDeadlineSeconds': 5000 }],
  ['accepted', 'a shorter deadline', { 'spec.activeDeadlineSeconds': 4000 }, { 'spec.activeDeadlineSeconds': 5000 }],
  ['accepted', 'image', { 'spec.containers.0.image': 'example.com/web:2' }],
  [
    'accepted',
    'a gate lifted',
    { 'spec.schedulingGates': undefined },
    { 'spec.schedulingGates': [{ name: 'example.com/a' }] },
  ],
]);
cases(service, [
  ['rejected', 'made headless', { 'spec.clusterIP': 'None' }],
  ['rejected', 'another address', { 'spec.clusterIP': '198.51.100.8' }, { 'spec.clusterIP': '198.51.100.7' }],
  [
    'rejected',
    'a load balancer out of a headless one',
    { 'spec.type': 'LoadBalancer', 'spec.clusterIP': undefined },
    { 'spec.clusterIP': 'None' },
  ],
  ['rejected', 'another family', { 'spec.ipFamilies': ['IPv6'] }, { 'spec.ipFamilies': ['IPv4'] }],
  ['accepted', 'its address left out', { 'spec.clusterIP': undefined }, { 'spec.clusterIP': '198.51.100.9' }],
  ['accepted', 'selector and port', { 'spec.selector.app': 'other', 'spec.ports.0.port': 81 }],
  ['accepted', 'type', { 'spec.type': 'NodePort' }],
  [
    'accepted',
    'a class along with the type',
    { 'spec.type': 'LoadBalancer', 'spec.loadBalancerClass': 'example.com/a' },
  ],
  [
    'same',
    'defaults written out',
    { 'spec.type': 'ClusterIP', 'spec.ports.0.protocol': 'TCP', 'spec.ports.0.targetPort': 80 },
  ],
]);
cases(balancer, [
  ['rejected', 'a class for its load balancer', { 'spec.loadBalancerClass': 'example.com/a' }],
  [
    'rejected',
    'healthCheckNodePort',
    { 'spec.healthCheckNodePort': 30012 },
    { 'spec.externalTrafficPolicy': 'Local', 'spec.healthCheckNodePort': 30011 },
  ],
]);
cases(configMap, [
  ['rejected', 'data, when immutable', { 'data.a': 'c' }, { immutable: true }],
  ['rejected', 'no longer immutable', { immutable: undefined }, { immutable: true }],
  ['accepted', 'a label, when immutable', { 'metadata.labels.a': 'b' }, { immutable: true }],
  ['accepted', 'data, along with immutable', { 'data.a': 'c', immutable: true }],
  ['accepted', 'an empty value', { 'data.b': '' }],
]);
cases(secret, [
  ['rejected', 'type', { type: 'example.com/token' }],
  ['rejected', 'data, when immutable', { 'data.a': 'Yw==' }, { immutable: true }],
  ['accepted', 'data', { 'data.a': 'Yw==' }],
  [
    'same',
    'stringData for data, when immutable',
    { data: undefined, stringData: { a: 'b' }, type: 'Opaque' },
    { immutable: true },
  ],
]);
cases(claim, [
  ['rejected', 'shrinks', { [SIZE]: '1Gi' }],
  ['rejected', 'grows, in a class that cannot', { [SIZE]: '3Gi' }, { 'spec.storageClassName': 'fixed' }],
  ['rejected', 'class', { 'spec.storageClassName': 'fixed' }],
  ['rejected', 'class left out', { 'spec.storageClassName': undefined }],
  ['rejected', 'access modes', { 'spec.accessModes': ['ReadWriteMany'] }],
  ['rejected', 'volume mode', { 'spec.volumeMode': 'Block' }],
  ['accepted', 'grows', { [SIZE]: '3Gi' }],
  ['same', 'its size in other units', { [SIZE]: '2048Mi', 'spec.volumeMode': 'Filesystem' }],
]);
cases(volume, [
  ['rejected', 'source', { 'spec.nfs.path': '/b' }],
  ['rejected', 'volume mode', { 'spec.volumeMode': 'Block' }],
  [
    'accepted',
    'capacity and reclaim policy',
    { 'spec.capacity.storage': '2Gi', 'spec.persistentVolumeReclaimPolicy': 'Delete' },
  ],
]);
cases(quota, [
  ['rejected', 'scopes', { 'spec.scopes': ['BestEffort'] }],
  ['same', 'a limit in other units', { 'spec.hard.pods': '1k' }],
]);
cases(node, [
  ['rejected', 'another provider id', { 'spec.providerID': 'b' }, { 'spec.providerID': 'a' }],
  ['accepted', 'a first provider id', { 'spec.providerID': 'a' }],
]);
cases(storageClass, [
  ['rejected', 'provisioner', { provisioner: 'example.com/b' }],
  ['rejected', 'parameters', { 'parameters.type': 'ssd' }],
  ['rejected', 'reclaim policy left out', { reclaimPolicy: undefined }, { reclaimPolicy: 'Retain' }],
  ['rejected', 'binding mode', { volumeBindingMode: 'WaitForFirstConsumer' }],
  ['accepted', 'expansion', { allowVolumeExpansion: true }],
  ['same', 'defaults written out', { reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }],
]);
cases(driver, [
  ['rejected', 'attachRequired', { 'spec.attachRequired': false }],
  ['rejected', 'lifecycle modes', { 'spec.volumeLifecycleModes': ['Ephemeral'] }],
]);
cases(driver, [['accepted', 'fsGroupPolicy', { 'spec.fsGroupPolicy': 'File' }]], 34);
cases(global('storage.k8s.io/v1', 'CSINode', { spec: { drivers: [{ name: 'a.example.com', nodeID: 'a' }] } }), [
  ['rejected', "a driver's node id", { 'spec.drivers.0.nodeID': 'b' }],
]);
cases(namespaced('storage.k8s.io/v1', 'CSIStorageCapacity', { storageClassName: 'a', capacity: '1Gi' }), [
  ['rejected', 'class', { storageClassName: 'b' }],
  ['accepted', 'capacity', { capacity: '2Gi' }],
]);
cases(
  global('storage.k8s.io/v1', 'VolumeAttachment', {
    spec: { attacher: 'a.example.com', nodeName: 'a', source: { persistentVolumeName: 'a' } },
  }),
  [['rejected', 'node', { 'spec.nodeName': 'b' }]],
);
cases(
  global('storage.k8s.io/v1', 'VolumeAttributesClass', { driverName: 'a.example.com', parameters: { a: 'b' } }),
  [['rejected', 'parameters', { 'parameters.a': 'c' }]],
  34,
);
cases(priority, [
  ['rejected', 'value', { value: 11 }],
  ['rejected', 'preemption', { preemptionPolicy: 'Never' }],
  ['accepted', 'description', { description: 'a' }],
]);
cases(global('node.k8s.io/v1', 'RuntimeClass', { handler: 'a' }), [['rejected', 'handler', { handler: 'b' }]]);
cases(binding, [
  ['rejected', 'role', { 'roleRef.name': 'edit' }],
  ['accepted', 'a subject', { 'subjects.1.name': 'c' }],
  ['same', "a subject's group written out", { 'subjects.0.apiGroup': RBAC }],
]);
cases(global(`${RBAC}/v1`, 'ClusterRoleBinding', { roleRef, subjects }), [
  ['rejected', 'role', { 'roleRef.name': 'edit' }],
]);
cases(global('networking.k8s.io/v1', 'IngressClass', { spec: { controller: 'example.com/a' } }), [
  ['rejected', 'controller', { 'spec.controller': 'example.com/b' }],
]);
cases(
  namespaced('networking.k8s.io/v1', 'NetworkPolicy', {
    spec: { podSelector: {}, ingress: [{ ports: [{ port: 80 }] }] },
  }),
  [
    ['accepted', 'pod selector', { 'spec.podSelector.matchLabels.a': 'b' }],
    ['same', 'defaults written out', { 'spec.policyTypes': ['Ingress'], 'spec.ingress.0.ports.0.protocol': 'TCP' }],
  ],
);
cases(
  global('networking.k8s.io/v1', 'IPAddress', {
    metadata: { name: '192.0.2.77' },
    spec: { parentRef: { group: 'example.com', resource: 'widgets', name: 'a' } },
  }),
  [['rejected', 'parent', { 'spec.parentRef.name': 'b' }]],
  33,
);
cases(
  global('networking.k8s.io/v1', 'ServiceCIDR', { spec: { cidrs: ['198.51.100.0/28'] } }),
  [
    ['rejected', 'range', { 'spec.cidrs': ['198.51.100.0/27'] }],
    ['accepted', 'a second family', { 'spec.cidrs.1': '2001:db8::/120' }],
  ],
  33,
);
cases(namespaced('discovery.k8s.io/v1', 'EndpointSlice', { addressType: 'IPv4', endpoints: [] }), [
  ['rejected', 'address type', { addressType: 'IPv6' }],
]);
cases(
  namespaced('resource.k8s.io/v1', 'ResourceClaim', { spec: { devices } }),
  [['rejected', 'class', { 'spec.devices.requests.0.exactly.deviceClassName': 'b' }]],
  34,
);
cases(
  namespaced('resource.k8s.io/v1', 'ResourceClaimTemplate', { spec: { spec: { devices } } }),
  [['rejected', 'class', { 'spec.spec.devices.requests.0.exactly.deviceClassName': 'b' }]],
  34,
);
cases(
  global('resource.k8s.io/v1', 'ResourceSlice', {
    spec: { driver: 'a.example.com', allNodes: true, pool: { name: 'a', generation: 1, resourceSliceCount: 1 } },
  }),
  [['rejected', 'driver', { 'spec.driver': 'b.example.com' }]],
  34,
);
cases(
  namespaced('policy/v1', 'PodDisruptionBudget', { spec: { minAvailable: 1, selector: { matchLabels: { a: 'b' } } } }),
  [['accepted', 'selector', { 'spec.selector.matchLabels.a': 'c' }]],
);
cases(autoscaler, [
  [
    'same',
    'the same target in version 2',
    {
      apiVersion: 'autoscaling/v2',
      'spec.targetCPUUtilizationPercentage': undefined,
      'spec.metrics': [
        { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 60 } } },
      ],
    },
  ],
]);
// No server has these kinds unless a feature gate is set, so they are judged offline alone.
const GATED = Infinity;
cases(
  global('certificates.k8s.io/v1beta1', 'ClusterTrustBundle', { spec: { signerName: 'example.com/a' } }),
  [['rejected', 'signer', { 'spec.signerName': 'example.com/b' }]],
  GATED,
);
cases(
  namespaced('coordination.k8s.io/v1beta1', 'LeaseCandidate', { spec: { leaseName: 'a' } }),
  [['rejected', 'lease', { 'spec.leaseName': 'b' }]],
  GATED,
);
cases(
  global('storagemigration.k8s.io/v1beta1', 'StorageVersionMigration', { spec: { resource: { resource: 'secrets' } } }),
  [['rejected', 'resource', { 'spec.resource.resource': 'pods' }]],
  GATED,
);
cases(crd('alphas', 'Alpha'), [['rejected', 'scope', { 'spec.scope': 'Cluster' }]]);
cases(crd('betas', 'Beta'), [['rejected', 'kind', { 'spec.names.kind': 'Other' }]]);
cases(crd('gammas', 'Gamma'), [['rejected', 'the stored version removed', { 'spec.versions': [version('v2', true)] }]]);
cases(crd('deltas', 'Delta'), [
  ['accepted', 'a new stored version', { 'spec.versions': [version('v1', false), version('v2', true)] }],
]);
cases(widget, [
  ['rejected', 'an immutable field', { 'spec.engine': 'b' }],
  ['rejected', 'an immutable field that had its default', { 'spec.mode': 'slow' }],
  ['rejected', 'a number that may only grow shrinks', { 'spec.size': 1 }],
  ['rejected', 'a field that must stay is removed', { 'spec.owner': undefined }],
  ['rejected', 'a field that is set once changes', { 'spec.zone': 'b' }, { 'spec.zone': 'a' }],
  ['rejected', 'a list that may only grow loses an item', { 'spec.tags': ['b'] }],
  ['rejected', 'an immutable field of a keyed item', { 'spec.disks.1.class': 'ssd' }],
  ['accepted', 'an immutable field is removed', { 'spec.engine': undefined }],
  [
    'accepted',
    'a number and a list grow, and a field is set once',
    { 'spec.size': 3, 'spec.tags': ['a', 'b'], 'spec.zone': 'a' },
  ],
  ['accepted', 'a keyed item in front', { 'spec.disks': [{ name: 'c', class: 'hdd' }, ...disks] }],
  ['accepted', 'an immutable set in another order', { 'spec.regions': ['y', 'x'], 'spec.owner': 'b' }],
  ['same', 'a default written out', { 'spec.mode': 'fast' }],
]);
