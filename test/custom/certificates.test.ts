import { ingress } from '../checks/objects';
import { testCases } from '../checks/support';
import { resource } from './objects';

const INVALID = 'error invalid-certificate';
const LATER = { 'argocd.argoproj.io/sync-wave': '1' };
const HTTP = { http01: { ingress: {} } };
const DNS = { dns01: { route53: { region: 'eu-west-1' } } };

const issuer = (solvers: object[], acme: object = {}) =>
  resource('cert-manager.io/v1', 'Issuer', {
    acme: {
      server: 'https://acme-v02.api.letsencrypt.org/directory',
      privateKeySecretRef: { name: 'key' },
      solvers,
      ...acme,
    },
  });
const certificate = (spec: object) =>
  resource(
    'cert-manager.io/v1',
    'Certificate',
    { secretName: 'tls', dnsNames: ['shop.example.com'], issuerRef: { name: 'a' }, ...spec },
    { annotations: LATER },
  );
const wildcard = certificate({ dnsNames: ['*.example.com'] });
const inZone = (zone: string) => issuer([{ ...DNS, selector: { dnsZones: [zone] } }]);

describe('a Certificate', () => {
  testCases([
    ['a sound one', certificate({ duration: '2160h0m', renewBefore: '1.5h', privateKey: { size: 4096 } })],
    ['no name', certificate({ dnsNames: [] }), INVALID, 'names nothing'],
    ['a slip, which is one fault', certificate({ dnsNames: [], commonname: 'a' }), 'error unknown-field'],
    ['a literal subject', certificate({ dnsNames: [], literalSubject: 'CN=a' })],
    ['days', certificate({ duration: '90d' }), INVALID, '2160h'],
    ['a short life', certificate({ duration: '30m' }), INVALID, 'one hour'],
    ['a late renewal', certificate({ duration: '24h', renewBefore: '48h' }), INVALID, 'shorter'],
    ['a key size', certificate({ privateKey: { algorithm: 'ECDSA', size: 2048 } }), INVALID, 'privateKey.size'],
    ['a size that is ignored', certificate({ privateKey: { algorithm: 'Ed25519', size: 256 } })],
    ['a network', certificate({ ipAddresses: ['192.0.2.0/24'] }), INVALID],
    ["an issuer's kind", certificate({ issuerRef: { name: 'a', kind: 'clusterissuer' } }), 'error invalid-issuer'],
    ['an external issuer', certificate({ issuerRef: { name: 'a', kind: 'StepIssuer', group: 'example.com' } })],
    ['a wrong type, which is one fault', certificate({ duration: 5 }), 'error schema-violation'],
  ]);
});

describe('an ACME issuer', () => {
  testCases([
    ['a wildcard by DNS-01', [issuer([HTTP, DNS]), wildcard]],
    ['a wildcard by HTTP-01', [issuer([HTTP]), wildcard], 'error wildcard-needs-dns01'],
    [
      "an Ingress's wildcard by HTTP-01",
      [
        issuer([HTTP]),
        ingress(
          { tls: [{ hosts: ['*.example.com'], secretName: 'tls' }] },
          { namespace: 'ns', annotations: { ...LATER, 'cert-manager.io/issuer': 'a' } },
        ),
      ],
      'error wildcard-needs-dns01',
    ],
    ['a name outside the zones', [inZone('example.org'), certificate({})], 'error no-matching-solver'],
    ['a name in the zone', [inZone('example.com'), certificate({})]],
    ['no solver, for names that were validated beforehand', [issuer([]), wildcard]],
    ['a covered name', [issuer([DNS]), certificate({ dnsNames: ['*.example.com', 'a.example.com'] })], INVALID],
    ['a common name that is not validated', [issuer([DNS]), certificate({ commonName: 'shop' })], INVALID],
    ['two types in a solver', issuer([{ ...HTTP, ...DNS }]), 'error invalid-solver', 'http01 and dns01'],
    ['no token', issuer([{ dns01: { cloudflare: { email: 'a@example.com' } } }]), 'error invalid-solver'],
    ['an empty reference', issuer([{ dns01: { route53: { secretAccessKeySecretRef: { name: '' } } } }])],
    ['a wildcard for a zone', inZone('*.example.com'), 'warning invalid-host'],
    ['an address', issuer([DNS], { email: 'ops' }), 'warning invalid-email'],
  ]);
});

describe('what an annotated route orders', () => {
  const WILDCARD = 'error wildcard-needs-dns01';
  const asks = { ...LATER, 'cert-manager.io/issuer': 'a' };
  const listener = (name: string, hostname: string, reference = {}, tls = {}) => ({
    name,
    hostname,
    port: 443,
    protocol: 'HTTPS',
    tls: { certificateRefs: [{ name: 'tls', ...reference }], ...tls },
  });
  const gateway = (listeners: object[], annotations = {}) =>
    resource(
      'gateway.networking.k8s.io/v1',
      'Gateway',
      { gatewayClassName: 'edge', listeners },
      { annotations: { ...asks, ...annotations } },
    );
  const wild = (reference = {}, tls = {}) => listener('wild', '*.example.com', reference, tls);
  const grant = resource(
    'gateway.networking.k8s.io/v1beta1',
    'ReferenceGrant',
    {
      from: [{ group: 'gateway.networking.k8s.io', kind: 'Gateway', namespace: 'ns' }],
      to: [{ group: '', kind: 'Secret' }],
    },
    { namespace: 'certs' },
  );
  const withTls = (...tls: object[]) => ingress({ tls }, { namespace: 'ns', annotations: asks });
  const bought = resource(
    'cert-manager.io/v1',
    'Certificate',
    { secretName: 'tls', dnsNames: ['*.example.com'], issuerRef: { name: 'vault', kind: 'ClusterIssuer' } },
    { name: 'tls', annotations: LATER },
  );
  testCases([
    ['a listener', [issuer([HTTP]), gateway([wild()])], WILDCARD],
    ['its own namespace, written out', [issuer([HTTP]), gateway([wild({ namespace: 'ns' })])], WILDCARD],
    ['a Secret in another namespace', [issuer([HTTP]), gateway([wild({ namespace: 'certs' })]), grant]],
    ['another kind than a Secret', [issuer([HTTP]), gateway([wild({ group: 'example.com', kind: 'Vault' })])]],
    ['passthrough', [issuer([HTTP]), gateway([{ ...wild({}, { mode: 'Passthrough' }), protocol: 'TLS' }])]],
    ['an ignored listener', [issuer([HTTP]), gateway([wild()], { 'cert-manager.io/ignore-tls-listeners': 'a, wild' })]],
    ['a Certificate that is there already', [issuer([HTTP]), gateway([wild()]), bought]],
    ['the same for an Ingress', [issuer([HTTP]), withTls({ hosts: ['*.example.com'], secretName: 'tls' }), bought]],
    [
      'two listeners with one Secret, which is one order',
      [issuer([DNS]), gateway([wild(), listener('shop', 'shop.example.com')])],
      INVALID,
      'covers it',
    ],
  ]);
});
