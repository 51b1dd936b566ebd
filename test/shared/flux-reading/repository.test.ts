// How `check` and `diff` read a Flux repository, with the real Kustomize.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { FLUX_ROOT } from '../../../src/manifest/annotations';
import { configMap, crd, folderWith, object, workload } from '../../input/files/support';
import { change, claimOf, commit, committed, diff, git } from '../../input/repository/history';
import {
  application,
  chart,
  check,
  Files,
  json,
  kustomization,
  repositoryWith,
  URL,
} from '../../input/repository/support';
import { command } from '../../support/cli';
import {
  cluster,
  DECRYPTION,
  encrypted,
  from,
  gitSource,
  layer,
  settings,
  SYSTEM,
  unitsIn,
  variablesFrom,
} from './support';

const FORK = 'https://git.example.com/fork/platform.git';
const SHOP: Files = { 'shop/a.yaml': [configMap('a', 'default')] };
const ROOT = 'Kustomization flux-system/flux-system';

const checked = (files: Files, ...flags: string[]) => check(repositoryWith(files), ...flags);
const withShop = (spec: object = {}, ...more: object[]) => cluster([layer('shop', './shop', spec), ...more]);
const using = (text: string): Files => ({ 'shop/a.yaml': [settings('a', { text }, 'default')] });
const defining = (substitute: object = { OTHER: 'x' }) => ({ postBuild: { substitute } });
const ownPatch = (kind: string, path: string, value: unknown) => ({
  target: { kind },
  patch: json([{ op: 'add', path, value }]),
});

async function textsIn(files: Files): Promise<string[]> {
  const units = await unitsIn(repositoryWith(files));
  return units.flatMap(({ documents }) => documents.flatMap(({ body }) => body.data?.text ?? []));
}

describe('a cluster starts from', () => {
  const sync = { kind: 'GitRepository', url: URL, ref: 'refs/heads/main', path: 'clusters/home' };
  const layers = { 'clusters/home/layers.yaml': [layer('shop', './shop')] };
  const instance = (more: object = {}) => ({
    'start/flux.yaml': [
      object('fluxcd.controlplane.io/v1', 'FluxInstance', 'flux', {
        metadata: { namespace: SYSTEM },
        spec: { sync, ...more },
      }),
    ],
  });
  const own = [gitSource(SYSTEM), layer(SYSTEM, './clusters/${NAME}')];

  test.each<[string, Files]>([
    ['what flux bootstrap wrote', withShop()],
    ['the same in a fork', cluster([layer('shop', './shop')], 'home', { url: FORK })],
    ['the same on another branch', cluster([layer('shop', './shop')], 'home', { ref: { branch: 'live' } })],
    [
      'a folder that it has yet to fill',
      {
        ...layers,
        ...kustomization('clusters/home/flux-system', { resources: ['gotk-sync.yaml'] }),
        'clusters/home/flux-system/gotk-sync.yaml': '# Not yet.',
      },
    ],
    ['a FluxInstance', { ...layers, ...instance() }],
    ["the values of an instance's chart", { ...layers, 'start/values.yaml': json({ instance: { sync } }) }],
    [
      'an overlay that gives it its path',
      {
        ...layers,
        'base/own.yaml': own,
        ...kustomization('clusters/home', {
          resources: ['../../base/own.yaml', 'layers.yaml'],
          patches: [
            {
              ...ownPatch('Kustomization', '/spec/postBuild', { substitute: { NAME: 'home' } }),
              target: { kind: 'Kustomization', name: SYSTEM },
            },
          ],
        }),
      },
    ],
    [
      'a Kustomization that its child applies',
      {
        'clusters/home/layers.yaml': [layer('shop', './shop'), layer('own', './own')],
        'own/a.yaml': [gitSource(SYSTEM), layer(SYSTEM, './clusters/home')],
      },
    ],
  ])('%s', async (_, files) => {
    const { found, units } = await checked({ ...files, ...SHOP });
    expect(found).toEqual([]);
    expect(units).toContainEqual({ name: 'Kustomization flux-system/shop', parent: ROOT, objects: 1, complete: true });
    expect(units.map(({ name }) => name)).not.toContain('shop/');
  });

  test('a checkout with no remote', async () => {
    expect((await check(folderWith({ ...withShop(), ...SHOP, '.git/HEAD': '' }))).read).toEqual({
      [ROOT]: 3,
      'Kustomization flux-system/shop': 1,
    });
  });

  test('Kustomizations that nothing deploys', async () => {
    const files = {
      'start/a.yaml': [gitSource(SYSTEM), layer('apps', './apps')],
      'apps/a.yaml': [layer('shop', './shop')],
      ...SHOP,
    };
    expect((await checked(files)).units.map(({ name, parent }) => [name, parent])).toEqual([
      ['start/', undefined],
      ['Kustomization flux-system/apps', 'start/'],
      ['Kustomization flux-system/shop', 'Kustomization flux-system/apps'],
    ]);
  });

  test.each<[object[], string[]]>([
    [[], ['warning missing-decryption start/flux.yaml']],
    [[ownPatch('Kustomization', '/spec/decryption', DECRYPTION.decryption)], []],
  ])('an instance with the patches %j', async (patches, expected) => {
    const files = { ...instance({ kustomize: { patches } }), 'clusters/home/a.yaml': [encrypted('a', { a: 'a' })] };
    expect((await checked(files)).found).toEqual(expected);
  });

  test("no Kustomization of another repository's top or like folder", async () => {
    const tenant = [
      gitSource('team', { url: FORK }),
      layer('top', '.', from('GitRepository', 'team')),
      layer('like', './shop', from('GitRepository', 'team')),
    ];
    const { found, read } = await checked({ ...withShop(), 'shop/a.yaml': tenant });
    expect([found, read]).toEqual([
      [],
      {
        [ROOT]: 3,
        'Kustomization flux-system/shop': 3,
        'Kustomization flux-system/top': 0,
        'Kustomization flux-system/like': 0,
      },
    ]);
  });
});

test('each cluster has its own variables', async () => {
  const of = (name: string) =>
    cluster([layer('shop', './shop', variablesFrom('ConfigMap/own')), settings('own', { NAME: name })], name);
  expect(await textsIn({ ...of('east'), ...of('west'), ...using('${NAME}') })).toEqual(['east', 'west']);
});

test('what nothing deploys gets warnings only, and its Flux objects are not followed', async () => {
  const files = {
    ...withShop(),
    ...kustomization('shop', { resources: [] }),
    'shop/old/layer.yaml': [layer('old', './absent')],
    'unused/a.yaml': [object('v1', 'ConfigMap', 'Bad')],
  };
  const { found, status } = await checked(files);
  expect([status, found]).toEqual([0, expect.arrayContaining(['warning invalid-name unused/a.yaml'])]);
  expect(found.join()).not.toContain('missing-source');
});

test('the root of a FluxSync is followed beside a bootstrap that does not name it', async () => {
  const root = layer('root', './shop', {}, { annotations: { [FLUX_ROOT]: 'true' } });
  const { read } = await checked({ ...cluster([]), 'dist/start.yaml': [root], ...SHOP });
  expect(read).toMatchObject({ 'Kustomization flux-system/root (dist)': 1 });
});

test('Applications that Flux deploys are followed, and the reverse', async () => {
  const files = {
    ...withShop(),
    'shop/a.yaml': [{ ...application('blog', 'blog'), metadata: { name: 'blog', namespace: 'argocd' } }],
    'blog/a.yaml': [layer('inner', './inner')],
    'inner/a.yaml': [configMap('inner', 'default')],
  };
  expect((await checked(files)).units.slice(2)).toMatchObject([
    { name: 'blog', parent: 'Kustomization flux-system/shop' },
    { name: 'Kustomization flux-system/inner', parent: 'blog', objects: 1 },
  ]);
});

test('so are the Flux objects that a chart renders', async () => {
  const release = object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'all', {
    metadata: { namespace: SYSTEM },
    spec: { interval: '1h', chart: { spec: { chart: './all', ...from('GitRepository', SYSTEM) } } },
  });
  const { units } = await checked({
    ...cluster([release]),
    ...chart('all', { 'templates/a.yaml': [layer('shop', './shop')] }),
    ...SHOP,
  });
  expect(units.map(({ name }) => name)).toEqual([
    ROOT,
    'HelmRelease flux-system/all',
    'Kustomization flux-system/shop',
  ]);
});

describe('a source', () => {
  const other = (spec: object, path = './shop') =>
    cluster([layer('shop', path, from('GitRepository', 'other')), gitSource('other', spec)]);

  test.each<[string, Files, string]>([
    ['of another repository', other({ url: FORK }), '--fetch'],
    ['at a tag that the clone lacks', other({ ref: { tag: 'v1' } }), 'pinned to v1'],
    ['with a range of tags', other({ ref: { semver: '1.x' } }), 'no range'],
    [
      'in a registry',
      withShop(
        from('OCIRepository', 'pushed'),
        object('source.toolkit.fluxcd.io/v1', 'OCIRepository', 'pushed', {
          metadata: { namespace: SYSTEM },
          spec: { interval: '1h', url: 'oci://registry.example.com/a' },
        }),
      ),
      'not downloaded',
    ],
    [
      'that includes another repository',
      {
        ...other({ include: [{ repository: { name: 'far' }, toPath: 'shop/far' }] }),
        'clusters/home/far.yaml': [gitSource('far', { url: FORK })],
      },
      '--fetch',
    ],
    [
      'that includes itself',
      other({ include: [{ repository: { name: 'other' }, toPath: 'shop/again' }] }),
      'include each other',
    ],
  ])('%s is listed as not read', async (_, files, reason) => {
    const { found, passedOver } = await checked({ ...files, ...SHOP });
    expect([found, passedOver]).toEqual([[], [expect.stringContaining(reason)]]);
  });

  test('at a tag is read from Git', async () => {
    const root = committed({ ...other({ ref: { tag: 'v1' } }), 'shop/a.yaml': [configMap('Bad', 'default')] });
    git(root, 'tag', 'v1');
    expect((await check(commit(root, SHOP))).findings).toMatchObject([
      { id: 'invalid-name', file: '<v1>/shop/a.yaml' },
    ]);
  });

  test.each<[string, Files, number]>([
    ['nothing', {}, 2],
    ['.sourceignore', { '.sourceignore': 'b.yaml' }, 1],
    ['one further down', { 'shop/.sourceignore': '/deep/' }, 1],
    ['a folder but one file', { '.sourceignore': '/shop/\n!/shop/deep/b.yaml' }, 1],
    ['the settings of SOPS, by default', { 'shop/.sops.yaml': 'creation_rules: []' }, 2],
    ['what is outside a sparse checkout', other({ sparseCheckout: ['shop/deep'] }), 1],
  ])('leaves out %s', async (_, files, objects) => {
    const { found, read } = await checked({
      ...withShop(),
      ...SHOP,
      'shop/deep/b.yaml': [configMap('b', 'default')],
      ...files,
    });
    expect([found, read['Kustomization flux-system/shop']]).toEqual([[], objects]);
  });

  test('has no links', async () => {
    const root = repositoryWith({ ...withShop(), ...SHOP, ...kustomization('shop', { resources: ['link.yaml'] }) });
    symlinkSync('a.yaml', join(root, 'shop/link.yaml'));
    expect((await check(root)).findings).toMatchObject([
      { id: 'missing-source', cause: expect.stringContaining('leaves that out') },
    ]);
  });
});

describe('check finds', () => {
  const LAYERS = 'clusters/home/layers.yaml';
  const controller = (tag: string, ...args: string[]) =>
    workload(
      'Deployment',
      'kustomize-controller',
      { containers: [{ name: 'manager', image: `ghcr.io/fluxcd/kustomize-controller:${tag}`, args }] },
      { namespace: SYSTEM },
    );
  const external = (spec: object) =>
    object('external-secrets.io/v1', 'ExternalSecret', 'tokens', { metadata: { namespace: SYSTEM }, spec });
  const fetched = { data: [{ secretKey: 'TOKEN', remoteRef: { key: 'a' } }] };
  const namespace = (name: string): Files => ({ 'shop/a.yaml': [object('v1', 'Namespace', name)] });
  const secret = (metadata = {}): Files => ({ 'shop/a.yaml': [encrypted('a', { a: 'a' }, metadata)] });

  test.each<[string, Files, string?]>([
    ['a path that is not there', cluster([layer('shop', './shops')]), `error missing-source ${LAYERS}`],
    ['a path that is a file', cluster([layer('shop', './shop/a.yaml')]), `error missing-source ${LAYERS}`],
    [
      'a path that the source ignores',
      { ...withShop(), '.sourceignore': '/*\n!/clusters' },
      `error missing-source ${LAYERS}`,
    ],
    [
      'the same as a warning while it is suspended',
      cluster([layer('shop', './shops', { suspend: true })]),
      `warning missing-source ${LAYERS}`,
    ],
    ['a missing component', withShop({ components: ['../part'] }), `error missing-source ${LAYERS}`],
    [
      'a remote component',
      withShop({ components: ['https://git.example.com/part'] }),
      `error invalid-source ${LAYERS}`,
    ],
    [
      'a patch with no target',
      withShop({ patches: [{ patch: json(configMap('other')) }] }),
      `error render-failed ${LAYERS}`,
    ],
    [
      'values among manifests',
      { ...withShop(), 'shop/values.yaml': 'size: 1' },
      'error render-failed shop/values.yaml',
    ],
    [
      'helmCharts',
      {
        ...withShop(),
        ...kustomization('shop', {
          resources: ['a.yaml'],
          helmCharts: [{ name: 'a', repo: 'https://charts.example.com' }],
        }),
      },
      'error render-failed shop/kustomization.yaml',
    ],
    [
      'a plugin',
      {
        ...withShop(),
        ...kustomization('shop', { resources: ['a.yaml'], generators: ['b.yaml'] }),
        'shop/b.yaml': [object('viaduct.ai/v1', 'ksops', 'b', { files: ['a.yaml'] })],
      },
      'error render-failed shop/kustomization.yaml',
    ],

    ['an undefined variable', { ...withShop(defining()), ...using('${A}') }, 'warning undefined-variable shop/a.yaml'],
    [
      'the same under Flux 2.8',
      { ...withShop(defining(), controller('v1.8.5')), ...using('${A}') },
      'warning undefined-variable shop/a.yaml',
    ],
    [
      'an error under Flux 2.9',
      { ...withShop(defining(), controller('v1.9.0')), ...using('${A}') },
      'error undefined-variable shop/a.yaml',
    ],
    [
      'an error by the feature gate',
      {
        ...withShop(defining(), controller('v1.3.0', '--feature-gates=StrictPostBuildSubstitutions=true')),
        ...using('${A}'),
      },
      'error undefined-variable shop/a.yaml',
    ],
    [
      'nothing in the notes of a CRD',
      {
        ...withShop(defining()),
        'shop/a.yaml': json(crd('Widget')).replace('"type":"object"', '"description":"a ${var}",$&'),
      },
    ],
    ['nothing in a default or an escape', { ...withShop(defining()), ...using('${A:=a} $${B} $C') }],
    [
      'a key that an encrypted Secret lacks',
      {
        ...withShop(variablesFrom('Secret/tokens'), layer('keys', './keys', DECRYPTION)),
        'keys/a.yaml': [encrypted('tokens', { TOKEN: 'a' })],
        ...using('${TOKEN} ${A}'),
      },
      'warning undefined-variable shop/a.yaml',
    ],
    [
      'a key that an operator does not fetch',
      { ...withShop(variablesFrom('Secret/tokens'), external(fetched)), ...using('${TOKEN} ${A}') },
      'warning undefined-variable shop/a.yaml',
    ],
    [
      'nothing where it fetches all',
      {
        ...withShop(variablesFrom('Secret/tokens'), external({ dataFrom: [{ extract: { key: 'a' } }] })),
        ...using('${A}'),
      },
    ],
    ['nothing where a Secret is made by hand', { ...withShop(variablesFrom('Secret/tokens')), ...using('${A}') }],
    [
      "a script's own variable even then",
      { ...withShop(variablesFrom('Secret/tokens')), ...using('dir=/data\nls ${dir} ${A}\n') },
      'warning undefined-variable shop/a.yaml',
    ],
    [
      'a variable with no postBuild',
      {
        ...withShop({}, layer('other', './other', variablesFrom('ConfigMap/own')), settings('own', { A: 'a' })),
        'other/a.yaml': [],
        ...using('${A}'),
      },
      'warning undefined-variable shop/a.yaml',
    ],
    ['nothing in other text with no postBuild', { ...withShop(), ...using('${A} ${a.b}') }],
    [
      'an expression that does not parse',
      { ...withShop(defining()), ...using('${a.b}') },
      'error substitution-failed shop/a.yaml',
    ],
    [
      'a value that breaks the YAML',
      { ...withShop(defining({ A: 'a: b: c' })), ...using('${A}') },
      'error substitution-failed shop/a.yaml',
    ],
    [
      'a value of another type',
      { ...withShop(defining({ A: '80' })), ...using('${A}') },
      'error schema-violation shop/a.yaml',
    ],
    [
      'a key that is no name',
      withShop(variablesFrom('ConfigMap/own'), settings('own', { 'a-b': 'a' })),
      `error substitution-failed ${LAYERS}`,
    ],

    [
      'a ConfigMap that nothing deploys',
      withShop(variablesFrom('ConfigMap/own')),
      `warning missing-variable-source ${LAYERS}`,
    ],
    [
      'one in another namespace',
      withShop(variablesFrom('ConfigMap/own'), settings('own', { A: 'a' }, 'default')),
      `warning missing-variable-source ${LAYERS}`,
    ],
    [
      'a misspelt Secret',
      withShop(
        variablesFrom('Secret/cluster-tokns'),
        object('v1', 'Secret', 'cluster-tokens', { metadata: { namespace: SYSTEM } }),
      ),
      `warning missing-variable-source ${LAYERS}`,
    ],
    ['nothing if it is optional', withShop(variablesFrom('ConfigMap/own?'))],
    [
      'nothing if it comes with the cluster',
      { ...withShop(variablesFrom('ConfigMap/own')), 'cloud/main.tf': 'name = "own"' },
    ],

    ['an encrypted Secret with no decryption', { ...withShop(), ...secret() }, `error missing-decryption ${LAYERS}`],
    ['nothing with it', { ...withShop(DECRYPTION), ...secret() }],
    [
      'nothing if a parent gives it',
      {
        ...cluster([
          layer('apps', './apps', { patches: [ownPatch('Kustomization', '/spec/decryption', DECRYPTION.decryption)] }),
        ]),
        'apps/a.yaml': [layer('shop', './shop')],
        ...secret(),
      },
    ],
    [
      'nothing if it is to stay encrypted',
      { ...withShop(), ...secret({ annotations: { 'kustomize.toolkit.fluxcd.io/decrypt': 'Disabled' } }) },
    ],

    [
      'a Namespace that becomes one which is there',
      { ...withShop({ targetNamespace: SYSTEM }), ...namespace('shop') },
      'warning renamed-namespace shop/a.yaml',
    ],
    [
      'one that others need by its name',
      { ...withShop({ targetNamespace: 'store' }, configMap('b', 'shop')), ...namespace('shop') },
      'warning renamed-namespace shop/a.yaml',
    ],
    [
      'nothing in a base for tenants',
      { ...withShop({ targetNamespace: 'a' }, layer('b', './shop', { targetNamespace: 'b' })), ...namespace('tenant') },
    ],
  ])('%s', async (...[, files, expected]) => {
    const { found } = await checked({ ...SHOP, ...files });
    if (expected) expect(found).toContain(expected);
    else expect(found).toEqual([]);
  });

  test('the object and the line of a variable, also in a patch', async () => {
    const files = {
      ...withShop(defining()),
      ...kustomization('shop', { resources: ['a.yaml'], patches: [{ path: 'patch.yaml' }] }),
      'shop/a.yaml': [
        configMap('a', 'default'),
        settings('b', { a: '$${B}' }, 'default'),
        settings('c', { a: '${B}' }, 'default'),
      ],
      'shop/patch.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: default}\ndata:\n  a: x${A}\n',
    };
    expect((await checked(files)).findings).toMatchObject([
      { file: expect.stringMatching(/a\.yaml$/), line: 6, cause: expect.stringContaining('ConfigMap/c uses ${B}') },
      { file: expect.stringMatching(/patch\.yaml$/), line: 5, cause: expect.stringContaining('ConfigMap/a uses ${A}') },
    ]);
  });

  test('nothing in one folder of a tree, whose parent may give the rest', async () => {
    const root = repositoryWith({
      'apps/layer.yaml': [layer('shop', './shop', defining())],
      'shop/b.yaml': [encrypted('b', { a: 'a' })],
      ...using('${A}'),
    });
    expect((await check(join(root, 'apps'))).found).toEqual([]);
  });

  test('a tree that makes more of itself', async () => {
    const next = (name: string) => layer(`${name}`, './shop', defining({ NAME: `${name}x` }));
    expect((await checked({ ...cluster([next('a')]), 'shop/a.yaml': [next('${NAME}')] })).found).toContain(
      'error input-limit shop/a.yaml',
    );
  });

  test('that kubectl is missing, and checks no folder in its place', async () => {
    const root = repositoryWith({ ...withShop(), ...SHOP });
    const { status, stdout } = await command(['check', root], { env: { PATH: '' } });
    expect([status, stdout]).toEqual([1, expect.stringContaining('missing-program')]);
  });
});

describe("a Secret's value", () => {
  const tokens = (TOKEN: string, OTHER = 'b') =>
    object('v1', 'Secret', 'tokens', { metadata: { namespace: SYSTEM }, stringData: { TOKEN, OTHER } });
  const files = (...values: [string, string?]) => ({
    ...withShop(variablesFrom('Secret/tokens'), tokens(...values)),
    ...using('at ${TOKEN}'),
  });

  test('is put into no object', async () => {
    expect(await textsIn(files('hunter2'))).toEqual(['at ${TOKEN}']);
  });

  test.each(['a${hunter2}b', 'a${hunter2.b'])('is not quoted where %s looks like a variable', async (value) => {
    const { findings } = await checked({ ...withShop(defining()), 'shop/a.yaml': [tokens(value)] });
    expect(findings).toHaveLength(1);
    expect(json(findings)).not.toContain('hunter');
  });

  test("is no undefined variable where a parent's patch hands it on", async () => {
    const child = layer('inner', './inner', {
      ...defining(),
      patches: [ownPatch('ConfigMap', '/data', { text: 'at ${TOKEN}' })],
    });
    const all = { ...files('hunter2'), 'shop/a.yaml': [child], 'inner/a.yaml': [configMap('a', 'default')] };
    expect([await textsIn(all), (await checked(all)).found]).toEqual([['at ${TOKEN}'], []]);
  });

  test('fails diff when it changes, if an object uses it', async () => {
    const root = committed(files('hunter2'));
    expect((await diff('HEAD', change(root, files('hunter2', 'c')))).errors).toEqual([]);
    const report = await diff('HEAD', change(root, files('hunter3')));
    expect(report.errors).toEqual(['uncompared-change']);
    expect(json(report)).not.toContain('hunter');
  });
});

describe('diff', () => {
  const DATA: Files = { 'shop/a.yaml': claimOf('${SIZE}') };
  const sized = (SIZE: string, name = 'home', more: object = {}) =>
    cluster([layer('shop', './shop', { targetNamespace: 'default', ...defining({ SIZE }), ...more })], name);
  const after = (files: Files, changes: Parameters<typeof change>[1]) =>
    diff('HEAD', change(committed(files), changes));

  test('follows a variable into the one cluster that has it', async () => {
    const root = change(committed({ ...sized('2Gi', 'east'), ...sized('2Gi', 'west'), ...DATA }), sized('1Gi', 'west'));
    const { stdout } = await command(['diff', 'HEAD', root], { env: process.env });
    expect(stdout).toMatch(/data \(.*clusters\/west.*rejected-update/s);
    expect(stdout).not.toContain('clusters/east');
  });

  test.each<[string, Parameters<typeof change>[1]]>([
    ['a second cluster', sized('1Gi', 'east')],
    ["a cluster's new folder", { 'clusters/home': null, ...sized('2Gi', 'east') }],
    [
      "a Kustomization's new folder",
      { shop: null, 'store/a.yaml': DATA['shop/a.yaml'], ...sized('2Gi', 'home', { path: './store' }) },
    ],
  ])('sees no harm in %s', async (_, changes) => {
    const { errors, changed } = await after({ ...sized('2Gi'), ...DATA }, changes);
    expect(errors).toEqual([]);
    expect(changed.filter((each) => each.startsWith('remove'))).toEqual([]);
  });

  test('counts what is only switched off as removed', async () => {
    expect((await after({ ...sized('2Gi'), ...DATA }, cluster([]))).errors).toEqual(['data-removed']);
  });

  test('and what is switched on as added', async () => {
    const { errors, changed } = await after({ ...cluster([]), ...DATA }, sized('2Gi'));
    expect(errors).toEqual([]);
    expect(changed.filter((each) => each.endsWith(' data'))).toEqual([expect.stringMatching(/^add/)]);
  });

  test('does not take a claim that stays in one cluster for that of another', async () => {
    expect(
      (await after({ ...sized('2Gi', 'east'), ...sized('2Gi', 'west'), ...DATA }, cluster([], 'west'))).errors,
    ).toEqual(['data-removed']);
  });

  test('nor one that goes from one cluster to another for a move', async () => {
    const files = { ...sized('2Gi', 'east'), ...cluster([], 'west'), ...DATA };
    expect((await after(files, { ...cluster([], 'east'), ...sized('2Gi', 'west') })).errors).toEqual(['data-removed']);
  });

  test('fails when the cluster is to follow another branch', async () => {
    const { errors } = await after(cluster([]), cluster([], 'home', { ref: { branch: 'next' } }));
    expect(errors).toEqual(['uncompared-change']);
  });

  test('compares the releases of a folder whose Kustomization a template makes', async () => {
    const set = object('fluxcd.controlplane.io/v1', 'ResourceSet', 'apps', {
      metadata: { namespace: SYSTEM },
      spec: { inputs: [{ app: 'shop' }], resources: [layer('<< inputs.app >>', './apps/<< inputs.app >>')] },
    });
    const release = (version: string): Files => ({
      'apps/shop/a.yaml': [
        object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'shop', {
          spec: { interval: '1h', chart: { spec: { chart: 'shop', version, ...from('HelmRepository', 'charts') } } },
        }),
      ],
    });
    expect((await after({ ...cluster([set]), ...release('1') }, release('2'))).errors).toEqual(['uncompared-change']);
  });
});

test.each(['explain', 'graph'])('%s takes the same input', async (name) => {
  const root = repositoryWith({ ...withShop({ targetNamespace: 'store' }), 'shop/a.yaml': [configMap('page')] });
  const { status, stdout } = await command([name, root, ...(name === 'explain' ? ['ConfigMap/store/page'] : [])], {
    env: process.env,
  });
  expect([status, stdout]).toEqual([0, expect.stringContaining('shop')]);
});
