import {
  account,
  acmeIssuer,
  annotated,
  apiService as anyApiService,
  application,
  at,
  autoscaler,
  certificate,
  claim,
  clusterObject,
  configMap,
  deployment,
  ingress,
  ingressClass,
  issuer,
  job,
  labelled,
  mountsClaim,
  mountsSecret,
  namespace,
  object,
  planned,
  readsConfig,
  secret,
  service,
  widget,
  widgetCrd,
} from '../support/objects';

const runsAs = (serviceAccountName: string) => ({ serviceAccountName });
const OPERATES_WIDGETS = { apiGroups: ['example.com'], resources: ['widgets'], verbs: ['update'] };
const storageClass = (name: string, volumeBindingMode: string) =>
  clusterObject('storage.k8s.io/v1', 'StorageClass', name, { provisioner: 'example.com/disk', volumeBindingMode });
const nginx = [
  ingressClass('nginx', 'k8s.io/ingress-nginx'),
  account('nginx', 'networking.k8s.io', ['ingresses/status'], ['update']),
  deployment('nginx', { ...runsAs('nginx'), container: { args: ['--controller-class=k8s.io/ingress-nginx'] } }),
];
const gatewayApi = (kind: string, name: string, spec: any) =>
  object('gateway.networking.k8s.io/v1', kind, name, { spec });
const apiService = (group: string) => anyApiService('v1', group, { service: { name: 'api', namespace: 'ns' } });

// Each case pins the needed object late, so it is only the edge that can move the other that far.
describe.each<[string, any, any, number, any[]?]>([
  ['an object and its Namespace', namespace('ns'), configMap('a'), 0],
  ['a custom resource and its CRD', widgetCrd(), widget('a'), 1],
  [
    'a workload and a CRD that its role names',
    widgetCrd(),
    deployment('a', runsAs('a')),
    1,
    account('a', 'example.com', ['widgets'], ['get']),
  ],
  [
    'a kind and what provides it',
    annotated(deployment('operator'), { 'cdk8s-waves/provides': 'example.com/*' }),
    widget('a'),
    1,
  ],
  ['a pod and its ConfigMap', configMap('settings'), deployment('a', readsConfig('settings')), 0],
  ['a pod and its Secret', secret('key'), deployment('a', mountsSecret('key')), 0],
  [
    'a pod and a projected Secret',
    secret('key'),
    deployment('a', { volumes: [{ name: 'v', projected: { sources: [{ secret: { name: 'key' } }] } }] }),
    0,
  ],
  ['a pod and its pull Secret', secret('pull'), deployment('a', { imagePullSecrets: [{ name: 'pull' }] }), 0],
  ['a pod and its ServiceAccount', object('v1', 'ServiceAccount', 'a'), deployment('a', runsAs('a')), 0],
  [
    'a pod and its role',
    account('a', '', ['pods'], ['get'])[1],
    deployment('a', runsAs('a')),
    0,
    account('a', '', [], []).filter(({ kind }) => kind !== 'ClusterRole'),
  ],
  ['a binding and its role', account('a', '', ['pods'], ['get'])[1], account('a', '', [], [])[2], 0],
  [
    'a workload and its PriorityClass',
    clusterObject('scheduling.k8s.io/v1', 'PriorityClass', 'high'),
    deployment('a', { priorityClassName: 'high' }),
    0,
  ],
  [
    'a bare Pod and its RuntimeClass',
    clusterObject('node.k8s.io/v1', 'RuntimeClass', 'safe'),
    object('v1', 'Pod', 'a', { spec: deployment('a', { runtimeClassName: 'safe' }).spec.template.spec }),
    1,
  ],
  [
    'a pod and the Job that makes its Secret',
    job('make', { ...runsAs('make'), container: { args: ['--secret-name=key'] } }),
    deployment('a', mountsSecret('key')),
    0,
    account('make', '', ['secrets'], ['create']),
  ],
  [
    'a pod and the custom resource that makes its Secret',
    object('example.com/v1', 'VaultSecret', 'x', { spec: { target: { name: 'key' } } }),
    deployment('a', mountsSecret('key')),
    0,
  ],
  [
    'a pod and the database whose name its Secret starts with',
    object('example.com/v1', 'Database', 'db'),
    deployment('a', mountsSecret('db-app')),
    0,
  ],
  ['a pod and its claim', claim('data'), deployment('a', mountsClaim('data')), 0],
  ['a claim and its pod', deployment('a', mountsClaim('data')), claim('data'), 0],
  [
    'a claim and its class',
    storageClass('fast', 'Immediate'),
    claim('data', { storageClassName: 'fast' }),
    0,
    [deployment('a', mountsClaim('data'))],
  ],
  [
    'a claim and a provisioner',
    deployment('csi', runsAs('csi')),
    claim('data'),
    0,
    [deployment('a', mountsClaim('data')), account('csi', '', ['persistentvolumes'], ['create'])],
  ],
  [
    'a claim and the resource that configures its provisioner',
    widget('pool'),
    claim('data'),
    0,
    [
      deployment('a', mountsClaim('data')),
      deployment('csi', runsAs('csi')),
      account('csi', '', ['persistentvolumes'], ['create'], [OPERATES_WIDGETS]),
    ],
  ],
  [
    'a LoadBalancer and the resource that configures its provider',
    widget('pool'),
    service('lb', { type: 'LoadBalancer' }),
    0,
    [deployment('lb-controller', runsAs('lb')), account('lb', '', ['services/status'], ['update'], [OPERATES_WIDGETS])],
  ],
  [
    'a pod and the resource that sets up the pod network',
    widget('network'),
    deployment('a'),
    0,
    [
      deployment('cni', { ...runsAs('cni'), hostNetwork: true, tolerations: [{ operator: 'Exists' }] }),
      account('cni', 'example.com', ['widgets'], ['update']),
    ],
  ],
  [
    'a pod and the cluster-wide resource that makes its ConfigMap',
    clusterObject('example.com/v1', 'Bundle', 'roots'),
    deployment('a', readsConfig('roots')),
    0,
  ],
  [
    'a resource and the template that defines its kind',
    object('x.io/v1', 'Template', 't', { spec: { crd: { spec: { names: { kind: 'Widget' } } } } }),
    widget('a'),
    1,
  ],
  [
    'a caller and the Service that it calls',
    service('db'),
    job('a', { container: { env: [{ name: 'DB_HOST', value: 'db' }] } }),
    0,
  ],
  [
    'a caller and the database that makes its Service',
    object('example.com/v1', 'Database', 'db'),
    job('a', { container: { env: [{ name: 'PGHOST', value: 'db-rw' }] } }),
    0,
  ],
  [
    'a controller and the Service that it publishes',
    service('lb'),
    deployment('a', { container: { args: ['--publish-service=$(POD_NAMESPACE)/lb'] } }),
    0,
  ],
  [
    'a caller and its callee',
    deployment('db'),
    deployment('a', { container: { env: [{ name: 'URL', value: 'postgres://me@db:5432/x' }] } }),
    0,
    [service('db')],
  ],
  [
    'a custom resource and its operator',
    deployment('op', runsAs('op')),
    widget('a'),
    0,
    account('op', 'example.com', ['widgets'], ['update']),
  ],
  ['a Certificate and its issuer', issuer('self'), certificate('a', 'self'), 1],
  [
    'a CA issuer and its Certificate',
    certificate('root', 'self'),
    issuer('ca', { ca: { secretName: 'root' } }),
    1,
    [issuer('self')],
  ],
  ['an issuer and its Secret', secret('root'), issuer('ca', { ca: { secretName: 'root' } }), 0],
  ['a pod and its Certificate', certificate('tls', 'self'), deployment('a', mountsSecret('tls')), 1, [issuer('self')]],
  [
    'an APIService and the Certificate that is injected',
    certificate('tls', 'self'),
    annotated(apiService('x.io'), { 'cert-manager.io/inject-ca-from': 'ns/tls' }),
    1,
    [issuer('self')],
  ],
  ['an APIService and its backend', deployment('api'), apiService('x.io'), 0, [service('api')]],
  ['an object and its APIService', apiService('example.com'), widget('a'), 1],
  ['an autoscaler and the metrics API', apiService('metrics.k8s.io'), autoscaler('a'), 1],
  ['an autoscaler and its target', deployment('a'), autoscaler('a'), 1],
  ['an Ingress and its controller', nginx[2], ingress('a', { ingressClassName: 'nginx' }), 1, nginx.slice(0, 2)],
  ['an Ingress and its backend', service('a'), ingress('a'), 0],
  [
    'an Ingress and the issuer in its annotation',
    issuer('self'),
    annotated(ingress('a'), { 'cert-manager.io/issuer': 'self' }),
    1,
  ],
  [
    'an HTTP-01 Certificate and the controller',
    nginx[2],
    certificate('a', 'le'),
    1,
    [...nginx.slice(0, 2), acmeIssuer('le', { http01: { ingress: { ingressClassName: 'nginx' } } })],
  ],
  [
    'a route and its Gateway',
    gatewayApi('Gateway', 'edge', { gatewayClassName: 'c', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] }),
    gatewayApi('HTTPRoute', 'a', { parentRefs: [{ name: 'edge' }] }),
    0,
  ],
  [
    'a Gateway and its class',
    clusterObject('gateway.networking.k8s.io/v1', 'GatewayClass', 'c'),
    gatewayApi('Gateway', 'edge', { gatewayClassName: 'c', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] }),
    0,
  ],
  [
    'an Application and its project',
    object('argoproj.io/v1alpha1', 'AppProject', 'team'),
    application('a', { project: 'team' }),
    1,
  ],
  [
    'an Application and Argo CD',
    labelled(deployment('server'), { 'app.kubernetes.io/part-of': 'argocd' }),
    application('a'),
    0,
  ],
  [
    'an Application and its repository Secret',
    {
      ...labelled(secret('git'), { 'argocd.argoproj.io/secret-type': 'repo-creds' }),
      stringData: { url: 'https://git.example.com' },
    },
    application('a'),
    0,
  ],
  [
    'a workload and a Helm pre-install hook',
    annotated(job('pre'), { 'helm.sh/hook': 'pre-install' }),
    deployment('a'),
    1,
  ],
  [
    'a Helm post-install hook and a workload',
    deployment('a'),
    annotated(job('post'), { 'helm.sh/hook': 'post-install' }),
    0,
  ],
])('%s', (_, needed, waiting, gap, others = []) => {
  const label = (body: any) => `${body.kind}/${body.metadata.name}`;
  // Past the last wave, so that slow objects have to move too.
  const plan = () => planned([waiting, ...others, at(500, needed)]);

  test(gap ? 'are a wave apart' : 'may share a wave, the needed one first', () => {
    const { wave, labels } = plan();
    expect(wave(label(waiting))).toBeGreaterThanOrEqual(500 + gap);
    if (waiting.kind !== 'PersistentVolumeClaim')
      expect(labels.indexOf(label(needed))).toBeLessThan(labels.indexOf(label(waiting)));
  });

  test('a pin on the one that waits pulls the other ahead', () => {
    expect(planned([at(-200, waiting), ...others, needed]).wave(label(needed))).toBeLessThanOrEqual(-200 - gap);
  });
});

test('a role that grants everything through * makes no operator', () => {
  const plan = planned([deployment('admin', runsAs('admin')), account('admin', '*', ['*'], ['*']), widget('a')]);
  expect(plan.wave('Widget/a')).toBeLessThanOrEqual(plan.wave('Deployment/admin'));
});

test('a role counts when it is aggregated into the one that is bound', () => {
  const [serviceAccount, role, binding] = account('op', 'example.com', ['widgets'], ['update']);
  const part = labelled({ ...role, metadata: { name: 'part' } }, { aggregate: 'op' });
  const whole = {
    ...role,
    rules: [],
    aggregationRule: { clusterRoleSelectors: [{ matchLabels: { aggregate: 'op' } }] },
  };
  const plan = planned([deployment('op', runsAs('op')), serviceAccount, part, whole, binding, widget('a')]);
  expect(plan.reason('Widget/a')).toContain('Deployment/ns/op');
});

test('an operator that mounts what its own kind makes gives up going first, and the user need do nothing', () => {
  const plan = planned([
    deployment('op', { ...runsAs('op'), ...mountsSecret('tls') }),
    account('op', 'cert-manager.io', ['issuers'], ['create']),
    issuer('self'),
    certificate('tls', 'self'),
  ]);
  expect(plan.inSequence('Issuer/self', 'Certificate/tls', 'Deployment/op')).toBe(true);
  expect(plan.warnings).toEqual([]);
});

test('a shared claim goes with the first of its pods', () => {
  const plan = planned([
    claim('data'),
    at(7, deployment('a', mountsClaim('data'))),
    at(3, deployment('b', mountsClaim('data'))),
  ]);
  expect(plan.wave('PersistentVolumeClaim/data')).toBe(3);
  expect(plan.labels[0]).toBe('PersistentVolumeClaim/data');
});

test('Traefik does not wait for the Service that it publishes', () => {
  const traefik = deployment('traefik', {
    container: { args: ['--providers.kubernetesingress.ingressendpoint.publishedservice=ns/traefik'] },
  });
  expect(planned([at(-1, traefik), service('traefik', { type: 'LoadBalancer' })]).wave('Service/traefik')).toBe(100);
});

test("a GatewayClass joins its controller and that one's Service in the last wave", () => {
  const plan = planned([
    deployment('edge', runsAs('edge')),
    account('edge', 'gateway.networking.k8s.io', ['gatewayclasses/status', 'gateways/status'], ['update']),
    service('edge', { type: 'LoadBalancer' }),
    clusterObject('gateway.networking.k8s.io/v1', 'GatewayClass', 'c'),
    gatewayApi('Gateway', 'edge', { gatewayClassName: 'c', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] }),
  ]);
  expect(['Deployment/edge', 'Service/edge', 'GatewayClass/c', 'Gateway/edge'].map(plan.wave)).toEqual([
    100, 100, 100, 100,
  ]);
});

test('an Ingress waits only for the controller of its own class', () => {
  const other = [
    ingressClass('traefik', 'traefik.io/ingress-controller'),
    at(500, deployment('traefik', { container: { args: ['--providers.kubernetesingress'] } })),
  ];
  expect(planned([...nginx, ...other, ingress('a', { ingressClassName: 'nginx' })]).reason('Ingress/a')).toContain(
    'Deployment/ns/nginx',
  );
});

test('objects written with no namespace find each other, and the roles that name a namespace for them', () => {
  const bare = (body: any) => ({ ...body, metadata: { name: body.metadata.name } });
  const plan = planned(
    [deployment('op', runsAs('op')), ...account('op', 'example.com', ['widgets'], ['update']), widget('a')].map(bare),
  );
  expect(plan.reason('Widget/a')).toContain('Deployment/op');
});

test('an optional Secret that nobody declares orders nothing', () => {
  const plan = planned([
    deployment('a', { volumes: [{ name: 'v', secret: { secretName: 'db-tls', optional: true } }] }),
    at(9, object('example.com/v1', 'Database', 'db')),
  ]);
  expect(plan.inSequence('Deployment/a', 'Database/db')).toBe(true);
});
