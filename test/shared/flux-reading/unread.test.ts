// What a Flux repository deploys in ways that reading does not follow, or follows only by a guess.
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { createServer, Server } from 'node:http';
import { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { configMap, folderWith, object } from '../../input/files/support';
import { change, Changes, claimOf, commit, committed, diff } from '../../input/repository/history';
import { chart, check, Files, kustomization, repositoryWith } from '../../input/repository/support';
import { command } from '../../support/cli';
import { cluster, from, gitSource, layer, settings, SYSTEM, variablesFrom } from './support';

const inSystem = (apiVersion: string, kind: string, name: string, spec: object) =>
  object(apiVersion, kind, name, { metadata: { namespace: SYSTEM }, spec });
const ofOperator = (kind: string, name: string, spec: object) =>
  inSystem('fluxcd.controlplane.io/v1', kind, name, spec);
const registry = (name: string, tag = 'main') =>
  inSystem('source.toolkit.fluxcd.io/v1', 'OCIRepository', name, {
    interval: '1h',
    url: `oci://registry.example.com/${name}`,
    ref: { tag },
  });
const release = (spec: object = {}, name = 'db') =>
  inSystem('helm.toolkit.fluxcd.io/v2', 'HelmRelease', name, {
    interval: '1h',
    chartRef: { kind: 'OCIRepository', name },
    ...spec,
  });
const claim = (size: string) =>
  claimOf(size).map((each: any) => ({ ...each, metadata: { name: 'data', namespace: 'default' } }));
const checked = (files: Files, ...flags: string[]) => check(repositoryWith(files), ...flags);
const idsIn = async (files: Files) => (await checked(files)).findings.map(({ severity, id }) => `${severity} ${id}`);
const withShop = (spec: object = {}, ...more: object[]) => cluster([layer('shop', './shop', spec), ...more]);
const SHOP: Files = { 'shop/a.yaml': [configMap('a', 'default')] };

async function errorsOf(files: Files, changes: Changes): Promise<string[]> {
  const root = committed(files);
  expect(await diff('HEAD', root, '--strict')).toMatchObject({ status: 0 });
  return (await diff('HEAD', change(root, changes))).errors;
}

describe('an artifact that is pushed from a folder', () => {
  const pushed = from('OCIRepository', SYSTEM);
  const sync = { kind: 'OCIRepository', url: 'oci://registry.example.com/a', ref: 'main', path: './clusters/home' };
  const instance = [ofOperator('FluxInstance', 'flux', { sync })];
  const tree = (spec: object = {}): Files => ({
    'live/clusters/home/layers.yaml': [layer('shop', './shop', { ...pushed, ...spec })],
    'live/shop/a.yaml': claim('2Gi'),
  });

  describe.each<[string, Files]>([
    ['an instance in it', { 'live/start/flux.yaml': instance }],
    ['an instance beside it', { 'start/flux.yaml': instance }],
    [
      'a Kustomization of itself',
      { 'live/clusters/home/own.yaml': [registry(SYSTEM), layer(SYSTEM, './clusters/home', pushed)] },
    ],
  ])('with %s', (_, start) => {
    test('is read from there', async () => {
      const { findings, read } = await checked({ ...start, ...tree() });
      expect([findings, read['Kustomization flux-system/shop']]).toEqual([[], 1]);
      expect((await checked({ ...start, ...tree({ path: './shops' }) })).findings).toMatchObject([
        {
          id: 'missing-source',
          file: expect.stringContaining('live/clusters/home/layers.yaml'),
          fix: 'did you mean ./shop?',
        },
      ]);
    });

    test('is compared', async () => {
      expect(await errorsOf({ ...start, ...tree() }, { 'live/shop/a.yaml': claim('1Gi') })).toEqual([
        'rejected-update',
      ]);
    });
  });
});

describe('a ResourceSet', () => {
  const template = (kind: string, name: string) => ({
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind,
    metadata: { name },
    spec: { path: './previews', ...from('GitRepository', 'far'), ...variablesFrom('ConfigMap/sizes') },
  });
  const set = (spec: object = {}) =>
    ofOperator('ResourceSet', 'previews', {
      inputs: [{ id: 'a' }],
      inputsFrom: [{ name: 'teams' }],
      resources: [template('Kustomization', 'preview-<< inputs.id >>')],
      ...spec,
    });
  const teams = (team: string) => [
    ofOperator('ResourceSetInputProvider', 'teams', { type: 'Static', defaultValues: { team } }),
  ];
  const files = {
    ...withShop(),
    'shop/set.yaml': [set()],
    'shop/teams.yaml': teams('a'),
    'shop/sizes.yaml': [settings('sizes', { SIZE: '2Gi' })],
  };

  test('is listed as not read', async () => {
    expect((await checked(files)).passedOver).toEqual([expect.stringContaining('ResourceSet previews')]);
  });

  test.each<[string, Changes]>([
    ['its inputs', { 'shop/set.yaml': [set({ inputs: [] })] }],
    ['its templates', { 'shop/set.yaml': [set({ resources: [] })] }],
    ['its provider', { 'shop/teams.yaml': teams('b') }],
    ['the variables that it names', { 'shop/sizes.yaml': [settings('sizes', { SIZE: '1Gi' })] }],
    ['its removal', { 'shop/set.yaml': null }],
  ])('fails a comparison by %s', async (_, changes) => {
    expect(await errorsOf(files, changes)).toContain('uncompared-change');
  });

  test('may change what it waits for', async () => {
    expect(await errorsOf(files, { 'shop/set.yaml': [set({ wait: true })] })).toEqual([]);
  });

  const asText =
    'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata:\n  name: preview-<< .id >>\n';
  test.each([{}, { resources: [], resourcesTemplate: asText }])('stands only for what it may make', async (spec) => {
    const needing = (more: object) =>
      idsIn({
        ...files,
        ...withShop({}, layer('blog', './blog', more)),
        'blog/a.yaml': [configMap('b', 'default')],
        'shop/set.yaml': [set(spec)],
      });
    expect(await needing({ dependsOn: [{ name: 'preview-a' }] })).toEqual([]);
    expect(await needing({ dependsOn: [{ name: 'storage' }] })).toEqual(['error missing-dependency']);
    expect(await needing(from('GitRepository', 'far'))).toEqual(['error missing-source']);
  });
});

describe('a release that nothing is seen to deploy', () => {
  const spare = (spec: object = {}, tag = '1') => ({
    'spare/db.yaml': [release({ values: { keep: true }, ...spec }), registry('db', tag)],
  });
  const files = { ...withShop(), ...SHOP, ...spare() };

  test.each<[string, Changes]>([
    ['its values', spare({ values: { keep: false } })],
    ['its chart', spare({}, '2')],
  ])('fails a comparison by %s', async (_, changes) => {
    expect(await errorsOf(files, changes)).toEqual(['uncompared-change']);
  });

  test('may change its timing, and may come', async () => {
    expect(await errorsOf(files, spare({ interval: '5m' }))).toEqual([]);
    expect(await errorsOf({ ...withShop(), ...SHOP }, spare())).toEqual([]);
  });

  test('is told as removed when it is switched off', async () => {
    const root = committed({ ...files, ...withShop({}, layer('db', './spare')) });
    const { findings } = await diff('HEAD', change(root, withShop()));
    expect(findings).toContainEqual(
      expect.objectContaining({ id: 'uncompared-change', cause: expect.stringContaining('old side') }),
    );
  });
});

describe('what is set up before Flux', () => {
  const files: Files = {
    ...withShop({}, settings('early', {}, 'vault')),
    'shop/a.yaml': [object('v1', 'Namespace', 'vault')],
  };

  test.each<[string, string, string[]]>([
    ['README.md', 'Run kubectl create namespace $NAME.', ['error needs-later-layer']],
    ['.github/workflows/test.yaml', 'run: kubectl create namespace vault', ['error needs-later-layer']],
    ['.tasks/start.yaml', 'cmds:\n  - kubectl create namespace vault --dry-run=client', []],
    ['start.sh', 'helm install vault x/vault \\\n  -n vault --create-namespace', []],
    ['start.sh', 'kubectl create ns "${name}"', ['warning needs-later-layer']],
    ['main.tf', 'resource "kubernetes_namespace" "a" {\n  metadata {\n    name = "vault"\n  }\n}', []],
    ['start/helmfile.yaml.gotmpl', 'releases:\n  - name: a\n    namespace: vault\n', []],
  ])('may create a namespace: %s with %j', async (file, content, expected) => {
    expect(await idsIn({ ...files, [file]: content })).toEqual(expected);
  });
});

describe('variables that are not all known', () => {
  const using = (...names: string[]): Files =>
    Object.fromEntries(
      names.map((name, at) => [`shop/${at}.yaml`, [settings(`a${at}`, { text: `x-\${${name}}` }, 'default')]]),
    );
  const open = withShop(variablesFrom('Secret/by-hand'));

  test('show a slip of the hand', async () => {
    expect((await checked({ ...open, ...using('DOMAIN', 'DOMAIN', 'DOMIAN') })).findings).toMatchObject([
      {
        id: 'undefined-variable',
        severity: 'warning',
        file: expect.stringContaining('shop/2.yaml'),
        fix: 'did you mean ${DOMAIN}?',
      },
    ]);
    expect(await idsIn({ ...open, ...using('NODE_1', 'NODE_1', 'NODE_2', 'ZONE') })).toEqual([]);
  });

  test('may come from a webhook', async () => {
    const rules = [
      { apiGroups: ['kustomize.toolkit.fluxcd.io'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['*'] },
    ];
    const webhooks = [
      {
        name: 'a.example.com',
        rules,
        clientConfig: { url: 'https://a.example.com' },
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
      },
    ];
    const mutator = object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'a', { webhooks });
    const spec = { postBuild: { substitute: { OTHER: 'x' } } };
    expect(await idsIn({ ...withShop(spec), ...using('ZONE') })).toEqual(['warning undefined-variable']);
    expect(await idsIn({ ...withShop(spec, mutator), ...using('ZONE') })).toEqual([]);
  });
});

test('one wrong dependsOn is one cycle, however many loops it closes', async () => {
  const after = (name: string, ...names: string[]) =>
    layer(name, './shop', { dependsOn: names.map((each) => ({ name: each })) });
  const layers = [after('a', 'd'), after('b', 'a'), after('c', 'a'), after('d', 'b', 'c')];
  expect(await idsIn({ ...cluster(layers), ...kustomization('shop', { resources: [] }) })).toEqual(['error cycle']);
});

test("an operator's resource needs a namespace", async () => {
  const board = object('grafana.integreatly.org/v1beta1', 'GrafanaDashboard', 'a', { spec: { instanceSelector: {} } });
  expect(await idsIn({ ...withShop(), 'shop/a.yaml': [board] })).toEqual(['error no-namespace']);
});

test("the fields of Cilium's gateway class are known", async () => {
  const config = (spec: object) => [inSystem('cilium.io/v2alpha1', 'CiliumGatewayClassConfig', 'a', spec)];
  expect(await idsIn({ ...withShop(), 'shop/a.yaml': config({ description: 'a', telemetry: {} }) })).toEqual([]);
  expect(await idsIn({ ...withShop(), 'shop/a.yaml': config({ colour: 'a' }) })).toEqual(['warning unknown-field']);
});

test('an artifact that its generator does not list is missed', async () => {
  const generator = (name: string) =>
    inSystem('source.extensions.fluxcd.io/v1beta1', 'ArtifactGenerator', 'all', {
      sources: [{ alias: 'repo', kind: 'GitRepository', name: SYSTEM }],
      artifacts: [{ name, copy: [{ from: '@repo/shop/', to: '@artifact/' }] }],
    });
  const idsWith = (...more: object[]) => idsIn({ ...withShop(from('ExternalArtifact', 'shop'), ...more), ...SHOP });
  expect([await idsWith(), await idsWith(generator('shop'))]).toEqual([[], []]);
  expect(await idsWith(generator('blog'))).toEqual(['warning missing-source']);
});

test('a folder that another kustomization lists in a comment is not forgotten', async () => {
  const files = (comment: string): Files => ({
    ...withShop(),
    'shop/kustomization.yaml': `resources:\n  - ../base\n${comment}`,
    ...kustomization('base', { resources: ['on'] }),
    ...Object.assign(
      {},
      ...['on', 'off'].map((name) => ({
        ...kustomization(`base/${name}`, { resources: ['a.yaml'] }),
        [`base/${name}/a.yaml`]: [configMap(name, 'default')],
      })),
    ),
  });
  expect(await idsIn(files(''))).toEqual(['warning unlisted-file']);
  expect(await idsIn(files('  # - ../base/off/a.yaml\n'))).toEqual([]);
});

test("no command prints a Secret's values, as variables or as a chart's values", async () => {
  const secrets = (word: string): Files => ({
    'clusters/home/secret.yaml': [
      object('v1', 'Secret', 'hush', { metadata: { namespace: SYSTEM }, stringData: { WORD: word } }),
      object('v1', 'Secret', 'values', {
        metadata: { namespace: SYSTEM },
        stringData: { 'values.yaml': `word: ${word}`, word },
      }),
    ],
  });
  const valuesFrom = [
    { kind: 'Secret', name: 'values' },
    { kind: 'Secret', name: 'values', valuesKey: 'word', targetPath: 'other' },
  ];
  const root = committed({
    ...withShop(
      variablesFrom('Secret/hush'),
      release({
        chartRef: undefined,
        chart: { spec: { chart: './db', ...from('GitRepository', SYSTEM) } },
        valuesFrom,
      }),
    ),
    ...chart('db', {
      'values.yaml': 'word: a',
      'templates/a.yaml': [settings('db', { text: '{{ .Values.word }}{{ .Values.other }}' })],
    }),
    'shop/a.yaml': [settings('a', { text: '${WORD}' }, 'default')],
    ...secrets('swordfish'),
  });
  change(root, secrets('marlinspike'));
  const lines = [
    ['check', root],
    ['diff', 'HEAD', root],
    ['diff', 'HEAD', root, '--format=json'],
    ['explain', root, 'HelmRelease/db'],
    ['graph', root],
  ];
  const results = await Promise.all(lines.map((line) => command(line, { env: process.env })));
  expect(results.map(({ status }) => status)).toEqual([0, 1, 1, 0, 0]);
  expect(JSON.stringify(results)).not.toMatch(/swordfish|marlinspike/);
});

test('with no kubectl, a commit is read as the working tree is', async () => {
  const root = committed({ ...withShop(), ...SHOP });
  const PATH = folderWith({});
  symlinkSync(execFileSync('which', ['git'], { encoding: 'utf8' }).trim(), join(PATH, 'git'));
  const errors = async () => {
    const { changes, findings } = JSON.parse(
      (await command(['diff', 'HEAD', root, '--format=json'], { env: { PATH } })).stdout,
    );
    return [...changes, ...findings.map(({ id }) => id)];
  };
  expect(await errors()).toEqual([]);
  change(root, withShop({ targetNamespace: 'other' }));
  expect(await errors()).toEqual(['uncompared-change']);
});

describe('another Git repository', () => {
  let server: Server;
  let url: string;
  let requests = 0;

  beforeAll(async () => {
    const served = committed({ 'far/a.yaml': claim('2Gi') });
    execFileSync('git', ['-C', served, 'tag', 'v1']);
    commit(served, { 'far/a.yaml': claim('1Gi') });
    server = createServer(async (request, response) => {
      requests++;
      const [PATH_INFO, QUERY_STRING = ''] = request.url!.replace('/far.git', '/.git').split('?');
      const asked = {
        PATH_INFO,
        QUERY_STRING,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      };
      const env = { ...asked, PATH: process.env.PATH, GIT_PROJECT_ROOT: served, GIT_HTTP_EXPORT_ALL: '1' };
      const answer = execFileSync('git', ['http-backend'], { env, input: await buffer(request) });
      response.setHeader('content-type', /Content-Type: (\S+)/.exec(`${answer}`)![1]);
      response.end(answer.subarray(answer.indexOf('\r\n\r\n') + 4));
    });
    await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
    url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/far.git`;
  });
  afterAll(() => new Promise((closed) => server.close(closed)));

  const at = (ref: object, path = './far') =>
    cluster([gitSource('far', { url, ref }), layer('far', path, from('GitRepository', 'far'))]);

  test('is read only with --fetch', async () => {
    const unit = 'Kustomization flux-system/far';
    expect([(await checked(at({ tag: 'v1' }))).read[unit], requests]).toEqual([0, 0]);
    expect((await checked(at({ tag: 'v1' }), '--fetch')).read[unit]).toBe(1);
    expect((await checked(at({ tag: 'v1' }, './near'), '--fetch')).findings).toMatchObject([{ id: 'missing-source' }]);
  });

  test('is compared at the ref of each side', async () => {
    const root = change(committed(at({ tag: 'v1' })), at({ branch: 'main' }));
    expect((await diff('HEAD', root)).errors).toEqual(['uncompared-change']);
    expect((await diff('HEAD', root, '--fetch')).errors).toEqual(['rejected-update']);
  });
});
