import './fake-programs';
import { join } from 'node:path';
import { configMap, object } from '../files/support';
import { command } from '../../support/cli';
import { application, BAD, check, json, kustomization, repositoryWith, shop, URL } from './support';

describe('Applications', () => {
  test.each([
    [URL, 'git@git.example.com:team/platform.git'],
    [URL, 'ssh://git@git.example.com:2222/Team/Platform/'],
    [URL, 'http://token@git.example.com/team/platform'],
    ['https://org@dev.azure.com/org/project/_git/platform', 'git@ssh.dev.azure.com:v3/org/project/platform'],
  ])('%s is read from a checkout of %s', async (url, remote) => {
    const files = { 'shop.yaml': [application('shop', 'shop', {}, url)], 'shop/a.yaml': [configMap('a')] };
    expect((await check(repositoryWith(files, remote))).read).toEqual({ './': 1, shop: 1 });
  });

  test('another repository is listed and not read, until --repo-url says that it is this one', async () => {
    const files = { 'apps/a.yaml': [application('shop', 'shop')], 'shop/a.yaml': [configMap('a')] };
    const fork = repositoryWith(files, 'https://git.example.com/team/platform-fork.git');
    const { read, passedOver } = await check(fork);
    expect([read, passedOver]).toEqual([{ 'apps/': 1, 'shop/': 1, shop: 0 }, [expect.stringContaining('--repo-url')]]);
    expect((await check(fork, '--repo-url', URL)).read).toEqual({ 'apps/': 1, shop: 1 });
  });

  test.each([
    [{}, 2],
    [{ recurse: true }, 4],
    [{ recurse: true, include: '*.yaml', exclude: '{deep/c,x}.yaml' }, 2],
  ])('directory options %j give %d objects', async (directory, objects) => {
    const { read, found } = await shop(
      { path: 'shop', directory },
      {
        'shop/a.yaml': [configMap('a')],
        'shop/b.json': json(configMap('b')),
        'shop/deep/c.yaml': [configMap('c')],
        'shop/.hidden/d.yaml': [configMap('d')],
        'shop/values.yaml': 'replicas: {{ broken',
        'shop/marked.yaml': `# +argocd:skip-file-rendering\n${json(BAD)}`,
      },
    );
    expect([read.shop, found]).toEqual([objects, []]);
  });

  test('a finding has its file, its line, its Application and the destination namespace', async () => {
    const { findings } = await shop('shop', { 'shop/a.yaml': [configMap('a'), BAD] });
    const where = { file: expect.stringMatching(/shop.a\.yaml$/), line: 4, application: 'shop' };
    expect(findings).toMatchObject([{ ...where, object: { namespace: 'shop' } }]);
  });

  test('a later source replaces an object of an earlier one', async () => {
    const files = { 'one/a.yaml': [BAD, configMap('a')], 'two/a.yaml': [configMap('bad')] };
    expect(await shop([{ path: 'one' }, { path: 'two' }], files)).toMatchObject({ found: [], read: { shop: 2 } });
  });

  test("the Application's ServerSideApply counts", async () => {
    const large = { 'shop/a.yaml': [{ ...configMap('a'), data: { a: 'a'.repeat(300_000) } }] };
    const serverSide = application('shop', 'shop', { syncPolicy: { syncOptions: ['ServerSideApply=true'] } });
    expect((await shop('shop', large)).found).toEqual(['error needs-server-side-apply shop/a.yaml']);
    expect((await shop('shop', { ...large, 'apps/shop.yaml': [serverSide] })).found).toEqual([]);
  });

  test('a missing path is an error, and a revision that the clone lacks is skipped', async () => {
    expect((await shop('gone', {})).found).toEqual(['error missing-source apps/shop.yaml']);
    expect(await shop({ path: 'gone', targetRevision: 'v1' }, { 'other/a.yaml': [configMap('a')] })).toMatchObject({
      found: [],
      passedOver: ['apps/shop.yaml: it is pinned to v1, which this clone does not have'],
    });
  });

  test('a root that deploys itself and its children is read once, and so are they', async () => {
    const apps = { 'apps/root.yaml': [application('root', 'apps')], 'shop/a.yaml': [configMap('a')] };
    expect((await shop('shop', apps)).units).toMatchObject([
      { name: 'root', objects: 2 },
      { name: 'shop', parent: 'root' },
    ]);
  });

  test('what cannot be read is one finding, what is no manifest is none, and the rest is checked', async () => {
    const { found, passedOver } = await shop('shop', {
      'apps/other.yaml': [application('other', 'other')],
      'other/a.yaml': [BAD],
      'shop/a.yaml': 'apiVersion: v1\nkind: A\nmetadata: [\n---\napiVersion: v1\nkind: A\nmetadata: [\n',
      '.github/workflows/ci.yaml': 'on: [',
      'kind.yaml': 'apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n',
      'package.json': '{}',
      'dashboard.json': json({ panels: [{ kind: 'a', metadata: {} }] }),
      'catalog-info.yaml': 'apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: Shop}\n',
    });
    expect(found).toEqual(['error invalid-label other/a.yaml', 'error invalid-yaml shop/a.yaml']);
    expect(passedOver).toEqual(['shop/a.yaml: it could not be read (invalid-yaml)']);
  });

  test('the Applications of an overlay that needs the network are followed as they lie', async () => {
    const bootstrap = kustomization('apps', { resources: ['shop.yaml'], components: ['https://example.com/sources'] });
    const { found, passedOver } = await shop('shop', { ...bootstrap, 'shop/a.yaml': [BAD] });
    expect([found, passedOver]).toEqual([['error invalid-label shop/a.yaml'], [expect.stringContaining('--fetch')]]);
  });

  test("Argo CD's own settings count, wherever in the repository they are", async () => {
    const slice = { 'shop/a.yaml': [object('discovery.k8s.io/v1', 'EndpointSlice', 'a', { addressType: 'IPv4' })] };
    const values = { 'argocd/values.yaml': 'configs:\n  cm:\n    resource.exclusions: ""\n' };
    expect((await shop('shop', slice)).found).toEqual(['warning excluded-kind shop/a.yaml']);
    expect((await shop('shop', { ...slice, ...values })).found).toEqual([]);
  });

  test('a source with no manifest that Argo CD would read is a warning', async () => {
    expect((await shop('shop', { 'shop/deep/a.yaml': [configMap('a')] })).found).toEqual([
      'warning empty-source apps/shop.yaml',
    ]);
  });

  test('a checkout does not pass on its Applications alone, though a folder of them does', async () => {
    const root = repositoryWith({
      'apps/a.yaml': [application('far', 'far', {}, 'https://git.example.com/other.git')],
    });
    expect(await check(root)).toMatchObject({ status: 1, found: ['error only-applications'] });
    expect(await check(join(root, 'apps'))).toMatchObject({ status: 0, found: ['warning only-applications'] });
  });

  test('an Application with a slip in its kind does not drop out in silence', async () => {
    const { found } = await check(
      repositoryWith({ 'a.yaml': [{ ...application('shop', 'shop'), kind: 'application' }] }),
    );
    expect(found).toEqual(['error misspelt-kind a.yaml']);
  });

  test('a repeated key is a warning, since Argo CD takes the last', async () => {
    const yaml = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: b\n  a: c\n';
    expect(await shop('shop', { 'shop/a.yaml': yaml })).toMatchObject({
      found: ['warning duplicate-key shop/a.yaml'],
      objects: 2,
    });
  });

  test('what no Application deploys gets warnings only', async () => {
    const { found } = await shop('shop', { 'shop/a.yaml': [configMap('a')], 'other/a.yaml': [BAD] });
    expect(found).toEqual(['warning invalid-label other/a.yaml']);
  });

  test('an Application that is left out of the list that deploys its neighbours is warned of once', async () => {
    const list = kustomization('apps', { resources: ['shop.yaml'] });
    const { found } = await shop('shop', {
      ...list,
      'shop/a.yaml': [BAD],
      'apps/off.yaml': [application('off', 'gone')],
    });
    expect(found).toEqual([
      'warning unlisted-file apps/off.yaml',
      'info missing-source apps/off.yaml',
      'error invalid-label shop/a.yaml',
    ]);
  });

  test('the text ends with what was and was not checked', async () => {
    const remote = application('keda', {
      repoURL: 'https://charts.example.com',
      chart: 'keda',
      targetRevision: '1.0.0',
    });
    const root = repositoryWith({ 'apps/a.yaml': [application('shop', 'shop'), remote], 'shop/a.yaml': [BAD] });
    expect((await command(['check', root])).stdout.replaceAll(`${root}/`, '').split('\n')).toEqual([
      expect.stringMatching(/^error \[Application shop, shop\/a.yaml:2\] invalid-label: /),
      'skipped a source of Application keda (apps/a.yaml): the chart keda of https://charts.example.com is remote, and --fetch was not given',
      '2 Applications and 1 other folder: 2 read, 1 not read',
      '3 objects checked: 1 error, 0 warnings',
      '',
    ]);
  });

  test.each<[string, object]>([
    ['no repoURL', { path: 'shop', repoURL: '' }],
    ['no path or chart', {}],
    ['no targetRevision', { chart: 'keda', repoURL: 'https://charts.example.com' }],
    ['helm.values is not text', { path: 'shop', helm: { values: { a: 1 } } }],
    ['helm.valuesObject is not a map', { path: 'shop', helm: { valuesObject: 'a: 1' } }],
    ['helm.valueFiles is not a list', { path: 'shop', helm: { valueFiles: 'a.yaml' } }],
    ['kustomize.images is not a list', { path: 'shop', kustomize: { images: 'web:2' } }],
    ['does not build this file', { path: 'shop', directory: { recurse: true } }],
  ])('a source that Argo CD refuses is an error: %s', async (cause, source) => {
    const files = { 'shop/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n' };
    expect((await shop(source, files)).findings.filter(({ id }) => id !== 'schema-violation')).toMatchObject([
      { id: 'invalid-source', severity: 'error', cause: expect.stringContaining(cause) },
    ]);
  });

  test('it is only a warning where an overlay that was skipped may fill the source in', async () => {
    const overlay = kustomization('apps', { resources: ['shop.yaml'], components: ['https://example.com/sources'] });
    const { found } = await shop({}, { ...overlay, 'other/a.yaml': [configMap('a')] });
    expect(found).toEqual(['warning invalid-source apps/shop.yaml']);
  });

  test.each(['GITHUB_BASE_REF', 'CI_MERGE_REQUEST_TARGET_BRANCH_NAME'])(
    'the branch in %s is no other revision',
    async (name) => {
      const root = repositoryWith({ 'a.yaml': [application('shop', { path: 'gone', targetRevision: 'trunk' })] });
      const { stdout } = await command(['check', root], { env: { [name]: 'trunk' } });
      expect(stdout).toMatch(/^error .* missing-source/);
    },
  );

  test('two definitions of one Application are both read, unless they deploy the same', async () => {
    const { found, units } = await check(
      repositoryWith({
        'root.yaml': [application('root', 'apps')],
        'apps/a.yaml': [
          application('root', './apps/'),
          ...['one', 'two'].map((name) =>
            application(name, name, { destination: { name: 'in-cluster', namespace: 'argocd' } }),
          ),
        ],
        'one/a.yaml': [application('shop', 'old')],
        'two/a.yaml': [application('shop', 'new')],
        'old/a.yaml': [configMap('a')],
        'new/a.yaml': [configMap('a'), BAD],
      }),
    );
    expect(found).toEqual(['error invalid-label new/a.yaml', 'warning shared-object two/a.yaml']);
    expect(units.map(({ name }) => name)).toEqual(['./', 'root', 'one', 'shop (one)', 'two', 'shop (two)']);
  });
});
