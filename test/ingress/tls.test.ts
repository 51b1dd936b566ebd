import { Testing } from 'cdk8s';
import {
  AcmeSolver,
  CertManagerStack,
  ConfigurableIngress,
  IIssuer,
  IngressDialect,
  IngressTls,
  TraefikWithPersistentAcme,
} from 'cdk8s-waves';
import { only } from '../support/charts';
import { annotationsOf, newChart, refusal, render, SHOP, warningsOf } from './support';

const ROUTER = 'traefik.ingress.kubernetes.io/router.';
const dialect = IngressDialect.traefik({ controllerRedirects: true });
const resolver = (supportsWildcards: boolean) => IngressTls.fromResolver({ resolverName: 'le', supportsWildcards });

test.each([
  [undefined, 'shop-tls'],
  ['own', 'own'],
])('an issuer is asked once for all hosts (secretName %s)', (given, secretName) => {
  const requestCertificate = jest.fn();
  const paths = [{ path: '/' }, { path: '/', host: 'ops.example.com' }];

  const objects = render({ paths, tls: IngressTls.fromIssuer({ requestCertificate }, { secretName: given }) });

  const hosts = ['shop.example.com', 'ops.example.com'];
  expect(requestCertificate.mock.calls.map(([request]) => request)).toEqual([
    { secretName, dnsNames: hosts, namespace: 'store' },
  ]);
  expect(only(objects, 'Ingress').spec.tls).toEqual([{ hosts, secretName }]);
});

test('on one Traefik, only the Ingress that uses the resolver names it, and only the other has a Certificate', () => {
  const chart = newChart();
  const controller = new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com' });
  const issuer = new CertManagerStack(chart, 'cert-manager').addAcmeIssuer('letsencrypt', {
    email: 'ops@example.com',
    controller,
  });
  new ConfigurableIngress(chart, 'shop', { ...SHOP, controller, tls: IngressTls.fromIssuer(issuer) });
  new ConfigurableIngress(chart, 'blog', { ...SHOP, host: 'blog.example.com', controller });

  const objects = Testing.synth(chart);

  expect(annotationsOf(objects, ROUTER)).toEqual({ entrypoints: 'websecure', tls: 'true' });
  expect(annotationsOf(objects, ROUTER, 'Ingress', 'blog')).toEqual({
    entrypoints: 'websecure',
    tls: 'true',
    'tls.certresolver': controller.resolverName,
  });
  expect(only(objects, 'Ingress', 'blog').spec.tls).toBeUndefined();
  expect(only(objects, 'Certificate').spec).toMatchObject({
    dnsNames: ['shop.example.com'],
    secretName: only(objects, 'Ingress', 'shop').spec.tls[0].secretName,
  });
});

test('a wildcard needs a resolver with DNS-01, which is told each name', () => {
  const hosts = ['*.example.com'];

  expect(refusal({ dialect, hosts, tls: resolver(false) })).toContain('wildcard-needs-dns01');
  expect(annotationsOf(render({ dialect, hosts, tls: resolver(true) }), ROUTER)).toMatchObject({
    'tls.domains.0.main': 'shop.example.com',
    'tls.domains.1.main': '*.example.com',
  });
});

test('a certificate cannot be ordered for no host, but an existing one can be served', () => {
  for (const tls of [resolver(true), IngressTls.fromIssuer({ requestCertificate: jest.fn() })]) {
    expect(refusal({ dialect, host: undefined, tls })).toContain('certificate-without-host');
  }
  expect(only(render({ host: undefined, tls: IngressTls.fromSecret('tls') }), 'Ingress').spec.tls).toEqual([
    { secretName: 'tls' },
  ]);
});

test('an annotation that asks for a second certificate is refused', () => {
  const tls = IngressTls.fromIssuer({ requestCertificate: jest.fn() });

  expect(refusal({ tls, annotations: { 'cert-manager.io/cluster-issuer': 'other' } })).toContain('annotation-conflict');
  expect(refusal({ dialect, tls, annotations: { [`${ROUTER}tls.certresolver`]: 'le' } })).toContain(
    'orders a second certificate',
  );
});

test('plain HTTP behind a controller that redirects stays reachable, with a warning', () => {
  expect(annotationsOf(render({ dialect }), ROUTER)).toEqual({ entrypoints: 'websecure' });
  expect(warningsOf({ dialect })).toEqual(['default-certificate']);
  expect(warningsOf({ dialect, tls: IngressTls.fromController() })).toEqual([]);
});

test("a move from the resolver to an issuer with no HTTP-01 challenge leaves Traefik's pod alone", () => {
  const deploymentWith = (issuerOf: (stack: CertManagerStack) => IIssuer | undefined) => {
    const chart = newChart();
    const controller = new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com' });
    const issuer = issuerOf(new CertManagerStack(chart, 'cert-manager'));
    new ConfigurableIngress(chart, 'shop', { ...SHOP, controller, tls: issuer && IngressTls.fromIssuer(issuer) });
    return only(Testing.synth(chart), 'Deployment', 'traefik').spec;
  };
  const before = deploymentWith(() => undefined);
  const solvers = [AcmeSolver.dns01({ route53: { region: 'eu-west-1' } })];
  const email = 'ops@example.com';

  expect(deploymentWith((stack) => stack.addAcmeIssuer('dns', { email, solvers }))).toEqual(before);
  expect(deploymentWith((stack) => stack.addAcmeIssuer('http', { email, className: 'traefik' }))).not.toEqual(before);
});
