import { ApiObject, App, Duration, Size } from 'cdk8s';
import {
  AcmeServer,
  BackendProtocol,
  ConfigurableIngress,
  ConfigurableIngressProps,
  IngressDialect,
  IngressPathType,
  IngressTls,
  TraefikWithPersistentAcme,
  WaveChart,
  Waves,
} from 'cdk8s-waves';
import { Pebble } from '../harness';
import { addEchoPods, addEchoService, PORTS } from './backend';

/** Where the test's requests come from, whichever of the node's addresses they leave by. */
const HERE = ['192.0.2.0/24', '203.0.113.0/24'];
const ELSEWHERE = ['10.0.0.0/8'];
/** Traefik ranks rules by their length, so the token is as long as a real one. */
export const CHALLENGE_PATH = `/.well-known/acme-challenge/${'t'.repeat(43)}`;

/** A Traefik that redirects nothing itself, and one host per feature: `<id>.example.com`. */
export function addPlatform(app: App, pebble: Pebble): void {
  const chart = new WaveChart(app, 'platform', { namespace: 'team-a' });
  const traefik = new TraefikWithPersistentAcme(chart, 'traefik', {
    email: 'ops@example.com',
    server: AcmeServer.custom(pebble.directoryUrl, { caBundle: pebble.serverCa }),
    // The resolver is then on the entry point, where it would order for any host that does not shut it out.
    certifyAllHosts: true,
    httpsRedirect: false,
    preserveClientAddress: true,
    trustedProxyCidrs: HERE,
    gateway: { tlsSecretNames: ['gateway-tls'] },
  });
  traefik.allowHttp01Challenges();
  for (const id of ['redirect-remains', 'client-address-not-preserved'])
    Waves.of(chart).waive(id, 'that is under test');
  addEchoPods(chart);
  const echo = addEchoService(chart, 'echo');
  const add = (id: string, props: ConfigurableIngressProps) =>
    new ConfigurableIngress(chart, id, {
      host: `${id}.example.com`,
      controller: traefik,
      tls: IngressTls.fromController(),
      ...(props.serviceName ? { servicePort: 80 } : { service: echo }),
      ...props,
    });

  add('resolver', { tls: IngressTls.fromResolver(traefik) });
  add('secret', { tls: IngressTls.fromSecret('late-tls') });
  add('plain', { tls: IngressTls.none() });
  add('allowed', { allowedCidrs: HERE });
  add('denied', { allowedCidrs: ELSEWHERE });
  add('replaced', { allowedCidrs: ELSEWHERE, annotations: {} });
  add('proxied', { allowedCidrs: ELSEWHERE, dialect: IngressDialect.traefik({ forwardedForDepth: 1 }) });
  add('auth', { basicAuthSecretName: 'users' });
  add('lost-users', { basicAuthSecretName: 'missing' });
  add('both', { basicAuthSecretName: 'users', httpsRedirect: false });
  add('body', { maxBodySize: Size.kibibytes(4) });
  add('strip', { path: '/api', stripPrefix: true });
  add('mixed', { paths: [{ path: '/' }, { path: '/api' }, { path: '/api/v2' }], stripPrefix: true });
  add('sticky', { serviceName: 'sticky', stickySessions: true });
  add('timeout', { serviceName: 'timeout', timeout: Duration.seconds(1) });
  for (const [name, backendProtocol] of [
    ['https', BackendProtocol.HTTPS],
    ['h2c', BackendProtocol.GRPC],
    ['h2', BackendProtocol.GRPCS],
  ] as const) {
    add(name, { serviceName: name, backendProtocol });
    addEchoService(chart, name, PORTS[name]);
  }
  addEchoService(chart, 'sticky');
  addEchoService(chart, 'timeout');

  // `team` + `a-denied` and `team-a` + `denied` are one id to Traefik.
  new ConfigurableIngress(chart, 'a-denied', {
    namespace: 'team',
    host: 'neighbour.example.com',
    controller: traefik,
    tls: IngressTls.none(),
    serviceName: 'none',
    servicePort: 80,
    allowedCidrs: HERE,
  });

  // What cert-manager creates while it answers a challenge.
  const path = {
    path: CHALLENGE_PATH,
    pathType: 'Exact',
    backend: { service: { name: 'echo', port: { number: 80 } } },
  };
  const spec = { ingressClassName: 'traefik', rules: [{ host: 'denied.example.com', http: { paths: [path] } }] };
  const metadata = { name: 'solver', annotations: { 'traefik.ingress.kubernetes.io/router.entrypoints': 'web' } };
  new ApiObject(chart, 'solver', { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata, spec });

  const gateway = {
    name: 'traefik',
    namespace: 'traefik',
    httpListener: 'web',
    httpsListener: 'websecure',
    seesClientAddress: true,
  };
  const dialect = IngressDialect.gateway({ ...gateway, servedByTraefik: true });
  add('route', { dialect, paths: [{ path: '/' }, { path: '/api' }], stripPrefix: true });
  add('route-exact', { dialect, paths: [{ path: '/one', pathType: IngressPathType.EXACT }], httpsRedirect: false });
  add('route-allowed', { dialect, allowedCidrs: HERE });
  add('route-denied', { dialect, allowedCidrs: ELSEWHERE });
  add('route-auth', { dialect, basicAuthSecretName: 'users' });
  add('route-body', { dialect, maxBodySize: Size.kibibytes(4) });
  add('route-large', { dialect, paths: Array.from({ length: 20 }, (_, index) => ({ path: `/p${index}` })) });
  add('route-timeout', { dialect: IngressDialect.gateway(gateway), timeout: Duration.seconds(1) });
}
