// Four Traefiks in one cluster, each with its own class and namespace.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ConfigurableIngress,
  IngressTls,
  ManifestSource,
  Traefik,
  TraefikChallenge,
  TraefikCrds,
  TraefikServiceType,
  TraefikWithPersistentAcme,
} from 'cdk8s-waves';
import { sharedFile } from '../../support/shared';
import {
  applyObjects,
  assignLoadBalancer,
  createStorage,
  eventually,
  getObject,
  install,
  kubectl,
  listObjects,
  MOCK_DNS,
  MOCK_DNS_API,
  NODE_IP,
  Pebble,
  request,
  resolveHostsTo,
  selfSignedCertificate,
  startBackend,
  startPebble,
  waitHealthy,
  waves,
} from '../harness';
import {
  bundles,
  expectNoDenial,
  expectRedirect,
  logOf,
  plainIngress,
  restrictedNamespace,
  served,
  serverOf,
  TRAEFIK_PODS,
} from './support';

const NAMES = ['alpn', 'dns', 'shared', 'ha'];
const HMAC = randomBytes(32).toString('base64url');
const DNS_PASSWORD = randomBytes(12).toString('hex');
const gatewayCertificate = selfSignedCertificate('DNS:gateway.example.com');
const address: Record<string, string> = {};
let pebble: Pebble;
let bindingPebble: Pebble;

/** A DNS provider's API, in the form that Traefik's `httpreq` provider calls. */
const dnsApi = createServer(async (incoming, response) => {
  const { fqdn, value } = (await json(incoming)) as any;
  if (incoming.headers.authorization !== `Basic ${btoa(`traefik:${DNS_PASSWORD}`)}`) response.statusCode = 401;
  else if (incoming.url === '/present')
    await request(`${MOCK_DNS_API}/set-txt`, { method: 'POST', body: JSON.stringify({ host: fqdn, value }) });
  response.end();
});
afterAll(() => dnsApi.close());

function secret(namespace: string, name: string, stringData: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, stringData };
}

const edge = () =>
  bundles('edge', (chart) => {
    const acme = (name: string) => ({ name, namespace: name, email: 'ops@example.com', server: serverOf(pebble) });
    const route = (id: string, host: string, traefik: TraefikWithPersistentAcme) => {
      new ConfigurableIngress(chart, id, {
        host,
        serviceName: 'shop',
        servicePort: 80,
        controller: traefik,
        tls: IngressTls.fromResolver(traefik),
      });
    };

    route(
      'by-alpn',
      'alpn.example.com',
      new TraefikWithPersistentAcme(chart, 'alpn', {
        ...acme('alpn'),
        server: serverOf(bindingPebble, {
          externalAccountBinding: { keyId: 'team-1', hmacKey: { name: 'eab', key: 'hmac' } },
        }),
        challenge: TraefikChallenge.tlsAlpn01(),
      }),
    );
    route(
      'by-dns',
      '*.apps.example.com',
      new TraefikWithPersistentAcme(chart, 'dns', {
        ...acme('dns'),
        serviceType: TraefikServiceType.CLUSTER_IP,
        challenge: TraefikChallenge.dns01({
          provider: 'httpreq',
          settings: { HTTPREQ_ENDPOINT: `http://${NODE_IP}:8099`, HTTPREQ_USERNAME: 'traefik' },
          credentials: { HTTPREQ_PASSWORD: { name: 'dns', key: 'password' } },
          nameservers: [MOCK_DNS],
        }),
        // The mock server has no zone whose name servers could be asked.
        extraArgs: ['--certificatesresolvers.acme.acme.dnschallenge.propagation.disablechecks=true'],
      }),
    );
    new TraefikWithPersistentAcme(chart, 'shared', {
      ...acme('shared'),
      certifyAllHosts: true,
      runAsUser: 1000,
      runAsGroup: 2000,
    }).allowHttp01Challenges();
    new Traefik(chart, 'ha', {
      name: 'ha',
      namespace: 'ha',
      crds: TraefikCrds.fromManifests(ManifestSource.fromPath(sharedFile('crds', 'traefik.yaml'))),
      gateway: { tlsSecretNames: ['gateway'] },
    });
  });

beforeAll(async () => {
  createStorage();
  dnsApi.listen(8099, NODE_IP);
  applyObjects(
    ...NAMES.map(restrictedNamespace),
    secret('alpn', 'eab', { hmac: HMAC }),
    secret('dns', 'dns', { password: DNS_PASSWORD }),
    secret('ha', 'gateway', { 'tls.crt': gatewayCertificate.cert, 'tls.key': gatewayCertificate.key }),
  );
  kubectl(
    ['apply', '--server-side', '--filename=-'],
    readFileSync(sharedFile('crds', 'gateway-api-standard.yaml'), 'utf8'),
  );
  [pebble, bindingPebble] = await Promise.all([
    startPebble(),
    startPebble({ externalAccounts: { 'team-1': HMAC } }),
    startBackend('shop'),
  ]);
  const exposed = ['alpn', 'shared', 'ha'].map(async (name) =>
    resolveHostsTo((address[name] = await assignLoadBalancer(name, name)), `${name}.example.com`),
  );
  await Promise.all([install(edge()), ...exposed]);
  address.dns = getObject('service', 'dns', 'dns').spec.clusterIP;
  applyObjects(plainIngress('shared', 'shared'), plainIngress('ha', 'ha'));
}, 240_000);

test('TLS-ALPN-01, with external account binding, gives a chain that verifies, and HTTP redirects', async () => {
  await served('alpn.example.com', address.alpn, bindingPebble.root);

  await expectRedirect('alpn.example.com', address.alpn);
  expect(bindingPebble.orderCount()).toBe(1);
  expect(bindingPebble.log()).not.toContain('validate w/ HTTP');
  expect(logOf('alpn')).not.toContain(HMAC);
});

test('DNS-01 gives a wildcard, and a ClusterIP Service still gives the Ingress an address', async () => {
  await served('any.apps.example.com', address.dns, pebble.root);

  expect((await waitHealthy('ingress', 'by-dns')).status.loadBalancer.ingress).toEqual([{ hostname: 'dns.dns.svc' }]);
  expect((await waves('acme', 'list', '--namespace=dns')).output).toMatch(/^\*\.apps\.example\.com .* used /m);
});

test("Traefik's own challenges and another solver's both get through one entry point", async () => {
  // This Ingress also matches the challenge path on plain HTTP, with a longer rule than Traefik's own router.
  await served('shared.example.com', address.shared, pebble.root);
  expect(pebble.log()).toContain('validate w/ HTTP: http://shared.example.com');

  const path = `/.well-known/acme-challenge/${'t'.repeat(43)}`;
  const solver = plainIngress('solver', 'shared', { 'traefik.ingress.kubernetes.io/router.entrypoints': 'web' });
  Object.assign(solver.spec.rules[0], { host: 'a.io' });
  Object.assign(solver.spec.rules[0].http.paths[0], { path, pathType: 'Exact' });
  applyObjects(solver);

  await eventually(async () =>
    expect((await request(`http://a.io${path}`, { address: address.shared })).status).toBe(200),
  );
  await expectRedirect('shared.example.com', address.shared);
});

test('each Traefik serves its own class and no other', async () => {
  await served('ha.example.com', address.ha);

  for (const name of ['alpn', 'dns', 'shared'])
    expect((await request('https://ha.example.com/', { address: address[name] })).status).toBe(404);
  expect((await request('https://alpn.example.com/', { address: address.ha })).status).toBe(404);
  expect((await waitHealthy('ingress', 'ha')).status.loadBalancer.ingress).toMatchObject([{ ip: address.ha }]);
  expect(await waves('acme', 'list')).toMatchObject({
    status: 1,
    output: expect.stringContaining('alpn/alpn, dns/dns, shared/shared'),
  });
});

test('the Gateway serves an HTTPRoute from another namespace', async () => {
  const spec = {
    parentRefs: [{ name: 'ha', namespace: 'ha' }],
    hostnames: ['gateway.example.com'],
    rules: [{ backendRefs: [{ name: 'shop', port: 80 }] }],
  };
  applyObjects({
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'HTTPRoute',
    metadata: { name: 'shop', namespace: 'default' },
    spec,
  });

  await served('gateway.example.com', address.ha, gatewayCertificate.cert);
  expect((await waitHealthy('gateway', 'ha', 'ha')).status.addresses).toMatchObject([{ value: address.ha }]);
});

test('no log has an RBAC denial', () => {
  NAMES.forEach(expectNoDenial);
});

test('two replicas are replaced without a failed request', async () => {
  const podNames = () => listObjects('pods', 'ha', TRAEFIK_PODS).map((pod) => pod.metadata.name);
  const old = podNames();
  const outcomes = new Set<unknown>();

  kubectl(['rollout', 'restart', 'deployment/ha', '--namespace=ha']);
  while (podNames().some((name) => old.includes(name))) {
    for (let sent = 0; sent < 10; sent++) {
      outcomes.add(
        await request('https://ha.example.com/', { address: address.ha }).then(({ status }) => status, String),
      );
      await sleep(50);
    }
  }

  expect(old).toHaveLength(2);
  expect([...outcomes]).toEqual([200]);
  expect((await waitHealthy('poddisruptionbudget', 'ha', 'ha')).status.expectedPods).toBe(2);
});

test('Traefik takes the place of one with a store, behind the same Service', async () => {
  await install(
    bundles('edge', (chart) => new Traefik(chart, 'alpn', { name: 'alpn', namespace: 'alpn', installCrds: false })),
  );

  expect((await waitHealthy('deployment', 'alpn', 'alpn')).status.readyReplicas).toBe(2);
  expect(getObject('persistentvolumeclaim', 'alpn-acme', 'alpn').status.phase).toBe('Bound');
  applyObjects(plainIngress('moved', 'alpn'));
  await served('moved.example.com', address.alpn);
});
