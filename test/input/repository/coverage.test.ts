import { programs } from './fake-programs';
import { join } from 'node:path';
import { command } from '../../support/cli';
import { configMap, object } from '../files/support';
import { change, Changes, claimOf, committed, diff } from './history';
import { application, applicationSet, chart, check, Files, json, kustomization, URL } from './support';

const BASE = 'https://example.com/base?ref=v1';
const DEPENDENCY = { dependencies: [{ name: 'redis', repository: 'https://charts.example.com', version: '1.0.0' }] };
const settings = (mode: string) => [{ ...configMap('settings'), data: { mode } }];
const BLOG = { 'apps/blog.yaml': [application('blog', 'blog')], 'blog/a.yaml': settings('live') };
const BROKEN = 'apiVersion: v1\nkind: ConfigMap\nmetadata: [';

const shopAt = (source: string | object | object[], spec?: object) => ({
  'apps/shop.yaml': [application('shop', source, spec)],
});
const remoteChart = (targetRevision: string) => [
  {
    repoURL: 'https://charts.example.com',
    chart: 'shop',
    targetRevision,
    helm: { valueFiles: ['$values/values/shop.yaml'] },
  },
  { ref: 'values' },
];
const setOf = (source: string | object | object[]) => ({
  'apps/set.yaml': [applicationSet('shops', [{ clusters: {} }], application('shop-{{name}}', source))],
});

const UMBRELLA = {
  ...shopAt({ path: 'shop', helm: { valueFiles: ['live.yaml'] } }),
  ...chart('shop', { 'templates/a.yaml': claimOf('2Gi'), 'live.yaml': 'size: 2', 'test.yaml': 'size: 1' }, DEPENDENCY),
};
const REMOTE_CHART = { ...shopAt(remoteChart('1.0.0')), 'values/shop.yaml': 'size: 2' };
const BESIDE_BASE = {
  ...shopAt('shop'),
  ...kustomization('shop', { resources: [BASE, 'a.yaml'] }),
  'shop/a.yaml': claimOf('2Gi'),
};
const PLUGIN = {
  ...shopAt({ path: 'shop', plugin: { name: 'vault' } }),
  ...kustomization('shop', { resources: ['../base'] }),
  ...kustomization('base', { resources: ['a.yaml'] }),
  'base/a.yaml': [configMap('a')],
};
const JSONNET = { ...shopAt('shop'), 'shop/a.jsonnet': 'import "../lib/a.libsonnet"', 'lib/a.libsonnet': '{}' };
const SET = {
  ...setOf([{ ...remoteChart('1')[0], helm: { valueFiles: ['$values/values/{{name}}.yaml'] } }, { ref: 'values' }]),
  'values/east.yaml': 'size: 2',
};

const after = (files: Files, changes: Changes) => change(committed({ ...BLOG, ...files }), changes);

describe('what changed and could not be compared', () => {
  test.each<[string, Files, Changes, string, string]>([
    [
      'a template of a chart with a remote dependency',
      UMBRELLA,
      { 'shop/templates/a.yaml': claimOf('1Gi') },
      'changes in shop/templates/a.yaml',
      '--fetch',
    ],
    ['its values', UMBRELLA, { 'shop/live.yaml': 'size: 1' }, 'changes in shop/live.yaml', '--fetch'],
    [
      'the values of a remote chart',
      REMOTE_CHART,
      { 'values/shop.yaml': 'size: 1' },
      'changes in values/shop.yaml',
      '--fetch',
    ],
    ['its version', REMOTE_CHART, shopAt(remoteChart('2.0.0')), 'changes in its source', '--fetch'],
    [
      'its namespace',
      REMOTE_CHART,
      shopAt(remoteChart('1.0.0'), { destination: { server: 'https://kubernetes.default.svc', namespace: 'b' } }),
      'destination',
      '--fetch',
    ],
    ['a remote chart that comes', {}, REMOTE_CHART, 'shop is added', '--fetch'],
    ['one that goes', REMOTE_CHART, { 'apps/shop.yaml': null }, 'shop is removed', '--fetch'],
    [
      'the version of a remote base',
      BESIDE_BASE,
      kustomization('shop', { resources: [`${BASE}.1`, 'a.yaml'] }),
      'shop/kustomization.yaml',
      '--fetch',
    ],
    [
      'an image that may be of it',
      BESIDE_BASE,
      kustomization('shop', { resources: [BASE, 'a.yaml'], images: [{ name: 'db', newTag: '2' }] }),
      'shop/kustomization.yaml',
      '--fetch',
    ],
    [
      'a claim that a remote component may patch',
      { ...BESIDE_BASE, ...kustomization('shop', { resources: ['a.yaml'], components: [BASE] }) },
      { 'shop/a.yaml': claimOf('3Gi') },
      'shop/a.yaml',
      '--fetch',
    ],
    [
      "the base of a plugin's source",
      PLUGIN,
      { 'base/a.yaml': [configMap('b')] },
      'changes in base/a.yaml',
      'render both sides',
    ],
    [
      'a patch that it names by a bare path',
      { ...PLUGIN, ...kustomization('shop', { patches: ['../patch.json'] }), 'patch.json': '[]' },
      { 'patch.json': '[{}]' },
      'changes in patch.json',
      'render both sides',
    ],
    ['what Jsonnet imports', JSONNET, { 'lib/a.libsonnet': '[]' }, 'changes in lib/a.libsonnet', 'render both sides'],
    [
      'the values of a set that needs the cluster',
      SET,
      { 'values/east.yaml': 'size: 1' },
      'shops changes in values/east.yaml',
      'appset generate',
    ],
    [
      'a chart that no Application names',
      chart('shop', { 'values.yaml': 'a: 1' }, DEPENDENCY),
      { 'shop/values.yaml': 'a: 2' },
      'shop/values.yaml',
      '--fetch',
    ],
    [
      'a file that is broken on both sides',
      { ...shopAt('shop'), 'shop/a.yaml': BROKEN },
      { 'shop/a.yaml': `${BROKEN}a` },
      'shop/a.yaml',
      'mend',
    ],
    [
      'a file that was broken',
      { ...shopAt('shop'), 'shop/a.yaml': BROKEN },
      { 'shop/a.yaml': claimOf('1Gi') },
      'old side was not read',
      'revision from before',
    ],
  ])('is an error: %s', async (_, files, changes, cause, fix) => {
    const report = await diff('HEAD', after(files, changes));
    // What could be read is compared besides.
    expect({ ...report, findings: report.findings.filter(({ id }) => !id.endsWith('-update')) }).toMatchObject({
      status: 1,
      passed: false,
      findings: [
        {
          id: 'uncompared-change',
          severity: 'error',
          cause: expect.stringContaining(cause),
          fix: expect.stringContaining(fix),
        },
      ],
      skipped: expect.arrayContaining([expect.objectContaining({ changed: true })]),
    });
  });

  test.each(['text', 'markdown'])('is counted, and has its fix, as %s', async (format) => {
    const root = after(REMOTE_CHART, { 'values/shop.yaml': 'size: 1' });
    const { status, stdout } = await command(['diff', 'HEAD', root, `--format=${format}`]);
    expect(status).toBe(1);
    expect(stdout).toContain('0 changed, 0 removed, 3 unchanged, 1 not read: 1 error');
    expect(stdout).toMatch(/uncompared-change.*values\/shop\.yaml.*pass --fetch/);
  });

  test('may be waived for one Application, is still listed, and hides no loss in its other sources', async () => {
    const sources = (version: string) => shopAt([...remoteChart(version), { path: 'shop' }]);
    const files = { ...REMOTE_CHART, ...sources('1'), 'shop/a.yaml': claimOf('1Gi'), 'shop/b.yaml': [configMap('b')] };
    const root = after(files, sources('2'));
    const waiver = '--waive=uncompared-change:Application/shop';
    expect(await diff('HEAD', root, waiver)).toMatchObject({ status: 0, waived: 1, skipped: [{ changed: true }] });
    expect((await diff('HEAD', change(root, { 'shop/a.yaml': null }), waiver)).errors).toEqual(['data-removed']);
  });

  test('is seen in one environment, though another had or has the same', async () => {
    const source = (targetRevision: string) => ({
      repoURL: 'https://charts.example.com',
      chart: 'shop',
      targetRevision,
    });
    const environments = (...versions: string[]) =>
      Object.fromEntries(versions.map((version, at) => [`env-${at}/a.yaml`, [application('shop', source(version))]]));
    expect((await diff('HEAD', after(environments('2', '1', '1'), environments('2', '2', '1')))).errors).toEqual([
      'uncompared-change',
    ]);
    expect((await diff('HEAD', after(environments('2', '1'), environments('1', '2')))).errors).toHaveLength(2);
  });

  test('may be a kustomization that is not applied, for want of kubectl', async () => {
    programs.missing = ['kubectl'];
    const files = {
      ...kustomization('shop', { resources: ['a.yaml', 'b.yaml'] }),
      'shop/a.yaml': claimOf('1Gi'),
      'shop/b.yaml': [configMap('b')],
    };
    const root = after(files, kustomization('shop', { resources: ['b.yaml'] }));
    expect((await diff('HEAD', join(root, 'shop'))).errors).toEqual(['uncompared-change']);
  });

  test('needs the missing program only if its files change', async () => {
    programs.missing = ['helm'];
    const root = after({ ...shopAt('shop'), ...chart('shop', { 'templates/a.yaml': claimOf('2Gi') }) }, {});
    expect((await diff('HEAD', root)).status).toBe(0);
    expect((await diff('HEAD', change(root, { 'shop/templates/a.yaml': claimOf('1Gi') }))).findings).toMatchObject([
      { id: 'uncompared-change', fix: expect.stringContaining('install helm') },
    ]);
  });
});

describe('what did not change and cannot be read', () => {
  test.each<[string, Files, Changes]>([
    [
      'a chart whose manual and unused values change',
      UMBRELLA,
      { 'shop/README.md': 'text', 'shop/test.yaml': 'size: 3' },
    ],
    ['values that get a comment', REMOTE_CHART, { 'values/shop.yaml': '# Why.\nsize:   2' }],
    [
      'an Application that moves to another file',
      REMOTE_CHART,
      { 'apps/shop.yaml': null, 'apps/b.yaml': REMOTE_CHART['apps/shop.yaml'] },
    ],
    ['one that is now synced by itself', REMOTE_CHART, shopAt(remoteChart('1.0.0'), { syncPolicy: { automated: {} } })],
    [
      'a remote base beside a new file',
      BESIDE_BASE,
      { ...kustomization('shop', { resources: [BASE, 'a.yaml', 'b.yaml'] }), 'shop/b.yaml': [configMap('b')] },
    ],
    [
      'a broken kustomization whose resource gets a comment',
      { ...BESIDE_BASE, ...kustomization('shop', { resources: ['a.yaml', 'gone.yaml'] }) },
      { 'shop/a.yaml': `# Why.\n${json(claimOf('2Gi')[0])}` },
    ],
    ['a plugin', PLUGIN, {}],
    ['Jsonnet', JSONNET, { 'lib/other.libsonnet': '{}' }],
    ['a set that needs the cluster', SET, {}],
    ['one whose folder is compared by itself', setOf('{{name}}'), {}],
    ['a path that is missing on both sides', shopAt('gone'), {}],
    ['a file that is broken on both sides', { ...shopAt('shop'), 'shop/a.yaml': BROKEN }, {}],
    [
      'a chart whose dependency only this clone has',
      { ...UMBRELLA, '.gitignore': '*.tgz' },
      { 'shop/charts/redis-1.0.0.tgz': '' },
    ],
  ])('is listed, and fails nothing: %s', async (_, files, changes) => {
    const root = after(files, { ...changes, 'blog/a.yaml': settings('test') });
    expect(await diff('HEAD', root, '--strict')).toMatchObject({
      status: 0,
      findings: [],
      changed: expect.arrayContaining(['changed settings']),
      skipped: [{ changed: false }],
    });
  });

  test('is listed in Markdown too', async () => {
    const { stdout } = await command(['diff', 'HEAD', after(REMOTE_CHART, {}), '--format=markdown']);
    expect(stdout).toMatch(/1 not read: 0 errors[^]*What was not read[^]*Application shop.*\(unchanged\)/);
  });

  test('may be a broken file of a plain folder', async () => {
    const root = after({ 'blog/b.yaml': BROKEN }, { 'blog/a.yaml': settings('test') });
    expect(await diff('HEAD', join(root, 'blog'))).toMatchObject({ status: 0, changed: ['changed settings'] });
  });
});

describe('a new fault', () => {
  test.each<[string, Changes]>([
    ['missing-source', shopAt('gone')],
    ['invalid-yaml', { 'blog/a.yaml': BROKEN }],
    ['misspelt-kind', { 'apps/b.yaml': [object('argoproj.io/v1alpha1', 'Aplication', 'b')] }],
  ])('is counted as an error, and removes nothing: %s', async (id, changes) => {
    const root = after({}, changes);
    const { errors, changed } = await diff('HEAD', root);
    expect([errors, changed.join()]).toEqual([[id], expect.not.stringContaining('removed')]);
    expect(await command(['diff', 'HEAD', root])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(': 1 error,'),
    });
  });

  test('that leaves objects unread cannot be waived', async () => {
    expect((await diff('HEAD', after({}, { 'blog/a.yaml': BROKEN }), '--waive=invalid-yaml')).errors).toEqual([
      'invalid-yaml',
    ]);
  });
});

describe('a claim that shrinks is seen', () => {
  const SHOP = { ...shopAt('shop'), 'shop/a.yaml': claimOf('2Gi') };
  const SHRINKS = { 'shop/a.yaml': claimOf('1Gi') };
  const EXCLUDED = { '.cdk8s-waves.yaml': 'exclude: [shop]' };

  test('beside a remote base', async () => {
    expect((await diff('HEAD', after(BESIDE_BASE, SHRINKS))).errors).toEqual(['rejected-update']);
  });

  test('in a folder that the same change excludes', async () => {
    expect(await diff('HEAD', after(SHOP, { ...SHRINKS, ...EXCLUDED }))).toMatchObject({
      errors: ['rejected-update'],
      notes: ['only the new side excludes shop, so that is still compared'],
    });
    expect((await diff(after(SHOP, {}), after(SHOP, { ...SHRINKS, ...EXCLUDED }))).errors).toEqual(['rejected-update']);
  });

  test('but not in one that both sides or a flag exclude, and the report says so', async () => {
    const skipped = expect.arrayContaining([expect.objectContaining({ reason: 'it is excluded' })]);
    expect(await diff('HEAD', after({ ...SHOP, ...EXCLUDED }, SHRINKS))).toMatchObject({ status: 0, skipped });
    expect(await diff('HEAD', after(SHOP, SHRINKS), '--exclude=shop')).toMatchObject({ status: 0, skipped });
  });
});

describe('the Applications in an output folder', () => {
  const bundle = (name: string, ...objects: object[]) => ({
    [`dist/${name}.1000.wave-0.k8s.yaml`]: `# cdk8s-waves: ${json({ format: 2, chart: name, wave: 0 })}\n${objects.map(json).join('\n---\n')}\n`,
  });
  const dist = (files: Files, changes: Changes) => join(change(committed(files), changes), 'dist');
  const OWN = { ...bundle('platform', application('shop', 'shop')), 'shop/a.yaml': claimOf('2Gi') };

  test('are looked into', async () => {
    expect((await diff('HEAD', dist(OWN, { 'shop/a.yaml': claimOf('1Gi') }))).findings).toMatchObject([
      { id: 'rejected-update', application: 'shop' },
    ]);
  });

  test('are an error if their remote chart changes, and are listed if it does not', async () => {
    const files = { ...bundle('platform', application('shop', remoteChart('1'))), 'values/shop.yaml': 'size: 2' };
    expect(await diff('HEAD', dist(files, {}))).toMatchObject({ status: 0, skipped: [{ application: 'shop' }] });
    expect((await diff('HEAD', dist(files, { 'values/shop.yaml': 'size: 1' }))).errors).toEqual(['uncompared-change']);
  });

  test.each([URL, 'https://mirror.example.com/platform.git'])(
    'that select its own bundles at %s add nothing',
    async (url) => {
      const child = application(
        'shop',
        { path: 'dist', directory: { include: '{shop.*.wave-*.k8s.yaml,x}' } },
        {},
        url,
      );
      const files = {
        ...bundle('root', child, application('all', 'dist', {}, url)),
        ...bundle('shop', ...settings('live')),
      };
      expect(await diff('HEAD', dist(files, bundle('shop', ...settings('test'))))).toMatchObject({
        status: 0,
        changed: ['changed settings'],
        skipped: [],
      });
    },
  );

  test('lie beside a kustomization, which may list new bundles, and whose patches are not compared', async () => {
    const [a, b] = ['a', 'b'].map((name) => bundle(name, configMap(name)));
    const listing = (names: string[], more = {}) =>
      kustomization('dist', { resources: names.map((name) => `${name}.1000.wave-0.k8s.yaml`), ...more });
    const patched = { patches: [{ path: '../patch.json' }] };
    const files = { ...a, ...listing(['a'], patched), 'patch.json': '[]' };
    expect(await diff('HEAD', dist(files, { ...b, ...listing(['a', 'b'], patched) }))).toMatchObject({
      status: 0,
      changed: ['added b'],
    });
    expect((await diff('HEAD', dist(files, { 'patch.json': '[{}]' }))).errors).toEqual(['uncompared-change']);
  });

  test('are said not to be read by check, and by diff --plain', async () => {
    const folder = dist(OWN, {});
    const skipped = [{ application: 'shop', reason: expect.stringContaining('what it deploys is not read') }];
    expect(await check(folder)).toMatchObject({ skipped });
    expect(await diff('HEAD', folder, '--plain')).toMatchObject({ skipped });
  });
});
