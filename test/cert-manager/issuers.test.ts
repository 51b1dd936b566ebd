import { ApiObject, Duration, Testing } from 'cdk8s';
import {
  AcmeIssuer,
  AcmeServer,
  AcmeSolver,
  Certificate,
  CertManagerInstall,
  CertManagerStack,
  ConfigurableIngress,
  IngressTls,
  Issuer,
  NodePool,
  Traefik,
  TraefikWithPersistentAcme,
  WaveApp,
  WaveChart,
  WebhookCertificate,
} from 'cdk8s-waves';
import { only, waveOf } from '../support/charts';
import { deployment } from '../support/objects';
import { Build, podSpecs, refusal, synthStack } from './support';

const apiToken = { name: 'cloudflare', key: 'token' };
const solversOf = (manifests: any[]) => only(manifests, 'ClusterIssuer').spec.acme.solvers;
const ascending = (waves: number[]) => expect(waves).toEqual([...new Set(waves)].sort((a, b) => a - b));

describe('an ACME issuer', () => {
  test('gets its challenges through Traefik, and its certificates come last', () => {
    const manifests = synthStack({}, (certManager, chart) => {
      const controller = new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com' });
      const tls = IngressTls.fromIssuer(
        certManager.addAcmeIssuer('letsencrypt', { email: 'ops@example.com', controller }),
      );
      new ConfigurableIngress(chart, 'shop', {
        host: 'shop.example.com',
        serviceName: 'shop',
        servicePort: 80,
        controller,
        tls,
      });
    });

    expect(only(manifests, 'ClusterIssuer').spec.acme).toMatchObject({
      server: AcmeServer.letsEncrypt().directoryUrl,
      email: 'ops@example.com',
    });
    expect(solversOf(manifests)).toMatchObject([
      { http01: { ingress: { ingressClassName: 'traefik', serviceType: 'ClusterIP' } } },
    ]);
    expect(JSON.stringify(only(manifests, 'Deployment', 'traefik'))).toMatch(/allowacmebypass/i);
    expect(only(manifests, 'Certificate').spec).toMatchObject({
      secretName: only(manifests, 'Ingress').spec.tls[0].secretName,
      dnsNames: ['shop.example.com'],
      issuerRef: { name: 'letsencrypt', kind: 'ClusterIssuer' },
    });
    expect(waveOf(manifests, 'Certificate')).toBe(waveOf(manifests, 'Ingress'));
    expect(waveOf(manifests, 'Certificate')).toBeGreaterThan(waveOf(manifests, 'ClusterIssuer'));
  });

  test("places its HTTP-01 solver pods, and leaves a raw solver's own settings alone", () => {
    const own = AcmeSolver.raw({ http01: { ingress: { podTemplate: { spec: { nodeSelector: { mine: 'true' } } } } } });
    const props = {
      placement: NodePool.dedicated('pool', 'platform'),
      imagePullSecrets: ['mirror'],
      solver: { resources: { limits: { cpu: '1' } } },
    };
    const manifests = synthStack(props, (certManager) =>
      certManager.addAcmeIssuer('le', { className: 'nginx', solvers: [own, AcmeSolver.cloudflare({ apiToken })] }),
    );
    const [first, second, third] = solversOf(manifests);
    const { nodeSelector, tolerations, imagePullSecrets } = podSpecs(manifests).controller;

    expect(first.http01.ingress.podTemplate.spec).toEqual({
      nodeSelector,
      tolerations,
      imagePullSecrets,
      resources: { limits: { cpu: '1' } },
    });
    expect(second.http01.ingress.podTemplate.spec).toMatchObject({ nodeSelector: { mine: 'true' }, tolerations });
    expect(third).toEqual({ dns01: { cloudflare: { apiTokenSecretRef: apiToken } } });
  });

  const asking =
    (host: string, ...solvers: AcmeSolver[]): Build =>
    (certManager, chart) =>
      new Certificate(chart, 'tls', {
        issuer: certManager.addAcmeIssuer('le', { solvers }),
        secretName: 'tls',
        dnsNames: [host],
      });
  const zone = AcmeSolver.cloudflare({ apiToken, dnsZones: ['example.com'] });

  test('signs a wildcard only with a DNS-01 solver that covers it', () => {
    expect(
      only(synthStack({}, asking('*.shop.example.com', AcmeSolver.http01(), zone)), 'Certificate').spec.dnsNames,
    ).toEqual(['*.shop.example.com']);
    expect(refusal({}, asking('*.example.com', AcmeSolver.http01()))).toContain('[platform/tls] wildcard-needs-dns01');
    expect(refusal({}, asking('*.notexample.com', AcmeSolver.http01(), zone))).toContain('wildcard-needs-dns01');
  });

  test('refuses a host that no solver answers for', () => {
    expect(refusal({}, asking('example.org', zone, AcmeSolver.http01({ dnsNames: ['www.example.org'] })))).toContain(
      'no-matching-solver',
    );
  });

  test('never prints a token that was passed in place of its reference', () => {
    const message = refusal({}, asking('example.com', AcmeSolver.cloudflare({ apiToken: 'hunter2' as any })));

    expect(message).toContain('invalid-secret-ref');
    expect(message).not.toContain('hunter2');
  });
});

describe('a CA issuer', () => {
  test('makes its own root where a cluster-wide issuer reads it, and each link waits for the one before', () => {
    const manifests = synthStack({ namespace: 'pki' }, (certManager, chart) => {
      const issuer = certManager.addCaIssuer('private');
      new Certificate(chart, 'db', {
        issuer,
        namespace: 'default',
        secretName: 'db',
        dnsNames: ['db.internal'],
        duration: Duration.minutes(90),
      });
    });
    const root = only(manifests, 'Certificate', 'private-root');

    expect(root).toMatchObject({
      metadata: { namespace: 'pki' },
      spec: { isCA: true, privateKey: { rotationPolicy: 'Never' } },
    });
    expect(only(manifests, 'ClusterIssuer').spec).toEqual({ ca: { secretName: root.spec.secretName } });
    expect(only(manifests, 'Certificate', 'db').spec.duration).toBe('1h30m0s');
    ascending([
      waveOf(manifests, 'Job'),
      waveOf(manifests, 'Issuer'),
      waveOf(manifests, 'Certificate', 'private-root'),
      waveOf(manifests, 'ClusterIssuer'),
      waveOf(manifests, 'Certificate', 'db'),
    ]);
  });

  test("follows the controller's own idea of where cluster-wide Secrets are", () => {
    const controller = { extraArgs: ['--cluster-resource-namespace=default'] };

    expect(
      only(
        synthStack({ controller }, (certManager) => certManager.addCaIssuer('private')),
        'Certificate',
      ).metadata.namespace,
    ).toBe('default');
  });

  test("looks for a ClusterIssuer's Secret there, whatever an external issuer is told", () => {
    const chart = new WaveChart(Testing.app(), 'platform');
    const controller = { extraArgs: ['--cluster-resource-namespace=default'] };
    new CertManagerStack(chart, 'cert-manager', { controller }).addCaIssuer('private');
    const external = deployment('external-issuer', {
      container: { args: ['--cluster-resource-namespace=cert-manager'] },
    });
    new ApiObject(chart, 'external', external);

    expect(chart.plan().warnings).toEqual([]);
  });

  test.each([
    [{ values: { clusterResourceNamespace: 'default' } }, undefined],
    [{ values: { extraArgs: ['--cluster-resource-namespace=default'] } }, undefined],
    [{}, 'pki'],
  ])('finds that Secret under a chart that Argo CD renders, with %j in %s', (options, namespace) => {
    const chart = new WaveChart(Testing.app(), 'platform');
    const install = CertManagerInstall.throughArgoCd(options);
    new CertManagerStack(chart, 'cert-manager', { namespace, install }).addCaIssuer('private');

    expect(chart.plan().warnings).toEqual([]);
  });

  test('refuses a certificate that it could not use', () => {
    const message = refusal({}, (certManager, chart) => {
      const certificate = new Certificate(chart, 'leaf', {
        issuer: certManager.addSelfSignedIssuer('self'),
        namespace: 'shop',
        secretName: 'leaf',
        commonName: 'x',
      });
      certManager.addCaIssuer('private', { certificate });
    });

    expect(message).toContain('is not a CA');
    expect(message).toContain('set its namespace to cert-manager');
  });
});

describe('any issuer', () => {
  const ingress = (chart: WaveChart, name: string, issuer: Issuer, namespace?: string) =>
    new ConfigurableIngress(chart, name, {
      namespace,
      host: 'shop.example.com',
      path: `/${name}`,
      serviceName: name,
      servicePort: 80,
      tls: IngressTls.fromIssuer(issuer),
    });

  test('with a namespace serves no other', () => {
    expect(
      refusal({}, (certManager, chart) =>
        ingress(chart, 'cart', certManager.addSelfSignedIssuer('self', { namespace: 'shop' }), 'blog'),
      ),
    ).toContain('issuer-namespace: the Issuer self serves only shop');
  });

  test('gives two requests for one Secret and the same hosts one Certificate', () => {
    const request = { secretName: 'shop', dnsNames: ['a.example.com', 'b.example.com'] };
    const twice =
      (dnsNames: string[]): Build =>
      (_, chart) => {
        const issuer = Issuer.existing(chart, 'issuer', { name: 'letsencrypt' });
        issuer.requestCertificate(request, chart, 'one');
        issuer.requestCertificate({ ...request, dnsNames }, chart, 'two');
      };

    expect(only(synthStack({}, twice([...request.dnsNames].reverse())), 'Certificate').spec.dnsNames).toEqual(
      request.dnsNames,
    );
    expect(refusal({}, twice(['c.example.com']))).toContain('duplicate');
  });

  test('that is added twice is a duplicate, not a crash', () => {
    expect(refusal({}, (certManager) => [1, 2].map(() => certManager.addSelfSignedIssuer('self')))).toContain(
      'duplicate',
    );
  });

  test('puts the charts that it needs first', () => {
    const app = new WaveApp();
    const [shop, team, edge, pki] = ['shop', 'team', 'edge', 'pki'].map((id) => new WaveChart(app, id));
    const [controller, certManager] = [new Traefik(edge, 'traefik'), new CertManagerStack(pki, 'cert-manager')];
    ingress(shop, 'cart', new AcmeIssuer(team, 'issuer', { certManager, name: 'letsencrypt', controller }));

    const order = [...new Set(app.synthYaml().match(/(?<="chart":")\w+/g))];
    expect(order.filter((name) => name !== 'edge')).toEqual(['pki', 'team', 'shop']);
    expect(order.filter((name) => ['edge', 'shop'].includes(name))).toEqual(['edge', 'shop']);
  });
});

describe('a webhook certificate', () => {
  const install = CertManagerInstall.existing();

  test('names the Service, has a CA of its own and is injected on request', () => {
    const manifests = synthStack({ install }, (certManager, chart) => {
      const configuration = new ApiObject(chart, 'hook', {
        apiVersion: 'admissionregistration.k8s.io/v1',
        kind: 'ValidatingWebhookConfiguration',
      });
      new WebhookCertificate(chart, 'tls', { certManager, serviceName: 'operator', namespace: 'ops' }).injectInto(
        configuration,
      );
    });

    expect(only(manifests, 'Certificate', 'operator-tls').spec).toMatchObject({
      dnsNames: expect.arrayContaining(['operator.ops.svc']),
      issuerRef: { kind: 'Issuer', name: 'operator-ca' },
    });
    expect(
      only(manifests, 'ValidatingWebhookConfiguration').metadata.annotations['cert-manager.io/inject-ca-from'],
    ).toBe('ops/operator-tls');
    expect(waveOf(manifests, 'ValidatingWebhookConfiguration')).toBeGreaterThan(
      waveOf(manifests, 'Certificate', 'operator-tls'),
    );
  });

  test('refuses an unknown namespace, an ACME issuer and a target that takes no CA', () => {
    const message = refusal({ install }, (certManager, chart) => {
      const tls = new WebhookCertificate(chart, 'tls', {
        certManager,
        serviceName: 'operator',
        issuer: certManager.addAcmeIssuer('le'),
      });
      tls.injectInto(new ApiObject(chart, 'map', { apiVersion: 'v1', kind: 'ConfigMap' }));
    });

    for (const id of ['missing-prop', 'invalid-issuer', 'invalid-injection-target'])
      expect(message).toContain(`[platform/tls] ${id}`);
  });
});

test.each([
  [{ name: 'edge/public' }, 'name is "edge/public"'],
  [{ namespace: '' }, 'namespace is ""'],
  [{ httpListener: 'HTTP' }, 'sectionName is "HTTP"'],
])('a solver for the Gateway %j, whose route would be rejected, is refused', (options, expected) => {
  const solvers = [AcmeSolver.gateway({ name: 'public', namespace: 'edge', ...options })];
  const build: Build = (certManager) => certManager.addAcmeIssuer('public', { solvers });
  expect(refusal({ gatewayApi: true }, build)).toContain(expected);
});
