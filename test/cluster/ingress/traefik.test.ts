import { createHash } from 'node:crypto';
import { sharedFile } from '../../support/shared';
import {
  addTlsSecret,
  applyObjects,
  assignLoadBalancer,
  createNamespace,
  createStorage,
  eventually,
  install,
  kubectl,
  Pebble,
  request,
  RequestOptions,
  resolveHostsTo,
  startPebble,
  synth,
} from '../harness';
import { moveTests } from './move';
import { addPlatform, CHALLENGE_PATH } from './platform';

const credentials = (password: string) => ({
  authorization: `Basic ${Buffer.from(`ada:${password}`).toString('base64')}`,
});
let address: string;
let pebble: Pebble;
let gatewayCa: string;

/** `https://auth/x` stands for `https://auth.example.com/x`. */
function get(url: string, options: RequestOptions = {}) {
  return request(url.replace(/\/\/[^/]+/, '$&.example.com'), { address, ...options });
}

/** The reply, once it has this status. */
function answered(status: number, url: string, options?: RequestOptions) {
  return eventually(
    async () => {
      const reply = await get(url, options);
      expect({ url, status: reply.status }).toEqual({ url, status });
      return reply;
    },
    { seconds: 15 },
  );
}

async function seenByBackend(url: string, options?: RequestOptions) {
  return JSON.parse((await answered(200, url, options)).body);
}

beforeAll(async () => {
  kubectl(['apply', '--server-side', '--filename', sharedFile('crds/gateway-api-standard.yaml')]);
  createStorage();
  ['team', 'team-a', 'traefik'].forEach(createNamespace);
  const auth = `ada:{SHA}${createHash('sha1').update('right').digest('base64')}`;
  applyObjects({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'users', namespace: 'team-a' },
    stringData: { auth },
  });
  gatewayCa = addTlsSecret('gateway-tls', 'traefik', 'route.example.com');
  pebble = await startPebble();
  const folder = synth((app) => addPlatform(app, pebble));
  const exposed = assignLoadBalancer('traefik', 'traefik').then((ip) => resolveHostsTo((address = ip)));
  await Promise.all([install(folder), exposed]);
  await eventually(() => answered(200, 'http://plain/'));
}, 240_000);

describe('certificates', () => {
  test('the resolver and a Secret each serve their own host, and a Secret that comes late causes no order', async () => {
    await eventually(() => answered(200, 'https://resolver/', { ca: pebble.root }));
    await answered(200, 'https://secret/');

    await answered(200, 'https://secret/', { ca: addTlsSecret('late-tls', 'team-a', 'secret.example.com') });

    expect(pebble.orderCount()).toBe(1);
  });
});

describe.each([
  ['an Ingress', ''],
  ['an HTTPRoute', 'route-'],
])('%s', (_, form) => {
  test('answers 403 outside allowedCidrs', async () => {
    await answered(200, `https://${form}allowed/`);
    await answered(403, `https://${form}denied/`);
    await answered(403, `https://${form}denied/`, { headers: { 'x-forwarded-for': '10.1.2.3' } });
  });

  test('answers 401 without the right password', async () => {
    await answered(401, `https://${form}auth/`);
    await answered(401, `https://${form}auth/`, { headers: credentials('wrong') });
    await answered(200, `https://${form}auth/`, { headers: credentials('right') });
  });

  test('answers 413 one byte over maxBodySize', async () => {
    expect((await seenByBackend(`https://${form}body/`, { method: 'POST', body: Buffer.alloc(4096) })).bodyBytes).toBe(
      4096,
    );
    await answered(413, `https://${form}body/`, { method: 'POST', body: Buffer.alloc(4097) });
  });

  test('redirects plain HTTP, keeping path and query', async () => {
    const { headers } = await answered(301, `http://${form}auth/a?b=c`);
    expect(headers.location).toBe(`https://${form}auth.example.com/a?b=c`);
  });
});

describe('the Traefik dialect', () => {
  test('keeps the allow-list when annotations are replaced', async () => {
    await answered(403, 'https://replaced/');
    await answered(503, 'http://replaced/');
  });

  test('finds the client in X-Forwarded-For when told to', async () => {
    await answered(200, 'https://proxied/', { headers: { 'x-forwarded-for': '10.1.2.3' } });
    await answered(403, 'https://proxied/', { headers: { 'x-forwarded-for': '10.1.2.3, 172.16.0.1' } });
  });

  test('answers 503 while the Secret with the users is missing', async () => {
    await answered(503, 'https://lost-users/');
    await answered(503, 'http://lost-users/');
  });

  test('guards a request that a trusted proxy carries past the redirect', async () => {
    const headers = { 'x-forwarded-proto': 'https' };
    await answered(401, 'http://auth/', { headers });
    await answered(403, 'http://denied/', { headers });
    await answered(200, 'http://allowed/', { headers });
  });

  test('guards plain HTTP when it is served as well', async () => {
    for (const scheme of ['http', 'https']) {
      await answered(401, `${scheme}://both/`);
      await answered(200, `${scheme}://both/`, { headers: credentials('right') });
    }
  });

  test('lets an HTTP-01 solver answer in front of the redirect and the allow-list', async () => {
    expect((await seenByBackend(`http://denied${CHALLENGE_PATH}`)).path).toBe(CHALLENGE_PATH);
    await answered(301, 'http://denied/.well-known/other');
  });

  test.each([
    ['strip/api/users?page=2', '/users?page=2'],
    ['strip/api', '/'],
    ['mixed/api/users', '/users'],
    ['mixed/api/v2/users', '/users'],
    ['mixed/api', '/'],
    ['mixed/api-docs', '/api-docs'],
    ['mixed/cart', '/cart'],
  ])('passes %s on as %s', async (url, path) => {
    // Until the Middleware arrives, the route for / answers.
    await eventually(async () => expect((await seenByBackend(`https://${url}`)).path).toBe(path), { seconds: 15 });
  });

  test('keeps a client with the cookie on one pod, and spreads those without', async () => {
    const podsFor = async (headers?: Record<string, string>) => {
      const pods = new Set<string>();
      for (let count = 0; count < 10; count++) pods.add((await seenByBackend('https://sticky/', { headers })).pod);
      return pods.size;
    };
    await eventually(async () => expect(await podsFor()).toBe(2));

    const [cookie] = (await get('https://sticky/')).headers['set-cookie']!;

    expect(cookie).toContain('HttpOnly');
    expect(await podsFor({ cookie: cookie.split(';')[0] })).toBe(1);
  });

  test('answers 504 when the backend is slower than timeout', async () => {
    await answered(200, 'https://timeout/');
    await answered(504, 'https://timeout/slow');
    await answered(200, 'https://allowed/slow');
  });

  test.each([
    ['allowed', { tls: false, httpVersion: '1.1' }],
    ['https', { tls: true, httpVersion: '1.1' }],
    ['h2c', { tls: false, httpVersion: '2.0' }],
    ['h2', { tls: true, httpVersion: '2.0' }],
  ])('speaks the backend protocol of %s', async (host, seen) => {
    expect(await seenByBackend(`https://${host}/`)).toMatchObject(seen);
  });
});

describe('the Gateway dialect', () => {
  test.each([
    ['/api/users', '/users'],
    ['/api', '/'],
    ['/api-docs', '/api-docs'],
  ])("passes %s on as %s, with the listener's certificate", async (sent, path) => {
    expect((await seenByBackend(`https://route${sent}`, { ca: gatewayCa })).path).toBe(path);
  });

  test('matches an exact path on both listeners', async () => {
    await answered(200, 'http://route-exact/one');
    await answered(200, 'https://route-exact/one');
    await answered(404, 'https://route-exact/one/two');
  });

  test('serves more paths than one route can hold', async () => {
    for (const path of ['/p0', '/p15', '/p16', '/p19']) {
      await answered(200, `https://route-large${path}`);
      await answered(301, `http://route-large${path}`);
    }
  });

  test('is right to refuse timeout for Traefik, which ignores it', async () => {
    await answered(200, 'https://route-timeout/slow');
  });
});

(process.env.CERT_MANAGER_BIN_DIR ? describe : describe.skip)('the move to cert-manager', moveTests);
