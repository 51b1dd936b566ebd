// Issuers and certificates with the verdict on each. Synthesis is held to it here, and the real webhook in the cluster
// tests.
import { ApiObject, Chart, Duration } from 'cdk8s';
import {
  AcmeServer,
  AcmeSolver,
  Certificate,
  CertificateProps,
  CertManagerStack,
  Issuer,
  KeyAlgorithm,
} from 'cdk8s-waves';

export type Subject = (certManager: CertManagerStack, chart: Chart) => ApiObject;

const key = { name: 'credentials', key: 'key' };
const azure = { subscriptionId: 's', resourceGroupName: 'g' };
const rawAzure = { subscriptionID: 's', resourceGroupName: 'g' };

const certificate =
  (props: Partial<CertificateProps>): Subject =>
  (_, chart) => {
    const issuer = Issuer.existing(chart, 'issuer', { name: 'private' });
    return new Certificate(chart, 'subject', {
      issuer,
      namespace: 'default',
      secretName: 'subject',
      dnsNames: ['shop.example.com'],
      ...props,
    }).apiObject;
  };
const signedBy =
  (props: { name: string; kind?: string; group?: string }): Subject =>
  (certManager, chart) =>
    certificate({ issuer: Issuer.existing(chart, 'other', props) })(certManager, chart);
const solver =
  (given: AcmeSolver): Subject =>
  (certManager) =>
    certManager.addAcmeIssuer('subject', { solvers: [given] }).apiObject;
const dns01 = (config: Record<string, unknown>): Subject => solver(AcmeSolver.dns01(config));
const server =
  (options: Parameters<typeof AcmeServer.custom>[1]): Subject =>
  (certManager) =>
    certManager.addAcmeIssuer('subject', { server: AcmeServer.custom('https://ca.example.com/directory', options) })
      .apiObject;

export const ACCEPTED: Record<string, Subject> = {
  'a certificate with every prop': certificate({
    name: 'other',
    commonName: 'é'.repeat(32),
    ipAddresses: ['192.0.2.7', '2001:db8::1'],
    uris: ['spiffe://example.com/shop'],
    emailAddresses: ['first.last+tag@example.com'],
    usages: ['server auth', 's/mime'],
    isCa: true,
    reusePrivateKey: true,
    secretLabels: { team: 'shop' },
    secretAnnotations: { 'cert-manager.io/allow-direct-injection': 'true' },
  }),
  'the shortest lifetime': certificate({ duration: Duration.hours(1), renewBefore: Duration.minutes(5) }),
  'the largest RSA key': certificate({ keySize: 8192 }),
  'an ECDSA key': certificate({ keyAlgorithm: KeyAlgorithm.ECDSA, keySize: 521 }),
  'an Ed25519 key': certificate({ keyAlgorithm: KeyAlgorithm.ED25519 }),
  'an external issuer': signedBy({ name: 'pca', kind: 'AWSPCAClusterIssuer', group: 'awspca.cert-manager.io' }),
  'a self-signed issuer': (certManager) =>
    certManager.addSelfSignedIssuer('subject', { namespace: 'default' }).apiObject,
  'a CA issuer': (certManager) => certManager.addCaIssuer('subject', { secretName: 'root' }).apiObject,
  'an external account': server({ externalAccountBinding: { keyId: 'id', hmacKey: key } }),
  'HTTP-01': solver(AcmeSolver.http01({ className: 'traefik', nodePort: true, dnsNames: ['shop.example.com'] })),
  'HTTP-01 through a Gateway': solver(
    AcmeSolver.raw({ http01: { gatewayHTTPRoute: { parentRefs: [{ kind: 'Gateway', name: 'edge' }] } } }),
  ),
  'a Gateway with no kind': solver(
    AcmeSolver.raw({ http01: { gatewayHTTPRoute: { parentRefs: [{ name: 'edge' }] } } }),
  ),
  Cloudflare: solver(AcmeSolver.cloudflare({ apiToken: key, dnsZones: ['example.com'] })),
  'Route 53 as the controller': solver(AcmeSolver.route53()),
  'Route 53 with keys': solver(
    AcmeSolver.route53({
      region: 'eu-west-1',
      hostedZoneId: 'Z1',
      role: 'arn',
      accessKeyId: key,
      secretAccessKey: key,
    }),
  ),
  'Cloud DNS': solver(AcmeSolver.cloudDns({ project: 'p', hostedZoneName: 'z', serviceAccountKey: key })),
  'Azure with a service principal': solver(
    AcmeSolver.azureDns({ ...azure, clientId: 'c', tenantId: 't', clientSecret: key, environment: 'AzureChinaCloud' }),
  ),
  'Azure with a managed identity': solver(
    AcmeSolver.azureDns({ ...azure, clientId: 'c', tenantId: 't', hostedZoneName: 'example.com' }),
  ),
  'a webhook provider': dns01({
    cnameStrategy: 'Follow',
    webhook: { groupName: 'acme.example.com', solverName: 'hetzner', config: { ttl: 60 } },
  }),
};

/** Each with what our message must say. */
export const REFUSED: Record<string, [Subject, string]> = {
  'no names': [certificate({ dnsNames: [] }), 'names nothing'],
  'a bad Secret name': [certificate({ name: 'subject', secretName: 'Shop_TLS' }), 'secretName is "Shop_TLS"'],
  'a common name of 65 bytes': [certificate({ commonName: `${'é'.repeat(32)}x` }), 'at most 64 bytes'],
  'a network for an address': [certificate({ ipAddresses: ['192.0.2.0/24'] }), 'ipAddresses is'],
  'an address with a zone': [certificate({ ipAddresses: ['fe80::1%eth0'] }), 'ipAddresses is'],
  'an e-mail address with a name': [certificate({ emailAddresses: ['Ops <ops@example.com>'] }), 'emailAddresses is'],
  'an e-mail address with two dots': [certificate({ emailAddresses: ['a..b@example.com'] }), 'emailAddresses is'],
  'an unknown usage': [certificate({ usages: ['serverAuth'] }), 'usages is "serverAuth"'],
  'a small RSA key': [certificate({ keySize: 2047 }), 'keySize is 2047'],
  'a huge RSA key': [certificate({ keySize: 8193 }), 'keySize is 8193'],
  'an odd ECDSA key': [certificate({ keyAlgorithm: KeyAlgorithm.ECDSA, keySize: 512 }), 'keySize is 512'],
  'a lifetime under an hour': [certificate({ duration: Duration.seconds(3599) }), 'duration is 3599 seconds'],
  'renewal under five minutes': [certificate({ renewBefore: Duration.seconds(299) }), 'renewBefore is 299 seconds'],
  'renewal as long as the default lifetime': [certificate({ renewBefore: Duration.days(90) }), 'shorter than duration'],
  'a reserved annotation': [
    certificate({ secretAnnotations: { 'cert-manager.io/alt-names': 'x' } }),
    'keeps for itself',
  ],
  'a bad label': [certificate({ secretLabels: { team: 'a b' } }), 'secretLabels.team is'],
  'an external kind with no group': [signedBy({ name: 'pca', kind: 'AWSPCAIssuer' }), 'set group'],
  'an issuer with no name': [signedBy({ name: '' }), 'name is ""'],
  'a CA with no Secret': [
    (certManager) => certManager.addCaIssuer('subject', { secretName: '' }).apiObject,
    'secretName is ""',
  ],
  'a CA bundle with no certificate': [server({ caBundle: 'hello' }), 'invalid-ca-bundle'],
  'a CA bundle that is damaged': [
    server({ caBundle: '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n' }),
    'invalid-ca-bundle',
  ],
  'an external account with no id': [
    server({ externalAccountBinding: { keyId: '', hmacKey: key } }),
    'keyId is not set',
  ],
  'an empty solver': [solver(AcmeSolver.raw({})), 'none of http01, dns01'],
  'two challenge types': [
    solver(AcmeSolver.raw({ http01: { ingress: {} }, dns01: { route53: {} } })),
    'has http01 and dns01',
  ],
  'a bad class': [solver(AcmeSolver.http01({ className: 'Traefik' })), 'ingressClassName is "Traefik"'],
  'a class twice': [
    solver(AcmeSolver.raw({ http01: { ingress: { class: 'a', ingressClassName: 'a' } } })),
    'ingressClassName and class',
  ],
  'a LoadBalancer solver': [
    solver(AcmeSolver.raw({ http01: { ingress: { serviceType: 'LoadBalancer' } } })),
    'serviceType is',
  ],
  'a Gateway with no name': [
    solver(AcmeSolver.raw({ http01: { gatewayHTTPRoute: { parentRefs: [{ kind: 'Gateway' }] } } })),
    'has no name',
  ],
  'no provider': [dns01({ clouddns: { project: 'p' } }), 'has none of acmeDNS'],
  'two providers': [dns01({ route53: {}, cloudDNS: { project: 'p' } }), 'cloudDNS and route53'],
  'a bad CNAME strategy': [dns01({ cnameStrategy: 'follow', route53: {} }), 'cnameStrategy is'],
  'a Secret with no key': [
    solver(AcmeSolver.cloudflare({ apiToken: { name: 'token', key: '' } })),
    'apiTokenSecretRef.key is',
  ],
  'a Cloudflare key with no e-mail': [dns01({ cloudflare: { apiKeySecretRef: key } }), 'has no email'],
  'a Route 53 key id twice': [
    dns01({ route53: { accessKeyID: 'a', accessKeyIDSecretRef: key, secretAccessKeySecretRef: key } }),
    'keep one',
  ],
  'Cloud DNS with no project': [solver(AcmeSolver.cloudDns({ project: '' })), 'has no project'],
  'an Azure secret with no tenant': [
    solver(AcmeSolver.azureDns({ ...azure, clientId: 'c', clientSecret: key })),
    'has no tenantID',
  ],
  'an Azure tenant alone': [solver(AcmeSolver.azureDns({ ...azure, tenantId: 't' })), 'has no clientID'],
  'two Azure identities': [
    dns01({ azureDNS: { ...rawAzure, managedIdentity: { clientID: 'c', resourceID: 'r' } } }),
    'clientID and resourceID',
  ],
  'an unknown Azure cloud': [solver(AcmeSolver.azureDns({ ...azure, environment: 'Mars' })), 'environment is'],
  'RFC 2136 with no server': [dns01({ rfc2136: {} }), 'has no nameserver'],
  'RFC 2136 with half a key': [
    dns01({ rfc2136: { nameserver: '192.0.2.53', tsigKeyName: 'k' } }),
    'has no tsigSecretSecretRef',
  ],
  'RFC 2136 with an unknown algorithm': [
    dns01({ rfc2136: { nameserver: '192.0.2.53', tsigAlgorithm: 'hmac-sha256' } }),
    'tsigAlgorithm is',
  ],
  'RFC 2136 with a bare IPv6 address': [dns01({ rfc2136: { nameserver: '2001:db8::53' } }), 'nameserver is'],
  'a webhook provider with no name': [dns01({ webhook: { groupName: 'acme.example.com' } }), 'has no solverName'],
};
