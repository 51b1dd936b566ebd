import { Testing } from 'cdk8s';
import {
  AcmeIssuer,
  AcmeServer,
  AcmeSolver,
  CaIssuer,
  Certificate,
  CertManagerInstall,
  CertManagerStack,
  Issuer,
  SelfSignedIssuer,
  WaveChart,
  WebhookCertificate,
} from 'cdk8s-waves';
import { Build, refusal } from './support';

const acme =
  (options: any): Build =>
  (certManager) =>
    certManager.addAcmeIssuer('public', options);
const certificate =
  (props: object): Build =>
  (certManager, chart) =>
    new Certificate(chart, 'shop', {
      issuer: certManager.addSelfSignedIssuer('self'),
      secretName: 'shop',
      commonName: 'shop',
      ...props,
    });

test.each<[string, any]>([
  ['invalid-value: install is not made by CertManagerInstall', { install: false }],
  ['invalid-value: imagePullSecrets is not a list', { imagePullSecrets: 'mirror' }],
  ['invalid-value: controller.extraArgs is not a list', { controller: { extraArgs: '--v=4' } }],
  ['invalid-value: cainjector is not an object', { cainjector: false }],
  ['invalid-value: placement.tolerations is not a list', { placement: { tolerations: { key: 'pool' } } }],
  ['unknown-prop: webhook.hostnetwork', { webhook: { hostnetwork: true } }],
  ['unknown-prop: solver.resources.limit', { solver: { resources: { limit: { cpu: '1' } } } }],
  ['unknown-prop: install.installCRDs', { install: CertManagerInstall.builtIn({ installCRDs: false } as any) }],
  ['unknown-prop: install.selfheal', { install: CertManagerInstall.throughArgoCd({ selfheal: true } as any) }],
])('the stack is refused with %s', (expected, props) => {
  expect(refusal(props)).toContain(expected);
});

test.each<[string, Build]>([
  ['invalid-value: server is not made by AcmeServer', acme({ server: 'https://acme.example.com/dir' })],
  ['invalid-value: solvers[0] is not made by AcmeSolver', acme({ solvers: [{ http01: {} }] })],
  [
    'invalid-value: solvers[0].dnsZones is not a list',
    acme({ solvers: [AcmeSolver.route53({ dnsZones: 'example.com' as any })] }),
  ],
  ['invalid-value: controller is not an object', acme({ controller: 'traefik' })],
  ['invalid-value: dnsNames is not a list', certificate({ dnsNames: 'shop' })],
  ['unknown-prop: solvers[0].hostedZoneID', acme({ solvers: [AcmeSolver.route53({ hostedZoneID: 'Z1' } as any)] })],
  [
    'unknown-prop: server.cabundle',
    acme({ server: AcmeServer.custom('https://acme.example.com/dir', { cabundle: '' } as any) }),
  ],
  ['unknown-prop: emial', acme({ emial: 'ops@example.com' })],
  ['unknown-prop: isCA', certificate({ isCA: true })],
  ['unknown-prop: secretname', (certManager) => certManager.addCaIssuer('ca', { secretname: 'ca' } as any)],
  ['unknown-prop: namspace', (certManager) => certManager.addSelfSignedIssuer('self', { namspace: 'shop' } as any)],
  ['unknown-prop: kinds', (_, chart) => Issuer.existing(chart, 'it', { name: 'it', kinds: 'Issuer' } as any)],
])('synthesis stops with %s', (expected, build) => {
  expect(refusal({}, build)).toContain(expected);
});

test.each<any>([AcmeIssuer, CaIssuer, SelfSignedIssuer, Certificate, WebhookCertificate])(
  '%p with no props says what is missing',
  (type) => {
    expect(refusal({}, (_, chart) => new type(chart, 'it'))).toContain('missing-prop');
  },
);

test('a prop that is like none draws a warning', () => {
  const chart = new WaveChart(Testing.app(), 'platform');
  new CertManagerStack(chart, 'cert-manager', { enabled: false } as any);
  expect(chart.plan().warnings).toMatchObject([
    { id: 'unknown-prop', cause: expect.stringContaining('enabled is not a prop') },
  ]);
});
