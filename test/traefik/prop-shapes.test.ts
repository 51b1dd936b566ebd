import { Testing } from 'cdk8s';
import { AcmeStorage, Traefik, TraefikChallenge, TraefikWithPersistentAcme, WaveChart } from 'cdk8s-waves';
import { failureOf } from '../support/charts';
import { email } from './support';

/** The message with which synthesis fails. The constructor must not. */
function refusal(type: typeof Traefik | typeof TraefikWithPersistentAcme, props: any): string {
  const chart = new WaveChart(Testing.app(), 'edge');
  new type(chart, 'traefik', props);
  return failureOf(() => Testing.synth(chart));
}

test.each<[object, string]>([
  [{ classAlias: ['nginx'] }, 'did you mean classAliases?'],
  [{ classAliases: 'nginx' }, 'classAliases is not a list'],
  [{ imagePullSecrets: 'registry' }, 'imagePullSecrets is not a list'],
  [{ trustedProxyCidrs: '10.0.0.0/8' }, 'trustedProxyCidrs is not a list'],
  [{ extraArgs: '--accesslog=true' }, 'extraArgs is not a list'],
  [{ crds: false }, 'crds is not made by TraefikCrds'],
  [{ httpsRedirect: 'false' }, 'use true or false'],
  [{ gateway: { tlsSecretNames: 'tls' } }, 'gateway.tlsSecretNames is not a list'],
  [{ gateway: { tlsSecretName: 'tls' } }, 'did you mean tlsSecretNames?'],
  [{ resources: { limit: { cpu: '1' } } }, 'did you mean limits?'],
  [{ placement: { nodeSelectors: { pool: 'edge' } } }, 'did you mean nodeSelector?'],
  [{ placement: { tolerations: 'edge' } }, 'placement.tolerations is not a list'],
])('both constructs refuse %j', (props, message) => {
  expect(refusal(Traefik, props)).toContain(message);
  expect(refusal(TraefikWithPersistentAcme, { email, ...props })).toContain(message);
});

test.each<[string, object]>([
  ['server is not made by AcmeServer', { server: 'https://acme.example.com/directory' }],
  ['challenge is not made by TraefikChallenge', { challenge: 'dns01' }],
  ['acmeStorage is not made by AcmeStorage', { acmeStorage: { size: '1Gi' } }],
  ['the options of acmeStorage are not an object', { acmeStorage: AcmeStorage.newClaim('1Gi' as any) }],
  ['did you mean storageClassName?', { acmeStorage: AcmeStorage.newClaim({ storageClass: 'gp3' } as any) }],
  ['did you mean credentials?', { challenge: TraefikChallenge.dns01({ provider: 'route53', credential: {} } as any) }],
  [
    'challenge.nameservers is not a list',
    { challenge: TraefikChallenge.dns01({ provider: 'route53', nameservers: '192.0.2.1:53' } as any) },
  ],
])('%s', (message, props) => {
  expect(refusal(TraefikWithPersistentAcme, { email, ...props })).toContain(message);
});

test('no props at all ask for the email', () => {
  expect(refusal(TraefikWithPersistentAcme, undefined)).toContain('missing-prop: email is not set');
});
