import { claim, configMap, crd, deployment, job, object, podSpec, service } from '../objects';
import type { Case } from '../support';

const [UNKNOWN, TYPE, FIELD] = ['error unknown-field', 'error schema-violation', 'error invalid-field'];
const RBAC = 'rbac.authorization.k8s.io';

const withSpec = (body: any, spec: object) => ({ ...body, spec: { ...body.spec, ...spec } });
const cronJob = (spec: object) =>
  object('batch/v1', 'CronJob', {}, { spec: { schedule: '@daily', jobTemplate: { spec: job().spec }, ...spec } });
const binding = (kind: string, subject: object) =>
  object(
    `${RBAC}/v1`,
    kind,
    {},
    { roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'view' }, subjects: [subject] },
  );
const secret = (rest: object) => object('v1', 'Secret', {}, rest);
const variable = (rest: object) => deployment({ env: [{ name: 'A', ...rest }] });
const block = (ipBlock: object) =>
  object(
    'networking.k8s.io/v1',
    'NetworkPolicy',
    {},
    { spec: { podSelector: {}, ingress: [{ from: [{ ipBlock }] }] } },
  );
const EMPTY_DIR = { name: 'data', emptyDir: {} };

/** What people get wrong, with what we say of it. The cluster suite puts each to a real API server too. */
export const RULE_CASES: Case[] = [
  ['replica for replicas', withSpec(deployment(), { replica: 2 }), UNKNOWN, 'did you mean replicas?'],
  [
    'a field in the wrong case',
    deployment({}, { volumes: [{ name: 'a', emptydir: {} }] }),
    UNKNOWN,
    'did you mean emptyDir?',
  ],
  ['replica beside replicas', withSpec(deployment(), { replicas: 1, replica: 2 }), UNKNOWN, 'did you mean replicas?'],
  ["another kind's field", withSpec(deployment(), { serviceName: 'a' }), UNKNOWN, 'a field of StatefulSetSpec'],
  ["a Secret's field in a ConfigMap", object('v1', 'ConfigMap', {}, { stringData: {} }), UNKNOWN, 'a field of Secret'],
  ['a name less a word', claim('1Gi', { storageClass: 'a' }), UNKNOWN, 'did you mean storageClassName?'],
  ['a name spelt out', deployment({ environment: [] }), UNKNOWN, 'did you mean env?'],
  ['a name cut short', deployment({ cmd: ['a'] }), UNKNOWN, 'did you mean command?'],
  ['an amount with no request', deployment({ resources: { cpu: 1 } }), UNKNOWN, 'under requests or limits'],
  [
    "an older version's field",
    object('networking.k8s.io/v1', 'Ingress', {}, { spec: { defaultBackend: { serviceName: 'a' } } }),
    UNKNOWN,
    'use service.name',
  ],
  ["a zone's short name", cronJob({ timeZone: 'PST' }), FIELD, 'Europe/Berlin'],
  ['a short name that is a zone', cronJob({ timeZone: 'UTC' })],
  ["a Job's own selector", withSpec(job(), { selector: { matchLabels: { a: 'b' } } }), FIELD, 'manualSelector'],
  [
    'a bad prefix beside a name',
    object('v1', 'ConfigMap', { generateName: 'A' }),
    'error invalid-name',
    'generateName',
  ],
  [
    "Linux's settings in a Windows pod",
    deployment({}, { os: { name: 'windows' }, securityContext: { runAsUser: 1 } }),
    FIELD,
    'is for windows',
  ],
  ['a map type on a string', crd('Widget', { type: 'string', 'x-kubernetes-map-type': 'atomic' }), FIELD, 'not object'],
  ['a default in an alternative', crd('Widget', { type: 'string', anyOf: [{ default: 'a' }] }), FIELD, 'inside allOf'],
  ['a required field that is misspelt', deployment({ image: undefined, imgae: 'a' }), UNKNOWN, 'did you mean image?'],
  [
    "a pod's field on a container",
    deployment({ nodeSelector: { a: 'b' } }),
    UNKNOWN,
    'it belongs under spec.template.spec',
  ],
  ["a container's field on the pod", deployment({}, { env: [] }), UNKNOWN, 'under spec.template.spec.containers[app]'],
  ["a pod's field on the Deployment", withSpec(deployment(), { tolerations: [] }), UNKNOWN, 'under spec.template.spec'],
  [
    "the pod's fsGroup on a container",
    deployment({ securityContext: { fsGroup: 1 } }),
    UNKNOWN,
    'under spec.template.spec.securityContext',
  ],
  [
    "a container's capabilities on the pod",
    deployment({}, { securityContext: { capabilities: {} } }),
    UNKNOWN,
    'containers[app].securityContext',
  ],
  ['a namespace outside metadata', configMap({}, { namespace: 'shop' }), UNKNOWN, 'it belongs under metadata'],
  ['data inside metadata', configMap({ data: { a: 'b' } }), UNKNOWN, 'it belongs at the top level'],
  ['a ConfigMap with a spec', configMap({}, { spec: {} }), UNKNOWN, 'is not a field of ConfigMap'],
  ['an unknown field of metadata', configMap({ owner: 'me' }), UNKNOWN, 'metadata.owner'],
  ['a field named as one that every map inherits', configMap({ constructor: 'me' }), UNKNOWN, 'metadata.constructor'],

  [
    "a number as a variable's value",
    variable({ value: 8080 }),
    TYPE,
    'env[0].value of Deployment/a is 8080, which is not a string. put it in quotes',
  ],
  ['a count in quotes', withSpec(deployment(), { replicas: '2' }), TYPE, 'without quotes'],
  ['a count beyond 32 bits', withSpec(deployment(), { replicas: 2 ** 31 }), TYPE, 'at most 2147483647'],
  ['a map for a list', deployment({ env: { name: 'A' } }), TYPE, 'with "-" before each item'],
  ['nulls', deployment({ env: null, resources: { limits: null } }, { volumes: null }, { creationTimestamp: null })],
  [
    'a status, which is read and then dropped',
    { ...claim('1Gi'), status: { phase: 'Anything', accessModes: ['Any'] } },
  ],
  ['a status of the wrong type', { ...claim('1Gi'), status: { phase: 1 } }, TYPE],
  ['a date for a time', configMap({ creationTimestamp: '2030-01-31' }), TYPE, 'a time such as'],
  ['base64 over several lines', secret({ data: { a: 'aGVs\nbG8=\n' } })],
  [
    'base64 without its padding',
    secret({ data: { a: 'aGVsbG8' } }),
    TYPE,
    'is a string that is not shown here. use base64',
  ],
  ['a choice in the wrong case', deployment({ imagePullPolicy: 'always' }), FIELD, 'did you mean Always?'],
  ['an empty choice, which gets the default', deployment({ imagePullPolicy: '' })],

  [
    'a selector that misses its template',
    withSpec(deployment(), { selector: { matchLabels: { app: 'b' } } }),
    FIELD,
    'asks for app: "b"',
  ],
  ['no selector', withSpec(deployment(), { selector: undefined }), FIELD, 'spec.selector of Deployment/a is missing'],
  [
    'a mount with no volume',
    deployment({ volumeMounts: [{ name: 'date', mountPath: '/a' }] }, { volumes: [EMPTY_DIR] }),
    FIELD,
    'did you mean data?',
  ],
  ['a volume listed twice', deployment({}, { volumes: [EMPTY_DIR, EMPTY_DIR] }), FIELD, 'repeats the name "data"'],
  [
    'a volume with two sources',
    deployment({}, { volumes: [{ ...EMPTY_DIR, secret: { secretName: 'a' } }] }),
    FIELD,
    'keep one',
  ],
  ['a volume with no source', deployment({}, { volumes: [{ name: 'a' }] })],
  [
    'an init container with the name of another',
    deployment({}, { initContainers: podSpec().containers }),
    FIELD,
    'repeats the name "app"',
  ],
  ['a probe with no action', deployment({ livenessProbe: { periodSeconds: 5 } }), FIELD, 'has none of httpGet'],
  ['a value and a source', variable({ value: 'a', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }), FIELD],
  [
    'an empty value and a source',
    variable({ value: '', valueFrom: { fieldRef: { fieldPath: "metadata.labels['a']" } } }),
  ],
  [
    'a mode in decimal',
    deployment({}, { volumes: [{ name: 'a', secret: { secretName: 'a', defaultMode: 644 } }] }),
    FIELD,
    'octal',
  ],
  ['a Job that restarts always', job({}, { template: { spec: podSpec() } }), FIELD, 'use Never or OnFailure'],
  ['a Deployment that never restarts', deployment({}, { restartPolicy: 'Never' }), FIELD, 'use a Job'],
  [
    'Recreate with a rollingUpdate',
    withSpec(deployment(), { strategy: { type: 'Recreate', rollingUpdate: {} } }),
    FIELD,
  ],
  ...['0 0 * * sun', '*/5 ? 1,15 JAN-jun *', '5/10 * * * *', '@every 1h30m', ' 0  0 * * * '].map((schedule): Case => [
    `the schedule "${schedule}"`,
    cronJob({ schedule }),
  ]),
  ...[
    '0 24 * * *',
    '0 0 * * 7',
    '0 0 0 * *',
    '* * * * * *',
    '*/0 * * * *',
    '5-1 * * * *',
    '0 0 L * *',
    '@reboot',
    'TZ=UTC 0 0 * * *',
  ].map((schedule): Case => [`the schedule "${schedule}"`, cronJob({ schedule }), FIELD, 'spec.schedule']),
  ...['Etc/UTC', 'UTC', 'Asia/Kolkata', 'America/Argentina/Buenos_Aires'].map((timeZone): Case => [
    `the zone ${timeZone}`,
    cronJob({ timeZone }),
  ]),
  ...['Europe/Berlim', 'europe/berlin', 'Local', '+01:00', ''].map((timeZone): Case => [
    `the zone "${timeZone}"`,
    cronJob({ timeZone }),
    FIELD,
  ]),
  [
    'an account with no namespace in a ClusterRoleBinding',
    binding('ClusterRoleBinding', { kind: 'ServiceAccount', name: 'a' }),
    FIELD,
    'subjects[0].namespace',
  ],
  ['an account with no namespace in a RoleBinding', binding('RoleBinding', { kind: 'ServiceAccount', name: 'a' })],
  [
    'a rule with no groups',
    object(`${RBAC}/v1`, 'Role', {}, { rules: [{ resources: ['pods'], verbs: ['get'] }] }),
    FIELD,
    'apiGroups',
  ],
  [
    'a node port on a ClusterIP Service',
    service({ ports: [{ port: 80, nodePort: 30080 }] }),
    'error invalid-port',
    'the type is ClusterIP',
  ],
  [
    'a TLS Secret with no key',
    secret({ type: 'kubernetes.io/tls', stringData: { 'tls.crt': 'a' } }),
    FIELD,
    'lacks the key tls.key',
  ],
  ['a finalizer with no domain', configMap({ finalizers: ['cleanup'] }), FIELD, 'example.com/cleanup'],
  ['a default of another type in a CRD', crd('Gadget', { type: 'integer', default: '1' }), FIELD, 'as its type says'],
  ['a field with no type in a CRD', crd('Gadget', { properties: {} }), FIELD, 'spec.type'],
  ['a key with a slash', configMap({}, { data: { 'conf/app': 'a' } }), FIELD, 'has the key "conf/app"'],
  ['an address for a range', block({ cidr: '10.0.0.1' }), FIELD, 'such as 10.0.0.0/8'],
  ['an exception outside its range', block({ cidr: '10.0.0.0/8', except: ['192.168.0.0/16'] }), FIELD, 'no part of'],
  ['an exception inside an IPv6 range', block({ cidr: '::/0', except: ['fd00::/8'] })],
  [
    'a budget with both bounds',
    object('policy/v1', 'PodDisruptionBudget', {}, { spec: { minAvailable: 1, maxUnavailable: 0 } }),
    FIELD,
  ],
  ['a claim with no access mode', claim('1Gi', { accessModes: undefined }), FIELD, 'spec.accessModes'],
];

const twice = (item: unknown) => [item, item];

/** Lists whose entries only server-side apply tells apart. */
export const REPEATS: [string, object][] = [
  ['a variable', deployment({ env: twice({ name: 'A' }) })],
  ['a port', deployment({ ports: [{ containerPort: 80 }, { containerPort: 80, protocol: 'TCP' }] })],
  ['a pull Secret', deployment({}, { imagePullSecrets: twice({ name: 'a' }) })],
  ['a host alias', deployment({}, { hostAliases: twice({ ip: '10.0.0.1' }) })],
  ['a finalizer', configMap({ finalizers: twice('example.com/keep') })],
];
