import { Size } from 'cdk8s';
import { AcmeServer, AcmeStorage, ClaimAccessMode, TraefikChallenge, TraefikWithPersistentAcme } from 'cdk8s-waves';
import { only, waveOf } from '../support/charts';
import { email, flagsOf, plain, podOf, synthesise, withAcme } from './support';

const ACME = 'certificatesresolvers.acme.acme';
const PEM = '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n';

test("what lives in users' clusters keeps its names", () => {
  const manifests = withAcme();

  expect(
    manifests
      .filter((m) => m.kind !== 'CustomResourceDefinition')
      .map((m) => `${m.kind}/${m.metadata.name}`)
      .sort(),
  ).toEqual([
    'ClusterRole/traefik-traefik',
    'ClusterRoleBinding/traefik-traefik',
    'ConfigMap/traefik-acme',
    'Deployment/traefik',
    'IngressClass/traefik',
    'Job/traefik-image-check',
    'Namespace/traefik',
    'PersistentVolumeClaim/traefik-acme',
    'Service/traefik',
    'ServiceAccount/traefik',
  ]);
  expect(only(manifests, 'Deployment').spec.selector.matchLabels).toEqual({
    'app.kubernetes.io/name': 'traefik',
    'app.kubernetes.io/instance': 'traefik-traefik',
  });
  expect(flagsOf(manifests)[`${ACME}.storage`]).toBe('/data/acme-v02.api.letsencrypt.org-5e76d315.json');
});

test('Traefik can take its place, because the selectors are the same', () => {
  expect(only(plain(), 'Deployment').spec.selector).toEqual(only(withAcme(), 'Deployment').spec.selector);
});

test('the claim shares a wave with the one pod that makes it bind', () => {
  const manifests = withAcme();

  expect(waveOf(manifests, 'PersistentVolumeClaim')).toBe(waveOf(manifests, 'Deployment'));
  expect(only(manifests, 'Deployment').spec).toMatchObject({ replicas: 1, strategy: { type: 'Recreate' } });
});

test('Argo CD removes neither the claim nor what it would go with', () => {
  const kept = withAcme().filter((m) =>
    ['PersistentVolumeClaim', 'Namespace', 'CustomResourceDefinition'].includes(m.kind),
  );

  expect(kept).toHaveLength(12);
  for (const { metadata } of kept)
    expect(metadata.annotations['argocd.argoproj.io/sync-options']).toContain('Prune=false,Delete=false');
});

test('the claim takes a class, a size and an access mode', () => {
  const acmeStorage = AcmeStorage.newClaim({
    size: Size.mebibytes(128),
    storageClassName: 'gp3',
    accessMode: ClaimAccessMode.READ_WRITE_ONCE_POD,
  });

  expect(only(withAcme({ acmeStorage }), 'PersistentVolumeClaim').spec).toEqual({
    accessModes: ['ReadWriteOncePod'],
    storageClassName: 'gp3',
    resources: { requests: { storage: '128Mi' } },
  });
  expect(only(withAcme(), 'PersistentVolumeClaim').spec).toEqual({
    accessModes: ['ReadWriteOnce'],
    resources: { requests: { storage: '1Gi' } },
  });
});

test('an existing claim is mounted and not created', () => {
  const manifests = withAcme({ acmeStorage: AcmeStorage.fromClaimName('legacy') });

  expect(manifests.map((m) => m.kind)).not.toContain('PersistentVolumeClaim');
  expect(podOf(manifests).volumes).toContainEqual({ name: 'data', persistentVolumeClaim: { claimName: 'legacy' } });
});

test('each authority has its own store, even on one host', () => {
  const servers = [
    AcmeServer.letsEncrypt(),
    AcmeServer.letsEncryptStaging(),
    ...['a', 'b'].map((path) => AcmeServer.custom(`https://ca.example.com/${path}`)),
  ];

  expect(new Set(servers.map((server) => flagsOf(withAcme({ server }))[`${ACME}.storage`])).size).toBe(4);
});

test('user and group can be left to the platform', () => {
  expect(podOf(withAcme()).securityContext).toMatchObject({ runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532 });
  expect(podOf(withAcme({ omitUserAndGroup: true })).securityContext).toEqual({
    runAsNonRoot: true,
    fsGroupChangePolicy: 'OnRootMismatch',
    seccompProfile: { type: 'RuntimeDefault' },
  });
});

test('credentials reach Traefik by reference', () => {
  const manifests = withAcme({
    server: AcmeServer.custom('https://ca.example.com/dir', {
      externalAccountBinding: { keyId: 'team', hmacKey: { name: 'eab', key: 'hmac' } },
    }),
    challenge: TraefikChallenge.dns01({
      provider: 'cloudflare',
      credentials: { CF_DNS_API_TOKEN: { name: 'dns', key: 'token' } },
    }),
  });

  expect(flagsOf(manifests)).toMatchObject({
    [`${ACME}.eab.hmacencoded`]: '$(ACME_EAB_HMAC)',
    [`${ACME}.dnschallenge.provider`]: 'cloudflare',
  });
  expect(podOf(manifests).containers[0].env.slice(1)).toEqual([
    { name: 'ACME_EAB_HMAC', valueFrom: { secretKeyRef: { name: 'eab', key: 'hmac' } } },
    { name: 'CF_DNS_API_TOKEN', valueFrom: { secretKeyRef: { name: 'dns', key: 'token' } } },
  ]);
});

test("Kubernetes expands no variable in a user's text", () => {
  expect(flagsOf(withAcme({ email: '$(ACME_EAB_HMAC)@example.com' }))[`${ACME}.email`]).toBe(
    '$$(ACME_EAB_HMAC)@example.com',
  );
});

test('a new CA bundle replaces the pod', () => {
  const templateWith = (caBundle: string) =>
    only(withAcme({ server: AcmeServer.custom('https://ca.example.com/dir', { caBundle }) }), 'Deployment').spec
      .template;

  expect(templateWith(PEM)).not.toEqual(templateWith(PEM + PEM));
});

test('only DNS-01 supports wildcards', () => {
  const challenges = [
    TraefikChallenge.http01(),
    TraefikChallenge.tlsAlpn01(),
    TraefikChallenge.dns01({ provider: 'route53' }),
  ];
  const supported: boolean[] = [];

  for (const challenge of challenges)
    synthesise((chart) =>
      supported.push(new TraefikWithPersistentAcme(chart, 't', { email, challenge }).supportsWildcards),
    );

  expect(supported).toEqual([false, false, true]);
});

test('it orders for routes that do not ask only on request', () => {
  expect(flagsOf(withAcme())).not.toHaveProperty(['entrypoints.websecure.http.tls.certresolver']);
  expect(
    flagsOf(withAcme({ certifyAllHosts: true, resolverName: 'le' }))['entrypoints.websecure.http.tls.certresolver'],
  ).toBe('le');
});
