import { label } from '../../support/installs';
import { annotated, deployment, job, object, service } from '../../support/objects';
import { handWritten } from './objects';
import { applied, planned } from './planned';
import { clusterWith, FAILED } from './shop';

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

test('a route that serves is not pointed at a workload that is held back', async () => {
  const blue = [deployment('blue'), service('blue')];
  const cluster = await clusterWith(planned({ a: [...blue, route('shop', 'shop.example.com', '/', 'blue')] }));
  const green = [
    job('migrate'),
    deployment('green'),
    service('green'),
    route('shop', 'shop.example.com', '/', 'green'),
  ];
  cluster.scenario = MIGRATION_FAILS;

  const { at, stderr } = await applied(
    planned({ a: [...blue, ...green] }, ['Deployment/green', 'Job/migrate']),
    cluster,
  );

  expect(at['Ingress/shop']).toBeUndefined();
  expect(stderr).toContain('Ingress/ns/shop waits for Deployment/ns/green: it sends requests to its pods');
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
