import { label } from '../../support/installs';
import {
  annotated,
  certificate,
  deployment,
  issuer,
  job,
  labelled,
  mountsSecret,
  object,
  secret,
  service,
  webhook,
} from '../../support/objects';
import { FakeCluster } from './fake-cluster';
import { handWritten } from './objects';
import { applied, broken, planned } from './planned';
import { clusterWith, FAILED, STARTING } from './shop';

const refusing = (name: string) => ({
  refuses: (body: any) => (label(body) === name ? 'Error from server: denied the request: no' : undefined),
});
const MIGRATION_FAILS = { statuses: { migrate: [FAILED] } };

function route(name: string, host: string, path: string, backend = 'web') {
  const paths = [{ path, pathType: 'Prefix', backend: { service: { name: backend, port: { number: 443 } } } }];
  return object('networking.k8s.io/v1', 'Ingress', name, {
    spec: { ingressClassName: 'nginx', rules: [{ host, http: { paths } }] },
  });
}

test('pods do not start without a NetworkPolicy that selects them', async () => {
  const policy = object('networking.k8s.io/v1', 'NetworkPolicy', 'db', {
    spec: { podSelector: { matchLabels: { app: 'db' } } },
  });

  const { at, stderr } = await applied(
    planned({ a: [policy, deployment('db'), deployment('blog')] }),
    refusing('NetworkPolicy/db'),
  );

  expect([at['Deployment/db'], at['Deployment/blog']]).toEqual([undefined, 0]);
  expect(stderr).toContain('waits for NetworkPolicy/ns/db: its pods must not serve without that policy');
});

describe('a route that would take the requests of a guarded one', () => {
  const admin = annotated(route('admin', 'shop.example.com', '/admin'), {
    'nginx.ingress.kubernetes.io/auth-url': 'https://login.example.com',
  });
  const objects = [
    ...[deployment('web'), service('web'), job('migrate'), admin],
    route('wider', 'shop.example.com', '/'),
    route('beside', 'shop.example.com', '/cart'),
    route('elsewhere', 'blog.example.com', '/'),
  ];
  const routesIn = (at: object) => Object.keys(at).filter((name) => name.startsWith('Ingress/'));

  test.each([
    ['is held back', MIGRATION_FAILS],
    ['is rejected', refusing('Ingress/admin')],
  ])('is not sent while that %s', async (_, scenario) => {
    const { at } = await applied(planned({ a: objects }, ['Ingress/admin', 'Job/migrate']), scenario);

    expect(routesIn(at).sort()).toEqual(['Ingress/beside', 'Ingress/elsewhere']);
  });

  test('follows it', async () => {
    const { status, changes } = await applied(planned({ a: objects }), {});

    expect([status, changes.slice(-2)]).toEqual([
      0,
      [expect.stringMatching(/admin.* beside elsewhere$/), 'apply wider'],
    ]);
  });
});

test('a route is not sent without the policy that targets it', async () => {
  const target = { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', name: 'shop' };
  const objects = [
    object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'shop', { spec: { hostnames: ['shop.example.com'] } }),
    object('gateway.envoyproxy.io/v1alpha1', 'SecurityPolicy', 'login', { spec: { targetRefs: [target] } }),
  ];
  const kinds = objects.map(({ apiVersion, kind }) => `${apiVersion} true ${kind}`);

  for (const folder of [planned({ a: objects }), handWritten(...objects)]) {
    expect(
      (await applied(folder, { kinds, ...refusing('SecurityPolicy/login') })).at['HTTPRoute/shop'],
    ).toBeUndefined();
    expect(await applied(folder, { kinds })).toMatchObject({ status: 0, changes: ['apply login', 'apply shop'] });
  }
});

test('a new route is not sent while its Middleware is still the former one', async () => {
  const allowing = (range: string) =>
    object('traefik.io/v1alpha1', 'Middleware', 'office', { spec: { ipAllowList: { sourceRange: [range] } } });
  const admin = object('traefik.io/v1alpha1', 'IngressRoute', 'admin', {
    spec: { routes: [{ kind: 'Rule', match: 'Host(`admin.example.com`)', middlewares: [{ name: 'office' }] }] },
  });
  const cluster = await clusterWith(planned({ a: [allowing('10.0.0.0/8')] }));
  cluster.scenario = refusing('Middleware/office');

  const { at, stderr } = await applied(planned({ a: [allowing('10.1.0.0/16'), admin] }), cluster);

  expect(at['IngressRoute/admin']).toBeUndefined();
  expect(stderr).toContain('IngressRoute/ns/admin waits for Middleware/ns/office');
});

describe('an upgrade', () => {
  const LOGIN = { 'nginx.ingress.kubernetes.io/auth-url': 'https://login.example.com' };
  const WAIVER = '--waive=guard-removed:Ingress/ns/shop';
  const shop = (backend = 'web') => route('shop', 'shop.example.com', '/', backend);
  const version = (name: string, image: string) => deployment(name, { container: { image } });
  const web = (image: string) => [version('web', image), service('web')];
  const [blue, green] = ['blue', 'green'].map((name) => [deployment(name), service(name)]);
  const front = (app: string, spec = {}) => service('front', { selector: { app }, ...spec });
  const idle = { ...green[0], spec: { ...green[0].spec, replicas: 0 } };
  const installed = (objects: any[]) => clusterWith(planned({ a: objects }));
  const ROLLING = { ...STARTING, replicas: 2, availableReplicas: 1 };
  const next = [version('green', 'two'), service('green')];

  describe.each([
    ['a route to a new workload', [blue, shop('blue')], [blue, next, shop('green')], 'Ingress/shop'],
    ['a route to an idle workload', [blue, idle, green[1], shop('blue')], [blue, next, shop('green')], 'Ingress/shop'],
    [
      'a guarded route to a workload that another route reaches',
      [blue, green, annotated(shop('blue'), LOGIN), route('preview', 'next.example.com', '/', 'green')],
      [blue, next, annotated(shop('green'), LOGIN), route('preview', 'next.example.com', '/', 'green')],
      'Ingress/shop',
    ],
    ['a route that drops its login', [green, annotated(shop('green'), LOGIN)], [next, shop('green')], 'Ingress/shop'],
    ['a Service to other pods', [blue, front('blue')], [blue, next, front('green')], 'Service/front'],
    [
      'a Service to another port',
      [green, front('green')],
      [next, front('green', { ports: [{ port: 443, targetPort: 8443 }] })],
      'Service/front',
    ],
  ])('switches %s', (_, before, after, switched) => {
    test('not while the workload is held back', async () => {
      const cluster = await installed(before);
      cluster.scenario = MIGRATION_FAILS;
      const folder = planned({ a: [...after, job('migrate')] }, ['Deployment/green', 'Job/migrate']);

      const { at, stderr } = await applied(folder, cluster, WAIVER);

      expect([at['Job/migrate'], at[switched]]).toEqual([0, undefined]);
      expect(stderr).toContain('waits for Deployment/ns/green: it sends requests to its pods');
    });

    test('once the workload is healthy, however long that takes', async () => {
      const [cluster, folder] = [await installed(before), planned({ a: after })];

      const runs: unknown[] = [];
      for (const scenario of [{ statuses: { green: [ROLLING] } }, { statuses: { green: [ROLLING] } }, {}]) {
        cluster.scenario = scenario;
        const { status, at } = await applied(folder, cluster, WAIVER);
        runs.push([status, switched in at]);
      }

      expect(runs).toEqual([
        [1, false],
        [1, false],
        [0, true],
      ]);
    });
  });

  test('does not switch a route to a workload that has stopped waiting for its certificate', async () => {
    const cluster = await installed([blue, shop('blue')]);
    cluster.scenario = broken('Issuer/ca', 'Certificate/tls', 'Deployment/green');
    const certified = [issuer('ca'), certificate('tls', 'ca'), deployment('green', mountsSecret('tls')), green[1]];

    const { at } = await applied(planned({ a: [blue, certified, shop('green')] }), cluster);

    expect(['Deployment/green' in at, 'Ingress/shop' in at]).toEqual([true, false]);
  });

  test('does not switch a Service early for a caller that its new pods call in turn', async () => {
    const calling = (name: string, callee: string) =>
      deployment(name, { container: { env: [{ name: 'API_URL', value: `http://${callee}:443` }] } });
    const cluster = await installed([blue, front('blue')]);
    cluster.scenario = broken('Deployment/green');
    const objects = [blue, calling('green', 'api'), calling('api', 'front'), service('api'), front('green')];

    const { at } = await applied(planned({ a: objects }), cluster);

    expect(['Deployment/green' in at, 'Service/front' in at]).toEqual([true, false]);
  });

  test('switches first if the workload is declared to depend on that', async () => {
    const cluster = await installed([blue, front('blue')]);
    cluster.scenario = broken('Deployment/green');

    const { at } = await applied(
      planned({ a: [blue, green, front('green')] }, ['Deployment/green', 'Service/front']),
      cluster,
    );

    expect([at['Service/front'], at['Deployment/green']]).toEqual([0, 0]);
  });

  test('waits for the workload in the last wave of hand-written files too', async () => {
    const cluster = await clusterWith(handWritten(...blue, shop('blue')));
    cluster.scenario = broken('Deployment/green');

    const { at } = await applied(handWritten(...blue, ...green, shop('green')), cluster);

    expect(['Deployment/green' in at, 'Ingress/shop' in at]).toEqual([true, false]);
  });

  test('runs a post-upgrade Job that the pods behind a switch need', async () => {
    const migrate = annotated(job('migrate'), { 'helm.sh/hook': 'post-upgrade' });
    const release = (...bodies: any[]) =>
      [migrate, ...bodies].map((body) => labelled(body, { 'app.kubernetes.io/instance': 'shop' }));
    const cluster = await installed(release(...blue, shop('blue')));
    cluster.scenario = { isHealthy: (body) => label(body) !== 'Deployment/green' || cluster.names('Job').length > 0 };

    const { status, at } = await applied(planned({ a: release(...blue, ...green, shop('green')) }), cluster);

    expect([status, 'Ingress/shop' in at]).toEqual([0, true]);
  });

  const sharing = (backend: string) => {
    const body = shop(backend);
    body.spec.rules.push(route('shop', 'blog.example.com', '/').spec.rules[0]);
    return body;
  };
  test.each([
    ['a route that gains a login', shop(), annotated(shop(), LOGIN)],
    ['a route that switches another backend', sharing('blue'), sharing('green')],
    [
      'a Service that gains a port',
      front('web'),
      front('web', { ports: [443, 7946].map((port) => ({ name: `p${port}`, port })) }),
    ],
    ['a Service that had no pods', front('typo'), front('web')],
  ])('does not let a broken workload hold back %s', async (_, before, after) => {
    const cluster = await installed([blue, green, web('one'), before]);
    cluster.scenario = { statuses: { web: [ROLLING] } };

    const { at } = await applied(planned({ a: [blue, green, web('two'), after] }), cluster);

    expect(Object.keys(at)).toEqual(expect.arrayContaining(['Deployment/web', label(after)]));
  });

  describe('of a Gateway', () => {
    const kinds = ['gateway.networking.k8s.io/v1 true Gateway'];
    const gateway = (...secrets: string[]) => {
      const listeners = secrets.map((name, position) => ({
        ...{ name: `https-${position}`, hostname: `${position}.example.com`, port: 443, protocol: 'HTTPS' },
        tls: { certificateRefs: [{ name }] },
      }));
      return object('gateway.networking.k8s.io/v1', 'Gateway', 'edge', { spec: { gatewayClassName: 'x', listeners } });
    };

    test.each([
      ['keeps its certificate while the next is not issued', ['tls'], ['Certificate/tls'], false],
      ['changes to a certificate that is issued', ['tls'], [], true],
      ['serves a new host whose certificate is not issued', ['old', 'tls'], ['Certificate/tls'], true],
    ])('%s', async (_, secrets, unhealthy, isSent) => {
      const cluster = new FakeCluster({ kinds });
      await applied(planned({ a: [secret('old'), gateway('old')] }), cluster);
      cluster.scenario = { kinds, ...broken(...unhealthy) };
      const objects = [secret('old'), gateway(...secrets), issuer('ca'), certificate('tls', 'ca')];

      expect('Gateway/edge' in (await applied(planned({ a: objects }), cluster)).at).toBe(isSent);
    });
  });

  describe('that brings a guarded route', () => {
    const admin = annotated(route('admin', 'shop.example.com', '/admin'), LOGIN);

    test('keeps the former version while that route waits for a webhook', async () => {
      const nginx = (image: string) =>
        webhook('nginx', 'networking.k8s.io', ['ingresses'], {}, { container: { image } });
      const cluster = await clusterWith(planned({ nginx: nginx('one'), a: [web('one'), shop()] }));
      const down =
        'Error from server (InternalError): failed calling webhook "nginx.example.com": no endpoints available';
      cluster.scenario = {
        ...broken('Deployment/nginx'),
        refuses: ({ kind }) => (kind === 'Ingress' ? down : undefined),
      };

      const { at, stderr } = await applied(
        planned({ nginx: nginx('two'), a: [web('two'), shop(), admin, deployment('blog')] }),
        cluster,
      );

      expect([at['Deployment/web'], at['Deployment/blog']]).toEqual([undefined, 0]);
      expect(stderr).toContain('waits for Ingress/ns/admin: its new version must not serve without that guard');
    });

    test('sends the guard first where the same route gains the path', async () => {
      const cluster = await installed([web('one'), annotated(route('admin', 'shop.example.com', '/old'), LOGIN)]);
      cluster.scenario = refusing('Ingress/admin');

      const { at, stderr } = await applied(planned({ a: [web('two'), admin] }), cluster);

      expect(at['Deployment/web']).toBeUndefined();
      expect(stderr).toContain('Deployment/ns/web waits for Ingress/ns/admin');
    });

    test('holds back nothing on a first install', async () => {
      const { at } = await applied(planned({ a: [web('one'), shop(), admin] }), refusing('Ingress/admin'));

      expect(at['Deployment/web']).toBe(0);
    });
  });
});
