import { configMap, object, workload } from '../input/files/support';
import { change, committed, diff } from '../input/repository/history';
import {
  application,
  applicationSet,
  BAD,
  chart,
  check,
  Files,
  json,
  kustomization,
  repositoryWith,
  shop,
  URL,
} from '../input/repository/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

const BASE = 'https://git.example.com/team/other.git//base?ref=v1';
const CHART = { name: 'cache', repo: 'https://charts.example.com', version: '1.0.0' };
const KSOPS = { ...object('viaduct.ai/v1', 'ksops', 'secrets'), files: ['secret.enc.yaml'] };
const HALF = object('apps/v1', 'Deployment', 'remote', { spec: { replicas: 2 } });
const BAD_NAME = configMap('Bad');
const FOUND = 'error invalid-name shop/a.yaml';

const shopWith = (fields: any, files: Files = {}): Files => ({
  'shop/a.yaml': [BAD_NAME],
  ...kustomization('shop', { ...fields, resources: ['a.yaml', ...(fields.resources ?? [])] }),
  ...files,
});
const withKsops = { 'shop/ksops.yaml': [KSOPS], 'shop/secret.enc.yaml': 'sops: {}' };
const remote = (fields: object) => ({ resources: [BASE], ...fields });
const replacing = (name: string) => ({
  replacements: [
    {
      source: { kind: 'ConfigMap', name, fieldPath: 'metadata.name' },
      targets: [{ select: { name: 'Bad' }, fieldPaths: ['metadata.name'] }],
    },
  ],
});

describe('a kustomization that cannot be read whole', () => {
  test.each<[string, object, Files?]>([
    ['a patch for a remote chart', { helmCharts: [CHART], patches: [{ path: 'b.yaml' }] }, { 'shop/b.yaml': [HALF] }],
    ['an inline patch', remote({ patches: [{ patch: json(HALF) }] })],
    [
      'an old patch of two objects',
      remote({ patchesStrategicMerge: ['b.yaml'] }),
      { 'shop/b.yaml': [HALF, configMap('b')] },
    ],
    ['a count of replicas', remote({ replicas: [{ name: 'remote', count: 2 }] })],
    ['a merged ConfigMap', remote({ configMapGenerator: [{ name: 'b', behavior: 'merge', literals: ['a=b'] }] })],
    ['a variable', remote({ vars: [{ name: 'A', objref: { apiVersion: 'v1', kind: 'Service', name: 'b' } }] })],
    ['ksops', { generators: ['ksops.yaml'] }, withKsops],
    ['a base of this repository at a tag that the clone lacks', { resources: [`${URL}//base?ref=v9`] }],
    [
      "a component's patch for a base's remote base",
      { resources: ['../base'], components: ['../more'] },
      {
        ...kustomization('base', remote({})),
        ...kustomization('more', { kind: 'Component', patches: [{ patch: json(HALF) }] }),
      },
    ],
  ])('has its local objects checked, and no others, with %s', async (...[, fields, files]) => {
    const { found, units } = await shop('shop', shopWith(fields, files));
    expect(found).toEqual([FOUND]);
    expect(units).toContainEqual(expect.objectContaining({ name: 'shop', objects: 1, complete: false }));
  });

  test('still has its local objects patched and replaced', async () => {
    const patches = [
      { patch: json({ ...BAD, metadata: { name: 'good', labels: { a: 'b' } } }) },
      { patch: json(HALF) },
    ];
    const files = {
      'shop/b.yaml': [{ ...BAD, metadata: { ...BAD.metadata, name: 'good' } }],
      'shop/c.yaml': [object('v1', 'Secret', 'mended')],
    };
    const [{ targets }] = replacing('').replacements;
    const replacements = [{ source: { kind: 'Secret', name: 'mended' }, targets }];
    const { found, read } = await shop(
      'shop',
      shopWith({ resources: [BASE, 'b.yaml', 'c.yaml'], patches, replacements }, files),
    );
    expect([found, read.shop]).toEqual([[], 3]);
  });

  test.each<[string, object, string[], Files?]>([
    ['a remote component', { components: [BASE] }, ['warning']],
    ['a remote patch', { patches: [{ path: 'https://example.com/patch.yaml' }] }, ['warning']],
    [
      'a transformer plugin',
      { transformers: ['b.yaml'] },
      ['warning'],
      { 'shop/b.yaml': [object('example.com/v1', 'Mender', 'b')] },
    ],
    [
      'a transformer that needs what is remote',
      remote({ transformers: [json({ ...object('builtin', 'PatchTransformer', 'b'), patch: json(HALF) })] }),
      ['warning'],
    ],
    ['a replacement from what is remote', remote(replacing('remote')), []],
  ])('has no error in what %s may change', async (...[, fields, severities, files]) => {
    const { found, read } = await shop('shop', shopWith(fields, files));
    expect([found, read.shop]).toEqual([severities.map((each) => `${each} invalid-name shop/a.yaml`), 1]);
  });

  test.each<[string, object, Files]>([
    ['render-failed shop/a.yaml', remote({}), { 'shop/a.yaml': 'kind: A\nmetadata:\n  a: b\n c: d\n' }],
    ['render-failed shop/kustomization.yaml', remote({ patches: [{ path: 'gone.yaml' }] }), {}],
    [
      'render-failed base/kustomization.yaml',
      { resources: [BASE, '../base'] },
      kustomization('base', { patches: [{ patch: json(HALF) }] }),
    ],
    ['missing-source shop/ksops.yaml', { generators: ['ksops.yaml'] }, { 'shop/ksops.yaml': [KSOPS] }],
    ['missing-source shop/kustomization.yaml', { helmCharts: [{ ...CHART, valuesFile: 'gone.yaml' }] }, {}],
  ])('has the error %s, which nothing remote would cure', async (error, fields, files) => {
    expect((await shop('shop', shopWith(fields, files))).found).toEqual([`error ${error}`]);
  });

  test('keeps the key of a remote file, and says when its URL changes', async () => {
    const filesWith = (url: string) => shopWith({ configMapGenerator: [{ name: 'b', files: [`a.json=${url}`] }] });
    const { found, read } = await shop('shop', filesWith('https://example.com/1'));
    expect([found, read.shop]).toEqual([[FOUND], 2]);
    const root = change(committed(filesWith('https://example.com/1')), filesWith('https://example.com/2'));
    expect((await diff('HEAD', root)).findings).toMatchObject([{ id: 'uncompared-change' }]);
  });

  test('is not split', async () => {
    const root = repositoryWith(
      shopWith({ generators: ['ksops.yaml'] }, { ...withKsops, 'shop/a.yaml': [configMap('a')] }),
    );
    const { status, stderr } = await command(['split', root, '--out', scratch()], { env: process.env });
    expect([status, stderr]).toEqual([1, expect.stringContaining('incomplete-input')]);
  });

  const merging = (value: string) =>
    remote({ configMapGenerator: [{ name: 'b', behavior: 'merge', literals: [value] }] });
  const secrets = shopWith({ generators: ['ksops.yaml'] }, { ...withKsops, 'shop/a.yaml': [configMap('a')] });
  test.each<[string, Files, Files, string[]]>([
    ['a merged value', shopWith(merging('a=b')), shopWith(merging('a=c')), ['uncompared-change']],
    ['an encrypted file', secrets, { 'shop/secret.enc.yaml': 'sops: {a: b}' }, ['uncompared-change']],
    ['an object beside ksops', secrets, { 'shop/a.yaml': [{ ...configMap('a'), data: { b: 'c' } }] }, []],
  ])('in diff, a change to %s', async (_, files, changes, ids) => {
    const { findings } = await diff(
      'HEAD',
      change(committed({ 'apps/shop.yaml': [application('shop', 'shop')], ...files }), changes),
    );
    expect(findings.map(({ id }) => id)).toEqual(ids);
  });
});

test("a plugin's folder gets warnings, and none for a placeholder", async () => {
  const files = shopWith({ resources: ['b.yaml'] }, { 'shop/b.yaml': [configMap('<name>')] });
  const { found, units } = await shop({ path: 'shop', plugin: { name: 'vault' } }, files);
  expect(found).toEqual(['warning invalid-name shop/a.yaml']);
  expect(units).toContainEqual(expect.objectContaining({ name: 'shop', objects: 2, complete: false }));
});

describe('a chart whose dependency is not fetched', () => {
  const wrapper = (templates: Files) =>
    shop(
      'shop',
      chart('shop', templates, { dependencies: [{ name: 'cache', repository: CHART.repo, version: '1.0.0' }] }),
    );

  test('has its own templates checked, where they do without it', async () => {
    const { found, units } = await wrapper({
      'values.yaml': 'cache: {}',
      'templates/a.yaml': [BAD_NAME],
      'templates/b.yaml': '{{ include "cache.all" . }}',
      'templates/c.yaml': [configMap('c-{{ .Values.cache.name }}')],
    });
    expect(found).toEqual(['error invalid-name shop/templates/a.yaml']);
    expect(units).toContainEqual(expect.objectContaining({ name: 'shop', objects: 2, complete: false }));
  });

  test('has an error for a template that does not parse', async () => {
    expect((await wrapper({ 'templates/a.yaml': '{{ if }}' })).found).toEqual([
      expect.stringMatching(/^error render-failed/),
    ]);
  });
});

describe('a fault that a patch brings', () => {
  const web = workload('Deployment', 'web');
  const placeOf = async (patch: object, files: Files = {}, base: object = web) => {
    const overlay = 'resources: [../base]\npatches:\n  - ' + json(patch);
    const { findings } = await shop('shop', {
      ...kustomization('base', { resources: ['web.yaml'] }),
      'base/web.yaml': [base],
      'shop/kustomization.yaml': overlay,
      ...files,
    });
    return findings.map(({ file, line }) => `${file.split('/').slice(-2).join('/')}:${line}`);
  };
  const start = 'apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n';

  test.each([
    ['  labels:\n    team: "a b"\n', 'shop/b.yaml:6'],
    ['spec:\n  replica: 2\n', 'shop/b.yaml:6'],
    ['spec:\n  replicas: two\n', 'shop/b.yaml:6'],
  ])('is at the line of %j in its file', async (rest, place) => {
    expect(await placeOf({ path: 'b.yaml' }, { 'shop/b.yaml': start + rest })).toEqual([place]);
  });

  test('is in the kustomization if the patch is', async () => {
    const patch = json([{ op: 'add', path: '/metadata/labels', value: { team: 'a b' } }]);
    expect(await placeOf({ patch, target: { kind: 'Deployment' } })).toEqual(['shop/kustomization.yaml:3']);
  });

  test("is told from one of the base's", async () => {
    const base = { ...web, metadata: { name: 'web', labels: { team: 'a b' } } };
    const files = { 'shop/b.yaml': `${start}  labels: {tier: a}\n` };
    expect(await placeOf({ path: 'b.yaml' }, files, base)).toEqual(['base/web.yaml:2']);
  });
});

describe('a root chart', () => {
  const files = (values: string, settings?: object): Files => ({
    ...chart('root', {
      'values.yaml': values,
      'live.yaml': 'stage: live',
      'templates/a.yaml': [application('shop', 'shop/{{ .Values.stage }}')],
    }),
    'shop/live/a.yaml': [BAD_NAME],
    ...(settings && { '.cdk8s-waves.yaml': json({ rootCharts: [{ path: 'root', ...settings }] }) }),
  });
  const LIVE = 'invalid-name shop/live/a.yaml';

  test.each<[string, object | undefined, string[]]>([
    ['stage: example', undefined, ['warning missing-source root/templates/a.yaml', `error ${LIVE}`]],
    ['stage: live', undefined, [`error ${LIVE}`]],
    ['stage: ""', { values: { stage: 'live' } }, [`error ${LIVE}`]],
    ['stage: ""', { valueFiles: ['root/live.yaml'] }, [`error ${LIVE}`]],
    ['stage: live', { values: { stage: 'gone' } }, ['error missing-source root/templates/a.yaml', `error ${LIVE}`]],
    ['stage: live', { path: 'shop' }, ['error invalid-settings']],
  ])('with %j and the settings %j', async (values, settings, expected) => {
    const { found } = await check(repositoryWith(files(values, settings)));
    expect(found).toEqual(expected.map((each) => expect.stringContaining(each)));
  });

  test('that prints an empty value gets no finding from it, and what it deploys is still read', async () => {
    const source = { path: 'shop', helm: { valueFiles: ['values-{{ .Values.stage }}.yaml'] } };
    const { found, passedOver } = await check(
      repositoryWith({
        ...chart('root', { 'values.yaml': 'stage: ""', 'templates/a.yaml': [application('shop', source)] }),
        ...chart('shop', { 'templates/a.yaml': [BAD_NAME] }),
      }),
    );
    expect(found).toEqual(['error invalid-name shop/templates/a.yaml']);
    expect(passedOver).toEqual([expect.stringMatching(/no value for stage.*rootCharts/)]);
  });
});

test('a chart that nothing names gets warnings only where it prints an empty value', async () => {
  const templates = { 'templates/a.yaml': [configMap('a-{{ .Values.stage }}')], 'templates/b.yaml': [BAD_NAME] };
  const { found } = await check(repositoryWith(chart('shop', templates)));
  expect(found).toEqual(['warning invalid-name shop/templates/a.yaml', 'error invalid-name shop/templates/b.yaml']);
});

describe("an Application's chart", () => {
  const stamped = (annotations: object = {}) =>
    chart('shop', {
      'templates/a.yaml': [
        { ...configMap('a'), metadata: { name: 'a', annotations: { at: 'a{{ randAlpha 9 }}', ...annotations } } },
      ],
    });
  const ignoreDifferences = [{ kind: 'ConfigMap', jsonPointers: ['/metadata/annotations/at'] }];

  test.each<[string, Files, object, boolean]>([
    ['as it is', stamped(), {}, true],
    ['in a hook', stamped({ 'helm.sh/hook': 'pre-install' }), {}, false],
    ['under ignoreDifferences', stamped(), { ignoreDifferences }, false],
  ])('that makes up an annotation, %s', async (_, files, spec, isFound) => {
    const { found } = await check(repositoryWith({ 'root.yaml': [application('shop', 'shop', spec)], ...files }));
    expect(found.includes('warning unstable-render shop/templates/a.yaml')).toBe(isFound);
  });

  test.each<[object, string[]]>([
    [{ valuesObject: { image: { tga: 'b' } } }, ['apps/shop.yaml']],
    [{ parameters: [{ name: 'imgae.tag', value: 'b' }] }, ['apps/shop.yaml']],
    [{ valueFiles: ['live.yaml'] }, ['shop/live.yaml']],
    [{ valuesObject: { image: { tag: 'b' }, labels: { tiers: 'b' }, other: 1 } }, []],
  ])('is given a value that it never reads by %j', async (helm, places) => {
    const data = { a: '{{ .Values.image.tag }}', b: '{{ len .Values.labels }}' };
    const { found } = await shop(
      { path: 'shop', helm },
      chart('shop', {
        'values.yaml': json({ image: { tag: 'a' }, labels: { tier: 'a' } }),
        'live.yaml': 'image: {Tag: b}',
        'templates/a.yaml': [{ ...configMap('a'), data }],
      }),
    );
    expect(found).toEqual(places.map((place) => `warning unread-value ${place}`));
  });
});

test('a cluster Secret counts as its overlay leaves it', async () => {
  const secret = (name: string) =>
    object('v1', 'Secret', 'cluster', {
      metadata: { labels: { 'argocd.argoproj.io/secret-type': 'cluster', stage: 'live' } },
      stringData: { name, server: 'https://live.example.com' },
    });
  const generator = { clusters: { selector: { matchLabels: { stage: 'live' } } } };
  const { found, read } = await check(
    repositoryWith({
      ...kustomization('base', { resources: ['a.yaml'] }),
      'base/a.yaml': [secret('unset'), applicationSet('shop', [generator], application('{{name}}', 'shop/{{name}}'))],
      ...kustomization('hub', { resources: ['../base'], patches: [{ patch: json(secret('live')) }] }),
      'shop/live/a.yaml': [configMap('a')],
    }),
  );
  expect([found, read.live]).toEqual([[], 1]);
});

test.each<[object, string[]]>([
  [{ targetNamespace: 'shop' }, ['error render-failed shop/kustomization.yaml']],
  [{ version: 1.2 }, ['error render-failed shop/kustomization.yaml']],
  [{ includeCRDs: 'yes please' }, ['error render-failed shop/kustomization.yaml']],
  [{ releaseName: 'a', includeCrds: true, apiVersions: ['a/v1'], valuesInline: { a: 1 } }, []],
])('Kustomize judges the entry of a remote chart with %j', async (fields, expected) => {
  const helmCharts = [{ ...CHART, ...fields }];
  const beside = await shop('shop', shopWith({ helmCharts }, { 'shop/a.yaml': [configMap('a')] }));
  const alone = await shop('shop', kustomization('shop', { helmCharts }));
  expect(beside.found).toEqual(expected);
  expect(alone.found.filter((each) => !each.includes('only-applications'))).toEqual(expected);
});

test.each<[object, string[]]>([
  [{ files: null }, ['error render-failed shop/ksops.yaml']],
  [{ files: undefined, secretFrom: [{ metadata: { name: 'a' }, envs: ['secret.enc.yaml'] }] }, []],
])('a ksops generator with %j gives %j', async (fields, expected) => {
  const files = { ...withKsops, 'shop/ksops.yaml': [{ ...KSOPS, ...fields }], 'shop/a.yaml': [configMap('a')] };
  const { found } = await shop('shop', shopWith({ generators: ['ksops.yaml'] }, files));
  expect(found.filter((each) => !each.includes('only-applications'))).toEqual(expected);
});
