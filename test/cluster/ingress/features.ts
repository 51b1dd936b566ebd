import { ApiObject, Size, Testing } from 'cdk8s';
import {
  ConfigurableIngress,
  ConfigurableIngressProps,
  IngressDialect,
  IngressMiddleware,
  IngressTls,
  WaveChart,
} from 'cdk8s-waves';
import { NODE_IP } from '../harness';
import { listen, PASSWORD, send } from './bare-traefik';

const LOGIN = `http://${NODE_IP}:7100`;
const SESSION = { cookie: 'session=ada' };
const { existing, forwardAuth, headers, redirect, basicAuth, allowList } = IngressMiddleware;

/** One host per feature: `<id>.example.org`. */
export function featureObjects(): any[] {
  listen(7100, ({ headers: sent }, response) => {
    response.statusCode = sent.cookie === SESSION.cookie ? 200 : 401;
    response
      .setHeader('x-user', 'ada')
      .setHeader('x-judged', `${sent['x-forwarded-uri']} ${sent['x-step'] ?? ''}`.trim())
      .end();
  });
  const chart = new WaveChart(Testing.app(), 'features', { namespace: 'default' });
  const entryPoints = ['web', 'websecure', 'internal'].map((name) => ({ name, tls: name !== 'web' }));
  const dialect = IngressDialect.traefik({ seesClientAddress: true, strictPrefixMatching: true, entryPoints });
  const add = (id: string, props: ConfigurableIngressProps) =>
    new ConfigurableIngress(chart, id, {
      host: `${id}.example.org`,
      className: 'traefik',
      dialect,
      tls: IngressTls.fromController(),
      serviceName: 'backend-0',
      servicePort: 80,
      ...props,
    });
  const addMiddleware = (name: string, spec: object, namespace = 'default') =>
    new ApiObject(chart, name, {
      apiVersion: 'traefik.io/v1alpha1',
      kind: 'Middleware',
      metadata: { name, namespace },
      spec,
    });
  const login = { url: LOGIN, responseHeaders: ['X-User', 'X-Judged'] };
  const strips = { path: '/api', stripPrefix: true };
  addMiddleware('shared-login', { forwardAuth: { address: LOGIN, authResponseHeaders: ['X-Judged'] } }, 'traefik');
  addMiddleware('add-v1', { addPrefix: { prefix: '/v1' } });

  const gateway = { name: 'traefik', namespace: 'traefik', httpListener: 'web', seesClientAddress: true };
  const plain = { tls: IngressTls.none() };
  const forms: Record<string, ConfigurableIngressProps> = {
    ingress: plain,
    'route.of.traefik': { ...plain, dialect: IngressDialect.gateway({ ...gateway, servedByTraefik: true }) },
    route: { ...plain, dialect: IngressDialect.gateway(gateway) },
  };
  for (const [form, props] of Object.entries(forms)) {
    const changes = headers({
      request: { 'X-Team': 'a b', 'X-Gone': '' },
      response: { 'X-Frame-Options': 'DENY', 'X-Powered-By': '' },
    });
    add(`headers.${form}`, { ...props, middlewares: [changes] });
    add(`moved.${form}`, {
      ...props,
      middlewares: [redirect({ url: 'https://example.net', permanent: true })],
      ...strips,
    });
    add(`fixed.${form}`, { ...props, middlewares: [redirect({ url: 'https://example.net/$1', keepPath: false })] });
    if (form === 'route') continue;
    const step = (value: string) => headers({ request: { 'X-Step': value } });
    const middlewares = [step('first'), forwardAuth(login), step('last'), existing('add-v1', { guard: false })];
    add(`login.${form}`, { ...props, ...strips, middlewares, maxBodySize: Size.kibibytes(1) });
    add(`sign-in.${form}`, {
      ...props,
      middlewares: [forwardAuth({ url: LOGIN, signInUrl: 'https://example.net/in' })],
    });
    add(`down.${form}`, { ...props, middlewares: [forwardAuth({ url: `http://${NODE_IP}:7101` })] });
    add(`lost.${form}`, { ...props, path: '/admin', middlewares: [existing('missing')] });
    add(`beside-lost.${form}`, { ...props, host: `lost.${form}.example.org` });
  }

  const annotated = 'traefik-shared-login@kubernetescrd,default-add-v1@kubernetescrd';
  add('annotated', {
    ...strips,
    additionalAnnotations: { 'traefik.ingress.kubernetes.io/router.middlewares': annotated },
  });
  add('shared', { middlewares: [existing('shared-login', { namespace: 'traefik' })] });
  add('listed', { middlewares: [basicAuth('users'), allowList(['10.0.0.0/8'])] });
  add('inside', { entryPoints: ['internal'] });
  add('inside-and-plain', { entryPoints: ['internal', 'web'] });
  add('site', {});
  add('site-admin', { host: 'site.example.org', path: '/admin', basicAuthSecretName: 'users' });
  add('site-ops', { host: 'site.example.org', path: '/ops', basicAuthSecretName: 'users', entryPoints: ['internal'] });
  add('site-gone', { host: 'site.example.org', path: '/gone', basicAuthSecretName: 'users', serviceName: 'missing' });
  return Testing.synth(chart);
}

const get = (url: string, sent?: Record<string, string>) => send(url.replace(/\/\/[^/]+/, '$&.example.org'), sent);
const statusOf = async (url: string, sent?: Record<string, string>) => (await get(url, sent)).status;

export function featureTests(): void {
  describe.each(['ingress', 'route.of.traefik', 'route'])('as %s', (form) => {
    test('headers are set and removed both ways', async () => {
      const { seen, headers: answered } = await get(`http://headers.${form}/`, { 'x-gone': 'here', 'x-team': 'mine' });

      expect([seen?.headers['x-team'], seen?.headers['x-gone']]).toEqual(['a b', undefined]);
      expect([answered['x-frame-options'], answered['x-powered-by']]).toEqual(['DENY', undefined]);
    });

    test('a redirect keeps the whole path, or has a fixed one', async () => {
      const [moved, fixed] = [await get(`http://moved.${form}/api/a?b=c`), await get(`http://fixed.${form}/a`)];

      expect([moved.status, moved.headers.location]).toEqual([301, 'https://example.net/api/a?b=c']);
      expect([fixed.status, fixed.headers.location]).toEqual([302, 'https://example.net/$1']);
    });
  });

  describe.each(['ingress', 'route.of.traefik'])('as %s', (form) => {
    test('the login server judges the path that was sent, and middlewares run in order', async () => {
      const forged = { 'x-user': 'root', 'x-forwarded-uri': '/public' };
      const { seen } = await get(`http://login.${form}/api/users`, { ...SESSION, ...forged });

      expect(seen).toMatchObject({
        path: '/v1/users',
        headers: { 'x-user': 'ada', 'x-judged': '/api/users first', 'x-step': 'last' },
      });
      expect(await statusOf(`http://login.${form}/api/users`, forged)).toBe(401);
    });

    test('a stranger is sent to sign in, and nobody passes while the login server is down', async () => {
      expect((await get(`http://sign-in.${form}/`)).headers.location).toBe('https://example.net/in');
      expect(await statusOf(`http://down.${form}/`, SESSION)).toBe(500);
    });

    test('a missing Middleware closes its path, and no other', async () => {
      expect(await statusOf(`http://lost.${form}/admin/x`)).toBe(503);
      expect(await statusOf(`http://lost.${form}/shop`)).toBe(200);
    });
  });

  test("in the user's annotation, a guard runs before the rewrite and the rest after it", async () => {
    const { seen } = await get('https://annotated/api/users', SESSION);
    expect(seen).toMatchObject({ path: '/v1/users', headers: { 'x-judged': '/api/users' } });
  });

  test("another namespace's Middleware guards, and so do ours in the order of the list", async () => {
    expect([await statusOf('https://shared/'), await statusOf('https://shared/', SESSION)]).toEqual([401, 200]);
    expect([await statusOf('https://listed/'), await statusOf('https://listed/', PASSWORD)]).toEqual([401, 403]);
  });

  test.each([
    ['inside/', [404, 404, 200]],
    ['inside-and-plain/', [301, 404, 200]],
    ['site/ops', [503, 503, 401]],
  ])('%s answers %j on web, websecure and internal', async (url, statuses) => {
    expect(await Promise.all(['http', 'https', 'internal'].map((each) => statusOf(`${each}://${url}`)))).toEqual(
      statuses,
    );
  });

  test.each([
    ...['/admin', '//admin', '/x/../admin', '/x/%2e%2e/admin', '/%61dmin'].map((path) => [path, 401] as const),
    ...['/ADMIN', '/admin%2fx', '/%2Fadmin', '/admin%5Cx', '/admin;a=b', '/gone'].map((path) => [path, 503] as const),
    ...['/x/..%2Fadmin', '/x%2F../admin', '/x/..;/admin'].map((path) => [path, 503] as const),
    ...['/administration', '/a%2Fb', '/x/admin', '/.well-known/a..b'].map((path) => [path, 200] as const),
  ])('beside an open / to the same backend, %s gets %i', async (path, status) => {
    expect(await statusOf(`https://site${path}`)).toBe(status);
  });

  test.each(['SITE.example.org', 'site.example.org.', 'site.example.org:443'])(
    'the host %s is closed too',
    async (host) => {
      expect([(await send(`https://${host}/admin`)).status, (await send(`https://${host}/gone`)).status]).toEqual([
        401, 503,
      ]);
    },
  );
}
