import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { parseManifests } from '../../src/input/files';
import { configMap, folderWith } from '../input/files/support';
import { change, claimOf, committed, diff } from '../input/repository/history';
import {
  application,
  BAD,
  chart,
  check,
  Files,
  json,
  kustomization,
  repositoryWith,
  URL,
} from '../input/repository/support';

const SHOP = { 'apps/shop.yaml': [application('shop', 'shop')] };

describe('real Kustomize sees only what was judged', () => {
  const HEAD = 'apiVersion: builtin\nkind: ConfigMapGenerator\nmetadata: {name: a}\n';
  const DISGUISES: Record<string, (path: string) => string> = {
    'a merge key below': (path) => `${HEAD}files: [${path}]\n<<: {files: [ok.env]}\n`,
    'a merge key above': (path) => `${HEAD}<<: {files: [${path}]}\n`,
    'two merge keys': (path) => `${HEAD}<<: {files: [${path}]}\n<<: {files: [ok.env]}\n`,
    'a merge key in quotes': (path) => `${HEAD}"<<": {files: [${path}]}\n`,
    'a merge key by its tag': (path) => `${HEAD}!!merge a: {files: [${path}]}\n`,
    'a repeated key': (path) => `${HEAD}files: [${path}]\nfiles: [ok.env]\n`,
    "a transformer's merge key": (path) =>
      `${HEAD.replace('ConfigMapGenerator', 'PatchTransformer')}path: ${path}\n<<: {path: ok.env}\n`,
  };
  const PLACES: Record<string, (key: string, config: string) => Files> = {
    'a file': (key, config) => ({
      ...kustomization('shop', { resources: ['a.yaml'], [key]: ['config.yaml'] }),
      'shop/config.yaml': config,
    }),
    'the kustomization': (key, config) => kustomization('shop', { resources: ['a.yaml'], [key]: [config] }),
    'a folder': (key, config) => ({
      ...kustomization('shop', { resources: ['a.yaml'], [key]: ['more'] }),
      ...kustomization('shop/more', { resources: ['config.yaml'] }),
      'shop/more/config.yaml': config,
    }),
  };
  const BEFORE = { ...SHOP, 'shop/a.yaml': [configMap('b')], 'shop/ok.env': 'a=1' };
  const OUTSIDE = json({ ...configMap('b'), data: { a: 'hunter2' } });
  const requests: string[] = [];
  const server = createServer((request, response) => (requests.push(request.url!), response.end(OUTSIDE)));
  beforeAll(() => new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve)));
  afterAll(() => void server.close());
  beforeEach(() => void (requests.length = 0));

  describe.each(Object.keys(PLACES))('in %s', (place) => {
    test.each(Object.keys(DISGUISES))('%s reaches no file outside, and no server', async (disguise) => {
      const key = disguise.includes('transformer') ? 'transformers' : 'generators';
      const naming = (path: string) => repositoryWith({ ...BEFORE, ...PLACES[place](key, DISGUISES[disguise](path)) });
      const report = await diff(repositoryWith(BEFORE), naming(join(folderWith({ a: OUTSIDE }), 'a')), '--full');
      await check(naming(`http://127.0.0.1:${(server.address() as AddressInfo).port}/a`));
      expect([json(report).includes('hunter2'), requests]).toEqual([false, []]);
    });
  });

  test('and the file that it would have opened is named as the fault', async () => {
    const files = PLACES['a file']('generators', DISGUISES['a merge key below']('/outside'));
    expect((await check(repositoryWith({ ...BEFORE, ...files }))).found).toEqual(['error outside-repository shop']);
  });

  test('which builds to what the files themselves do', async () => {
    const labels =
      'apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: l}\nlabels: {a: yes, b: "1"}\nfieldSpecs: [{path: metadata/labels, create: true}]\n';
    const root = repositoryWith({
      'kustomization.yaml': json({ generators: ['config.yaml'], transformers: [labels] }),
      'config.yaml': `${HEAD}envs: [a.env]\n<<: {envs: [b.env], literals: [c=é]}\n---\n${HEAD.replace('name: a', 'name: b')}files: [b.env]\n`,
      'a.env': 'a=1',
      'b.env': 'b=2',
    });
    const built = parseManifests(execFileSync('kubectl', ['kustomize', root]), 'built').map(({ body }) => body);
    expect(await diff(folderWith({ 'a.yaml': built }), root)).toMatchObject({ changed: [], unchanged: 2 });
  });
});

describe('with real renderers, a claim that shrinks', () => {
  const shrunk = async (files: Files, file = 'shop/a.yaml') =>
    (await diff('HEAD', change(committed({ ...SHOP, ...files, [file]: claimOf('2Gi') }), { [file]: claimOf('1Gi') })))
      .errors;
  const CACHE = { name: 'cache', repo: 'https://charts.example.com', version: '1.0.0' };

  test.each<[string, object, Files?]>([
    ['a remote base', { resources: ['https://example.com/base?ref=v1', 'a.yaml'] }],
    ['a remote chart', { resources: ['a.yaml'], helmCharts: [CACHE] }],
    [
      'a base with only a remote chart',
      { resources: ['a.yaml', '../cache'] },
      kustomization('cache', { helmCharts: [CACHE] }),
    ],
    [
      'a base that names this repository',
      { resources: ['a.yaml', `${URL}//blog?ref=main`] },
      { ...kustomization('blog', { resources: ['a.yaml'] }), 'blog/a.yaml': [configMap('a')] },
    ],
  ])('is rejected beside %s', async (_, fields, files = {}) => {
    expect(await shrunk({ ...kustomization('shop', fields), ...files })).toEqual(['rejected-update']);
  });

  test('is rejected where a patch aims at the remote base', async () => {
    const fields = {
      resources: ['https://example.com/base', 'a.yaml'],
      patches: [{ patch: json(configMap('remote')) }],
    };
    expect(await shrunk(kustomization('shop', fields))).toEqual(['rejected-update']);
  });

  test('is rejected in a chart with a remote dependency, which the template may also change', async () => {
    const files = chart('shop', {}, { dependencies: [{ name: 'cache', repository: CACHE.repo, version: '1.0.0' }] });
    expect(await shrunk(files, 'shop/templates/a.yaml')).toEqual(['uncompared-change', 'rejected-update']);
  });
});

test('--fetch makes a remote chart comparable, and one that cannot be fetched fails only its own change', async () => {
  const served = folderWith(chart('db', { 'templates/a.yaml': claimOf('{{ .Values.size }}') }));
  execFileSync('helm', ['package', join(served, 'db'), '--destination', served]);
  execFileSync('helm', ['repo', 'index', served]);
  const server = createServer(({ url }, response) => response.end(readFileSync(join(served, url!))));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const repoURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const sized = (size: string) => ({
    'a.yaml': [application('db', { repoURL, chart: 'db', targetRevision: '1.0.0', helm: { valuesObject: { size } } })],
  });
  const [same, shrunk] = ['2Gi', '1Gi'].map((size) => change(committed(sized('2Gi')), sized(size)));
  try {
    expect((await diff('HEAD', shrunk)).errors).toEqual(['uncompared-change']);
    expect((await diff('HEAD', shrunk, '--fetch')).errors).toEqual(['rejected-update']);
  } finally {
    server.close();
  }
  expect((await diff('HEAD', same, '--fetch')).status).toBe(0);
  expect((await diff('HEAD', shrunk, '--fetch')).errors).toEqual(['uncompared-change']);
});

test('check finds a fault beside a remote chart, and says that it read a part', async () => {
  const fields = { resources: ['a.yaml'], helmCharts: [{ name: 'cache', repo: 'https://charts.example.com' }] };
  const { found, units } = await check(
    repositoryWith({ ...SHOP, ...kustomization('shop', fields), 'shop/a.yaml': [BAD] }),
  );
  expect([found, units[1]]).toMatchObject([['error invalid-label shop/a.yaml'], { objects: 1, complete: false }]);
});

(process.platform === 'linux' ? test : test.skip)('a Helm template that doubles a list is stopped', async () => {
  const template = '{{ $l := list 1 }}{{ range until 28 }}{{ $l = concat $l $l }}{{ end }}';
  const root = repositoryWith({ ...SHOP, ...chart('shop', { 'templates/a.yaml': template }) });
  expect((await check(root)).findings).toMatchObject([
    { id: 'input-limit', severity: 'error', cause: expect.stringContaining('memory') },
  ]);
});
