import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Testing } from 'cdk8s';
import {
  AcmeServer,
  ArgoCdApp,
  ArgoCdAppOfApps,
  ArgoCdProject,
  ArgoCdRepository,
  ArgoCdSource,
  CertManagerStack,
  ConfigurableIngress,
  IngressDialect,
  IngressTls,
  Traefik,
  TraefikWithPersistentAcme,
  WaveChart,
  WebhookCertificate,
} from 'cdk8s-waves';
import { Construct } from 'constructs';
import { only } from '../support/charts';

// What users' clusters hold. A line that goes missing here replaces a workload, orphans a claim or orders certificates
// again: it needs a migration.
// New lines may be added.
const RELEASED = readFileSync(join(__dirname, 'in-clusters.txt'), 'utf8').trim().split('\n');

function everything(nest: (chart: WaveChart) => Construct): any[] {
  const app = new App();
  const charts = ['bootstrap', 'platform', 'second'].map(
    (id) => new WaveChart(app, id, { namespace: 'shop', cluster: id === 'second' ? 'second' : 'first' }),
  );
  const [bootstrap, platform, second] = charts.map(nest);
  const [email, repoUrl] = ['ops@example.com', 'https://git.example.com/platform.git'];

  const traefik = new TraefikWithPersistentAcme(platform, 'traefik', {
    email,
    classAliases: ['nginx'],
    preserveClientAddress: true,
  });
  const certManager = new CertManagerStack(platform, 'cert-manager', {
    controller: { replicas: 2 },
    webhook: { replicas: 2 },
    cainjector: { replicas: 2 },
  });
  const issuer = certManager.addAcmeIssuer('letsencrypt', { email, controller: traefik });
  certManager.addAcmeIssuer('staging', { email, controller: traefik, server: AcmeServer.letsEncryptStaging() });
  certManager.addCaIssuer('internal');
  new WebhookCertificate(platform, 'webhook', { certManager, serviceName: 'operator' });
  const route = { host: 'shop.example.com', serviceName: 'shop', servicePort: 80 };
  new ConfigurableIngress(platform, 'shop', {
    ...route,
    controller: traefik,
    tls: IngressTls.fromIssuer(issuer),
    path: '/cart',
    stripPrefix: true,
    allowedCidrs: ['10.0.0.0/8'],
    basicAuthSecretName: 'users',
  });
  new ConfigurableIngress(platform, 'route', { ...route, dialect: IngressDialect.gateway({ name: 'edge' }) });
  new ArgoCdProject(bootstrap, 'team', { sourceRepos: ['*'], destinations: [{ namespace: '*' }] });
  new ArgoCdRepository(bootstrap, 'git', { repoUrl, secretName: 'platform-git' });
  new ArgoCdAppOfApps(bootstrap, 'root', { repoUrl, path: 'dist', charts: [charts[1]] });
  new ArgoCdApp(platform, 'airflow', {
    sources: [ArgoCdSource.directory({ repoUrl, path: 'airflow' })],
    destinationNamespace: 'airflow',
  });
  new Traefik(second, 'traefik', {
    name: 'internal',
    namespace: 'edge',
    replicas: 2,
    gateway: { tlsSecretNames: ['edge-tls'] },
  });
  return app.node.children.flatMap((chart) => Testing.synth(chart as WaveChart));
}

function stored(manifests: any[]): string[] {
  return [
    ...new Set(
      manifests.flatMap(({ kind, metadata, spec, roleRef }) => {
        const object = [kind, metadata.namespace, metadata.name].filter(Boolean).join('/');
        const pod = spec?.template?.spec;
        const facts = {
          selects:
            spec?.selector &&
            Object.entries(spec.selector.matchLabels ?? spec.selector)
              .map((label) => label.join('='))
              .sort()
              .join(),
          binds: roleRef?.name,
          controller: spec?.controller ?? spec?.controllerName,
          secret:
            spec?.secretName ??
            spec?.ca?.secretName ??
            spec?.acme?.privateKeySecretRef.name ??
            spec?.tls?.[0]?.secretName,
          'mounts claim': pod?.volumes?.find((volume: any) => volume.persistentVolumeClaim)?.persistentVolumeClaim
            .claimName,
          'stores in': pod?.containers[0].args?.find((argument: string) => argument.includes('.acme.storage=')),
          includes: (spec?.source ?? spec?.sources?.[0])?.directory?.include,
        };
        return [
          object,
          ...Object.entries(facts)
            .filter(([, value]) => value)
            .map(([fact, value]) => `${object} ${fact} ${value}`),
        ];
      }),
    ),
  ].sort();
}

beforeAll(() => jest.spyOn(console, 'warn').mockImplementation());

test.each<[string, (chart: WaveChart) => Construct]>([
  ['as released', (chart) => chart],
  ['after the constructs are moved into a group', (chart) => new Construct(chart, 'refactored')],
])('names, selectors, the claim and the store stay the same %s', (_, nest) => {
  const now = stored(everything(nest));
  expect(RELEASED.length).toBeGreaterThan(100);
  expect(RELEASED.filter((line) => !now.includes(line))).toEqual([]);
});

test('the store lies at the root of the claim', () => {
  const pod = only(
    everything((chart) => chart),
    'Deployment',
    'traefik',
  ).spec.template.spec;
  expect(pod.volumes).toContainEqual({ name: 'data', persistentVolumeClaim: { claimName: 'traefik-acme' } });
  expect(pod.containers[0].volumeMounts).toContainEqual({ name: 'data', mountPath: '/data' });
});
