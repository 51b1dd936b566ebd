// Ways to lay out a repository that are no faults, each beside the fault that it looks like.
import './fake-programs';
import { configMap, object, workload } from '../files/support';
import { change, committed, diff } from './history';
import { application, BAD, chart, check, Files, kustomization, repositoryWith } from './support';

const listing = (folder: string, ...resources: string[]): Files => kustomization(folder, { resources });
const foundIn = async (files: Files): Promise<string[]> => (await check(repositoryWith(files))).found;
const layer = (path: string, more: object = {}): Files => ({
  'clusters/layer.yaml': [
    object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', 'layer', {
      spec: { path, interval: '1h', prune: true, sourceRef: { kind: 'GitRepository', name: 'platform' }, ...more },
    }),
  ],
});
const app = (folder: string, ...objects: object[]): Files => ({
  ...listing(folder, 'a.yaml'),
  [`${folder}/a.yaml`]: objects,
});
const release = (name: string, spec: object) =>
  object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    spec: { chart: { spec: { chart: name, sourceRef: { kind: 'HelmRepository', name } } }, ...spec },
  });

describe('under Flux', () => {
  test.each<[string, string[]]>([
    ['shop', []],
    ['other', ['warning dangling-reference shop/a.yaml']],
  ])('a release of another layer may make a Service, if it is of the namespace %s', async (namespace, expected) => {
    const metadata = { namespace: 'shop' };
    const rules = [{ backendRefs: [{ name: 'store-api', port: 80 }] }];
    const route = object('gateway.networking.k8s.io/v1', 'HTTPRoute', 'web', { metadata, spec: { rules } });
    const store = { ...release('store', { interval: '1h' }), metadata: { namespace, name: 'store' } };
    const files = { 'shop/a.yaml': [object('v1', 'Namespace', 'shop'), route], 'store/a.yaml': [store] };
    expect(await foundIn(files)).toEqual(expected);
  });

  test.each<[string, string[]]>([
    ['apps/unused', []],
    ['other', ['error needs-server-side-apply other/a.yaml']],
  ])('an unused kustomization in the same tree is written for it: %s', async (folder, expected) => {
    const large = { ...configMap('large'), data: { a: 'a'.repeat(300_000) } };
    const files = { ...layer('./apps/live'), ...app('apps/live', configMap('a', 'default')), ...app(folder, large) };
    expect(await foundIn(files)).toEqual(expected);
  });

  test.each<[string, string[]]>([
    ['releases:\n  - name: a\n    chart: oci://example.com/charts/cert-manager\n', []],
    ['- helm:\n    chart_ref: example/cert-manager-crds\n', []],
    ['releases:\n  - name: a\n    chart: example/other\n', ['warning needs-later-layer shop/a.yaml']],
  ])('a chart that starts the cluster has brought its CRDs: %j', async (bootstrap, expected) => {
    const operator = release('cert-manager', { interval: '1h', values: { crds: { enabled: true } } });
    const issuer = object('cert-manager.io/v1', 'ClusterIssuer', 'a', { spec: { selfSigned: {} } });
    expect(await foundIn({ ...app('shop', operator, issuer), 'start/charts.yaml': bootstrap })).toEqual(expected);
  });
});

test.each<[string, string, string[]]>([
  ['root-dev', 'root-prod', []],
  ['prod', 'staging', []],
  ['cart', 'shop', ['error duplicate-object start/shop.yaml']],
  ['cart-prod', 'shop-prod', ['error duplicate-object start/shop-prod.yaml']],
])('one Application in the loose files %s and %s', async (one, other, expected) => {
  const root = (project: string): Files => ({ [`start/${project}.yaml`]: [application('root', 'shop', { project })] });
  const files = { ...root(one), ...root(other), 'shop/a.yaml': [configMap('a')] };
  expect(await foundIn(files)).toEqual(expected);
});

test.each([
  ['boilerplate/web', 'info'],
  ['starters/web', 'info'],
  ['app-template/base', 'info'],
  ['web', 'error'],
])('a kustomization that is still to be filled in, in %s, is an %s', async (folder, severity) => {
  const file = `${folder}/kustomization.yaml`;
  const files = { ...layer('./shop'), ...app('shop', configMap('a', 'default')), [file]: 'namespace: {{ .Name }}\n' };
  expect(await foundIn(files)).toEqual([`${severity} invalid-yaml ${file}`]);
});

test('the data of tests is not deployed', async () => {
  const files = { ...layer('./shop'), ...app('shop', configMap('a', 'default')), 'tests/data/a.yaml': [BAD] };
  expect(await foundIn(files)).toEqual(['info invalid-label tests/data/a.yaml']);
});

test('the settings of k0sctl are no object', async () => {
  const settings = 'apiVersion: k0sctl.k0sproject.io/v1beta1\nkind: Cluster\nmetadata:\n  name: a\n  user: admin\n';
  expect(await foundIn({ ...app('shop', configMap('a', 'default')), 'nodes/k0sctl.yaml': settings })).toEqual([]);
});

test.each([
  [3, 3],
  [4, 0],
])('a file of one name that %d kustomizations leave out gets %d warnings', async (count, expected) => {
  const folders = ['a', 'b', 'c', 'd'].slice(0, count).map((name) => ({
    ...app(name, configMap(name)),
    [`${name}/restore.yaml`]: [configMap(`restore-${name}`)],
  }));
  const found = await foundIn(Object.assign({}, ...folders));
  expect(found.filter((each) => each.startsWith('warning unlisted-file'))).toHaveLength(expected);
});

test.each<[string, string, string[]]>([
  ['https://kubernetes.default.svc', 'shop', []],
  ['https://kubernetes.default.svc', 'other', ['error forbidden-by-project apps/a.yaml']],
  ['https://east.example.com', 'shop', ['error forbidden-by-project apps/a.yaml']],
])('a project knows a named cluster by its server: %s, %s', async (server, namespace, expected) => {
  const metadata = { labels: { 'argocd.argoproj.io/secret-type': 'cluster' } };
  const cluster = object('v1', 'Secret', 'home', { metadata, stringData: { name: 'home', server } });
  const project = object('argoproj.io/v1alpha1', 'AppProject', 'team', {
    spec: { sourceRepos: ['*'], destinations: [{ server: 'https://kubernetes.default.svc', namespace: 'shop' }] },
  });
  const shop = application('shop', 'shop', { project: 'team', destination: { name: 'home', namespace } });
  expect(await foundIn({ 'apps/a.yaml': [cluster, project, shop], 'shop/a.yaml': [configMap('a')] })).toEqual(expected);
});

test.each<[string, string[]]>([
  ['[{"name": "lan", "namespace": "net", "interface": "eth1"}]', []],
  ['net/lan@eth1', []],
  ['[{"name": "lan"}]', ['warning dangling-reference shop/a.yaml']],
])('the networks of a pod: %s', async (networks, expected) => {
  const web = workload('Deployment', 'web', {}, { namespace: 'shop' });
  web.spec.template.metadata.annotations = { 'k8s.v1.cni.cncf.io/networks': networks };
  const lan = object('k8s.cni.cncf.io/v1', 'NetworkAttachmentDefinition', 'lan', { metadata: { namespace: 'net' } });
  expect(await foundIn({ 'shop/a.yaml': [web, lan] })).toEqual(expected);
});

describe('a chart that no Application names, and that needs values', () => {
  const failing = (message: string, more: Files): Files => ({
    ...app('other', configMap('a')),
    ...chart('shop', { 'templates/a.yaml': `FAIL ${message}\n`, ...more }),
  });
  const [REQUIRED, VALUES] = ['execution error: host must be set', { 'values-live.yaml': 'host: a' }];

  test('is skipped if values files lie beside it, and diff still watches it', async () => {
    const files = failing(REQUIRED, VALUES);
    const { found, passedOver } = await check(repositoryWith(files));
    expect([found, passedOver]).toEqual([[], [expect.stringContaining('rootCharts')]]);
    const changed = change(committed(files), { 'shop/templates/b.yaml': [configMap('b')] });
    expect((await diff('HEAD', changed)).status).toBe(1);
  });

  test.each<[string, string[]]>([
    ['global: {tag: null}', []],
    ['global: {tag: v1}', ['error render-failed shop/Chart.yaml']],
  ])('and whose subchart prints no YAML with %s', async (defaults, expected) => {
    const more = { ...VALUES, 'values.yaml': defaults, 'templates/b.yaml': 'image: a:{{ .Values.global.tag }}' };
    expect(await foundIn(failing('YAML parse error on shop/charts/web/templates/b.yaml', more))).toEqual(expected);
  });

  test.each<[string, Files, string]>([
    [REQUIRED, {}, 'warning'],
    ['YAML parse error on a.yaml', VALUES, 'error'],
  ])('keeps its finding for %s beside %j', async (message, more, severity) => {
    expect(await foundIn(failing(message, more))).toEqual([`${severity} render-failed shop/Chart.yaml`]);
  });
});
