import { annotated, BACKEND, claim, configMap, deployment, ingress, job, object, service } from './objects';
import type { Case } from './support';

const [NAME, LABEL, ANNOTATION, HOST, PATH, PORT, SIZE, INGRESS] = [
  'name',
  'label',
  'annotation',
  'host',
  'path',
  'port',
  'size',
  'ingress',
].map((what) => `error invalid-${what}`);
const [VERSION, REMOVED] = ['error unserved-version', 'warning removed-api'];

const long = (length: number) => 'a'.repeat(length);
const cronJob = (name: string) =>
  object('batch/v1', 'CronJob', { name }, { spec: { schedule: '* * * * *', jobTemplate: { spec: job().spec } } });
const host = (name: string) => ingress({ rules: [{ host: name }] });
const path = (value: unknown, pathType?: string) =>
  ingress({ rules: [{ http: { paths: [{ path: value, pathType, backend: BACKEND }] } }] });
const backend = (name: string, port: object) => ingress({ defaultBackend: { service: { name, port } } });
const ports = (...list: object[]) => service({ ports: list });
const resources = (requests: object, limits: object = {}) => deployment({ resources: { requests, limits } });
const SERVER_SIDE = { annotations: { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true' } };

/** The cluster suite puts each of these to a real API server, which must refuse exactly those that have a finding. */
export const FIELD_CASES: Case[] = [
  ['a kind in lower case', { ...configMap(), kind: 'configmap' }, 'error misspelt-kind', 'did you mean ConfigMap?'],
  ['a kind with a slip', { ...deployment(), kind: 'Deploymnet' }, 'error misspelt-kind', 'did you mean Deployment?'],
  [
    'a kind in the plural',
    { ...service({ clusterIP: 'None' }), kind: 'Services' },
    'error misspelt-kind',
    'did you mean Service?',
  ],
  ...['v1', 'app/v1', 'apps', 'apps/v2', 'batch/v1beta1'].map((apiVersion): Case => [
    `a Deployment of ${apiVersion}`,
    { ...deployment(), apiVersion },
    VERSION,
    'use apps/v1',
  ]),
  ['a Role of a shortened group', object('rbac/v1', 'Role'), VERSION, 'use rbac.authorization.k8s.io/v1'],
  ['a Deployment of extensions', { ...deployment(), apiVersion: 'extensions/v1beta1' }, REMOVED, 'use apps/v1'],
  ['a CronJob of v1beta1', { ...cronJob('a'), apiVersion: 'batch/v1beta1' }, REMOVED, 'use batch/v1'],
  ['an Ingress of v1beta1', { ...ingress(), apiVersion: 'networking.k8s.io/v1beta1' }, REMOVED],
  ['an autoscaler of v2beta2', object('autoscaling/v2beta2', 'HorizontalPodAutoscaler'), REMOVED, 'use autoscaling/v2'],
  ['a PodSecurityPolicy', object('policy/v1beta1', 'PodSecurityPolicy'), REMOVED, 'Pod Security admission'],

  ['a name with dots', configMap({ name: `a.${long(200)}` })],
  ['a name in upper case', configMap({ name: 'Shop' }), NAME, 'metadata.name of ConfigMap/Shop is "Shop"'],
  ['a name of 254 characters', configMap({ name: long(254) }), NAME],
  ['a name that ends in a newline', configMap({ name: 'a\n' }), NAME],
  [
    'a Role with a colon and upper case',
    object('rbac.authorization.k8s.io/v1', 'Role', { name: 'system:Leader_election' }),
  ],
  ['a ClusterRole with a slash', object('rbac.authorization.k8s.io/v1', 'ClusterRole', { name: 'a/b' }), NAME],
  [
    'a disruption budget in upper case',
    object('policy/v1', 'PodDisruptionBudget', { name: 'Web' }, { spec: { minAvailable: 1 } }),
  ],
  ['a Namespace with a dot', object('v1', 'Namespace', { name: 'a.b' }), NAME],
  ['a Service with a dot', service({ clusterIP: 'None' }, { name: 'a.b' }), NAME],
  ['a Job of 63 characters', job({ name: long(63) })],
  ['a Job of 64 characters', job({ name: long(64) }), NAME, 'at most 63'],
  ['a CronJob of 52 characters', cronJob(long(52))],
  ['a CronJob of 53 characters', cronJob(long(53)), NAME, 'at most 52'],
  ['a generated name', job({ name: undefined, generateName: `${long(70)}-` })],
  ['a generated name in upper case', job({ name: undefined, generateName: 'Migrate-' }), NAME],
  ['a namespace with an underscore', configMap({ namespace: 'my_shop' }), NAME, 'metadata.namespace'],

  ['labels that are empty, null or prefixed', configMap({ labels: { a: '', b: null, 'example.com/Tier_1': 'Web.1' } })],
  ['a label with a plus', configMap({ labels: { version: '1.0+build' } }), LABEL, 'metadata.labels["version"]'],
  ['a label of 64 characters', configMap({ labels: { a: long(64) } }), LABEL],
  ['a label that is a number', configMap({ labels: { version: 1.1 } }), LABEL, 'put it in quotes'],
  ['a label key with an upper-case prefix', configMap({ labels: { 'Example.com/a': 'b' } }), LABEL],
  ['a selector as a list', service({ clusterIP: 'None', selector: ['a=b'] }), LABEL, 'is not a map'],
  ['a Service selector that is a boolean', service({ clusterIP: 'None', selector: { canary: true } }), LABEL],
  ['a pod label with a space', deployment({}, {}, { labels: { app: 'a', team: 'a b' } }), LABEL],
  ['a node selector that is a boolean', deployment({}, { nodeSelector: { gpu: true } }), LABEL],
  ['an annotation with any text and an upper-case prefix', annotated({ 'Example.com/a': '{"a": 1}\n' })],
  ['an annotation that is a boolean', annotated({ 'prometheus.io/scrape': true }), ANNOTATION, 'put it in quotes'],
  ['an annotation key with two slashes', annotated({ 'a/b/c': 'd' }), ANNOTATION],
  ['a pod annotation that is a number', deployment({}, {}, { annotations: { port: 9090 } }), ANNOTATION],

  ['a wildcard host', host('*.example.com')],
  ['an empty host', host('')],
  ['a host with a long first part', host(`${long(70)}.example.com`)],
  ['a host that only looks like an address', host('300.1.1.1')],
  ...[
    'Shop.example.com',
    'example.com:443',
    'https://example.com',
    'example.com.',
    '*',
    'a.*.example.com',
    '10.0.0.1',
  ].map((name): Case => [`the host ${name}`, host(name), HOST, 'spec.rules[0].host']),
  ['an address as a TLS host', ingress({ tls: [{ hosts: ['10.0.0.1'] }] })],
  ['an empty TLS host', ingress({ tls: [{ hosts: [''] }] }), HOST],
  ['a TLS Secret in another namespace', ingress({ tls: [{ secretName: 'other/tls' }] }), NAME],
  ['a path with a space and dots', path('/a b/..c', 'Prefix')],
  ['a regular expression as a path', path('/api(/|$)//(.*)', 'ImplementationSpecific')],
  ['no path where the controller decides', path(undefined, 'ImplementationSpecific')],
  ...['', 'api', '/a//b', '/a/../b', '/a/.', '/a%2Fb'].map((value): Case => [
    `the path "${value}"`,
    path(value, 'Exact'),
    PATH,
  ]),
  ['no path type', path('/'), PATH, 'pathType of Ingress/a is missing'],
  ['a rule with no paths', ingress({ rules: [{ http: { paths: [] } }] }), PATH],
  ['a backend port by name', backend('web', { name: 'http' })],
  ['a backend port by name and number', backend('web', { name: 'http', number: 80 }), PORT],
  ['a backend with no port', backend('web', {}), PORT],
  ['a backend with a dot in its name', backend('web.shop', { number: 80 }), NAME],
  [
    'a resource as a backend',
    ingress({ defaultBackend: { resource: { apiGroup: 'example.com', kind: 'Bucket', name: 'a' } } }),
  ],
  ['an Ingress with nothing to serve', ingress({ defaultBackend: undefined }), INGRESS],
  ['a backend that names nothing', ingress({ defaultBackend: {} }), INGRESS],
  ['an empty class', ingress({ ingressClassName: '' }), NAME],
  [
    'one class in field and annotation',
    ingress({ ingressClassName: 'a' }, { annotations: { 'kubernetes.io/ingress.class': 'a' } }),
  ],
  [
    'two classes in field and annotation',
    ingress({ ingressClassName: 'a' }, { annotations: { 'kubernetes.io/ingress.class': 'b' } }),
    INGRESS,
  ],

  [
    'a Service port with a long name and defaults',
    ports({ name: 'tcp-prometheus-servicemonitor', port: 65535, targetPort: 0, nodePort: null }),
  ],
  ['one port over TCP and UDP', ports({ name: 'a', port: 53 }, { name: 'b', port: 53, protocol: 'UDP' })],
  [
    'one port twice',
    ports({ name: 'a', port: 53 }, { name: 'b', port: 53, protocol: 'TCP' }),
    PORT,
    'repeats port "53/TCP"',
  ],
  ['one port name twice', ports({ name: 'a', port: 80 }, { name: 'a', port: 81 }), PORT, 'repeats the name'],
  ['a second port with no name', ports({ name: 'a', port: 80 }, { port: 81 }), PORT],
  ...[0, 65536, '80', 80.5].map((port): Case => [`the Service port ${JSON.stringify(port)}`, ports({ port }), PORT]),
  ['a target port in quotes', ports({ port: 80, targetPort: '8080' }), PORT],
  ['a Service with no ports', service({}), PORT],
  ['an external name with a trailing dot', service({ type: 'ExternalName', externalName: 'db.example.com.' })],
  ['an external name with a port', service({ type: 'ExternalName', externalName: 'db.example.com:5432' }), HOST],

  ['a container in upper case', deployment({ name: 'App' }), NAME],
  [
    'a container port with a name',
    deployment({
      ports: [{ containerPort: 80, name: '8-http', hostPort: 0 }],
      livenessProbe: { tcpSocket: { port: '8-http' } },
    }),
  ],
  ['a container port name of 16 characters', deployment({ ports: [{ containerPort: 80, name: long(16) }] }), PORT],
  [
    'a container port of 70000',
    deployment({ ports: [{ containerPort: 70000 }] }),
    PORT,
    'containers[app].ports[0].containerPort',
  ],
  ['a probe port in quotes', deployment({ readinessProbe: { httpGet: { port: '8080' } } }), PORT],
  [
    'a relative mount path',
    deployment({ volumeMounts: [{ name: 'a', mountPath: 'data' }] }, { volumes: [{ name: 'a', emptyDir: {} }] }),
  ],
  ['no mount path', deployment({ volumeMounts: [{ name: 'a' }] }, { volumes: [{ name: 'a', emptyDir: {} }] }), PATH],
  ['a volume with a dot in its name', deployment({}, { volumes: [{ name: 'app.conf', emptyDir: {} }] }), NAME],
  ...[0.5, '.5', '5.', '+1', '1e3', '1E', '100m', ' 1 ', null].map((cpu): Case => [
    `the quantity ${JSON.stringify(cpu)}`,
    resources({ cpu }),
  ]),
  ...['1GB', '1gi', '1K', '1 Gi', '-1', ''].map((memory): Case => [
    `the quantity "${memory}"`,
    resources({ memory }),
    SIZE,
  ]),
  ['a request equal to its limit', resources({ cpu: '300m', memory: '1024Mi' }, { cpu: 0.3, memory: '1Gi' })],
  ['a request above its limit', resources({ memory: '1Gi' }, { memory: '1G' }), SIZE, 'above its limit'],
  ['a claim of 1.5Gi with no class', claim('1.5Gi', { storageClassName: '' })],
  ...['10GB', 0, undefined].map((size): Case => [`a claim of ${size}`, claim(size), SIZE]),

  ['a ConfigMap of 1 MiB', configMap(SERVER_SIDE, { data: { a: long(2 ** 20) } })],
  [
    'a ConfigMap a byte over 1 MiB',
    configMap(SERVER_SIDE, { data: { a: long(2 ** 20), b: 'b' } }),
    'error object-too-large',
    '1048577 bytes of data',
  ],
  [
    'a Secret of 1 MiB once decoded',
    object('v1', 'Secret', SERVER_SIDE, { data: { a: Buffer.alloc(2 ** 20).toString('base64') } }),
  ],
  ['annotations over 256 KiB', annotated({ a: long(2 ** 18) }), 'error object-too-large', 'of annotations'],
];

/** These too, with client-side apply. */
export const CLIENT_SIDE_CASES: Case[] = [
  ['just under the limit of client-side apply', configMap({}, { data: { a: long(2 ** 18 - 250) } })],
  [
    'just over the limit of client-side apply',
    configMap({}, { data: { a: long(2 ** 18 - 100) } }),
    'error needs-server-side-apply',
    'ServerSideApply=true',
  ],
  ['markup, which Go escapes', configMap({}, { data: { a: '<'.repeat(45_000) } }), 'error needs-server-side-apply'],
  [
    'text of three bytes a character',
    configMap({}, { data: { a: '語'.repeat(90_000) } }),
    'error needs-server-side-apply',
  ],
];
