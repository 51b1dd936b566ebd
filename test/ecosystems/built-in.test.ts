import {
  account,
  annotated,
  at,
  certificate,
  clusterObject,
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
  secret,
  service,
  webhook,
  widget,
  widgetCrd,
} from '../support/objects';
import {
  checked,
  childApp,
  CREATES_CRDS,
  custom,
  externalSecret,
  found,
  helmRelease,
  inNamespace,
  labelOf,
  monitor,
  runsAs,
  subscription,
  SYNC_OPTIONS,
} from './helpers';

/** Whether pinning `needed` far ahead takes `waiting` with it, which only an edge can do. */
const follows = (needed: any, waiting: any, others: any[] = []) =>
  planned([at(-300, waiting), needed, ...others]).wave(labelOf(needed)) <= -300;

describe.each<[string, any]>([
  ['db', externalSecret('x', { target: { name: 'db' } })],
  ['db', custom('bitnami.com/v1alpha1', 'SealedSecret', 'db', { encryptedData: {} })],
  [
    'db',
    custom('isindir.github.com/v1alpha3', 'SopsSecret', 'x', { secretTemplates: [{ name: 'a' }, { name: 'db' }] }),
  ],
  [
    'db',
    custom('secrets.hashicorp.com/v1beta1', 'VaultStaticSecret', 'x', { destination: { name: 'db', create: true } }),
  ],
  ['db-app', custom('postgresql.cnpg.io/v1', 'Cluster', 'db')],
  [
    'shop.db.credentials.postgresql.acid.zalan.do',
    custom('acid.zalan.do/v1', 'postgresql', 'db', { users: { shop: [] } }),
  ],
  ['rook-ceph-object-user-s3-shop', custom('ceph.rook.io/v1', 'CephObjectStoreUser', 'shop', { store: 's3' })],
])('the Secret %s (%#)', (name, maker) => {
  const reader = deployment('a', mountsSecret(name));

  test('is made no later than its reader', () => expect(follows(maker, reader)).toBe(true));

  test('is an error to make later', async () => {
    expect(await found([reader, at(1, maker)])).toEqual(['error needs-later-object']);
    expect(await found([reader, maker])).toEqual([]);
  });
});

test('an ExternalSecret that only merges into a Secret is not taken for its maker', async () => {
  const merging = externalSecret('db', { target: { creationPolicy: 'Merge' } });
  expect(await found([deployment('a', mountsSecret('db')), at(1, merging)])).toEqual([]);
});

test('a guess at the maker of a Secret is a warning', async () => {
  const database = custom('example.com/v1', 'Database', 'orders', { login: { secretName: 'dsn' } });
  expect(await found([deployment('a', mountsSecret('dsn')), at(1, database)])).toEqual(['warning needs-later-object']);
  // What we know to make nothing is often named like its application.
  expect(await found([deployment('a', mountsSecret('web-token')), at(1, monitor)])).toEqual([]);
});

describe.each<[string, any, any, any[]?]>([
  [
    'a ClusterSecretStore, from another namespace',
    inNamespace(
      'other',
      custom('external-secrets.io/v1', 'ClusterSecretStore', 'vault', { provider: { fake: { data: [] } } }),
    ),
    externalSecret('x', { secretStoreRef: { kind: 'ClusterSecretStore', name: 'vault' } }),
  ],
  [
    'the server behind a secret store',
    deployment('vault'),
    custom('external-secrets.io/v1', 'SecretStore', 'x', { provider: { vault: { server: 'http://vault.ns:8200' } } }),
    [service('vault')],
  ],
  [
    'the Kafka in a label',
    custom('kafka.strimzi.io/v1', 'Kafka', 'events'),
    labelled(custom('kafka.strimzi.io/v1', 'KafkaTopic', 'x'), { 'strimzi.io/cluster': 'events' }),
  ],
  ['what a HelmRelease depends on', helmRelease('db'), helmRelease('shop', { dependsOn: [{ name: 'db' }] })],
  [
    'the OperatorGroup of a Subscription',
    custom('operators.coreos.com/v1', 'OperatorGroup', 'x'),
    subscription('gizmo'),
  ],
  [
    'the maker of a Secret that a resource reads',
    externalSecret('key'),
    custom('example.com/v1', 'Job', 'x', { tokenSecretRef: { name: 'key' } }),
  ],
  [
    'the ConfigMap of a Knative Service',
    configMap('c'),
    custom('serving.knative.dev/v1', 'Service', 'x', deployment('x', readsConfig('c')).spec),
  ],
  [
    'the Secret of a CloneSet',
    secret('key'),
    custom('apps.kruise.io/v1alpha1', 'CloneSet', 'x', deployment('x', mountsSecret('key')).spec),
  ],
  ['a node pool', clusterObject('karpenter.sh/v1', 'NodePool', 'x'), deployment('a')],
  [
    'the Application that makes a namespace',
    inNamespace(
      'argocd',
      childApp(
        'x',
        { path: 'x' },
        { destination: { name: 'in-cluster', namespace: 'ns' }, syncPolicy: { syncOptions: ['CreateNamespace=true'] } },
      ),
    ),
    secret('key'),
  ],
])('%s', (_, needed, waiting, others = []) => {
  test('comes no later than what needs it', () => expect(follows(needed, waiting, others)).toBe(true));
});

test('a secret store that a gate needs takes along the release of its server', () => {
  const store = custom('external-secrets.io/v1', 'SecretStore', 'vault', {
    provider: { vault: { server: 'http://vault.safe:8200' } },
  });
  const server = inNamespace('flux', helmRelease('vault', { targetNamespace: 'safe' }));
  const plan = planned([helmRelease('kube-prometheus-stack'), monitor, externalSecret('admin'), store, server]);
  expect(plan.wave('HelmRelease/vault')).toBeLessThanOrEqual(plan.wave('HelmRelease/kube-prometheus-stack'));
});

test('a CRD that an operand may bring is not asked for before that operand', () => {
  const operand = custom('kiali.io/v1alpha1', 'Kiali', 'main');
  const plan = planned([subscription('kiali'), operand, widget('a'), inNamespace('shop', deployment('a'))]);
  expect(plan.wave('Widget/a')).toBeGreaterThanOrEqual(plan.wave('Kiali/main'));
});

test('check warns of a resource with a health check that names a later Secret', async () => {
  const handler = custom('openfaas.com/v1', 'Function', 'resize', { secrets: ['key'] });
  expect(await found([handler, at(1, secret('key'))])).toEqual(['warning needs-later-object']);
});

test('a policy does not follow what it guards', () => {
  const policy = custom('example.com/v1', 'Policy', 'x', { targetRef: { kind: 'Widget', name: 'a' } });
  expect(follows(widget('a'), policy)).toBe(false);
});

describe('an injector that fails open', () => {
  const injector = (name: string, entry: any = {}) => {
    const [configuration, ...parts] = webhook('injector', '', ['pods'], { name, failurePolicy: 'Ignore', ...entry });
    return [{ ...configuration, kind: 'MutatingWebhookConfiguration' }, ...parts];
  };
  const app = (metadata: any = {}) => {
    const body = inNamespace('shop', deployment('app'));
    Object.assign(body.spec.template.metadata, metadata);
    return body;
  };
  const linkerd = injector('linkerd-proxy-injector.linkerd.io');
  const meshed = annotated(namespace('shop'), { 'linkerd.io/inject': 'enabled' });
  const byLabel = injector('x.example.com', { namespaceSelector: { matchLabels: { mesh: 'on' } } });

  test.each<[string, boolean, any[]]>([
    [
      'asks in its own annotation',
      true,
      [injector('mpod.kb.io'), app({ annotations: { 'sidecar.opentelemetry.io/inject': 'true' } })],
    ],
    ['is in a namespace that asks', true, [linkerd, meshed, app()]],
    ['is in a namespace that the webhook selects', true, [byLabel, labelled(namespace('shop'), { mesh: 'on' }), app()]],
    [
      'asks in the domain of a webhook that we do not know',
      true,
      [injector('pods.acme.test'), app({ annotations: { 'mesh.acme.test/inject': 'true' } })],
    ],
    ['declines', false, [linkerd, meshed, app({ annotations: { 'linkerd.io/inject': 'disabled' } })]],
    ['says nothing', false, [linkerd, app()]],
    ['asks another injector', false, [linkerd, app({ annotations: { 'dapr.io/enabled': 'true' } })]],
    ['is in a namespace that the webhook does not select', false, [byLabel, namespace('shop'), app()]],
  ])('a pod that %s: waits is %s', async (_, waits, bodies) => {
    expect(follows(bodies[0][2], bodies.at(-1), [bodies[0].slice(0, 2), ...bodies.slice(1, -1)])).toBe(waits);
    expect(planned(bodies).warnings).toEqual([]);
    expect(await found(bodies)).toEqual(waits ? ['warning sidecar-not-injected'] : []);
  });
});

describe('an operator', () => {
  const operator = (container: any = {}) => deployment('op', { ...runsAs('op'), container });
  const rights = [widgetCrd(), account('op', 'example.com', ['widgets', 'widgets/status'], ['create', 'update'])];
  const ofRelease = (body: any) => labelled(body, { 'app.kubernetes.io/instance': 'op' });

  test('is no gate for its resources, which follow it', () => {
    const plan = planned([...rights, operator(), widget('main')]);
    expect(plan.labels.slice(-2)).toEqual(['Deployment/op', 'Widget/main']);
    expect(['Deployment/op', 'Widget/main'].map(plan.wave)).toEqual([100, 100]);
  });

  test('is a gate where the facts say so, and then only for the resources of other releases', () => {
    const granted = account('op', 'kyverno.io', ['clusterpolicies/status'], ['update']);
    const policy = { apiVersion: 'kyverno.io/v1', kind: 'ClusterPolicy', metadata: { name: 'a' } };
    const isAwaited = (body: any) =>
      planned([granted, ofRelease(operator()), body]).inSequence('Deployment/op', 'ClusterPolicy/a');
    expect([policy, ofRelease(policy)].map(isAwaited)).toEqual([true, false]);
  });

  test('that shares a wave with a resource is pruned after it by Argo CD', () => {
    const optionsOf = (...bodies: any[]) =>
      planned([...rights, operator(), ...bodies]).manifest('Deployment/op').metadata.annotations[
        'argocd.argoproj.io/sync-options'
      ];
    expect([optionsOf(widget('a')), optionsOf()]).toEqual(['PruneLast=true', undefined]);
  });

  test('is told from a client by its right to the status', () => {
    const client = [deployment('client', runsAs('client')), account('client', 'example.com', ['widgets'], ['create'])];
    expect(follows(client[0], widget('a'), [...rights, operator(), client[1]])).toBe(false);
    expect(follows(operator(), widget('a'), [...rights, ...client])).toBe(true);
  });

  test('of its own kinds is not taken to install those of a project that it merely uses', async () => {
    const rules = account('op', 'monitoring.coreos.com', ['*'], ['*'], [CREATES_CRDS]);
    expect(await found([operator(), rules, monitor])).toEqual([]);
  });

  test('that names an issuer as its default does not need it to start', () => {
    const controller = [
      operator({ args: ['--default-issuer-name=self'] }),
      account('op', 'cert-manager.io', ['issuers/status'], ['update']),
    ];
    expect(follows(issuer('self'), controller[0], [controller[1], certificate('a', 'self')])).toBe(false);
  });
});

test('a later binding is an error only where it is all that an account of the install has', async () => {
  const [serviceAccount, role, binding] = account('ci', '', ['pods'], ['get']);
  const late = [job('a', runsAs('ci')), role, at(1, binding)];
  expect(await found([late, serviceAccount])).toEqual(['error needs-later-object']);
  expect(await found([late, serviceAccount, { ...binding, metadata: { name: 'more' } }])).toEqual([
    'warning needs-later-object',
  ]);
  expect(await found(late)).toEqual([]);
});

test('many Jobs on one account with many bindings still get them all first', async () => {
  const names = Array.from({ length: 10 }, (_, i) => `n${i}`);
  const bindings = names.map((name) => ({ ...account('ci', '', [], [])[2], metadata: { name } }));
  const jobs = names.map((name) => job(name, runsAs('ci')));
  const findings = await checked([jobs, account('ci', '', [], [])[0], bindings.slice(1), at(1, bindings[0])]);
  expect(findings.map(({ cause }) => cause)).toEqual(names.map(() => expect.stringContaining('ClusterRoleBinding/n0')));
});

describe('what Argo CD or the API server would not take', () => {
  const endpoints = object('v1', 'Endpoints', 'db');
  const env = ['1', '2'].map((value) => ({ name: 'MODE', value }));
  const repeating = deployment('a', { container: { env } });
  const ports = (...protocols: string[]) =>
    deployment('a', { container: { ports: protocols.map((protocol) => ({ containerPort: 53, protocol })) } });
  const generatedHook = (length: number) =>
    annotated(
      { ...job('a'), metadata: { generateName: 'a'.repeat(length) } },
      { 'argocd.argoproj.io/hook': 'PreSync' },
    );
  const hook = (type: string) => annotated(secret('key'), { 'helm.sh/hook': type });

  test.each<[string, any[], string[]]>([
    ['Endpoints', [endpoints], ['warning excluded-kind']],
    [
      'an EndpointSlice',
      [object('discovery.k8s.io/v1', 'EndpointSlice', 'db', { addressType: 'IPv4' })],
      ['warning excluded-kind'],
    ],
    [
      'Endpoints that argocd-cm lets in',
      [endpoints, configMap('argocd-cm', { 'resource.exclusions': '- kinds: [Lease]' })],
      [],
    ],
    ['a repeated variable', [repeating], ['warning repeated-entry']],
    [
      'one under server-side apply',
      [annotated(repeating, { [SYNC_OPTIONS]: 'ServerSideApply=true' })],
      ['error repeated-entry'],
    ],
    ['a repeated port', [ports('TCP', 'TCP')], ['warning repeated-entry']],
    ['one port with two protocols', [ports('TCP', 'UDP')], []],
    ['a long generateName', [{ ...job('a'), metadata: { generateName: `${'a'.repeat(70)}-` } }], []],
    ['the longest generateName of a hook', [generatedHook(37), configMap('a')], []],
    ['a longer one', [generatedHook(38), configMap('a')], ['warning long-hook-name']],
    ['a hook named like an object', [secret('key'), hook('pre-install,pre-upgrade')], ['warning duplicate-object']],
    ['a test hook named like an object', [secret('key'), hook('test')], []],
    [
      'one hook twice',
      [hook('pre-install,pre-upgrade'), hook('pre-install,pre-upgrade'), configMap('a')],
      ['error duplicate-object'],
    ],
  ])('%s', async (_, bodies, expected) => expect(await found(bodies)).toEqual(expected));
});
