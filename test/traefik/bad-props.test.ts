import { ApiObject, JsonPatch, Size, Testing } from 'cdk8s';
import {
  AcmeServer,
  AcmeStorage,
  Traefik,
  TraefikChallenge,
  TraefikServiceType,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';
import { failureOf } from '../support/charts';
import { email, validate } from './support';

const refusalOf = (props: object) =>
  failureOf(() =>
    validate((chart) => new TraefikWithPersistentAcme(chart, 'traefik', { email, installCrds: false, ...props })),
  );
const dns01 = (options: object) => ({ challenge: TraefikChallenge.dns01({ provider: 'cloudflare', ...options }) });

test.each<[string, object]>([
  ['missing-prop: email', { email: undefined }],
  ['invalid-email: email', { email: 'ops' }],
  ['invalid-name: name', { name: 'Edge' }],
  ['invalid-name: namespace', { namespace: 'a.b' }],
  ['invalid-name: name and namespace', { name: 'a'.repeat(40), namespace: 'b'.repeat(40) }],
  ['invalid-name: classAliases', { classAliases: ['NGINX'] }],
  ['invalid-name: resolverName', { resolverName: 'lets.encrypt' }],
  ['invalid-name: acmeStorage.claimName', { acmeStorage: AcmeStorage.fromClaimName('') }],
  ['invalid-size: acmeStorage.size', { acmeStorage: AcmeStorage.newClaim({ size: Size.mebibytes(0) }) }],
  ['invalid-size: resources', { resources: { limits: { memory: '1GB' } } }],
  ['invalid-number: runAsUser', { runAsUser: 0 }],
  ['invalid-version', { version: 'v2.11.0' }],
  ['invalid-image', { image: 'https://registry.example.com/traefik' }],
  ['invalid-url', { server: AcmeServer.custom('http://ca.example.com') }],
  ['invalid-host: publishedAddress', { publishedAddress: 'https://edge.example.com' }],
  ['invalid-cidr', { trustedProxyCidrs: ['10.0.0.0/33'] }],
  ['serviceType is "ExternalName"', { serviceType: 'ExternalName' }],
  ['invalid-argument: extraArgs[1]', { extraArgs: ['--accesslog', 'true'] }],
  ['invalid-argument: --configfile', { extraArgs: ['--configFile=/etc/traefik.yaml'] }],
  [
    'invalid-argument: --certificatesresolvers',
    { extraArgs: ['--certificatesresolvers.acme.acme.caserver=https://ca.example.com'] },
  ],
  ['acme-without-store', { extraArgs: ['--certificatesresolvers.other.acme.email=a@example.com'] }],
  ['conflicting-props: version', { version: 'v3.7.2', image: 'traefik:v3.7.3' }],
  [
    'conflicting-props: preserveClientAddress',
    { serviceType: TraefikServiceType.CLUSTER_IP, preserveClientAddress: true },
  ],
  [
    'caBundle is not a string',
    { server: AcmeServer.custom('https://ca.example.com', { caBundle: Buffer.from('') as any }) },
  ],
  ['gateway-without-tls', { gateway: {} }],
  ['invalid-name: challenge has the variable', dns01({ settings: { ACME_STORE: '/tmp/x' } })],
])('%s', (expected, props) => {
  expect(refusalOf(props)).toContain(expected);
});

test('every problem is reported at once, with the construct path', () => {
  expect(refusalOf({ email: 'ops', version: 'latest', replicas: 2 })).toMatch(
    /edge\/traefik.*invalid-version[^]*invalid-email[^]*acme-single-replica/,
  );
});

test.each([
  ['inline-credential', { settings: { CF_DNS_API_TOKEN: 'hunter2' } }],
  ['invalid-secret-ref', { credentials: { CF_API_KEY: 'hunter2' } }],
])('a credential that is given in the clear is refused with %s, and not printed', (id, options) => {
  expect(refusalOf(dns01(options))).toContain(id);
  expect(refusalOf(dns01(options))).not.toContain('hunter2');
});

test('a resolver on the Traefik that has no volume is refused', () => {
  const extraArgs = ['--certificatesResolvers.le.acme.email=ops@example.com'];

  expect(failureOf(() => validate((chart) => new Traefik(chart, 'traefik', { extraArgs })))).toContain(
    'acme-without-store',
  );
});

describe('a second writer of the store is refused, with a pointer to cert-manager', () => {
  const autoscaler = {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'traefik', namespace: 'traefik' },
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'traefik' }, maxReplicas: 3 },
  };

  test('by prop', () => {
    expect(refusalOf({ replicas: 2 })).toMatch(/acme-single-replica: it has 2 replicas.*cert-manager/);
  });

  test.each<[string, (traefik: TraefikWithPersistentAcme) => unknown]>([
    ['it has 3 replicas', ({ deployment }) => deployment.addJsonPatch(JsonPatch.replace('/spec/replicas', 3))],
    ['its strategy is not Recreate', ({ deployment }) => deployment.addJsonPatch(JsonPatch.remove('/spec/strategy'))],
    ['edge/scaler scales it', ({ deployment }) => new ApiObject(deployment.chart, 'scaler', autoscaler)],
  ])('when %s', (reason, change) => {
    expect(
      failureOf(() => validate((chart) => change(new TraefikWithPersistentAcme(chart, 'traefik', { email })))),
    ).toContain(`acme-single-replica: ${reason}`);
  });

  test('when an autoscaler is in another chart of its cluster', () => {
    const synthesise = (scaler: typeof autoscaler, cluster: string) => {
      const app = Testing.app();
      new TraefikWithPersistentAcme(new WaveChart(app, 'edge', { cluster: 'here' }), 'traefik', { email });
      new ApiObject(new WaveChart(app, 'scaling', { cluster }), 'scaler', scaler);
      app.synth();
    };
    const { metadata, spec } = autoscaler;
    const vertical = { apiVersion: 'autoscaling.k8s.io/v1', kind: 'VerticalPodAutoscaler', metadata };
    expect(failureOf(() => synthesise(autoscaler, 'here'))).toContain('acme-single-replica: scaling/scaler scales it');
    expect(() => synthesise(autoscaler, 'there')).not.toThrow();
    expect(() => synthesise({ ...vertical, spec: { targetRef: spec.scaleTargetRef } as any }, 'here')).not.toThrow();
  });
});

test('aliases are refused where they would publish the routes of another Traefik, but not across clusters', () => {
  const synthesiseBoth = (together: boolean) => {
    const app = Testing.app();
    const [outer, inner] = ['outer', 'inner'].map(
      (id) => new WaveChart(app, id, { cluster: together ? undefined : id }),
    );
    new Traefik(outer, 'traefik', { classAliases: ['nginx'] });
    new Traefik(inner, 'traefik', { name: 'internal' });
    return app.synthYaml();
  };

  expect(failureOf(() => synthesiseBoth(true))).toMatch(/alias-serves-other-class.*internal of inner\/traefik/);
  expect(synthesiseBoth(false)).toContain('name: internal');
});
