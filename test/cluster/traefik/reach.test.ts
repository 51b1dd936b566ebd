// The props that decide who may reach Traefik, and what its routes may reach, on real Traefik and kube-proxy.
import { ApiObject, Duration } from 'cdk8s';
import { ConfigurableIngress, IngressTls, Traefik, TraefikCertificate, TraefikProps } from 'cdk8s-waves';
import {
  addTlsSecret,
  assignLoadBalancer,
  createNamespace,
  eventually,
  getObject,
  install,
  NODE_IP,
  request,
  startBackend,
} from '../harness';
import { handshake } from './clients';
import { bundles, logOf, served } from './support';

const SHOP = 'shop.example.com';
const BORROWER = 'borrower.example.com';
let address: string;

function edge(props: TraefikProps): string {
  return bundles('edge', (chart) => {
    const controller = new Traefik(chart, 'traefik', {
      replicas: 1,
      timeouts: { drain: Duration.seconds(0) },
      defaultCertificate: TraefikCertificate.fromSecret('wildcard'),
      tlsOptions: { cipherSuites: ['TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384'] },
      loadBalancerSourceRanges: [`${NODE_IP}/32`],
      ...props,
    });
    const tls = IngressTls.fromController();
    new ConfigurableIngress(chart, 'shop', { host: SHOP, serviceName: 'shop', servicePort: 80, controller, tls });
    new ApiObject(chart, 'borrower', {
      apiVersion: 'traefik.io/v1alpha1',
      kind: 'IngressRoute',
      metadata: { name: 'borrower', namespace: 'team' },
      spec: {
        entryPoints: ['websecure'],
        routes: [{ match: `Host(\`${BORROWER}\`)`, services: [{ name: 'shop', namespace: 'default', port: 80 }] }],
        tls: {},
      },
    });
  });
}

beforeAll(async () => {
  ['traefik', 'team'].forEach(createNamespace);
  addTlsSecret('wildcard', 'traefik', '*.example.com');
  await startBackend('shop');
  [address] = await Promise.all([assignLoadBalancer('traefik', 'traefik'), install(edge({}))]);
  await served(SHOP, address);
}, 240_000);

test('cipherSuites limits TLS 1.2, and leaves TLS 1.3 alone', async () => {
  const cipherOf = (options: object) =>
    handshake(address, { servername: SHOP, ...options }).then((socket) => {
      const { standardName } = socket.getCipher();
      socket.destroy();
      return standardName;
    }, String);

  await eventually(async () =>
    expect(await cipherOf({ maxVersion: 'TLSv1.2' })).toBe('TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384'),
  );
  expect(await cipherOf({ maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-GCM-SHA256' })).toMatch(
    /handshake failure/,
  );
  expect(await cipherOf({ ciphers: 'TLS_AES_128_GCM_SHA256' })).toBe('TLS_AES_128_GCM_SHA256');
});

test("a route leads to another namespace's Service only with allowCrossNamespace", async () => {
  await eventually(() => expect(logOf('traefik')).toContain('not in the parent resource namespace'));
  expect((await request(`https://${BORROWER}/`, { address })).status).toBe(404);

  await install(edge({ allowCrossNamespace: true }));

  await served(BORROWER, address);
});

test('loadBalancerSourceRanges shuts the balancer to a client outside them', async () => {
  await served(SHOP, address);

  const elsewhere = edge({ allowCrossNamespace: true, loadBalancerSourceRanges: ['198.18.0.0/24'] });
  await install(elsewhere, '--waive=guard-removed:Service/traefik/traefik');

  await eventually(() => expect(request(`https://${SHOP}/`, { address })).rejects.toThrow('no answer'));
  await served(SHOP, getObject('service', 'traefik', 'traefik').spec.clusterIP);
});
