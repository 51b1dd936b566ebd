import { ApiObject } from 'cdk8s';
import { Traefik, WaveChart, Waves } from 'cdk8s-waves';
import fc from 'fast-check';
import { accepted, installs, label, needsOf, somePins } from '../support/installs';
import {
  annotated,
  apiService,
  at,
  certificate,
  clusterObject,
  configMap,
  deployment,
  ingress,
  issuer,
  job,
  labelled,
  mountsSecret,
  namespace,
  object,
  readsConfig,
  secret,
  service,
  webhook,
  widget,
  widgetCrd,
} from '../support/objects';
import { appOf, Charts, synth, Written, written } from './support';

const NS = namespace('ns');
const ofRelease = (name: string, body: any) => labelled(body, { 'app.kubernetes.io/instance': name });
const migration = (name: string) =>
  ofRelease(name, annotated(job(`${name}-migrate`), { 'helm.sh/hook': 'pre-install,pre-upgrade' }));
const helmRelease = (name: string, spec: any = {}) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { interval: '1h', chart: { spec: { chart: name, sourceRef: { kind: 'HelmRepository', name } } }, ...spec },
  });

test('a chart is one Kustomization where Flux orders it by itself', () => {
  const out = synth({ shop: [NS, widgetCrd(), widget('a'), configMap('a'), deployment('a', readsConfig('a'))] });

  expect(out.names).toEqual(['root-shop', 'root.prune']);
  expect(out.named('root-shop').spec.healthChecks).toBeUndefined();
  expect(out.children.map(({ spec }) => spec.dependsOn[0])).toEqual([{ name: 'root' }, { name: 'root' }]);
  expect(out.root.spec.wait).toBeUndefined();
});

test('what a webhook intercepts waits for its backend, and what needs only the namespace does not', () => {
  const out = synth({
    operator: [NS, widgetCrd(), webhook('hook', 'example.com', ['widgets'])],
    shop: [widget('a')],
    blog: [deployment('blog')],
  });

  expect(out.awaitedBy('Widget/a')).toEqual(['Deployment/hook']);
  expect(out.isAfter('Widget/a', 'ValidatingWebhookConfiguration/hook')).toBe(true);
  expect(out.isAfter('Deployment/blog', 'Namespace/ns')).toBe(true);
  expect(out.awaitedBy('Deployment/blog')).toEqual([]);
});

test('two applications of one chart each wait for their own migration alone', () => {
  const out = synth({ all: [NS, ...['a', 'b'].map((name) => [migration(name), ofRelease(name, deployment(name))])] });

  expect(out.awaitedBy('Deployment/a')).toEqual(['Job/a-migrate']);
  expect(out.awaitedBy('Deployment/b')).toEqual(['Job/b-migrate']);
});

test('what a gate may need unseen is not held back by it', () => {
  const out = synth({
    operator: [NS, widgetCrd(), webhook('hook', 'example.com', ['widgets'])],
    settings: [widget('a'), secret('licence')],
  });

  expect(out.awaitedBy('Secret/licence')).toEqual([]);
});

describe('an application with a resource that waits', () => {
  const inShop = (body: any) => ({ ...body, metadata: { ...body.metadata, namespace: 'shop' } });
  const shopWith = (body: any) => [namespace('shop'), ...[body, deployment('shop'), service('shop')].map(inShop)];
  const ofShop = (out: Written) => out.names.filter((name) => name.includes('shop'));
  const certManager = (values = {}) => [NS, helmRelease('cert-manager', { values })];

  test('starts without it, since the gate may call the application unseen', () => {
    const out = synth({
      operator: [NS, widgetCrd(), webhook('hook', 'example.com', ['widgets'])],
      shop: shopWith(widget('a')),
    });

    expect(out.awaitedBy('Deployment/shop')).toEqual([]);
    expect(out.awaitedBy('Service/shop')).toEqual([]);
    expect(out.applierOf('Deployment/shop').metadata.name).toBe('root-shop');
  });

  test('is one Kustomization where the gate is known to need none of it', () => {
    expect(ofShop(synth({ platform: certManager(), shop: shopWith(issuer('a')) }))).toEqual(['root-shop']);
  });

  test.each([
    ['takes its image from elsewhere', { image: { repository: 'registry.example.com/cert-manager' } }],
    ['names its namespace', { http_proxy: 'http://proxy.shop.svc:3128' }],
  ])('starts without it where such a gate %s', (_, values) => {
    expect(synth({ platform: certManager(values), shop: shopWith(issuer('a')) }).awaitedBy('Deployment/shop')).toEqual(
      [],
    );
  });

  test('may be the authority that signs its own route', () => {
    const vault = { server: 'https://vault.example.com', path: 'pki', auth: { tokenSecretRef: { name: 'token' } } };
    const route = annotated(ingress('shop', { tls: [{ hosts: ['a.example.com'], secretName: 'tls' }] }), {
      'cert-manager.io/issuer': 'vault',
    });
    const out = synth({ issuers: [inShop({ ...issuer('vault'), spec: { vault } })], shop: shopWith(route) });

    expect(out.isAfter('Ingress/shop', 'Issuer/vault')).toBe(true);
    expect(out.awaitedBy('Deployment/shop')).toEqual([]);
  });
});

test('what cert-manager brings up by itself takes no step, and pods wait for the certificate alone', () => {
  const signing = { ...issuer('ca'), spec: { ca: { secretName: 'root' } } };
  const chain = [issuer('self'), certificate('root', 'self'), signing, certificate('tls', 'ca')];
  const out = synth({ shop: [NS, chain, deployment('web', mountsSecret('tls'))] });

  expect(out.names).toEqual(['root-shop', 'root-shop.1', 'root.prune']);
  expect(out.awaitedBy('Deployment/web')).toEqual(['Certificate/tls']);
});

describe('a Job, which Flux never runs again, does not start steps before a database that', () => {
  const url = 'postgres://db.ns.svc:5432/shop';
  const server = mountsSecret('tls');
  const database = [
    ...[NS, issuer('ca'), certificate('tls', 'ca'), service('db')],
    ofRelease('db', deployment('db', { ...server, container: { ...server.container, image: 'postgres:17' } })),
  ];
  test.each<[string, any[]]>([
    ['it names', [job('load', { container: { env: [{ name: 'DATABASE_URL', value: url }] } })]],
    ['its settings name', [{ ...configMap('a'), data: { DATABASE_URL: url } }, job('load', readsConfig('a'))]],
    ['a Secret from elsewhere may name', [job('load', { container: { envFrom: [{ secretRef: { name: 'login' } }] } })]],
  ])('%s', (_, shop) => {
    expect(synth({ database, shop }).isAfter('Job/load', 'Deployment/db')).toBe(true);
  });
});

test('a release that may need an address is not waited for by the pool that gives one', () => {
  const pool = (apiVersion: string, kind: string) => clusterObject(apiVersion, kind, 'pool', { spec: {} });
  const cilium = synth({ all: [NS, helmRelease('cilium'), pool('cilium.io/v2', 'CiliumLoadBalancerIPPool')] });
  const metallb = synth({ all: [NS, helmRelease('metallb'), pool('metallb.io/v1beta1', 'IPAddressPool')] });

  expect(cilium.isAfter('CiliumLoadBalancerIPPool/pool', 'HelmRelease/cilium')).toBe(true);
  expect(cilium.awaitedBy('CiliumLoadBalancerIPPool/pool')).toEqual([]);
  expect(metallb.awaitedBy('IPAddressPool/pool')).toEqual(['HelmRelease/metallb']);
});

test('an ingress controller that is down holds back no release', () => {
  const { app } = appOf({
    shop: [NS, deployment('web'), service('web'), ingress('web', { ingressClassName: 'traefik' })],
  });
  new Traefik(new WaveChart(app, 'edge'), 'traefik');
  const out = written(app);

  expect(out.isAfter('Ingress/web', 'Deployment/traefik')).toBe(true);
  expect(out.awaitedBy('Ingress/web')).toEqual([]);
});

test('a kind that is healthy with no status gets a rule of its own', () => {
  const out = synth({
    shop: [NS, issuer('ca'), certificate('tls', 'ca'), deployment('web', mountsSecret('tls'))],
    api: [apiService('v1', 'example.com', { service: { name: 'api', namespace: 'ns' } }), service('api'), widget('a')],
  });
  const ruleOf = (wanted: string) =>
    out.children.flatMap(({ spec }) => spec.healthCheckExprs ?? []).find(({ kind }) => kind === wanted).current;

  expect(out.awaitedBy('Deployment/web')).toEqual(['Certificate/tls']);
  expect(out.awaitedBy('Widget/a')).toEqual(['APIService/v1.example.com']);
  expect(ruleOf('Certificate')).toContain("c.type == 'Ready'");
  expect(ruleOf('APIService')).toContain("c.type == 'Available'");
});

describe('what would fail the dry run of its Kustomization for ever comes in a later one:', () => {
  const pod = object('v1', 'Pod', 'p', { spec: { serviceAccountName: 'a', containers: [{ name: 'a', image: 'a' }] } });
  const inTarget = { ...configMap('a'), metadata: { name: 'a', namespace: 'made' } };
  const creating = helmRelease('app', { targetNamespace: 'made', install: { createNamespace: true } });
  test.each<[string, any[], string, string]>([
    ['a Pod', [object('v1', 'ServiceAccount', 'a'), pod], 'Pod/p', 'ServiceAccount/a'],
    ['a kind of a release', [helmRelease('cert-manager'), issuer('a')], 'Issuer/a', 'HelmRelease/cert-manager'],
    ['a kind by a guess', [helmRelease('widget-operator'), widget('a')], 'Widget/a', 'HelmRelease/widget-operator'],
    ["a release's namespace", [creating, inTarget], 'ConfigMap/a', 'HelmRelease/app'],
  ])('%s', (_, bodies, later, earlier) => {
    expect(synth({ all: [NS, bodies] }).isAfter(later, earlier)).toBe(true);
  });

  test('a kind that any release may bring holds back no release', () => {
    const out = synth({ all: [NS, helmRelease('anything'), widget('a')] });

    expect(out.isNotBefore('HelmRelease/anything', 'Widget/a')).toBe(false);
  });

  test("a tenant's binding", () => {
    const apiGroup = 'rbac.authorization.k8s.io';
    const role = object(`${apiGroup}/v1`, 'Role', 'a');
    const binding = object(`${apiGroup}/v1`, 'RoleBinding', 'a', { roleRef: { apiGroup, kind: 'Role', name: 'a' } });
    const { app, charts, flux } = appOf({ base: [NS], shop: [role, binding] });
    flux.configure(charts.shop, { serviceAccountName: 'tenant' });
    const out = written(app);

    expect(out.isAfter('RoleBinding/a', 'Role/a')).toBe(true);
  });
});

test('pins, phases and declared dependencies are kept', () => {
  const phase = (name: string, hook: string) => annotated(job(name), { 'argocd.argoproj.io/hook': hook });
  const { app, charts } = appOf({
    pinned: [NS, at(1, deployment('first')), at(2, deployment('second'))],
    phased: [phase('before', 'PreSync'), deployment('web'), phase('after', 'PostSync')],
    earlier: [deployment('earlier')],
    later: [deployment('later'), deployment('latest')],
  });
  charts.later.addDependency(charts.earlier);
  const [later, latest] = charts.later.node.children as ApiObject[];
  Waves.of(latest).waitFor(later);
  const out = written(app);

  expect(out.awaitedBy('Deployment/second')).toEqual(['Deployment/first']);
  expect(out.awaitedBy('Deployment/web')).toEqual(['Job/before']);
  expect(out.awaitedBy('Job/after')).toEqual(['Deployment/web', 'Job/before']);
  expect(out.awaitedBy('Deployment/latest')).toEqual(['Deployment/earlier', 'Deployment/later']);
});

test('a guard is never sent after what it guards', () => {
  const route = (name: string, path: string) => {
    const paths = [{ path, pathType: 'Prefix', backend: { service: { name: 'web', port: { number: 443 } } } }];
    return ingress(name, { defaultBackend: undefined, rules: [{ host: 'a.example.com', http: { paths } }] });
  };
  const guarded = annotated(route('z-admin', '/admin'), {
    'nginx.ingress.kubernetes.io/whitelist-source-range': '192.0.2.0/24',
  });
  const out = synth({
    policies: [NS, object('networking.k8s.io/v1', 'NetworkPolicy', 'deny', { spec: { podSelector: {} } })],
    other: [{ ...object('networking.k8s.io/v1', 'NetworkPolicy', 'more', { spec: { podSelector: {} } }) }],
    shop: [deployment('web'), service('web'), route('all', '/'), guarded],
  });

  expect(out.isAfter('Deployment/web', 'NetworkPolicy/more')).toBe(true);
  expect(out.isAfter('Ingress/all', 'Ingress/z-admin')).toBe(true);
});

test('charts that need each other form no loop', () => {
  const out = synth({
    a: [NS, configMap('a'), deployment('a', readsConfig('b'))],
    b: [configMap('b'), deployment('b', readsConfig('a'))],
  });

  expect(out.children.filter((each) => out.before(each).has(each))).toEqual([]);
  expect(out.isAfter('Deployment/a', 'ConfigMap/b') && out.isAfter('Deployment/b', 'ConfigMap/a')).toBe(true);
});

describe('random installs, dealt into charts,', () => {
  const SETTINGS = { seed: Number(process.env.SEED ?? 20270102), numRuns: Number(process.env.INSTALLS ?? 40) };
  const hands = fc.array(fc.nat(5), { minLength: 120, maxLength: 120 });
  function dealt(objects: any[], hand: number[]): Charts {
    const charts: Charts = {};
    objects.forEach((body, index) => (charts[`chart-${hand[index]}`] ??= []).push(body));
    return charts;
  }

  test('are applied once and after what they need, and hold back no stranger', () => {
    const stranger = { ...deployment('stranger'), metadata: { name: 'stranger', namespace: 'default' } };
    fc.assert(
      fc.property(installs(fc.constant(undefined)), hands, (objects, hand) => {
        const out = accepted(() => synth({ ...dealt(objects, hand), stranger: [stranger] }));
        const labels = new Set(objects.map(label));

        expect(out.applied.map(label).sort()).toEqual([...labels, 'Deployment/stranger'].sort());
        expect(out.children.filter((each) => out.before(each).has(each))).toEqual([]);
        expect(out.before(out.pruners[0]).size).toBe(out.appliers.length);
        for (const body of objects)
          for (const [needed, gap] of needsOf(body).filter(([each]) => labels.has(each))) {
            const needsNoWait =
              needed.startsWith('Custom') ||
              (/^(Issuer|Certificate)$/.test(body.kind) && /^(Issuer|Certificate)\//.test(needed));
            const isAwaited = gap === 0 || needsNoWait || out.awaitedBy(label(body)).includes(needed);
            expect([label(body), needed, out.isNotBefore(label(body), needed), isAwaited]).toEqual([
              label(body),
              needed,
              true,
              true,
            ]);
          }
        if (!objects.some(({ webhooks }) => webhooks?.[0].rules[0].resources[0] === '*'))
          expect(out.before(out.applierOf('Deployment/stranger')).size).toBe(0);
        // Only the pruner may follow a Kustomization with no need of its health checks.
        const checking = out.appliers.filter(({ spec }) => spec.healthChecks);
        expect(checking.filter((each) => !out.appliers.some((other) => out.before(other).has(each)))).toEqual([]);
      }),
      SETTINGS,
    );
  });

  test('lose only what is removed when they are dealt again', () => {
    fc.assert(
      fc.property(installs(somePins), hands, hands, (objects, first, second) => {
        const [removed, ...rest] = objects;
        const [old, next] = accepted(() => [synth(dealt(objects, first)), synth(dealt(rest, second))]);
        const mayGo = !/^(Namespace|CustomResourceDefinition|PersistentVolumeClaim|Widget)$/.test(removed.kind);

        expect(next.deletesOf(old)).toEqual(mayGo ? [label(removed)] : []);
        expect(next.children.filter((each) => next.before(each).has(each))).toEqual([]);
      }),
      SETTINGS,
    );
  });
});
