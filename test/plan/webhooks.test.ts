import {
  account,
  annotated,
  at,
  certificate,
  configMap,
  deployment,
  ingress,
  issuer,
  job,
  labelled,
  mountsSecret,
  namespace,
  object,
  planned,
  service,
  webhook,
  webhookConfiguration,
  widget,
  widgetCrd,
} from '../support/objects';

const CONFIGURATION = 'ValidatingWebhookConfiguration';
const certManager = webhook('cm', 'cert-manager.io', ['*/*']);

test('what a webhook intercepts waits for it, and its configuration stays with its backend', () => {
  const plan = planned([widget('a'), configMap('unrelated'), webhook('hook', 'example.com', ['widgets'])]);
  expect(plan.inSequence('Deployment/hook', 'Widget/a')).toBe(true);
  expect(plan.wave(`${CONFIGURATION}/hook`)).toBe(plan.wave('Deployment/hook'));
  expect(plan.wave('ConfigMap/unrelated')).toBe(0);
  expect(plan.reason('Widget/a')).toBe(
    'waits for Deployment/ns/hook: the webhook hook must answer before it is admitted',
  );
});

test.each([
  ['fails open', { failurePolicy: 'Ignore' }],
  [
    'hears only of updates',
    { rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['UPDATE'], resources: ['*'] }] },
  ],
  ['wants another label', { objectSelector: { matchLabels: { checked: 'yes' } } }],
  [
    'exempts the namespace',
    {
      namespaceSelector: {
        matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['ns'] }],
      },
    },
  ],
  [
    'is for cluster-scoped objects',
    { rules: [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['widgets'], scope: 'Cluster' }] },
  ],
])('a webhook that %s holds nothing back', (_, entry) => {
  expect(planned([widget('a'), webhook('hook', 'example.com', ['widgets'], entry)]).wave('Widget/a')).toBe(0);
});

test('a webhook on pods holds back the workloads in the namespaces that it selects', () => {
  const meshed = { ...deployment('a'), metadata: { name: 'a', namespace: 'meshed' } };
  const plan = planned([
    labelled(namespace('meshed'), { mesh: 'on' }),
    meshed,
    deployment('b'),
    webhook('mesh', '', ['pods'], { namespaceSelector: { matchLabels: { mesh: 'on' } } }),
  ]);
  expect(plan.inSequence('Deployment/mesh', 'Deployment/a')).toBe(true);
  expect(plan.reason('Deployment/a')).toContain('webhook mesh');
  expect(plan.reason('Deployment/b')).toBeUndefined();
});

test('workloads follow the Services of their namespace when a webhook delays those', () => {
  const elsewhere = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: 'shop' } });
  const shop = [service('api'), deployment('client')].map(elsewhere);
  const plan = planned([webhook('lb', '', ['services']), at(500, shop[0]), shop[1]]);
  expect(plan.inSequence('Deployment/lb', 'Service/api')).toBe(true);
  expect(plan.wave('Deployment/client')).toBeGreaterThanOrEqual(plan.wave('Service/api'));
});

test('a webhook on everything comes after its own backend, and does not gate the first wave', () => {
  const plan = planned([namespace('ns'), configMap('a'), webhook('policy', '*', ['*'])]);
  expect(plan.inSequence('Namespace/ns', 'Deployment/policy', `${CONFIGURATION}/policy`, 'ConfigMap/a')).toBe(true);
  expect(plan.wave('Service/policy')).toBe(plan.wave('Deployment/policy'));
});

test('a webhook on everything whose certificate comes from cert-manager lets cert-manager go first', () => {
  const plan = planned([
    certManager,
    issuer('self'),
    certificate('tls', 'self'),
    webhook('policy', '*', ['*'], {}, mountsSecret('tls')),
    configMap('a'),
  ]);
  expect(
    plan.inSequence(
      'Deployment/cm',
      'Issuer/self',
      'Certificate/tls',
      'Deployment/policy',
      `${CONFIGURATION}/policy`,
      'ConfigMap/a',
    ),
  ).toBe(true);
  expect(plan.warnings).toEqual([]);
});

test('two webhooks that intercept each other go one after the other', () => {
  const plan = planned([webhook('b', '', ['pods']), webhook('a', '', ['pods'])]);
  const [first, second] = ['a', 'b'].sort((x, y) => plan.wave(`Deployment/${x}`) - plan.wave(`Deployment/${y}`));
  expect(
    plan.inSequence(
      `Deployment/${first}`,
      `${CONFIGURATION}/${first}`,
      `Deployment/${second}`,
      `${CONFIGURATION}/${second}`,
    ),
  ).toBe(true);
});

test('many webhooks with the same rules start together, and come into force together', () => {
  const names = [...'abcdefghijkl'];
  const plan = planned([...names.map((name) => webhook(name, '*', ['*'])), configMap('a')]);
  for (const name of names) {
    expect(plan.inSequence('Deployment/a', `${CONFIGURATION}/${name}`, 'ConfigMap/a')).toBe(true);
    expect(plan.wave(`Deployment/${name}`)).toBe(plan.wave('Deployment/a'));
  }
});

test("among many tenants' webhooks, only what one of them selects is held back", () => {
  const selecting = (name: string) => ({
    objectSelector: { matchExpressions: [{ key: 'tenant', operator: 'In', values: ['x', name] }] },
  });
  const webhooks = [...'abcdefghijkl'].map((name) => webhook(name, 'example.com', ['widgets'], selecting(name)));
  const plan = planned([
    ...webhooks,
    labelled(widget('mine'), { tenant: 'k' }),
    labelled(widget('free'), { tenant: 'z' }),
  ]);
  expect(plan.inSequence('Deployment/k', 'Widget/mine')).toBe(true);
  expect(plan.wave('Widget/free')).toBe(0);
});

test('a post-install check Job gates what the webhook intercepts, after the CA injector', () => {
  const [configuration, ...backend] = certManager;
  const watches = { apiGroups: ['cert-manager.io'], resources: ['certificates'], verbs: ['watch'] };
  const plan = planned([
    annotated(configuration, { 'cert-manager.io/inject-ca-from-secret': 'ns/made-at-run-time' }),
    backend,
    issuer('self'),
    annotated(deployment('injector', { serviceAccountName: 'injector' }), { 'argocd.argoproj.io/sync-wave': '4' }),
    account('injector', 'admissionregistration.k8s.io', ['validatingwebhookconfigurations'], ['update'], [watches]),
    annotated(job('check', { serviceAccountName: 'check' }), { 'argocd.argoproj.io/hook': 'Sync' }),
    account('check', 'cert-manager.io', ['certificaterequests'], ['create']),
  ]);
  expect(plan.inSequence('Deployment/injector', 'Job/check', 'Issuer/self')).toBe(true);
});

test('Jobs that make the serving Secret and patch the configuration neither deadlock nor let an Ingress in early', () => {
  const vanishing = { ttlSecondsAfterFinished: 0 };
  const plan = planned([
    webhook('controller', 'networking.k8s.io', ['ingresses'], {}, mountsSecret('serving')),
    ingress('shop'),
    job('create', { serviceAccountName: 'admission', container: { args: ['--secret-name=serving'] } }, vanishing),
    annotated(
      job('patch', { serviceAccountName: 'admission', container: { args: ['--webhook-name=controller'] } }, vanishing),
      { 'argocd.argoproj.io/sync-wave': '200' },
    ),
    account(
      'admission',
      '',
      ['secrets'],
      ['create'],
      [
        {
          apiGroups: ['admissionregistration.k8s.io'],
          resources: ['validatingwebhookconfigurations'],
          verbs: ['update'],
        },
      ],
    ),
  ]);
  expect(plan.wave('Job/create')).toBe(plan.wave('Deployment/controller'));
  expect(plan.inSequence(`${CONFIGURATION}/controller`, 'Job/patch', 'Ingress/shop')).toBe(true);
  expect(plan.reason('Ingress/shop')).toContain('Job/ns/patch');
});

test('a Job that patches a configuration is never before it', () => {
  const plan = planned([
    annotated(webhookConfiguration('hook', 'x.io', ['xs']), { 'argocd.argoproj.io/sync-wave': '5' }),
    job('patch', { serviceAccountName: 'patch', container: { args: ['--webhook-name=hook'] } }),
    account('patch', 'admissionregistration.k8s.io', ['validatingwebhookconfigurations'], ['update']),
  ]);
  expect(plan.wave('Job/patch')).toBeGreaterThanOrEqual(5);
});

test('a CRD with a conversion webhook comes first, and its resources wait for the backend', () => {
  const crd = annotated(
    widgetCrd({
      conversion: {
        strategy: 'Webhook',
        webhook: { conversionReviewVersions: ['v1'], clientConfig: { service: { name: 'op', namespace: 'ns' } } },
      },
    }),
    { 'cert-manager.io/inject-ca-from': 'ns/tls' },
  );
  const plan = planned([
    crd,
    widget('a'),
    service('op'),
    deployment('op', { serviceAccountName: 'op', ...mountsSecret('tls') }),
    account('op', 'example.com', ['widgets'], ['get']),
    issuer('self'),
    certificate('tls', 'self'),
  ]);
  expect(
    plan.inSequence(
      'CustomResourceDefinition/widgets.example.com',
      'Issuer/self',
      'Certificate/tls',
      'Deployment/op',
      'Widget/a',
    ),
  ).toBe(true);
});

test('a chain of issuers behind an APIService takes one wave per link', () => {
  const api = annotated(
    object('apiregistration.k8s.io/v1', 'APIService', 'v1.x.io', {
      spec: {
        group: 'x.io',
        version: 'v1',
        groupPriorityMinimum: 1,
        versionPriority: 1,
        service: { name: 'api', namespace: 'ns' },
      },
    }),
    { 'cert-manager.io/inject-ca-from': 'ns/tls' },
  );
  const plan = planned([
    api,
    service('api'),
    deployment('api', mountsSecret('tls')),
    certificate('tls', 'ca'),
    issuer('ca', { ca: { secretName: 'root' } }),
    certificate('root', 'self'),
    issuer('self'),
    certManager,
  ]);
  const chain = ['Deployment/cm', 'Issuer/self', 'Certificate/root', 'Issuer/ca', 'Certificate/tls', 'Deployment/api'];
  expect(chain.map(plan.wave)).toEqual([0, 1, 2, 3, 4, 100]);
  expect(plan.wave('APIService/v1.x.io')).toBe(100);
});

test.each([
  ['its own labels', 'deployments', { matchLabels: { tier: 'front' } }],
  ["its pods' labels", 'pods', { matchExpressions: [{ key: 'app', operator: 'In', values: ['b'] }] }],
])('among neighbours of one kind, a webhook holds back only the one that it selects by %s', (_, plural, selector) => {
  const plan = planned([
    ...['a', 'b', 'c'].map((name) => labelled(deployment(name), { tier: name === 'b' ? 'front' : 'back' })),
    webhook('hook', '*', [plural], { objectSelector: selector }),
  ]);
  const isHeld = (name: string) => /webhook hook must answer/.test(plan.reason(`Deployment/${name}`) ?? '');
  expect(['a', 'b', 'c'].filter(isHeld)).toEqual(['b']);
});
