import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer, Server } from 'node:http';
import { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { cluster, findingsIn, release, source } from '../checks/flux/support';
import { configMap, object } from '../input/files/support';
import { echoChart, everyRelease, packagedEcho, releasesIn } from '../input/repository/flux/every-release';
import { diff } from '../input/repository/history';
import { Files, json, repositoryWith } from '../input/repository/support';
import { command } from '../support/cli';

let server: Server;
let charts: string;
let requests: string[];

beforeAll(async () => {
  const folder = packagedEcho('1.0.0', '1.2.0', '2.0.0');
  execFileSync('helm', ['repo', 'index', folder]);
  const files = new Map(
    ['index.yaml', 'echo-1.0.0.tgz', 'echo-1.2.0.tgz', 'echo-2.0.0.tgz'].map((name) => [
      name,
      readFileSync(join(folder, name)),
    ]),
  );
  server = createServer(({ url }, response) => {
    requests.push(url!);
    const file = url!.startsWith('/private') ? undefined : files.get(basename(url!));
    response.writeHead(file ? 200 : 401).end(file);
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  charts = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
});
beforeEach(() => void (requests = []));
afterAll(() => new Promise((closed) => server.close(closed)));

const local = (spec: object = {}, more: object = {}) => release('shop', spec, { chart: './charts/echo', ...more });
const filesOf = (top: object[], more: Files = {}) => ({
  ...cluster({ top }, charts),
  ...echoChart('charts/echo', more),
});

describe('what a release is given', () => {
  let all: Awaited<ReturnType<typeof releasesIn>>;
  const bodiesOf = (name: string) => all[name].documents.map(({ body }) => body);
  const echoOf = (name: string) =>
    bodiesOf(name).find(({ data, metadata }) => data && !metadata.annotations?.['helm.sh/hook'])!;
  const valuesOf = (name: string) => JSON.parse(echoOf(name).data.values);

  // The cluster test shows that helm-controller makes the same of these.
  beforeAll(async () => {
    requests = [];
    const { top, files } = everyRelease(charts);
    all = await releasesIn(repositoryWith({ ...cluster({ top }), ...files }), true);
  });

  test('values are merged in order, and set at their paths', () => {
    expect(valuesOf('merged')).toEqual({
      nested: { a: 'inline', b: 'default', c: 'second' },
      list: [3],
      true: true,
      top: 'inline',
      deep: { key: 'inline' },
      text: '12',
      'dotted.key': '012',
      items: ['a', true],
      rows: [null, { cell: 'a' }],
      more: { key: 'b' },
      comma: 'a,b',
    });
  });

  test("valuesFiles replace the chart's defaults", () => {
    expect(valuesOf('files')).toEqual({ size: 'large', nested: { a: 'file' } });
    expect(valuesOf('remote')).toMatchObject({ size: 'large', kept: 'default', given: 1 });
  });

  test('a range gives the latest version in it', () => expect(echoOf('remote').data.chart).toBe('1.2.0'));

  test('a release is named as Flux names it', () => {
    const places = Object.keys(all).map((name) => `${echoOf(name).metadata.namespace}/${echoOf(name).metadata.name}`);
    expect(places).toEqual(
      expect.arrayContaining([
        'shop/shop-targeted',
        'made/own',
        'default/referred',
        expect.stringMatching(/^default\/a-release-.{30}-[0-9a-f]{12}$/),
      ]),
    );
  });

  test('post-renderers and common metadata reach the templates and not the crds folder', () => {
    const [crd, ...others] = bodiesOf('changed');
    expect([crd.kind, crd.metadata.labels.team]).toEqual(['CustomResourceDefinition', undefined]);
    expect(
      others
        .map(({ metadata, data, spec }) => [
          metadata.name,
          metadata.labels.team,
          data?.patched ?? spec.template.spec.containers[0].image,
        ])
        .sort(),
    ).toEqual([
      ['changed', 'shop', 'yes'],
      ['changed-pre-install', 'shop', 'yes'],
      ['web', 'shop', 'nginx:2'],
    ]);
    expect(bodiesOf('skipping').map(({ kind }) => kind)).toEqual(['ConfigMap']);
  });
});

describe('a remote chart', () => {
  const remote = (version: string, spec: object = {}) => repositoryWith(filesOf([release('echo', spec, { version })]));

  test('is not pulled without --fetch', async () => {
    expect((await releasesIn(remote('1.0.0'))).echo).toMatchObject({
      complete: false,
      documents: [],
      unreadCharts: ['echo'],
    });
    expect(requests).toEqual([]);
  });

  test('that changes is compared with --fetch, and does not pass without', async () => {
    const sides = [remote('1.0.0'), remote('1.2.0')] as const;
    const { errors, findings } = await diff(...sides);
    expect(errors).toEqual(['uncompared-change']);
    expect(findings[0].cause).toContain('changes in its chart');
    expect(findings[0].fix).toMatch(/^pass --fetch.*--waive uncompared-change:HelmRelease\/default\/echo/);
    expect(await diff(...sides, '--fetch')).toMatchObject({ errors: [], changed: ['changed echo', 'changed echo'] });
  });

  test('passes where only its operation changes', async () => {
    const operation = {
      interval: '5m',
      timeout: '1m',
      install: { remediation: { retries: 3 } },
      driftDetection: { mode: 'warn' },
    };
    expect((await diff(remote('1.0.0'), remote('1.0.0', operation))).errors).toEqual([]);
  });

  test('passes where its values only move into a ConfigMap, and not where they change there', async () => {
    const from = (values: string) =>
      repositoryWith(
        filesOf([
          release('echo', { valuesFrom: [{ kind: 'ConfigMap', name: 'echo' }] }, { version: '1.0.0' }),
          { ...configMap('echo', 'default'), data: { 'values.yaml': values } },
        ]),
      );
    expect((await diff(remote('1.0.0', { values: { a: 1 } }), from('a: 1 # the same'))).errors).toEqual([]);
    expect((await diff(from('a: 1'), from('a: 2'))).errors).toEqual(['uncompared-change']);
  });

  test('of a version that does not exist is an error, unless it takes credentials to tell', async () => {
    expect((await findingsIn(filesOf([release('echo', {}, { version: '9.0.0' })]), '--fetch')).found).toEqual([
      'error render-failed',
    ]);
    const closed = source(
      'HelmRepository',
      'closed',
      { url: `${charts}/private`, secretRef: { name: 'login' } },
      'default',
    );
    const report = await findingsIn(
      filesOf([closed, release('echo', {}, { sourceRef: { kind: 'HelmRepository', name: 'closed' } })]),
      '--fetch',
    );
    expect([report.found, report.passedOver]).toEqual([[], [expect.stringContaining('credentials')]]);
  });
});

describe('values of a Secret', () => {
  const secret = (value: string) =>
    object('v1', 'Secret', 'login', {
      metadata: { namespace: 'default' },
      stringData: { password: value, 'values.yaml': `password: ${value}` },
    });
  const required = { 'templates/needs.yaml': '# {{ required "give a password" .Values.password }}' };
  const whole = local({ valuesFrom: [{ kind: 'Secret', name: 'login' }] });
  const single = local({
    valuesFrom: [{ kind: 'Secret', name: 'login', valuesKey: 'password', targetPath: 'password' }],
  });

  test('are never printed', async () => {
    for (const each of [whole, single]) {
      const sides = [filesOf([local()]), filesOf([each, secret('correct-horse-battery')])].map((files) =>
        repositoryWith(files),
      );
      const { stdout, stderr } = await command(['diff', ...sides], { env: process.env });
      expect(stdout).toContain('Secret');
      expect(stdout + stderr).not.toContain('correct-horse');
    }
  });

  test('may be what a chart requires', async () => {
    expect((await findingsIn(filesOf([local()], required))).found).toEqual(['error render-failed']);
    expect(await findingsIn(filesOf([whole, secret('a')], required))).toMatchObject({
      found: [],
      passedOver: [expect.stringContaining('Secret login')],
    });
    expect(await findingsIn(filesOf([single, secret('a')], required))).toMatchObject({ found: [], passedOver: [] });
  });

  test('make a warning of an error, and a change to them is not compared', async () => {
    const bad = {
      'templates/bad.yaml':
        'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: bad, labels: {a: {{ .Values.a | default 1 }} }}',
    };
    expect((await findingsIn(filesOf([local()], bad))).found).toEqual(['error invalid-label ConfigMap/bad']);
    expect((await findingsIn(filesOf([whole, secret('a')], bad))).found).toEqual([
      'warning invalid-label ConfigMap/bad',
    ]);
    const [old, now] = ['a', 'b'].map((value) => repositoryWith(filesOf([whole, secret(value)])));
    expect((await diff(old, now)).errors).toEqual(['uncompared-change']);
  });
});

test.each<[string, object[], string, string]>([
  ['a wrong path', [local({}, { chart: './charts/ecko' })], 'missing-source', 'no folder with a Chart.yaml'],
  [
    'a values file from the chart',
    [local({}, { valuesFiles: ['large.yaml'] })],
    'missing-source',
    'from the top of the repository',
  ],
  [
    'a patch that fails',
    [
      local({
        postRenderers: [
          {
            kustomize: {
              patches: [{ target: { kind: 'ConfigMap' }, patch: json([{ op: 'remove', path: '/spec/a' }]) }],
            },
          },
        ],
      }),
    ],
    'render-failed',
    'postRenderers',
  ],
  ...[
    [{}, 'is no YAML map'],
    [{ targetPath: 'hosts' }, 'escape its commas'],
  ].map(([more, said]: any): [string, object[], string, string] => [
    `values that ${said}`,
    [
      local({ valuesFrom: [{ kind: 'ConfigMap', name: 'c', ...more }] }),
      { ...configMap('c', 'default'), data: { 'values.yaml': 'a,b' } },
    ],
    'render-failed',
    said,
  ]),
])('%s is an error', async (_, top, id, words) => {
  const { found, said } = await findingsIn(filesOf(top));
  expect(found).toEqual([`error ${id}`]);
  expect(said).toContain(words);
});
