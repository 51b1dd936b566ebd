import '../../input/repository/fake-programs';
import { configMap, object, workload } from '../../input/files/support';
import { chart } from '../../input/repository/support';
import { after, cluster, findingsIn, inNamespace, layer, namespace, release, source } from './support';

const some = (name: string) => [configMap(name, 'default')];
const found = async (folders: Record<string, object[]>, more = {}) =>
  (await findingsIn({ ...cluster(folders), ...more })).found;

const CRD = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
  spec: {
    group: 'example.com',
    scope: 'Cluster',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
});
const WIDGET = object('example.com/v1', 'Widget', 'one');
const ISSUER = object('cert-manager.io/v1', 'ClusterIssuer', 'own', { spec: { selfSigned: {} } });

describe('a cycle', () => {
  test('of dependsOn is one error, and what waits behind it is none', async () => {
    const top = [layer('a', after('b')), layer('b', after('c')), layer('c', after('a')), layer('d', after('a'))];
    const report = await findingsIn(cluster({ top, a: some('a'), b: some('b'), c: some('c'), d: some('d') }));
    expect(report.found).toEqual([expect.stringMatching(/^error cycle Kustomization\/[abc]$/)]);
    expect(report.said).toMatch(/depends on Kustomization flux-system\/\w, which depends on .*, which depends on/);
  });

  test('may be of one HelmRelease', async () => {
    expect(await found({ top: [release('a', after('a'))] })).toEqual(['error cycle HelmRelease/a']);
  });

  const HEALTH = {
    healthChecks: [
      { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', name: 'child', namespace: 'flux-system' },
    ],
  };
  test.each([
    [{ wait: true }, 1],
    [HEALTH, 1],
    [{}, 0],
  ])('goes through a parent with %j', async (spec, errors) => {
    const all = await found({ top: [layer('apps', spec)], apps: [layer('child', after('apps'))], child: some('a') });
    expect(all).toEqual(Array(errors).fill(expect.stringMatching(/^error cycle/)));
  });

  test('closes where a parent depends on its own child', async () => {
    expect(await found({ top: [layer('apps', after('child'))], apps: [layer('child')], child: some('a') })).toEqual([
      'error cycle Kustomization/apps',
    ]);
  });

  test('may cross from HelmReleases to Kustomizations', async () => {
    const folders = {
      top: [layer('a', { wait: true }), layer('b', after('a'))],
      a: [release('one', after('two'))],
      b: [release('two')],
    };
    expect(await found(folders)).toEqual([expect.stringMatching(/^error cycle/)]);
  });

  test('is none where an expression takes the place of readiness', async () => {
    const top = [layer('a', after('b')), layer('b', { dependsOn: [{ name: 'a', readyExpr: 'true' }] })];
    expect(await found({ top, a: some('a'), b: some('b') })).toEqual([]);
  });
});

describe('a CRD', () => {
  test('may be in the same Kustomization, an earlier one, or one that is not ordered', async () => {
    expect(await found({ top: [layer('a')], a: [WIDGET, CRD] })).toEqual([]);
    for (const spec of [after('b'), {}])
      expect(await found({ top: [layer('a', spec), layer('b')], a: [WIDGET], b: [CRD] })).toEqual([]);
  });

  test('of a dependent layer or of a child never comes', async () => {
    const error = ['error needs-later-layer Widget/one'];
    expect(await found({ top: [layer('a'), layer('b', after('a'))], a: [WIDGET], b: [CRD] })).toEqual(error);
    expect(await found({ top: [layer('a')], a: [WIDGET, layer('b')], b: [CRD] })).toEqual(error);
  });

  test('of a layer that fails still comes, since Flux applies it first', async () => {
    expect(
      await found({ top: [layer('a'), layer('b')], a: [WIDGET, namespace('shop')], b: [CRD, configMap('c', 'shop')] }),
    ).toEqual([]);
  });

  test('that the cluster is said to have is no need', async () => {
    const files = {
      ...cluster({ top: [layer('a'), layer('b', after('a'))], a: [WIDGET], b: [CRD] }),
      '.cdk8s-waves.yaml': 'crds: [b/objects.yaml]',
    };
    expect((await findingsIn(files)).found).toEqual([]);
  });

  test.each([
    [{}, ['warning needs-later-layer ClusterIssuer/own']],
    [{ crds: { enabled: true } }, ['warning needs-later-layer ClusterIssuer/own']],
    [{ installCRDs: false }, []],
  ])('of a well-known chart beside its resource, with the values %j', async (values, expected) => {
    expect(await found({ top: [layer('a')], a: [ISSUER, release('cert-manager', { values })] })).toEqual(expected);
  });

  test.each([
    ['bootstrap/helmfile.yaml', 'releases:\n  - name: certs\n    chart: jetstack/cert-manager\n'],
    ['bootstrap/crds.yaml', 'bases: [default.yaml]\nreleases:\n  - name: cert-manager\n'],
    ['bootstrap/crds/kustomization.yaml', '{"resources": ["https://example.com/crds.yaml"]}'],
  ])('that %s installs first is there', async (file, content) => {
    const helmfile = { [file]: content };
    expect(await found({ top: [layer('a')], a: [ISSUER, release('cert-manager')] }, helmfile)).toEqual([]);
  });

  test('of the pod network is there, since Flux runs', async () => {
    const pool = object('cilium.io/v2alpha1', 'CiliumLoadBalancerIPPool', 'all', { spec: {} });
    expect(await found({ top: [layer('a')], a: [pool, release('cilium')] })).toEqual([]);
  });

  test('may come from a layer for CRDs that was not read, unless that is for another project', async () => {
    const remote = (name: string) => [
      source('GitRepository', name, { url: 'https://git.example.com/other.git' }),
      layer(name, { sourceRef: { kind: 'GitRepository', name } }),
    ];
    const beside = (name: string) =>
      found({ top: [layer('a'), ...remote(name)], a: [ISSUER, release('cert-manager')] });
    expect(await beside('cert-manager-crds')).toEqual([]);
    expect(await beside('gateway-crds')).toEqual(['warning needs-later-layer ClusterIssuer/own']);
  });

  test('is guessed from the name of a chart that was not read, and never of one that was', async () => {
    expect(await found({ top: [layer('a')], a: [WIDGET, release('widget-operator')] })).toEqual([
      'warning needs-later-layer Widget/one',
    ]);
    expect(await found({ top: [layer('a')], a: [WIDGET, release('shop-widget-gallery')] })).toEqual([]);
    const local = release('widget-operator', {}, { chart: './charts/widget-operator' });
    expect(
      await found(
        { top: [layer('a')], a: [WIDGET, local] },
        chart('charts/widget-operator', { 'templates/a.yaml': some('a') }),
      ),
    ).toEqual([]);
    expect(await found({ top: [layer('a')], a: [WIDGET, layer('widget-crds')], 'widget-crds': some('a') })).toEqual([]);
  });

  test("among a chart's templates comes too late for the same chart, and for the layer above", async () => {
    const local = release('op', {}, { chart: './charts/op' });
    const error = ['error needs-later-layer Widget/one'];
    expect(await found({ top: [local] }, chart('charts/op', { 'templates/a.yaml': [CRD, WIDGET] }))).toEqual(error);
    expect(
      await found({ top: [layer('a')], a: [local, WIDGET] }, chart('charts/op', { 'templates/a.yaml': [CRD] })),
    ).toEqual(error);
    const hook = { ...WIDGET, metadata: { name: 'one', annotations: { 'helm.sh/hook': 'post-install' } } };
    expect(await found({ top: [local] }, chart('charts/op', { 'templates/a.yaml': [CRD, hook] }))).toEqual([]);
  });
});

describe('a namespace', () => {
  const creator = release('shop', { targetNamespace: 'shop', install: { createNamespace: true } });

  test('of a dependent layer never comes', async () => {
    expect(
      await found({ top: [layer('a'), layer('b', after('a'))], a: [configMap('c', 'shop')], b: [namespace('shop')] }),
    ).toEqual(['error needs-later-layer ConfigMap/c']);
  });

  test('that a HelmRelease creates comes too late for the objects beside it, and in time for another layer', async () => {
    expect(await found({ top: [layer('a')], a: [creator, configMap('c', 'shop')] })).toEqual([
      'error needs-later-layer ConfigMap/c',
    ]);
    expect(await found({ top: [layer('a'), layer('b')], a: [creator], b: [configMap('c', 'shop')] })).toEqual([]);
  });

  test('may close a loop with no dependsOn at all', async () => {
    const folders = {
      top: [layer('a'), layer('b')],
      a: [creator, ISSUER],
      b: [release('cert-manager'), configMap('c', 'shop')],
    };
    expect(await found(folders)).toEqual([expect.stringMatching(/^warning needs-later-layer/)]);
  });
});

test('a source that only a dependent layer holds never comes', async () => {
  const sourceRef = { kind: 'HelmRepository', name: 'late' };
  const folders = (spec: object) => ({
    top: [layer('a', spec), layer('b', after('a'))],
    a: [release('wiki', {}, { sourceRef })],
    b: [source('HelmRepository', 'late', { url: 'https://late.example.com' }, 'default')],
  });
  expect(await found(folders({ wait: true }))).toEqual(['error needs-later-layer HelmRelease/wiki']);
  expect(await found(folders({}))).toEqual([]);
});

describe('what a pod needs of a dependent layer', () => {
  const pod = (name: string, volume?: object) =>
    inNamespace('default', workload('Deployment', name, volume && { volumes: [{ name: 'v', ...volume }] }));
  const checkOf = (name: string) => ({ healthChecks: [{ kind: 'Deployment', name, namespace: 'default' }] });

  test.each([
    [{ wait: true }, ['error needs-later-layer Deployment/web']],
    [checkOf('web'), ['error needs-later-layer Deployment/web']],
    [checkOf('other'), []],
    [{}, []],
  ])('matters with %j', async (spec, expected) => {
    const a = [pod('web', { configMap: { name: 'settings' } }), pod('other')];
    expect(await found({ top: [layer('a', spec), layer('b', after('a'))], a, b: some('settings') })).toEqual(expected);
  });
});

describe('a fail-closed webhook', () => {
  const backend = [
    inNamespace('default', workload('Deployment', 'guard')),
    object('v1', 'Service', 'guard', {
      metadata: { namespace: 'default' },
      spec: { selector: { app: 'guard' }, ports: [{ port: 443 }] },
    }),
  ];
  const configuration = (resource: string, failurePolicy = 'Fail') =>
    object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'guard', {
      webhooks: [
        {
          name: 'guard.example.com',
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          failurePolicy,
          clientConfig: { service: { name: 'guard', namespace: 'default' } },
          rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: [resource] }],
        },
      ],
    });
  const top = [layer('a'), layer('b', after('a')), layer('c', after('b'))];

  test('refuses a layer between its configuration and its workload', async () => {
    expect(await found({ top, a: [configuration('configmaps')], b: some('c'), c: backend })).toEqual([
      'error webhook-not-ready ConfigMap/c',
    ]);
    expect(await found({ top, a: [configuration('configmaps', 'Ignore')], b: some('c'), c: backend })).toEqual([]);
    expect(await found({ top, a: [configuration('configmaps'), ...backend], b: some('c'), c: some('d') })).toEqual([]);
  });

  test('refuses its own pods in a later layer', async () => {
    expect(await found({ top, a: [configuration('pods')], b: backend, c: some('c') })).toEqual([
      'error webhook-not-ready Deployment/guard',
    ]);
  });
});
