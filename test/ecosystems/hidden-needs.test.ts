import {
  account,
  annotated,
  at,
  claim,
  configMap,
  deployment,
  issuer,
  job,
  labelled,
  mountsSecret,
  namespace,
  object,
  planned,
  readsConfig,
  service,
  webhook,
  widget,
  widgetCrd,
} from '../support/objects';
import {
  argoCdSettings,
  checked,
  childApp,
  custom,
  externalSecret,
  found,
  helmRelease,
  inNamespace,
  labelOf,
  runsAs,
} from './helpers';

const MAY_HANG = 'warning needs-later-object';
const hook = (type: string, body: any) => annotated(body, { 'helm.sh/hook': `${type}-install,${type}-upgrade` });
const runs = (script: string) => ({ container: { command: ['sh', '-c', script] } });
const has = (name: string, value: string) => ({ container: { env: [{ name, value }] } });
const database = deployment('db', { container: { image: 'postgres:17' } });

function withPodAnnotations(annotations: any, body: any) {
  Object.assign(body.spec.template.metadata, { annotations });
  return body;
}

test.each([
  runs('psql -h db -f schema.sql'),
  { container: { args: ['--host', 'db.ns.svc'] } },
  runs('until nc -z -w 2 db 5432; do sleep 1; done'),
  runs('echo > /dev/tcp/db/5432'),
  has('DSN', 'shop@tcp(db:3306)/shop'),
  has('CONNECTION', 'Server=db;Database=shop'),
  has('DB_SERVICE', 'db'),
  has('DB', 'db.ns.svc.cluster.local'),
])('a pre-install hook follows the database that it calls by %j', async (pod) => {
  const install = [database, service('db'), hook('pre', job('migrate', pod))];
  const plan = planned(install);
  expect(plan.wave('Deployment/db')).toBeLessThanOrEqual(plan.wave('Job/migrate'));
  expect(await found(install)).toEqual([MAY_HANG]);
});

test('a hook that may store a certificate does not call the database that it names in one', () => {
  const maker = hook('pre', job('tls', { ...has('NAMES', 'db.ns.svc'), ...runsAs('tls') }));
  const plan = planned([database, service('db'), maker, account('tls', '', ['secrets'], ['create'])]);
  expect(plan.inSequence('Job/tls', 'Deployment/db')).toBe(true);
});

const waitsForApi = { initContainers: [{ name: 'wait', image: 'curl', command: ['curl', 'http://api:80'] }] };
const secretClass = { csi: { driver: 'secrets-store.csi.k8s.io', volumeAttributes: { secretProviderClass: 'keys' } } };
const script = configMap('script', { 'run.sh': 'kubectl create secret generic keys' });
const mayCreateSecrets = account('maker', '', ['secrets'], ['create']);
const reader = deployment('web', mountsSecret('keys'));

test.each<[string, any, any, any[]?]>([
  ['the database of a server', database, deployment('web', has('PGHOST', 'db')), [service('db')]],
  [
    'a database in the settings of a Job',
    database,
    job('migrate', readsConfig('settings')),
    [service('db'), configMap('settings', { DB_HOST: 'db' })],
  ],
  ['what an init container calls', deployment('api'), deployment('web', waitsForApi), [service('api')]],
  [
    'a Job whose script makes a Secret',
    job('maker', { ...readsConfig('script'), ...runsAs('maker') }),
    reader,
    [script, mayCreateSecrets, job('other', runsAs('maker'))],
  ],
  ['the only Job that can make a Secret', job('maker', runsAs('maker')), reader, [mayCreateSecrets]],
  [
    'what writes a connection Secret',
    custom('rds.aws.upbound.io/v1beta1', 'Instance', 'main', { writeConnectionSecretToRef: { name: 'keys' } }),
    reader,
  ],
  [
    'a Secrets Store class',
    custom('secrets-store.csi.x-k8s.io/v1', 'SecretProviderClass', 'keys'),
    deployment('web', { volumes: [{ name: 'keys', ...secretClass }] }),
  ],
  [
    'a further network',
    custom('k8s.cni.cncf.io/v1', 'NetworkAttachmentDefinition', 'lan'),
    withPodAnnotations({ 'k8s.v1.cni.cncf.io/networks': 'other, ns/lan@eth1' }, deployment('web')),
  ],
  [
    'the Service of a Rollout',
    service('active'),
    custom('argoproj.io/v1alpha1', 'Rollout', 'web', { strategy: { blueGreen: { activeService: 'active' } } }),
  ],
  [
    'the account of a custom resource',
    object('v1', 'ServiceAccount', 'flow'),
    custom('argoproj.io/v1alpha1', 'Workflow', 'flow', { serviceAccountName: 'flow' }),
  ],
  [
    'a Job that makes the Secret of another',
    job('maker', { ...runs('make keys'), ...runsAs('maker') }),
    job('user', mountsSecret('keys')),
    [mayCreateSecrets],
  ],
  [
    'a database known by its port',
    deployment('orders'),
    deployment('web', has('HOST', 'orders')),
    [service('orders', { ports: [{ port: 5432 }] })],
  ],
  [
    'the maker of a Secret for a pod with no namespace',
    externalSecret('keys'),
    { ...reader, metadata: { name: 'web' } },
  ],
  [
    'the project of an Application',
    custom('argoproj.io/v1alpha1', 'AppProject', 'team', {
      sourceRepos: ['*'],
      destinations: [{ server: '*', namespace: '*' }],
    }),
    childApp('shop', { path: 'shop' }, { project: 'team' }),
    [argoCdSettings],
  ],
  [
    'an operator with wildcard rights',
    deployment('op', runsAs('op')),
    custom('postgresql.cnpg.io/v1', 'Cluster', 'db'),
    [
      account('op', 'postgresql.cnpg.io', ['*'], ['*']),
      {
        ...widgetCrd({ group: 'postgresql.cnpg.io', names: { kind: 'Cluster', plural: 'clusters' } }),
        metadata: { name: 'clusters.postgresql.cnpg.io' },
      },
    ],
  ],
  [
    'the pool whose nodes a pod selects',
    custom('karpenter.sh/v1', 'NodePool', 'gpu', {
      template: {
        metadata: { labels: { pool: 'gpu' } },
        spec: { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'gpu' }, requirements: [] },
      },
    }),
    deployment('web', { nodeSelector: { pool: 'gpu' } }),
  ],
  ['the provisioner of a claim', helmRelease('longhorn'), claim('data', { storageClassName: 'longhorn' })],
  ['an address pool', custom('metallb.io/v1beta1', 'IPAddressPool', 'lan'), service('web', { type: 'LoadBalancer' })],
  ['the Secret of an issuer', externalSecret('keys'), issuer('ca', { ca: { secretName: 'keys' } })],
  [
    'a Secret in the values of a HelmRelease',
    externalSecret('keys'),
    helmRelease('shop', { values: { auth: { existingSecret: 'keys' } } }),
  ],
  [
    'a Secret in the values of an Application',
    externalSecret('keys'),
    childApp('shop', { chart: 'shop', helm: { values: 'auth:\n  existingSecret: keys\n' } }),
    [argoCdSettings],
  ],
])('check warns where %s comes later', async (_, needed, waiting, others = []) => {
  const last = at(2, configMap('last'));
  const causes = async (...pair: any[]) =>
    (await found([...pair, last, ...others])).filter((finding) => finding !== 'warning slow-object-gates');
  expect(await causes(at(1, needed), waiting)).toEqual([MAY_HANG]);
  expect(await causes(needed, at(1, waiting))).toEqual([]);
});

test('a server may come before a front end whose address it is given', async () => {
  const api = deployment('api', has('ORIGIN', 'http://ui:80'));
  expect(await found([api, at(1, deployment('ui')), at(1, service('ui'))])).toEqual([]);
});

test('OpenShift makes the Secret that a Service asks for', async () => {
  const asking = annotated(service('web'), { 'service.beta.openshift.io/serving-cert-secret-name': 'keys' });
  expect(await found([reader, at(1, asking)])).toEqual(['error needs-later-object']);
});

test('post-install Jobs share the wave of a workload whose variables name them', () => {
  const env = [{ name: 'DEPENDENCY_JOBS', value: 'first,second' }];
  const api = deployment('api', { initContainers: [{ name: 'init', image: 'entrypoint', env }] });
  const plan = planned([api, hook('post', job('first')), hook('post', job('second'))]);
  expect(plan.wave('Job/second')).toBeLessThanOrEqual(plan.wave('Deployment/api'));
});

const mounts = (path: string) => ({ volumes: [{ name: 'host', hostPath: { path } }] });
const daemon = (path: string) => ({ ...deployment('far', mounts(path)), kind: 'DaemonSet' });
const beside = {
  requiredDuringSchedulingIgnoredDuringExecution: [
    { topologyKey: 'zone', labelSelector: { matchLabels: { app: 'far' } } },
  ],
};
const elsewhere = (body: any) => inNamespace('away', body);
const scratchVolume = { volumes: [{ name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: claim('a').spec } } }] };
const copier = account('copier', '', ['secrets'], ['create']);

test.each<[string, any, any, any[]?]>([
  ['a release of a network plug-in', elsewhere(helmRelease('flannel')), {}],
  ['a release of a storage driver', elsewhere(helmRelease('aws-ebs-csi-driver')), scratchVolume],
  [
    'a device plug-in',
    elsewhere(daemon('/var/lib/kubelet/device-plugins')),
    { container: { resources: { limits: { 'example.com/gpu': 1 } } } },
  ],
  ['what it must run beside', deployment('far'), { affinity: { podAffinity: beside } }],
  ['its registry', deployment('far'), { container: { image: 'far.ns.svc:5000/guard' } }],
  ['what copies Secrets', deployment('reflector', runsAs('copier')), mountsSecret('copied'), copier],
  [
    'what is behind an alias',
    elsewhere(database),
    has('DB_HOST', 'alias'),
    [elsewhere(service('db')), custom('v1', 'Service', 'alias', { type: 'ExternalName', externalName: 'db.away.svc' })],
  ],
])('a gate takes along %s', (_, needed, pod, others = []) => {
  const ofRelease = (name: string) => (body: any) => labelled(body, { 'app.kubernetes.io/instance': name });
  const guard = webhook('guard', 'example.com', ['widgets'], {}, pod).map(ofRelease('guard'));
  const apart = [needed, deployment('unrelated')].map((body) => ofRelease(body.metadata.name)(body));
  const plan = planned([guard, widgetCrd(), widget('a'), apart, others]);
  expect(plan.wave(labelOf(needed))).toBe(plan.wave('Deployment/guard'));
  expect(plan.inSequence('Deployment/guard', 'Deployment/unrelated')).toBe(true);
});

test('a gate takes along an all-powerful operator whose resource makes its Secret', () => {
  const operator = labelled(deployment('op', runsAs('op')), { 'app.kubernetes.io/instance': 'op' });
  const migration = labelled(hook('pre', job('migrate', mountsSecret('keys'))), {
    'app.kubernetes.io/instance': 'shop',
  });
  const item = custom('onepassword.com/v1', 'OnePasswordItem', 'keys');
  const plan = planned([operator, account('op', '*', ['*'], ['*']), item, migration]);
  expect(plan.wave('Deployment/op')).toBeLessThanOrEqual(plan.wave('Job/migrate'));
});

describe('in a chart that gives only some objects their namespace', () => {
  const unplaced = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: undefined } });

  test('a hook finds its database', () => {
    const plan = planned([database, service('db'), unplaced(hook('pre', job('migrate', has('DB_HOST', 'db'))))]);
    expect(plan.wave('Deployment/db')).toBeLessThanOrEqual(plan.wave('Job/migrate'));
  });

  test('a resource finds the operator of one namespace', () => {
    const [user, role, binding] = account('op', 'example.com', ['widgets'], ['update']);
    const rights = [user, role, inNamespace('ns', { ...binding, kind: 'RoleBinding' })];
    const plan = planned([rights, deployment('op', runsAs('op')), widgetCrd(), unplaced(widget('a'))]);
    expect(plan.reason('Widget/a')).toContain('Deployment/ns/op');
  });
});

describe('a store that waits for a person', () => {
  const body = deployment('safe');
  const safe = { ...body, kind: 'StatefulSet', spec: { ...body.spec, updateStrategy: { type: 'OnDelete' } } };
  const store = [safe, service('safe')].map(elsewhere);
  const calls = has('ADDRESS', 'http://safe.away:8200');
  const [configuration, ...backend] = webhook('agent', '', ['pods'], { failurePolicy: 'Ignore' }, calls);
  const injector = [{ ...configuration, kind: 'MutatingWebhookConfiguration' }, ...backend];

  test.each([
    ['calls it', job('migrate', calls)],
    ['has its agent injected', withPodAnnotations({ 'example.com/inject': 'true' }, job('migrate'))],
  ])('is not behind a hook that %s', (_, migration) => {
    const plan = planned([store, injector, hook('pre', migration)]);
    expect(plan.wave('StatefulSet/safe')).toBeLessThanOrEqual(plan.wave('Job/migrate'));
  });

  test('is not made a gate by its injector alone', () => {
    const user = withPodAnnotations({ 'example.com/inject': 'true' }, deployment('user'));
    expect(planned([store, injector, user]).inSequence('Deployment/agent', 'StatefulSet/safe')).toBe(true);
  });
});

test('a resource that is a gate has the claim that it names', () => {
  const machine = custom('kubevirt.io/v1', 'VirtualMachine', 'a', { disk: { claimName: 'disk' } });
  expect(planned([at(-300, machine), claim('disk')]).wave('PersistentVolumeClaim/disk')).toBe(-300);
});

const rule = custom('monitoring.coreos.com/v1', 'PrometheusRule', 'alerts');
const template = { metadata: {}, spec: childApp('a', { chart: 'kube-prometheus-stack' }).spec };

test.each<[string, any, any]>([
  ['an overlay', childApp('a', { path: 'infra/kube-prometheus-stack/overlays/eu' }), rule],
  ['an ApplicationSet', custom('argoproj.io/v1alpha1', 'ApplicationSet', 'a', { generators: [], template }), rule],
  ['a chart with a short name', helmRelease('s3-chart'), custom('s3.services.k8s.aws/v1', 'Bucket', 'a')],
  [
    'a chart that only its release names',
    { ...helmRelease('operator'), metadata: { name: 'minio-operator', namespace: 'ns' } },
    custom('minio.min.io/v2', 'Tenant', 'a'),
  ],
  [
    'a ClusterExtension',
    custom('olm.operatorframework.io/v1', 'ClusterExtension', 'a', { source: { catalog: { packageName: 'quay' } } }),
    custom('quay.redhat.com/v1', 'QuayRegistry', 'a'),
  ],
  [
    'a template of a whole CRD',
    custom('platform.kratix.io/v1alpha1', 'Promise', 'a', { api: widgetCrd() }),
    widget('a'),
  ],
  [
    'an all-powerful Job that applies some',
    job('a', { ...runs('kubectl apply -f crds/'), ...runsAs('admin') }),
    widget('a'),
  ],
])('%s brings CRDs', async (_, provider, resource) => {
  const others = [argoCdSettings, ...account('admin', '*', ['*'], ['*'])];
  expect(planned([others, provider, resource]).inSequence(labelOf(provider), labelOf(resource))).toBe(true);
  expect(await found([others, provider, at(1, resource)])).toEqual(['warning missing-skip-dry-run']);
});

describe('a workload that may create CRDs', () => {
  const crds = { apiGroups: ['apiextensions.k8s.io'], resources: ['customresourcedefinitions'], verbs: ['create'] };

  test('is not the source of a well-known kind that it makes for itself', async () => {
    const client = account('client', 'networking.istio.io', ['gateways'], ['create', 'update'], [crds]);
    const gateway = custom('networking.istio.io/v1', 'Gateway', 'a');
    expect(await found([client, deployment('istio-webhook', runsAs('client')), gateway])).toEqual([]);
  });

  test('is not named where a template defines the kind', async () => {
    const spec = { crd: { spec: { names: { kind: 'Owner' } } } };
    const [{ cause }] = await checked([
      account('audit', 'constraints.gatekeeper.sh', ['*'], ['update'], [crds]),
      deployment('audit', runsAs('audit')),
      custom('templates.gatekeeper.sh/v1', 'ConstraintTemplate', 'owner', spec),
      custom('constraints.gatekeeper.sh/v1beta1', 'Owner', 'all'),
    ]);
    expect(cause).toMatch(/comes from ConstraintTemplate\S+owner( \(wave 0\)$|,)/);
  });
});

test('a release of a mesh is ready before the pods that ask for it, and has its chart of CRDs', async () => {
  const install = [
    helmRelease('istiod'),
    helmRelease('istio-base'),
    labelled(namespace('shop'), { 'istio-injection': 'enabled' }),
    inNamespace('shop', deployment('web')),
    deployment('plain'),
  ];
  const plan = planned(install);
  expect(plan.inSequence('HelmRelease/istiod', 'Deployment/web')).toBe(true);
  expect(plan.wave('HelmRelease/istio-base')).toBe(plan.wave('HelmRelease/istiod'));
  expect(await found(install)).toEqual(['warning sidecar-not-injected']);
});

test('a pod asks for an injector through its account', async () => {
  const entry = { name: 'pod-identity-webhook.amazonaws.com', failurePolicy: 'Ignore' };
  const [configuration, ...backend] = webhook('identity', '', ['pods'], entry);
  const asking = annotated(object('v1', 'ServiceAccount', 'web'), { 'eks.amazonaws.com/role-arn': 'arn' });
  const injector = [{ ...configuration, kind: 'MutatingWebhookConfiguration' }, ...backend];
  expect(await found([injector, asking, deployment('web', runsAs('web'))])).toEqual(['warning sidecar-not-injected']);
});

describe('a release whose values ask for a ServiceMonitor', () => {
  const monitoring = helmRelease('kube-prometheus-stack');
  const values = (enabled: boolean) => ({ values: { metrics: { serviceMonitor: { enabled } } } });

  test('waits for the release that brings its CRD', async () => {
    const install = [monitoring, helmRelease('shop', values(true))];
    expect(planned(install).inSequence(labelOf(monitoring), 'HelmRelease/shop')).toBe(true);
    expect(await found(install)).toEqual([MAY_HANG]);
    expect(await found([monitoring, helmRelease('shop', values(false))])).toEqual([]);
  });

  test('takes that release along if monitoring may need it in turn', () => {
    const plan = planned([monitoring, helmRelease('cert-manager', values(true)), issuer('a')]);
    expect(plan.wave(labelOf(monitoring))).toBe(plan.wave('HelmRelease/cert-manager'));
  });
});
