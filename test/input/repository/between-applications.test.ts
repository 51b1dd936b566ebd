import './fake-programs';
import { command } from '../../support/cli';
import { deployment, mountsSecret, secret } from '../../support/objects';
import { configMap, crd, object } from '../files/support';
import { application, applicationSet, check, Files, inWave, json, repositoryWith } from './support';

describe('between Applications', () => {
  const WIDGET = object('example.com/v1', 'Widget', 'w');
  const NAMESPACE = object('v1', 'Namespace', 'shop');
  const siblings = (first: object[], wave: number, second: object[], spec: object = {}, more: Files = {}) =>
    check(
      repositoryWith({
        'root.yaml': [application('root', 'apps')],
        'apps/a.yaml': [inWave(1, application('shop', 'shop', spec)), inWave(wave, application('base', 'base'))],
        'shop/a.yaml': first,
        'base/a.yaml': second,
        'argocd/values.yaml': 'resource.customizations.health.argoproj.io_Application: hs',
        ...more,
      }),
    );
  const hook = (type: string) => ({
    ...configMap('a'),
    metadata: { name: 'a', namespace: 'shop', annotations: { 'argocd.argoproj.io/hook': type } },
  });
  const elsewhere = { destination: { name: 'edge', namespace: 'shop' } };

  test.each<[string, object[], number, object[], object, string[]]>([
    ['a CRD in a later wave', [WIDGET], 2, [crd('Widget')], {}, ['error crd-in-later-application']],
    ['a CRD in an earlier wave', [WIDGET], 0, [crd('Widget')], {}, []],
    ['a CRD for another cluster', [WIDGET], 2, [crd('Widget')], elsewhere, []],
    [
      'a later namespace',
      [configMap('a'), configMap('b')],
      2,
      [NAMESPACE],
      {},
      ['error namespace-in-later-application'],
    ],
    [
      'a namespace that it creates',
      [configMap('a')],
      2,
      [NAMESPACE],
      { syncPolicy: { syncOptions: ['CreateNamespace=true'] } },
      [],
    ],
    [
      'objects that both own',
      [configMap('a'), configMap('b')],
      1,
      [configMap('a', 'shop'), configMap('b', 'shop')],
      {},
      ['warning shared-object'],
    ],
    [
      'a shared object that fails the sync',
      [NAMESPACE],
      1,
      [NAMESPACE],
      { syncPolicy: { syncOptions: ['FailOnSharedResource=true'] } },
      ['error shared-object'],
    ],
    ['one object in two clusters', [NAMESPACE], 1, [NAMESPACE], elsewhere, []],
    [
      'one hook twice',
      [hook('PreSync'), configMap('b')],
      1,
      [hook('PreSync'), configMap('c')],
      {},
      ['warning shared-object'],
    ],
    ['one skipped hook twice', [hook('Skip')], 1, [hook('Skip')], {}, []],
    ['one CRD twice', [crd('Widget')], 1, [crd('Widget')], {}, []],
  ])('%s', async (_, first, wave, second, spec, expected) => {
    const { findings } = await siblings(first, wave, second, spec);
    expect(findings.map(({ severity, id }) => `${severity} ${id}`)).toEqual(expected);
  });

  test.each([
    ['gitops', []],
    ['argocd', ['namespace-in-later-application']],
  ])('with the root in namespace %s, a later Namespace gitops gives %j', async (home, expected) => {
    const root = application('root', 'apps');
    const more = { 'root.yaml': [{ ...root, metadata: { ...root.metadata, namespace: home } }] };
    const { findings } = await siblings([configMap('a', 'gitops')], 2, [object('v1', 'Namespace', 'gitops')], {}, more);
    expect(findings.map(({ id }) => id)).toEqual(expected);
  });

  test('a Namespace that the sync skips does not make up for one that comes late', async () => {
    const skipped = { ...NAMESPACE, metadata: { name: 'shop', annotations: { 'argocd.argoproj.io/hook': 'Skip' } } };
    const { found } = await siblings([configMap('a'), skipped], 2, [NAMESPACE]);
    expect(found).toEqual(['error namespace-in-later-application shop/a.yaml']);
  });

  test('the waves of Applications that Flux applies put neither first', async () => {
    const files = {
      'apps/a.yaml': [inWave(1, application('shop', 'shop')), inWave(2, application('base', 'base'))],
      'shop/a.yaml': [configMap('a')],
      'base/a.yaml': [NAMESPACE],
    };
    const flux = {
      'flux/a.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n',
    };
    expect((await check(repositoryWith(files))).found).toContain('error namespace-in-later-application shop/a.yaml');
    expect((await check(repositoryWith({ ...files, ...flux }))).found).toEqual([]);
  });

  test('what a pod needs of a later Application is reported where the root waits', async () => {
    const [web, login] = [deployment('web', mountsSecret('login')), secret('login')];
    expect((await siblings([web], 2, [login])).found).toEqual(['warning needed-by-earlier-chart base/a.yaml']);
    expect((await siblings([web], 0, [login])).found).toEqual([]);
    const { found } = await siblings([web], 2, [login], {}, { 'argocd/values.yaml': '' });
    expect(found).toEqual(['warning application-not-awaited apps/a.yaml']);
  });

  test('a later CRD is only a warning where nothing waits and the Application tries again', async () => {
    const retrying = { syncPolicy: { retry: { limit: -1 } } };
    const { found } = await siblings([WIDGET], 2, [crd('Widget')], retrying, { 'argocd/values.yaml': '' });
    expect(found).toEqual([
      'warning application-not-awaited apps/a.yaml',
      'warning crd-in-later-application shop/a.yaml',
    ]);
  });

  test.each([
    ['    ignoreDifferences: x\n', ['warning application-not-awaited apps/a.yaml']],
    ['    ignoreDifferences: x\n    health.lua: hs\n', []],
    [
      '    ignoreDifferences: x\n  example.com/Widget:\n    health.lua: hs\n',
      ['warning application-not-awaited apps/a.yaml'],
    ],
  ])('in the older map, %j under Applications gives %j', async (entries, expected) => {
    const values = `resource.customizations: |\n  argoproj.io/Application:\n${entries}`;
    const { found } = await siblings([configMap('a')], 2, [configMap('b')], {}, { 'argocd/values.yaml': values });
    expect(found).toEqual(expected);
  });

  test('a later Namespace is only a warning where an earlier source that was not read may bring it', async () => {
    const remote = inWave(0, application('early', 'deploy', {}, 'https://git.example.com/other.git'));
    const { found } = await siblings([configMap('a')], 2, [NAMESPACE], {}, { 'apps/early.yaml': [remote] });
    expect(found).toEqual(['warning namespace-in-later-application shop/a.yaml']);
  });

  test('a Git folder that was not read brings the kinds of the chart that it is named after', async () => {
    const remote = inWave(3, application('late', 'deploy/cert-manager', {}, 'https://git.example.com/other.git'));
    const issuer = object('cert-manager.io/v1', 'Issuer', 'a');
    const { found } = await siblings([issuer], 2, [configMap('a')], {}, { 'apps/late.yaml': [remote] });
    expect(found).toEqual(['warning crd-in-later-application shop/a.yaml']);
  });

  test("a chart that is not fetched brings the kinds that the user's facts give it", async () => {
    const remote = application('base', {
      repoURL: 'https://charts.example.com',
      chart: 'widgets',
      targetRevision: '1',
    });
    const { found } = await siblings(
      [WIDGET],
      2,
      [],
      {},
      {
        'apps/a.yaml': [inWave(1, application('shop', 'shop')), inWave(2, remote)],
        '.cdk8s-waves.yaml': json({ facts: { charts: [{ names: ['widgets'], provides: ['example.com/*'] }] } }),
      },
    );
    expect(found).toEqual(['warning crd-in-later-application shop/a.yaml']);
  });

  test("a resource is checked against a sibling's CRD", async () => {
    const { found } = await siblings([{ ...WIDGET, apiVersion: 'example.com/v2' }], 0, [crd('Widget')]);
    expect(found).toEqual(['error unserved-version shop/a.yaml']);
  });

  test('two roots may deploy the same objects, and their Applications keep their names apart', async () => {
    const roots = ['staging', 'production'].map((name) => application(name, `envs/${name}`));
    const child = [application('shop', 'shop')];
    const files = { 'envs/staging/a.yaml': child, 'envs/production/a.yaml': child, 'shop/a.yaml': [configMap('a')] };
    const { found, read } = await check(repositoryWith({ 'roots/a.yaml': roots, ...files }));
    expect([found, read]).toMatchObject([[], { 'shop (staging)': 1, 'shop (production)': 1 }]);
  });

  test('in-cluster is another cluster for each Argo CD that a hub deploys Applications to', async () => {
    const edges = ['east', 'west'].map((name) =>
      application(name, 'edge', { destination: { name, namespace: 'argocd' } }),
    );
    const { found, objects } = await check(
      repositoryWith({
        'root.yaml': [application('root', 'apps')],
        'apps/a.yaml': edges,
        'edge/a.yaml': [application('shop', 'shop')],
        'shop/a.yaml': [configMap('a')],
      }),
    );
    expect([found, objects]).toEqual([[], 7]);
  });

  test('a later CRD is only a warning where a set that was not expanded may bring it', async () => {
    const set = applicationSet('addons', [{ clusters: {} }], application('{{name}}', '{{name}}'));
    const { found } = await siblings([WIDGET], 2, [crd('Widget')], {}, { 'apps/set.yaml': [set] });
    expect(found).toEqual(['warning crd-in-later-application shop/a.yaml']);
  });
});

test('two roots of one folder may be for two clusters, and so may repeat an object', async () => {
  const { found } = await check(
    repositoryWith({
      'roots.yaml': [application('one', 'one'), application('two', 'two')],
      'one/a.yaml': [application('shop', 'shop'), configMap('common', 'default')],
      'two/a.yaml': [application('base', 'base'), configMap('common', 'default')],
      'shop/a.yaml': [configMap('a')],
      'base/a.yaml': [configMap('b')],
    }),
  );
  expect(found).toEqual([]);
});

test('the Applications of one root are one cluster to check and to diff, whatever they repeat', async () => {
  const repository = (more: object[]) =>
    repositoryWith({
      'root.yaml': [application('root', 'apps')],
      'apps/a.yaml': [application('shop', 'shop'), application('base', 'base')],
      'shop/a.yaml': [deployment('web', mountsSecret('db')), { ...configMap('both', 'ns'), data: { a: '1' } }],
      'base/a.yaml': [...more, { ...configMap('both', 'ns'), data: { a: '2' } }],
    });
  const [before, after] = [repository([secret('db')]), repository([])];
  expect((await check(before)).found).toEqual([expect.stringContaining('shared-object')]);
  expect((await command(['diff', before, after])).stdout).toMatch(/removed-but-used: Secret\/ns\/db/);
});
