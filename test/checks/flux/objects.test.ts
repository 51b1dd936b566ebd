import '../../input/repository/fake-programs';
import { configMap, object, workload } from '../../input/files/support';
import { chart, repositoryWith } from '../../input/repository/support';
import { command } from '../../support/cli';
import { cluster, findingsIn, FOREIGN, inNamespace, layer, namespace, release, source } from './support';

const found = async (folders: Record<string, object[]>, more = {}) =>
  (await findingsIn({ ...cluster(folders), ...more })).found;
const annotated = (body: any, annotations: object) => ({ ...body, metadata: { ...body.metadata, annotations } });
const LOCAL = release('shop', {}, { chart: './charts/shop' });
const templates = (...objects: object[]) => chart('charts/shop', { 'templates/all.yaml': objects });

describe('an object with no namespace', () => {
  test('is one error for its Kustomization', async () => {
    expect(await found({ top: [layer('a')], a: [configMap('a'), inNamespace(undefined, release('b'))] })).toEqual([
      'error no-namespace ConfigMap/a',
    ]);
  });

  test('may be of a kind whose scope is not known, or of a chart', async () => {
    expect(await found({ top: [object('example.com/v1', 'Widget', 'a'), LOCAL] }, templates(configMap('a')))).toEqual(
      [],
    );
  });
});

describe('a namespace that nothing creates', () => {
  test.each([
    ['an object', configMap('a', 'mail'), 'ConfigMap/a'],
    ['a HelmRelease', release('a', { install: { createNamespace: true } }, { namespace: 'mail' }), 'HelmRelease/a'],
    ['a target', release('a', { targetNamespace: 'mail' }), 'HelmRelease/a'],
  ])('is a warning for %s', async (_, user, label) => {
    expect(await found({ top: [namespace('shop'), layer('a')], a: [user] })).toEqual([
      `warning missing-namespace ${label}`,
    ]);
    expect(await found({ top: [namespace('mail'), layer('a')], a: [user] })).toEqual([]);
  });

  test.each([
    ['https://github.com/example/mail-operator', []],
    ['https://git.example.com/team/tenant.git', []],
    ['https://github.com/fluxcd/flux2', ['warning missing-namespace ConfigMap/a']],
  ])('may come from %s, which was not read', async (url, expected) => {
    const remote = [
      source('GitRepository', 'remote', { url }),
      layer('remote', { sourceRef: { kind: 'GitRepository', name: 'remote' } }),
    ];
    expect(await found({ top: [namespace('shop'), ...remote, configMap('a', 'mail')] })).toEqual(expected);
  });

  test.each([
    ['bootstrap', []],
    ['namespaces', ['warning missing-namespace ConfigMap/a']],
  ])('may lie in the folder %s, which no Kustomization applies', async (folder, expected) => {
    expect(await found({ top: [namespace('shop'), configMap('a', 'mail')], [folder]: [namespace('mail')] })).toEqual(
      expected,
    );
  });

  test('is taken to be there where the repository makes none', async () => {
    expect(await found({ top: [configMap('a', 'mail')] })).toEqual([]);
  });
});

describe('one object of two layers', () => {
  const both = (a: object, b: object, spec = {}) =>
    found({ top: [layer('a', spec), layer('b', spec)], a: [a], b: [b] });
  const [one, other] = ['1', '2'].map((value) => ({ ...configMap('c', 'default'), data: { value } }));

  test('is a warning if they differ, or if one may prune it', async () => {
    expect(await both(one, other, { prune: false })).toEqual(['warning shared-object ConfigMap/c']);
    expect(await both(one, one)).toEqual(['warning shared-object ConfigMap/c']);
    expect(await both(one, one, { prune: false })).toEqual([]);
  });

  test('is none if one only creates it', async () => {
    expect(await both(one, annotated(other, { 'kustomize.toolkit.fluxcd.io/ssa': 'IfNotPresent' }))).toEqual([]);
  });

  test('may be a Helm release', async () => {
    expect(await both(release('a'), release('b', { releaseName: 'a' }))).toEqual([
      'warning shared-object HelmRelease/b',
    ]);
  });
});

test('a name that nothing defines is found across layers', async () => {
  const pod = inNamespace(
    'shop',
    workload('Deployment', 'web', { volumes: [{ name: 'v', configMap: { name: 'settings' } }] }),
  );
  const top = [namespace('shop'), layer('a'), layer('b')];
  expect(await found({ top, a: [pod], b: [configMap('settings', 'shop')] })).toEqual([]);
  expect(await found({ top, a: [pod], b: [release('db', {}, { namespace: 'shop' })] })).toEqual([]);
  expect(await found({ top, a: [pod], b: [configMap('other', 'default')] })).toEqual([
    'warning dangling-reference Deployment/web',
  ]);
  expect(await found({ top, a: [pod], b: [inNamespace('shop', LOCAL)] }, templates(configMap('other')))).toEqual([
    'warning dangling-reference Deployment/web',
  ]);
});

test('a HelmRelease that was switched off, and its patches, are no errors', async () => {
  const patch = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'old', {
    metadata: { namespace: 'default' },
    spec: { values: { a: 1 } },
  });
  const { status } = await findingsIn({
    ...cluster({}),
    'apps/old/old.yaml': [release('old')],
    'apps/old/staging.yaml': [patch],
  });
  expect(status).toBe(0);
  const images = object('image.toolkit.fluxcd.io/v1', 'ImageRepository', 'old', {
    metadata: { namespace: 'default' },
    spec: { image: 'old' },
  });
  expect(await found({ old: [images] })).toEqual([]);
  expect(await found({ top: [images] })).toEqual(['warning schema-violation ImageRepository/old']);
});

test("an Alert may name the Flux Operator's kinds", async () => {
  const alert = (kind: string) =>
    object('notification.toolkit.fluxcd.io/v1beta3', 'Alert', 'all', {
      metadata: { namespace: 'default' },
      spec: { providerRef: { name: 'chat' }, eventSources: [{ kind, name: '*' }] },
    });
  expect(await found({ top: [alert('FluxInstance')] })).toEqual([]);
  expect(await found({ top: [alert('Deployment')] })).toEqual(['warning schema-violation Alert/all']);
});

describe('advice', () => {
  const hook = (body: any, types: string) => annotated(body, { 'helm.sh/hook': types });
  const job = (name: string, pod = {}, spec = {}) => {
    const body = workload('Job', name, pod);
    return { ...body, spec: { ...body.spec, ...spec } };
  };
  const web = workload('Deployment', 'web', {
    containers: [
      {
        name: 'main',
        image: 'nginx',
        resources: { requests: { cpu: '1' } },
        env: [
          { name: 'A', value: '1' },
          { name: 'A', value: '2' },
        ],
      },
    ],
  });
  const defaultClass = (name: string) =>
    annotated(object('networking.k8s.io/v1', 'IngressClass', name, { spec: { controller: 'example.com/a' } }), {
      'ingressclass.kubernetes.io/is-default-class': 'true',
    });
  const claim = object('v1', 'PersistentVolumeClaim', 'data', {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
  /** Under Argo CD each of these gets a finding that speaks of it, or of a construct. */
  const FAULTS = [
    { ...web, spec: { ...web.spec, replicas: 1 } },
    object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
      spec: {
        minReplicas: 2,
        maxReplicas: 4,
        scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      },
    }),
    job('vanishing', {}, { ttlSecondsAfterFinished: 0 }),
    hook(job('first'), 'post-install'),
    hook(job('later'), 'pre-upgrade'),
    hook(job('migrate', { volumes: [{ name: 'v', configMap: { name: 'settings' } }] }), 'pre-install'),
    hook({ ...job(''), metadata: { generateName: 'a'.repeat(50) } }, 'post-install'),
    hook(workload('Deployment', 'server'), 'pre-install,pre-upgrade'),
    hook(claim, 'pre-install,pre-upgrade'),
    configMap('settings'),
    annotated(configMap('odd'), {
      'argocd.argoproj.io/sync-wave': 'x',
      'argocd.argoproj.io/sync-option': 'prune=false',
      'argocd.argoproj.io/hook': 'Presync',
    }),
    object('v1', 'Endpoints', 'outside'),
    object('v1', 'Service', 'open', { spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } }),
    defaultClass('a'),
    defaultClass('b'),
  ];

  test("is in Flux's terms for a Kustomization", async () => {
    const named = FAULTS.filter(({ metadata }) => metadata.name);
    expect((await found({ top: [layer('a')], a: named.map((each) => inNamespace('default', each)) })).sort()).toEqual([
      'error repeated-entry Deployment/web',
      'warning replicas-fight-autoscaler Deployment/web',
      'warning several-default-classes IngressClass/b',
    ]);
  });

  test('and for a HelmRelease', async () => {
    const local = release('shop', { driftDetection: { mode: 'enabled' } }, { chart: './charts/shop' });
    expect((await found({ top: [local] }, templates(...FAULTS))).sort()).toEqual([
      'error hook-deletes-data PersistentVolumeClaim/data',
      'error needs-later-object Job/migrate',
      'warning repeated-entry Deployment/web',
      'warning replicas-fight-autoscaler Deployment/web',
      'warning several-default-classes IngressClass/b',
    ]);
  });

  test('and for a folder or a chart that nothing deploys', async () => {
    const large = { ...configMap('large'), data: { a: 'a'.repeat(300_000) } };
    const all = await found({ 'by-hand': [...FAULTS, large] }, templates(...FAULTS));
    expect(all).toContain('warning several-default-classes IngressClass/b');
  });

  test('and so is the summary', async () => {
    const root = repositoryWith(cluster({ top: [layer('a')], a: [release('wiki')] }));
    const { stdout } = await command(['check', root], { env: process.env });
    expect(stdout).toContain('2 Kustomizations and 1 HelmRelease: 2 read, 1 not read');
    expect(stdout.replaceAll(root, '')).not.toMatch(FOREIGN);
  });
});
