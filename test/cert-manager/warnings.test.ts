import { ApiObject, JsonPatch, Testing } from 'cdk8s';
import {
  AcmeSolver,
  CertManagerInstall,
  CertManagerStack,
  CertManagerStackProps,
  ConfigurableIngress,
  IngressTls,
  Traefik,
  WaveChart,
} from 'cdk8s-waves';
import { Build } from './support';

function warnings(props: CertManagerStackProps, build?: Build): string[] {
  const chart = new WaveChart(Testing.app(), 'platform');
  const certManager = new CertManagerStack(chart, 'cert-manager', props);
  build?.(certManager, chart);
  return chart.plan().warnings.map(({ id }) => id);
}

test.each(['builtIn', 'existing', 'throughArgoCd'] as const)(
  '%s with an issuer of each kind draws no warning',
  (choice) => {
    expect(
      warnings({ install: CertManagerInstall[choice]() }, (certManager) => {
        certManager.addAcmeIssuer('public', { solvers: [AcmeSolver.route53()] });
        certManager.addCaIssuer('private');
        certManager.addSelfSignedIssuer('self');
      }),
    ).toEqual([]);
  },
);

test('a newer minor release than the built-in install knows draws a warning, and a patch release does not', () => {
  expect(warnings({ version: 'v1.22.0' })).toEqual(['untested-version']);
  expect(warnings({ version: 'v1.21.9' })).toEqual([]);
});

test("a namespaced issuer that relies on the controller's identity draws a warning, unless the controller lends it", () => {
  const build: Build = (certManager) =>
    certManager.addAcmeIssuer('dns', { namespace: 'default', solvers: [AcmeSolver.cloudDns({ project: 'shop' })] });

  expect(warnings({}, build)).toEqual(['issuer-without-credentials']);
  expect(warnings({ controller: { extraArgs: ['--issuer-ambient-credentials'] } }, build)).toEqual([]);
});

describe('an HTTP-01 solver', () => {
  const existing = { install: CertManagerInstall.existing() };
  const traefik = (chart: WaveChart, name: string, props = {}) =>
    new Traefik(chart, name, { name, installCrds: false, ...props });
  const route = { namespace: 'default', host: 'shop.example.com', serviceName: 'shop', servicePort: 80 };

  test.each<[string[], string | undefined, string | undefined]>([
    [['solver-class-unserved'], 'nginx', 'traefik'],
    [['solver-class-unserved'], undefined, 'internal'],
    [[], undefined, 'traefik'],
    [[], 'internal', 'internal'],
    [[], 'nginx', undefined],
  ])('draws %j with the class %s, where the only Traefik is %s', (ids, className, name) => {
    const build: Build = (certManager, chart) => [
      name && traefik(chart, name),
      certManager.addAcmeIssuer('public', { className }),
    ];

    expect(warnings(existing, build)).toEqual(ids);
  });

  test.each<[string[], string, AcmeSolver[]]>([
    [['solver-class-differs'], 'no other solver', []],
    [['solver-class-differs'], 'one for another zone', [AcmeSolver.route53({ dnsZones: ['example.org'] })]],
    [[], 'DNS-01 for its zone', [AcmeSolver.route53({ dnsZones: ['example.com'] })]],
    [[], 'one of its class for its host', [AcmeSolver.http01({ className: 'internal', dnsNames: [route.host] })]],
  ])("of another class than the Ingress's draws %j, with %s", (ids, _, solvers) => {
    const build: Build = (certManager, chart) => {
      const issuer = certManager.addAcmeIssuer('public', { controller: traefik(chart, 'traefik'), solvers });
      const controller = traefik(chart, 'internal');
      new ConfigurableIngress(chart, 'shop', { ...route, controller, tls: IngressTls.fromIssuer(issuer) });
    };

    expect(warnings(existing, build)).toEqual(ids);
  });

  test.each([
    [[], 'an alias', 'legacy'],
    [['solver-class-differs'], 'another controller', 'haproxy'],
  ])("draws %j for other people's annotated Ingress, whose class is %s", (ids, _, ingressClassName) => {
    const build: Build = (certManager, chart) => {
      certManager.addAcmeIssuer('public', { controller: traefik(chart, 'traefik', { classAliases: ['legacy'] }) });
      const [apiVersion, annotations] = ['networking.k8s.io/v1', { 'cert-manager.io/cluster-issuer': 'public' }];
      const spec = {
        ingressClassName,
        rules: [{ host: route.host }],
        tls: [{ hosts: [route.host], secretName: 'shop' }],
      };
      new ApiObject(chart, 'class', {
        apiVersion,
        kind: 'IngressClass',
        metadata: { name: 'haproxy' },
        spec: { controller: 'example.com/haproxy' },
      });
      new ApiObject(chart, 'shop', { apiVersion, kind: 'Ingress', metadata: { name: 'shop', annotations }, spec });
    };

    expect(warnings(existing, build)).toEqual(ids);
  });

  const throughGateway: Build = (certManager) =>
    certManager.addAcmeIssuer('public', { solvers: [AcmeSolver.gateway({ name: 'edge', namespace: 'edge' })] });

  test.each(['builtIn', 'throughArgoCd'] as const)('through a Gateway needs gatewayApi with %s', (choice) => {
    const install = CertManagerInstall[choice]();

    expect(warnings({ install }, throughGateway)).toEqual(['gateway-api-off']);
    expect(warnings({ install, gatewayApi: true }, throughGateway)).toEqual([]);
  });

  test('through a Gateway is left alone where a patch, values or the cluster may have turned that on', () => {
    const patch = JsonPatch.add('/spec/template/spec/containers/0/args/-', '--enable-gateway-api');
    const patched: Build = (certManager, chart) => {
      certManager.find('Deployment', 'cert-manager').addJsonPatch(patch);
      throughGateway(certManager, chart);
    };
    const install = CertManagerInstall.throughArgoCd({ values: { config: { gatewayAPI: { enabled: true } } } });

    expect([warnings({}, patched), warnings({ install }, throughGateway), warnings(existing, throughGateway)]).toEqual([
      [],
      [],
      [],
    ]);
  });
});

test.each([{ installCrds: true }, { gatewayApi: true }, { metrics: {} }])(
  'the shared setting %j does not stop the use of an existing cert-manager',
  (shared) => {
    expect(warnings({ install: CertManagerInstall.existing(), ...shared })).toEqual(['unsupported-prop']);
  },
);
