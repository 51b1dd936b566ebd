import './fake-programs';
import { join } from 'node:path';
import { configMap, object } from '../files/support';
import { change, Changes, claimOf, committed, diff } from './history';
import { application, chart, Files, kustomization, URL } from './support';

const sourceRef = { kind: 'GitRepository', name: 'platform' };
const flux = (spec: object = {}, name = 'apps') => ({
  [`cluster/${name}.yaml`]: [
    object('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', name, {
      spec: { interval: '1m', path: './apps', prune: true, sourceRef, ...spec },
    }),
  ],
});
const release = (spec: object = {}, ofChart: object = {}, namespace = 'shop') => ({
  [`cluster/${namespace}.yaml`]: [
    object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'db', {
      metadata: { namespace },
      spec: {
        interval: '1m',
        chart: { spec: { chart: './db', sourceRef, ...ofChart } },
        values: { on: true },
        ...spec,
      },
    }),
  ],
});
const ofVersion = (version: string) => release({}, { version, sourceRef: { kind: 'HelmRepository', name: 'charts' } });
const source = (kind: string, spec: object) => ({
  'cluster/source.yaml': [object('source.toolkit.fluxcd.io/v1', kind, 'platform', { spec })],
});
const pushed = (spec: object = {}) => ({
  ...flux({ sourceRef: { kind: 'OCIRepository', name: 'platform' }, ...spec }),
  ...source('OCIRepository', { ref: { tag: '1' } }),
});
const settings = (size: string) => ({
  'cluster/settings.yaml': [{ ...configMap('settings'), data: { size, 'values.yaml': `size: ${size}` } }],
});
const FROM = [{ kind: 'ConfigMap', name: 'settings' }];
const APPS = { 'apps/a.yaml': claimOf('2Gi'), 'other/a.yaml': [configMap('other', 'default')] };
const DB = chart('db', { 'templates/a.yaml': [configMap('db')], 'values.yaml': 'size: 1' });
const TEMPLATE = { 'db/templates/a.yaml': [{ ...configMap('db'), data: { a: 'b' } }] };
const PROD = { ...DB, 'db/values-prod.yaml': 'size: 20' };
const installing = (...valueFiles: string[]) => ({
  'argo/db.yaml': [application('db', { path: 'db', helm: { valueFiles } })],
});
const HIDDEN = { '.k8s/a.yaml': claimOf('2Gi', 'hidden') };
const SHRUNK = { '.k8s/a.yaml': claimOf('1Gi', 'hidden') };

const after = (files: Files, changes: Changes) => change(committed({ ...APPS, ...files }), changes);

describe.each<[string, Files, Changes, string]>([
  ['the path in an artifact', pushed(), pushed({ path: './other' }), 'spec.path'],
  ['its patches', pushed(), pushed({ patches: [{ patch: '{}' }] }), 'spec.patches'],
  ['its namespace', pushed(), pushed({ targetNamespace: 'b' }), 'spec.targetNamespace'],
  [
    'its variables',
    { ...pushed({ postBuild: { substituteFrom: FROM } }), ...settings('2') },
    settings('1'),
    'ConfigMap/settings',
  ],
  ['its tag', pushed(), source('OCIRepository', { ref: { tag: '2' } }), 'OCIRepository/platform'],
  [
    'a hidden folder on its path',
    { ...pushed({ path: '.k8s' }), ...HIDDEN },
    SHRUNK,
    'Kustomization apps changes in .k8s/a.yaml',
  ],
  [
    'a source that is pinned to what the clone lacks',
    { ...flux(), ...source('GitRepository', { url: URL, ref: { branch: 'main' } }) },
    source('GitRepository', { url: URL, ref: { tag: 'v1' } }),
    'pinned to v1',
  ],
  ['a new Kustomization whose folder is not here', {}, flux({ path: './elsewhere' }), 'Kustomization apps'],
  ["a remote chart's values", release(), release({ values: { on: false } }), 'its values'],
  ['its valuesFrom', { ...release({ valuesFrom: FROM }), ...settings('2') }, settings('1'), 'its values'],
  ['its version', ofVersion('1'), ofVersion('2'), 'its chart'],
  [
    'the tag of its artifact',
    {
      ...release({ chart: undefined, chartRef: { kind: 'OCIRepository', name: 'platform' } }),
      ...source('OCIRepository', { ref: { tag: '1' } }),
    },
    source('OCIRepository', { ref: { tag: '2' } }),
    'its chart',
  ],
  ['a claim in a hidden folder', HIDDEN, SHRUNK, '.k8s/a.yaml'],
  ['a hidden folder that goes', HIDDEN, { '.k8s': null }, '.k8s'],
  [
    'a kustomization in one',
    kustomization('apps/.live', { resources: ['../a.yaml'] }),
    kustomization('apps/.live', { resources: [] }),
    'apps/.live/kustomization.yaml',
  ],
  [
    'a chart in one',
    chart('.helm/db', { 'values.yaml': 'size: 2' }),
    { '.helm/db/values.yaml': 'size: 1' },
    '.helm/db/values.yaml',
  ],
  ['values that nothing names', PROD, { 'db/values-prod.yaml': 'size: 5' }, 'db/values-prod.yaml'],
  ['a template that they may switch on', PROD, TEMPLATE, 'db/templates/a.yaml'],
  ['values with no telling name', { ...DB, 'db/env/prod.yaml': 'size: 2' }, { 'db/env/prod.yaml': 'size: 1' }, 'prod'],
  ["values beside an Application's", { ...PROD, ...installing() }, { 'db/values-prod.yaml': 'size: 5' }, 'values-prod'],
  ['values outside a chart', { 'live/values.yaml': 'size: 2' }, { 'live/values.yaml': 'size: 1' }, 'live/values.yaml'],
  ['Jsonnet that nothing names', { 'a.jsonnet': '{apiVersion: "v1"}' }, { 'a.jsonnet': '[]' }, 'a.jsonnet'],
])('%s', (_, files, changes, named) => {
  test('fails when it changes, and only then', async () => {
    const root = after(files, {});
    expect(await diff('HEAD', root, '--strict')).toMatchObject({ status: 0, findings: [] });
    const { status, findings, skipped } = await diff('HEAD', change(root, changes));
    expect([status, findings]).toMatchObject([1, [{ id: 'uncompared-change', cause: expect.stringContaining(named) }]]);
    expect(skipped).toContainEqual(expect.objectContaining({ changed: true }));
  });
});

test.each<[string, Files, Changes]>([
  ["Flux's timing", flux(), flux({ interval: '5m', path: 'apps/', dependsOn: [], wait: true })],
  ['a file that Flux applies', flux(), { 'apps/b.yaml': [configMap('b', 'default')] }],
  ['a new Kustomization of a folder that is read', flux(), flux({ path: './other' }, 'other')],
  ['values that an Application starts to name', { ...PROD, ...installing() }, installing('values-prod.yaml')],
  ['values that it names', { ...PROD, ...installing('values-prod.yaml') }, { 'db/values-prod.yaml': 'size: 5' }],
  [
    'a hidden folder that an Application names',
    { ...HIDDEN, 'argo/a.yaml': [application('a', '.k8s')] },
    { '.k8s/b.yaml': [configMap('b')] },
  ],
  [
    'files that are no manifests',
    DB,
    {
      '.github/workflows/values.yaml': 'on: push\njobs: {}',
      '.github/kind.yaml': 'apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster',
      '.vscode/schema.json': '{"properties": {"apiVersion": {}, "kind": {}, "metadata": {}}}',
      'docs/values.yaml': 'size: 1',
      'db/ci/small-values.yaml': 'size: 1',
      'db/README.md': 'text',
      'src/values.ts': 'export {}',
      'board.jsonnet': '{panels: []}',
    },
  ],
])('nothing is said of %s', async (_, files, changes) => {
  expect(await diff('HEAD', after(files, changes), '--strict')).toMatchObject({ status: 0, findings: [], skipped: [] });
});

test("a release's retries are no change", async () => {
  const root = after(release(), release({ upgrade: { remediation: { retries: 3 } } }, { interval: '5m' }));
  expect(await diff('HEAD', root, '--strict')).toMatchObject({ status: 0, skipped: [{ changed: false }] });
});

test('a waiver accepts one release, and not its namesake', async () => {
  const both = (values: object) => ({ ...release({ values }), ...release({ values }, {}, 'blog') });
  const root = after(both({ a: 1 }), both({ a: 2 }));
  for (const namespace of ['shop', 'blog']) {
    const { errors } = await diff('HEAD', root, `--waive=uncompared-change:HelmRelease/${namespace}/db`);
    expect(errors).toEqual(['uncompared-change']);
  }
});

test.each(['cluster', 'cluster/apps.yaml'])("a diff of %s compares the folder on Flux's path", async (path) => {
  const root = after(flux(), { 'apps/a.yaml': claimOf('1Gi') });
  expect((await diff('HEAD', join(root, path))).errors).toEqual(['rejected-update']);
});

test('a hidden folder is compared when it is named, and left out when it is excluded', async () => {
  const root = after(HIDDEN, SHRUNK);
  expect((await diff('HEAD', join(root, '.k8s'))).errors).toEqual(['rejected-update']);
  expect((await diff('HEAD', root, '--exclude=.k8s')).status).toBe(0);
});

test('two plain folders of one repository differ in a hidden one only by what it holds', async () => {
  const side = (name: string, size: string) => ({
    [`${name}/a.yaml`]: [configMap('a')],
    [`${name}/.k8s/a.yaml`]: claimOf(size),
  });
  const root = committed({ ...side('a', '2Gi'), ...side('b', '2Gi'), ...side('c', '1Gi') });
  expect((await diff(join(root, 'a'), join(root, 'b'))).errors).toEqual([]);
  expect((await diff(join(root, 'a'), join(root, 'c'))).errors).toEqual(['uncompared-change']);
});

test('the waiver that the fix names accepts the change of a hidden folder', async () => {
  const root = after(HIDDEN, SHRUNK);
  const [waiver] = /(?<=--waive )\S+/.exec((await diff('HEAD', root)).findings[0].fix)!;
  expect((await diff('HEAD', root, `--waive=${waiver}`)).status).toBe(0);
});
