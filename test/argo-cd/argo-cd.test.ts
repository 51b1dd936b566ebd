import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Testing } from 'cdk8s';
import {
  ArgoCd,
  ArgoCdInstall,
  ArgoCdProject,
  ArgoCdProps,
  ArgoCdRepository,
  ConfigurableIngressProps,
  IngressDialect,
  IngressTls,
  ManifestSource,
  NodePool,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';
import { configMap, crd, fileWith } from '../input/files/support';
import { failureOf, only, scratch, waveOf } from '../support/charts';
import { addApp, GIT, problemsOf, INSTALL_FIXTURE, fixtureInstall } from './support';

const HEALTH_KEY = 'resource.customizations.health.argoproj.io_Application';

function build(props: Partial<ArgoCdProps> = {}, ingress?: ConfigurableIngressProps) {
  const chart = new WaveChart(Testing.app(), 'bootstrap');
  const argoCd = new ArgoCd(chart, 'argo-cd', { install: fixtureInstall(), ...props });
  if (ingress) argoCd.expose(chart, 'argocd', { host: 'cd.example.com', ...ingress });
  return { chart, argoCd };
}

function edited(from: string, to: string): ArgoCdInstall {
  const file = join(scratch(), 'install.yaml');
  writeFileSync(file, readFileSync(INSTALL_FIXTURE, 'utf8').replace(from, to));
  return ArgoCdInstall.fromManifests(ManifestSource.fromPath(file));
}

test('an install gets its namespace, placement and health check, and keeps serving HTTPS itself', () => {
  const objects = Testing.synth(
    build({ namespace: 'gitops', placement: NodePool.dedicated('pool', 'platform') }).chart,
  );

  expect(only(objects, 'Namespace', 'gitops').metadata.annotations['argocd.argoproj.io/sync-options']).toContain(
    'Delete=false',
  );
  expect(only(objects, 'Deployment').metadata.namespace).toBe('gitops');
  expect(only(objects, 'Deployment').spec.template.spec.nodeSelector).toEqual({
    'kubernetes.io/os': 'linux',
    pool: 'platform',
  });
  expect(only(objects, 'ClusterRoleBinding').subjects[0].namespace).toBe('gitops');
  expect(only(objects, 'ConfigMap', 'argocd-cm').data).toEqual({ [HEALTH_KEY]: ArgoCd.APPLICATION_HEALTH_CHECK });
  expect(only(objects, 'ConfigMap', 'argocd-cmd-params-cm').data).toEqual({ 'server.log.level': 'info' });
});

test("the user's own health check and URL stay", () => {
  const data = { [HEALTH_KEY]: 'return {}', url: 'https://own.example.com' };
  const { chart } = build({ install: edited('---', `data: ${JSON.stringify(data)}\n---`) }, { tls: IngressTls.none() });
  expect(only(Testing.synth(chart), 'ConfigMap', 'argocd-cm').data).toEqual(data);
});

test('behind an Ingress the server stops redirecting, and its pods restart to learn it', () => {
  const objects = Testing.synth(
    build({}, { className: 'traefik', dialect: IngressDialect.traefik(), tls: IngressTls.fromSecret('tls') }).chart,
  );

  expect(only(objects, 'Ingress', 'argocd').metadata.namespace).toBe('argocd');
  expect(only(objects, 'Ingress', 'argocd').spec.rules[0].http.paths[0].backend.service).toEqual({
    name: 'argocd-server',
    port: { name: 'http' },
  });
  expect(only(objects, 'ConfigMap', 'argocd-cmd-params-cm').data).toEqual({
    'server.log.level': 'info',
    'server.insecure': 'true',
  });
  expect(only(objects, 'ConfigMap', 'argocd-cm').data.url).toBe('https://cd.example.com');
  expect(only(objects, 'Deployment').spec.template).not.toEqual(
    only(Testing.synth(build().chart), 'Deployment').spec.template,
  );
});

test('the URL is plain HTTP only when that is asked for, and HTTPS behind a controller with a resolver', () => {
  const urlOf = (chart: WaveChart) => only(Testing.synth(chart), 'ConfigMap', 'argocd-cm').data.url;
  expect(urlOf(build({}, { tls: IngressTls.none() }).chart)).toBe('http://cd.example.com');

  const { chart, argoCd } = build();
  argoCd.expose(chart, 'argocd', {
    host: 'cd.example.com',
    controller: new TraefikWithPersistentAcme(chart, 'traefik', { email: 'ops@example.com' }),
  });
  expect(urlOf(chart)).toBe('https://cd.example.com');
});

test('an existing Argo CD adds nothing', () => {
  expect(Testing.synth(build({ install: ArgoCdInstall.existing() }).chart)).toEqual([]);
});

test('an Application follows Argo CD, its project and its credentials, and makes a gate of none', () => {
  const { chart, argoCd } = build();
  new ArgoCdRepository(chart, 'git', { argoCd, repoUrl: GIT, secretName: 'git' });
  addApp(chart, {
    project: new ArgoCdProject(chart, 'retail', { argoCd, sourceRepos: ['*'], destinations: [{ namespace: '*' }] }),
  });
  const objects = Testing.synth(chart);

  const kinds = objects.map(({ kind }) => kind);
  for (const kind of ['Deployment', 'AppProject', 'Secret'])
    expect(kinds.indexOf('Application')).toBeGreaterThan(kinds.lastIndexOf(kind));
  expect(waveOf(objects, 'Application')).toBe(100);
  expect(chart.plan().objects.filter(({ gate }) => gate)).toEqual([]);
});

test.each<[string, () => Partial<ArgoCdProps>, ConfigurableIngressProps | undefined]>([
  ['missing-prop: install', () => ({ install: undefined }), undefined],
  ['invalid-name: namespace', () => ({ namespace: 'Argo CD' }), undefined],
  ['conflicting-props: an existing', () => ({ install: ArgoCdInstall.existing(), placement: {} }), undefined],
  ['not-argo-cd: the install has no ConfigMap', () => ({ install: edited('argocd-cm', 'other') }), undefined],
  ['not-argo-cd: the install has no server', () => ({ install: edited('name: http,', 'name: other,') }), {}],
  ['argo-cd-without-tls', () => ({}), { className: 'nginx', dialect: IngressDialect.nginx() }],
  ['argo-cd-without-tls', () => ({ install: ArgoCdInstall.existing() }), {}],
  ['conflicting-props: path', () => ({}), { path: '/argo' }],
])('synthesis stops with %s', (expected, props, ingress) => {
  expect(problemsOf(build(props(), ingress).chart)).toContain(expected);
});

test('shared settings that an existing Argo CD cannot take are warned of', () => {
  const chart = new WaveChart(Testing.app(), 'bootstrap');
  new ArgoCd(chart, 'argo-cd', { install: ArgoCdInstall.existing(), imagePullSecrets: ['mirror'], installCrds: true });
  expect(chart.plan().warnings.map(({ id }) => id)).toEqual(['unsupported-prop', 'unsupported-prop']);
});

test('an install takes pull Secrets, can leave its CRDs out, and finds its objects', () => {
  const chart = new WaveChart(Testing.app(), 'bootstrap');
  const argoCd = new ArgoCd(chart, 'argo-cd', {
    install: fixtureInstall(),
    imagePullSecrets: ['mirror'],
    installCrds: false,
  });
  argoCd.find('Deployment', 'argocd-server').metadata.addLabel('found', 'yes');
  const objects = Testing.synth(chart);

  const server = only(objects, 'Deployment', 'argocd-server');
  expect([server.metadata.labels.found, server.spec.template.spec.imagePullSecrets]).toEqual([
    'yes',
    [{ name: 'mirror' }],
  ]);
  expect(objects.map(({ kind }) => kind)).not.toContain('CustomResourceDefinition');
  expect(failureOf(() => argoCd.find('Deployment', 'server'))).toContain('use one of Deployment/argocd/argocd-server');
});

test('a CRD is never pruned, whatever sync options it came with', () => {
  const annotations = { 'argocd.argoproj.io/sync-options': 'ServerSideApply=true, Prune=confirm' };
  const settings = configMap('argocd-cm');
  const widgets = { ...crd('Widget'), metadata: { ...crd('Widget').metadata, annotations } };
  const chart = new WaveChart(Testing.app(), 'bootstrap');
  new ArgoCd(chart, 'argo-cd', {
    install: ArgoCdInstall.fromManifests(ManifestSource.fromPath(fileWith([settings, widgets]))),
  });
  expect(only(Testing.synth(chart), 'CustomResourceDefinition').metadata.annotations).toMatchObject({
    'argocd.argoproj.io/sync-options': 'ServerSideApply=true,Prune=false,Delete=false',
  });
});
