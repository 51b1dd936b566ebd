import './fake-programs';
import { configMap, folderWith, object, workload } from '../files/support';
import { change, commit, committed, diff } from './history';
import {
  application,
  applicationSet,
  BAD,
  check,
  Files,
  inWave,
  kustomization,
  repositoryWith,
  shop,
  URL,
} from './support';

const SKIP = 'SkipDryRunOnMissingResource=true';
const listing = (folder: string, ...resources: string[]): Files => kustomization(folder, { resources });

describe('a resource beside what brings its CRD', () => {
  const CHART = { repoURL: 'https://charts.jetstack.io', chart: 'cert-manager', targetRevision: 'v1.19.0' };
  const OPERATOR = application('cert-manager', { ...CHART, helm: { valuesObject: { crds: { enabled: true } } } });
  const RELEASE = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'cert-manager', {
    spec: {
      interval: '1h',
      chart: { spec: { chart: 'cert-manager', sourceRef: { kind: 'HelmRepository', name: 'jetstack' } } },
      values: { crds: { enabled: true } },
    },
  });
  const issuers = (...names: string[]) =>
    names.map((name) => object('cert-manager.io/v1', 'ClusterIssuer', name, { spec: { selfSigned: {} } }));
  const ofOrder = ({ found }: { found: string[] }) =>
    found.map((each) => each.split(' ')[1]).filter((id) => /later-(object|layer)|dry-run/.test(id));

  test.each<[object, number, string[]]>([
    [{}, 0, ['missing-skip-dry-run']],
    [{ syncOptions: [SKIP] }, 0, ['needs-later-object']],
    [{ syncOptions: [SKIP], automated: {} }, 0, []],
    [{ syncOptions: [SKIP], retry: { limit: 3 } }, 0, []],
    [{ syncOptions: [SKIP], automated: {}, retry: { limit: 0 } }, 0, ['needs-later-object']],
    [{ syncOptions: [SKIP], automated: {} }, 1, ['needs-later-object']],
  ])('under the policy %j, and that in wave %d, is told once as %j', async (syncPolicy, wave, expected) => {
    const files = {
      'apps/shop.yaml': [application('shop', 'shop', { syncPolicy })],
      'shop/a.yaml': [inWave(wave, OPERATOR), ...issuers('a', 'b')],
    };
    expect(ofOrder(await check(repositoryWith(files)))).toEqual(expected);
  });

  test('is no finding in a folder of which nothing says who deploys it', async () => {
    const files = { ...listing('shop', 'a.yaml'), 'shop/a.yaml': [OPERATOR, ...issuers('a')] };
    expect(ofOrder(await check(repositoryWith(files)))).toEqual([]);
  });

  test.each<[string, Files, string[]]>([
    ['alone', {}, ['needs-later-layer']],
    ['beside a layer of CRDs that was not read', listing('crds', 'https://example.com/crds.yaml'), []],
  ])('under Flux, %s', async (_, more, expected) => {
    const files = { ...listing('shop', 'a.yaml'), 'shop/a.yaml': [RELEASE, ...issuers('a')], ...more };
    expect(ofOrder(await check(repositoryWith(files)))).toEqual(expected);
  });
});

test('the waves of a kustomization that also lists what its Applications deploy are not judged', async () => {
  const project = object('argoproj.io/v1alpha1', 'AppProject', 'default', {
    spec: { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] },
  });
  const foundWith = async (...more: string[]) => {
    const files = {
      ...listing('all', 'apps.yaml', ...more),
      'all/apps.yaml': [
        project,
        inWave(-1, applicationSet('a', [{ list: { elements: [{}] } }], application('shop', 'all/shop'))),
      ],
      ...listing('all/shop', 'a.yaml'),
      'all/shop/a.yaml': [configMap('a')],
    };
    return (await check(repositoryWith(files))).found;
  };
  expect([await foundWith('shop'), await foundWith()]).toEqual([[], ['warning needs-later-object all/apps.yaml']]);
});

describe('beside Applications', () => {
  const SHOP = { 'shop/a.yaml': [configMap('a')] };

  test.each<[string, Files]>([
    ['info invalid-label website/docs/a.yaml', { 'website/docs/a.yaml': [BAD] }],
    ['info invalid-label media/plex.disabled/a.yaml', { 'media/plex.disabled/a.yaml': [BAD] }],
    ['info missing-source deprecated/a/kustomization.yaml', listing('deprecated/a', 'gone.yaml')],
  ])('what is put away fails not even a strict run: %s', async (expected, files) => {
    const { found, status } = await shop('shop', { ...SHOP, ...files }, '--strict');
    expect([found, status]).toEqual([[expected], 0]);
  });

  const MANY = { 'root.yaml': [...'abcde'].map((name) => application(name, 'shop')), ...SHOP };

  test('a kustomization that none of many deploys fails nothing', async () => {
    const { found } = await check(repositoryWith({ ...MANY, ...listing('old', 'gone.yaml') }));
    expect(found).toEqual(['warning missing-source old/kustomization.yaml']);
  });

  test('a file that its kustomization has dropped is not applied with the root above it', async () => {
    const files = { ...MANY, ...listing('shop', 'a.yaml'), 'shop/old/b.yaml': [BAD] };
    expect((await check(repositoryWith(files))).found).toEqual(['warning invalid-label shop/old/b.yaml']);
  });

  test('loose files that repeat an object are alternatives', async () => {
    const steps = { 'recover/1.yaml': [configMap('a')], 'recover/2.yaml': [configMap('a')] };
    expect((await check(repositoryWith({ ...MANY, ...steps }))).found).toEqual([]);
    expect(
      (await check(folderWith({ ...steps, ...listing('b', 'a.yaml'), 'b/a.yaml': [configMap('b')] }))).found,
    ).toEqual(['warning duplicate-object recover/2.yaml']);
  });
});

describe('a file that no kustomization names', () => {
  const SHOP = {
    'apps/shop.yaml': [application('shop', 'shop')],
    ...listing('shop', 'a.yaml'),
    'shop/a.yaml': [configMap('a')],
  };
  const B = { ...configMap('b'), metadata: { name: 'b', namespace: 'shop' } };

  test('is only noted if Git shows that it was taken off the list', async () => {
    const listed = { ...SHOP, ...listing('shop', 'a.yaml', 'b.yaml'), 'shop/b.yaml': [B] };
    const root = commit(committed(listed), { ...SHOP, 'shop/c.yaml': [configMap('c')] });
    expect((await check(root)).found).toEqual(['info unlisted-file shop/b.yaml', 'warning unlisted-file shop/c.yaml']);
  });

  test('is no finding in a folder of numbered steps', async () => {
    const beside = (...names: string[]) => ({
      ...SHOP,
      ...listing('shop', 'a.yaml', 'db'),
      ...listing('shop/db', 'db.yaml'),
      'shop/db/db.yaml': [configMap('db')],
      ...Object.fromEntries(names.map((name, i) => [`shop/more/${name}.yaml`, [configMap(`step-${i}`)]])),
    });
    expect((await check(repositoryWith(beside('one', 'two')))).found).toEqual(['warning unlisted-file shop/more']);
    expect((await check(repositoryWith(beside('01-one', '02-two')))).found).toEqual([]);
  });

  test.each<[string, Files]>([
    ['a draft', { 'shop/services-updated.yaml': [B] }],
    ['saved from a cluster', { 'shop/b.yaml': [{ ...B, metadata: { ...B.metadata, resourceVersion: '7' } }] }],
    ['a Job', { 'shop/b.yaml': [workload('Job', 'b')] }],
    ['moved', { 'shop/b.yaml': [B], 'apps/blog.yaml': [application('blog', 'blog')], 'blog/b.yaml': [B] }],
  ])('is no finding if it is %s', async (_, files) => {
    expect((await check(repositoryWith({ ...SHOP, ...files }))).found).not.toContainEqual(
      expect.stringContaining('unlisted-file'),
    );
  });
});

test('a generator whose finds are all excluded is no fault', async () => {
  const directories = [{ path: 'teams/*' }, { path: 'teams/a', exclude: true }];
  const set = applicationSet(
    'teams',
    [{ git: { repoURL: URL, directories, revision: 'HEAD' } }],
    application('a', 'a'),
  );
  expect((await check(repositoryWith({ 'set.yaml': [set], 'teams/a/a.yaml': [configMap('a')] }))).found).toEqual([]);
});

test.each([
  { helm: { values: { replicas: 2 } } },
  { helm: { valuesObject: 'replicas: 2' } },
  { helm: { valueFiles: 'live.yaml' } },
  { kustomize: { images: 'web:2' } },
  { repoURL: undefined },
])('a source with %j is told once', async (fields) => {
  const broken = { 'apps/shop.yaml': [application('shop', { path: 'shop', ...fields })] };
  const root = change(
    committed({ 'apps/shop.yaml': [application('shop', 'shop')], 'shop/a.yaml': [configMap('a')] }),
    broken,
  );
  for (const { findings } of [await check(root), await diff('HEAD', root)])
    expect(findings.map(({ id }) => id)).toEqual(['invalid-source']);
});

test('that Argo CD does not wait for Applications is told once', async () => {
  const files = ['a', 'b'].flatMap((name): Files[] => [
    { [`apps/${name}.yaml`]: [application(name, name)], 'shop/a.yaml': [configMap('a')] },
    { [`${name}/all.yaml`]: [0, 1].map((wave) => inWave(wave, application(`${name}${wave}`, 'shop'))) },
  ]);
  const { found } = await check(repositoryWith(Object.assign({}, ...files)));
  expect(found).toEqual(['warning application-not-awaited a/all.yaml']);
});
