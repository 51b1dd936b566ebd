import { configMap, object, workload } from '../input/files/support';
import { change, committed, diff } from '../input/repository/history';
import { application, Files, json, kustomization, URL } from '../input/repository/support';

const BASE = 'https://git.example.com/team/other.git//base?ref=v1';
const CHART = { name: 'cache', repo: 'https://charts.example.com', version: '1.0.0' };
const UNCOMPARED = ['uncompared-change'];

const middleware = (spec: object, name = 'auth') => object('traefik.io/v1alpha1', 'Middleware', name, { spec });
const LOGIN = middleware({ basicAuth: { secret: 'users' } });
const OPEN = middleware({ compress: {} });
const allowing = (...sourceRange: string[]) => middleware({ ipAllowList: { sourceRange } });
const settings = (data: object, name = 'settings') => ({ ...configMap(name), data });
const sealed = (name: string) =>
  object('external-secrets.io/v1', 'ExternalSecret', 'sync', {
    spec: { secretStoreRef: { name: 'vault' }, target: { name }, dataFrom: [{ extract: { key: 'a' } }] },
  });
const patchOf = (name: string) =>
  json(
    object('apps/v1', 'Deployment', name, {
      spec: { template: { spec: { volumes: [{ name: 'v', configMap: { name: 'settings' } }] } } },
    }),
  );
const PATCHED = { resources: [BASE], patches: [{ patch: patchOf('remote') }] };

async function errorsOf(files: Files, old: object[], now: object[]): Promise<string[]> {
  const root = committed({ 'apps/shop.yaml': [application('shop', 'shop')], ...files, 'shop/a.yaml': old });
  return (await diff('HEAD', change(root, { 'shop/a.yaml': now }))).errors;
}

const built = (fields: any): Files => ({
  ...kustomization('shop', { ...fields, resources: ['a.yaml', ...(fields.resources ?? [])] }),
  'shop/values.yaml': 'existingSecret: settings',
});

describe('a local object that something unread may use', () => {
  test.each<[string, object[], object[], string[]]>([
    ['loses its login', [LOGIN], [OPEN], UNCOMPARED],
    ['is renamed', [LOGIN], [middleware(LOGIN.spec, 'login')], UNCOMPARED],
    ['lets more in', [allowing('10.0.0.0/8')], [allowing('0.0.0.0/0')], UNCOMPARED],
    ['lets fewer in', [allowing('10.0.0.0/8', '192.0.2.0/24')], [allowing('10.0.0.0/8')], []],
    ['guarded nothing', [OPEN], [LOGIN], []],
  ])('as a Middleware that %s', async (_, old, now, expected) => {
    expect(await errorsOf(built({ resources: [BASE] }), old, now)).toEqual(expected);
  });

  test.each<[string, object]>([
    ['a patch', PATCHED],
    ['a patch, before its prefix', { ...PATCHED, namePrefix: 'live-' }],
    ['a patch with a selector', { resources: [BASE], patches: [{ patch: patchOf('a'), target: { kind: 'Job' } }] }],
    ['inline values', { helmCharts: [{ ...CHART, valuesInline: { config: 'settings' } }] }],
    ['a values file', { helmCharts: [{ ...CHART, valuesFile: 'values.yaml' }] }],
  ])('cannot be renamed while %s names it', async (_, fields) => {
    expect(await errorsOf(built(fields), [settings({})], [settings({}, 'other')])).toEqual(UNCOMPARED);
  });

  test.each<[string, object[], object[], string[]]>([
    ['loses a key', [settings({ a: '1' })], [settings({ b: '1' })], UNCOMPARED],
    ['makes another Secret', [sealed('settings')], [sealed('other')], UNCOMPARED],
    ['gets another value and key', [settings({ a: '1' })], [settings({ a: '2', b: '1' })], []],
    ['is added', [configMap('a')], [configMap('a'), settings({})], []],
    ['only has the name of its target', [settings({}, 'remote')], [configMap('a')], []],
    ['is a workload', [workload('Deployment', 'settings')], [configMap('a')], []],
  ])('beside a patch, and that %s', async (_, old, now, expected) => {
    expect(await errorsOf(built(PATCHED), old, now)).toEqual(expected);
  });

  test('may get another hash', async () => {
    const filesWith = (value: string) =>
      built({ ...PATCHED, configMapGenerator: [{ name: 'settings', literals: [value] }] });
    const root = committed({ ...filesWith('a=1'), 'shop/a.yaml': [configMap('a')] });
    expect((await diff('HEAD', change(root, filesWith('a=2')))).errors).toEqual([]);
  });

  const chartWith = (values: string) => ({
    repoURL: CHART.repo,
    chart: 'cache',
    targetRevision: '1.0.0',
    helm: { values },
  });

  test('by the values of another source of its Application', async () => {
    const both = application('shop', [chartWith('config: settings'), { repoURL: URL, path: 'shop' }]);
    expect(await errorsOf({ 'apps/shop.yaml': [both] }, [settings({})], [configMap('a')])).toEqual(UNCOMPARED);
  });

  test.each([
    ['shop-auth', UNCOMPARED],
    ['shop-all', UNCOMPARED],
    ['blog-auth', []],
  ])("as a guard, where another Application's values name %s", async (id, expected) => {
    const files = { 'apps/cache.yaml': [application('cache', chartWith(`middlewares: a@file,${id}@kubernetescrd`))] };
    const chain = middleware({ chain: { middlewares: [{ name: 'auth' }] } }, 'all');
    expect(await errorsOf(files, [LOGIN, chain], [OPEN, chain])).toEqual(expected);
  });
});
