// What a guard holds against with no option set, on the real Traefik. Each case has a host of its own.
import { createHash } from 'node:crypto';
import { Testing } from 'cdk8s';
import * as current from 'cdk8s-waves';
import { ingress } from '../../ingress/hand-made';
import { LAST_RELEASE, releaseFolder } from '../../support/release';
import { sharedFile } from '../../support/shared';
import { eventually, install, kubectl, NODE_IP, synth } from '../harness';
import {
  backends,
  GATEWAY_STARTING,
  listen,
  LOOSE,
  PASSWORD,
  PUBLISHING,
  REDIRECTING,
  REDIRECTING_STARTING,
  RESTARTED,
  send,
  STARTING,
  startTraefik,
  traefikObjects,
} from './bare-traefik';

type Library = typeof current;
type Routes = Record<string, current.ConfigurableIngressProps>;

const released: Library = jest.requireActual(`${releaseFolder(LAST_RELEASE)}/index.js`);
const CHALLENGES = '/.well-known/acme-challenge';
const CHALLENGE = `${CHALLENGES}/${'t'.repeat(43)}`;
const LONG = `/api/${'long/'.repeat(30)}users`;
const USERS = { basicAuthSecretName: 'users' };

function addRoutes(lib: Library, chart: current.WaveChart, routes: Routes): void {
  const shared = { className: 'traefik', dialect: lib.IngressDialect.traefik(), tls: lib.IngressTls.fromController() };
  for (const [id, props] of Object.entries(routes))
    new lib.ConfigurableIngress(chart, id, { ...shared, serviceName: 'backend-0', servicePort: 80, ...props });
}

function objectsOf(lib: Library, routes: Routes): any[] {
  const chart = new lib.WaveChart(Testing.app(), 'routes', { namespace: 'default' });
  addRoutes(lib, chart, routes);
  return Testing.synth(chart);
}

function byHand(name: string, place: string, backend = 'backend-0'): object {
  const { spec, ...rest } = ingress(name, 'traefik', place) as any;
  spec.rules[0].http.paths[0].backend.service.name = backend;
  return { ...rest, metadata: { name, namespace: 'default' }, spec };
}

function httpRouteByHand(name: string, host: string, type: string, value: string): object {
  const rules = [{ matches: [{ path: { type, value } }], backendRefs: [{ name: 'backend-0', port: 80 }] }];
  const spec = { parentRefs: [{ name: 'traefik', namespace: 'traefik' }], hostnames: [host], rules };
  return {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'HTTPRoute',
    metadata: { name, namespace: 'default' },
    spec,
  };
}

function dialectOfOurs(lib: Library): current.IIngressDialect {
  return new lib.Traefik(new lib.WaveChart(Testing.app(), 'edge'), 'traefik').dialect;
}

function cases(lib: Library): object[] {
  const { IngressDialect, IngressMiddleware, IngressPathType, IngressTls } = lib;
  const gateway = {
    dialect: IngressDialect.gateway({
      name: 'traefik',
      namespace: 'traefik',
      httpListener: 'web',
      servedByTraefik: true,
    }),
    tls: IngressTls.none(),
  };
  const login = [
    IngressMiddleware.forwardAuth({ url: `http://${NODE_IP}:7100`, responseHeaders: ['X-User', 'X-Auth-Group'] }),
  ];
  const inside = { entryPoints: ['internal'] };
  const routes: Routes = {
    ready: { host: 'ready.org' },
    'ready-route': { ...gateway, host: 'route.ready.org' },
    staff: { ...USERS, host: 'staff.wild.org' },
    'staff-public': { host: 'staff.wild.org', path: '/public', serviceName: 'backend-1' },
    ops: { ...USERS, host: 'ops.wild.org', path: '/api', stripPrefix: true },
    exact: { ...USERS, host: 'exact.wild.org', paths: [{ path: LONG, pathType: IngressPathType.EXACT }] },
    lost: { host: 'lost.wild.org', basicAuthSecretName: 'missing' },
    'lost-on-ours': { host: 'lost-on-ours.wild.org', basicAuthSecretName: 'missing', dialect: dialectOfOurs(lib) },
    'staff-route': { ...gateway, ...USERS, host: 'staff.route.org' },
    'staff-route-public': { ...gateway, host: 'staff.route.org', path: '/public', serviceName: 'backend-1' },
    'ops-route': { ...gateway, ...USERS, host: 'ops.route.org', path: '/api', stripPrefix: true },
    'lost-route': { ...gateway, host: 'lost.route.org', basicAuthSecretName: 'missing' },
    'shop-route': { ...gateway, host: 'shop.org' },
    'shop-route-admin': { ...gateway, ...USERS, host: 'shop.org', path: '/admin' },
    acme: {
      ...USERS,
      host: 'acme.org',
      path: '/admin',
      dialect: IngressDialect.traefik({ controllerRedirects: true }),
    },
    login: { host: 'login.org', middlewares: login },
    'login-route': { ...gateway, host: 'route.login.org', middlewares: login },
    site: { host: 'site.org' },
    'site-private': { ...inside, host: 'site.org', path: '/private' },
    'site-private-docs': { host: 'site.org', path: '/private/docs' },
    'site-elsewhere': { ...inside, host: 'site.org', path: '/elsewhere', serviceName: 'backend-1' },
    'chart-private': { ...inside, host: 'chart.org', path: '/private' },
    tenants: { host: '*.tenants.org' },
    'tenants-private': { ...inside, host: 'private.tenants.org' },
  };
  return [
    ...objectsOf(lib, routes),
    byHand('wild', `*.wild.org${LONG}`),
    byHand('solver', `=staff.wild.org${CHALLENGE}`, 'backend-2'),
    byHand('acme-site', 'acme.org/'),
    byHand('acme-solver', `=acme.org${CHALLENGE}`, 'backend-2'),
    byHand('chart', 'chart.org/'),
    httpRouteByHand('wild', '*.route.org', 'PathPrefix', '/api/users'),
    httpRouteByHand('wild-exact', '*.route.org', 'Exact', '/api/me'),
    httpRouteByHand('solver', 'staff.route.org', 'Exact', CHALLENGE),
  ];
}

/** A site with an open root and guarded paths, as an Ingress and as HTTPRoutes. */
function site(lib: Library): any[] {
  const dialect = lib.IngressDialect.gateway({ name: 'traefik', namespace: 'traefik', servedByTraefik: true });
  const route = { dialect, tls: lib.IngressTls.none(), host: 'route.upgraded.org' };
  const paths = [{ path: '/admin' }, { path: '/me', pathType: lib.IngressPathType.EXACT }];
  return objectsOf(lib, {
    upgraded: { host: 'upgraded.org' },
    'upgraded-admin': { ...USERS, host: 'upgraded.org', paths },
    'upgraded-route': route,
    'upgraded-route-admin': { ...route, ...USERS, paths },
  });
}

async function outcome(url: string, offset = 0, headers = {}): Promise<string> {
  const { status, seen } = await send(url, headers, offset);
  return seen ? `${seen.backend} ${seen.path}` : String(status);
}

const untilGives = (url: string, wanted: string, offset = 0) =>
  eventually(async () => expect(await outcome(url, offset)).toBe(wanted));
const apply = (objects: object[]) => kubectl(['apply', '--server-side', '--filename=-'], objects);

beforeAll(async () => {
  for (const file of ['traefik', 'gateway-api-standard'])
    kubectl(['apply', '--server-side', '--filename', sharedFile(`crds/${file}.yaml`)]);
  jest.spyOn(console, 'warn').mockImplementation(() => undefined);
  listen(7100, (_, response) => response.setHeader('x-user', 'ada').end());
  const stringData = { auth: `ada:{SHA}${createHash('sha1').update('right').digest('base64')}` };
  await eventually(() => kubectl(['get', 'httproutes,middlewares,ingressroutes']));
  apply([
    ...traefikObjects(),
    ...backends(),
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'users', namespace: 'default' }, stringData },
    ...cases(current),
    ...site(released),
  ]);
  for (const offset of [0, LOOSE, STARTING, REDIRECTING, REDIRECTING_STARTING, GATEWAY_STARTING]) {
    startTraefik(offset);
    await untilGives('https://ready.org/', 'backend-0 /', offset);
  }
  for (const offset of [0, LOOSE, REDIRECTING]) await untilGives('https://upgraded.org/admin', '401', offset);
  for (const offset of [0, GATEWAY_STARTING]) await untilGives('http://route.ready.org/', 'backend-0 /', offset);
}, 240_000);

describe('beside a wildcard route of another app', () => {
  describe.each([
    ['with', 0],
    ['without', LOOSE],
  ])('%s strictPrefixMatching', (_, offset) => {
    test.each(['staff', 'ops', 'exact'])('the guard of %s is asked', async (host) => {
      expect(await outcome(`https://${host}.wild.org${LONG}`, offset)).toBe('401');
      expect(await outcome(`http://${host}.wild.org${LONG}`, offset)).toBe('301');
    });

    test('a guard whose Secret is missing closes its path', async () => {
      for (const host of ['lost', 'lost-on-ours'])
        expect(await outcome(`https://${host}.wild.org${LONG}`, offset)).toBe('503');
    });
  });

  test('a Traefik that is starting closes the guarded paths', async () => {
    for (const scheme of ['http', 'https'])
      expect(await outcome(`${scheme}://staff.wild.org${LONG}`, STARTING)).toBe('503');
  });

  test.each(['staff.route.org/api/users', 'staff.route.org/api/me', 'ops.route.org/api/users'])(
    'the guard of the HTTPRoute for %s is asked',
    async (url) => {
      expect(await outcome(`http://${url}`)).toBe('401');
      expect(await outcome(`http://${url}`, GATEWAY_STARTING)).toBe('503');
      expect(await outcome('http://lost.route.org/api/users')).toBe('503');
    },
  );

  test.each([
    [`https://ops.wild.org${LONG}`, PASSWORD, `backend-0 ${LONG.slice(4)}`],
    ['http://ops.route.org/api/users', PASSWORD, 'backend-0 /users'],
    ['https://staff.wild.org/public/a', {}, 'backend-1 /public/a'],
    ['https://staff.wild.org/publicity', {}, '401'],
    ['http://staff.route.org/public/a', {}, 'backend-1 /public/a'],
    [`https://other.wild.org${LONG}`, {}, `backend-0 ${LONG}`],
    [`http://staff.wild.org${CHALLENGE}`, {}, `backend-2 ${CHALLENGE}`],
    [`https://staff.wild.org${CHALLENGE}`, {}, `backend-2 ${CHALLENGE}`],
    [`http://staff.route.org${CHALLENGE}`, {}, `backend-0 ${CHALLENGE}`],
    [`https://staff.wild.org${CHALLENGES}/other`, {}, '401'],
  ])('%s is served as before', async (url, headers, wanted) => {
    expect(await outcome(url, 0, headers)).toBe(wanted);
  });
});

describe.each([
  ['running', REDIRECTING],
  ['starting', REDIRECTING_STARTING],
])('past the redirect of a Traefik that is %s', (_, offset) => {
  test.each([
    '..%2f..%2fadmin',
    '%2e%2e%2F%2e%2e%2Fadmin',
    '..;/..;/admin',
    '..%5c..%5cadmin',
    '%252e%252e/%252e%252e/admin',
  ])("%s below the challenges' path is refused", async (rest) =>
    expect(await outcome(`http://acme.org${CHALLENGES}/${rest}`, offset)).toBe('503'),
  );

  test('a challenge is answered, and a dot segment that Traefik resolves is redirected', async () => {
    expect(await outcome(`http://acme.org${CHALLENGE}`, offset)).toBe(`backend-2 ${CHALLENGE}`);
    expect(await outcome(`http://acme.org${CHALLENGES}/%2e%2e/%2e%2e/admin`, offset)).toBe('301');
  });
});

test.each(['/ADMIN', '/admin%2Fx', '/admin;x', '/x/..%2fadmin'])('%s is refused while Traefik starts', async (path) => {
  expect(await outcome(`https://acme.org${path}`, REDIRECTING_STARTING)).toBe('503');
});

test.each(['https://login.org/', 'http://route.login.org/'])(
  '%s passes on no forged alias of a header',
  async (url) => {
    const forged = ['X_User', 'x.user', 'X_Auth-Group', 'X-Auth_Group', 'X-Auth-Group'].map((name) => [name, 'root']);
    const { seen } = await send(url, { ...Object.fromEntries(forged), X_Other: 'kept' });

    expect(Object.keys(seen!.headers).filter((name) => seen!.headers[name] === 'root')).toEqual([]);
    expect(seen!.headers).toMatchObject({ 'x-user': 'ada', x_other: 'kept' });
  },
);

describe.each([
  ['ours', 0],
  ['one without strictPrefixMatching', LOOSE],
  ['one that is starting', STARTING],
])('a path on an internal entry point, with a Traefik that is %s', (_, offset) => {
  test.each(['site.org/private', 'chart.org/private/a', 'private.tenants.org/'])(
    '%s is served there alone',
    async (url) => {
      expect(await outcome(`https://${url}`, offset)).toBe('503');
      expect(await outcome(`http://${url}`, offset)).toBe('503');
      expect(await outcome(`internal://${url}`, offset)).toMatch(/^backend-0/);
    },
  );

  test.each(['/PRIVATE', '/private%2Fa', '/x/..%2fprivate'])('%s is refused too', async (path) => {
    expect(await outcome(`https://site.org${path}`, offset)).toBe('503');
  });

  test.each(['/', '/privateer', '/private/docs/a', '/elsewhere'])('the public %s is served', async (path) => {
    expect(await outcome(`https://site.org${path}`, offset)).toBe(`backend-0 ${path}`);
  });
});

describe('a guarded HTTPRoute below an open one', () => {
  test.each(['/admin', '/admin/a', '/x/..%2fadmin'])('refuses %s while its Middleware is unread', async (path) => {
    expect(await outcome(`http://shop.org${path}`, GATEWAY_STARTING)).toBe('503');
  });

  test('is open at no moment of ten starts', async () => {
    const open: number[] = [];
    for (let start = 0; start < 10; start++) {
      const traefik = startTraefik(RESTARTED);
      for (let got = '', tries = 0; got !== '401'; tries++) {
        got = await outcome('http://shop.org/admin', RESTARTED).catch(
          () => new Promise<string>((resolve) => setTimeout(resolve, 10, '')),
        );
        if (got.startsWith('backend')) open.push(start);
        expect(tries).toBeLessThan(50_000);
      }
      await traefik.stop();
    }

    expect([...new Set(open)]).toEqual([]);
  });
});

test("the last release's guards hold after each write of an upgrade, whatever the order", async () => {
  const urls = ['https://upgraded.org', 'http://route.upgraded.org'].flatMap((each) => [`${each}/admin`, `${each}/me`]);
  const seen = new Set<string>();
  let isUpgrading = true;
  const watching = (async () => {
    while (isUpgrading) for (const url of urls) seen.add(await outcome(url));
  })();

  // The reverse of the waves is the worst order, and the pauses let Traefik act on the steps.
  for (const object of site(current).reverse()) {
    apply([object]);
    await new Promise((resolve) => setTimeout(resolve, 400));
  }
  for (const url of urls) await untilGives(url, '401');
  isUpgrading = false;
  await watching;

  expect([...seen].filter((each) => each !== '503')).toEqual(['401']);
  for (const url of urls) expect(await outcome(url, 0, PASSWORD)).toMatch(/^backend-0/);
});

test('apply opens a site whose guards are removed, with no --prune', async () => {
  const bundles = (guard: current.ConfigurableIngressProps, inside: current.ConfigurableIngressProps) =>
    synth((app) => {
      const chart = new current.WaveChart(app, 'removal', { namespace: 'default', labels: { published: 'true' } });
      addRoutes(current, chart, {
        reopened: { ...guard, host: 'reopened.org' },
        'reopened-admin': { ...guard, host: 'admin.reopened.org', path: '/admin' },
        'reopened-ops': { ...inside, host: 'ops.reopened.org', path: '/ops' },
      });
    });
  const places = ['reopened.org/', 'admin.reopened.org/admin', 'ops.reopened.org/ops'];
  const waivers = ['reopened', 'reopened-admin', 'reopened-ops'].map(
    (name) => `--waive=guard-removed:Ingress/default/${name}`,
  );
  startTraefik(PUBLISHING);
  await install(bundles(USERS, { entryPoints: ['internal'] }));
  await untilGives('https://admin.reopened.org/admin', '401', LOOSE);

  await install(bundles({}, {}), ...waivers);

  for (const offset of [0, LOOSE])
    for (const place of places)
      await untilGives(`https://${place}`, `backend-0 ${place.replace(/^[^/]+/, '')}`, offset);
});
