// What loses data or opens a route fails `diff` by default, until a person accepts it for that one object.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App } from 'cdk8s';
import { ArgoCdAppOfApps, ConfigurableIngress, IngressDialect, WaveChart, Waves } from 'cdk8s-waves';
import {
  annotated,
  bumped,
  claim,
  database,
  ingress,
  MAIN,
  job,
  object,
  onClaim,
  policy,
  renamed,
  secured,
  web,
} from '../change/harm/objects';
import { edited } from '../change/update-cases';
import { fileOf, yamlOf } from '../checks/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

const diff = (before: object[], after: object[], ...flags: string[]) =>
  command(['diff', fileOf([web, ...before]), fileOf([web, ...after]), ...flags]);
const guarded = annotated(ingress(), { 'nginx.ingress.kubernetes.io/auth-secret': 'users' });
const marked = annotated(claim, { 'argocd.argoproj.io/sync-options': 'Prune=false' });

test.each<[string, object[], object[], string]>([
  ['a claim goes', [claim], [], 'data-removed:PersistentVolumeClaim/ns/data'],
  ['a cloud database goes', [object('rds.aws.upbound.io/v1beta1', 'Instance', 'a')], [], 'data-removed:Instance/ns/a'],
  [
    'a kept claim gives way to an empty one',
    [marked],
    [renamed(marked)],
    'data-left-behind:PersistentVolumeClaim/ns/data',
  ],
  ['pods get another claim', [renamed(onClaim('a'))], [renamed(onClaim('b'))], 'data-left-behind:Deployment/ns/other'],
  ['a password goes', [guarded], [ingress()], 'guard-removed:Ingress/ns/shop'],
  ['TLS goes', [secured], [ingress()], 'tls-removed:Ingress/ns/shop'],
  ['a policy opens a port', [policy(80)], [policy(80, 22)], 'guard-removed:NetworkPolicy/ns/web'],
])('%s: diff fails, until that is waived for its object', async (_, before, after, waiver) => {
  const [id] = waiver.split(':');
  expect(await diff(before, after)).toMatchObject({ status: 1, stdout: expect.stringContaining(`--waive ${waiver}`) });
  expect(await diff(before, after, '--waive', id)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('one object at a time'),
  });
  expect(await diff(before, after, '--waive', waiver)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`accepted ${id}`),
  });
});

test('a name that two namespaces have accepts neither', async () => {
  const both = [claim, edited(claim, { 'metadata.namespace': 'live' })];
  expect((await diff(both, [], '--waive=data-removed:PersistentVolumeClaim/data')).stdout).toContain('2 errors');
  expect((await diff(both, [], '--waive=data-removed:PersistentVolumeClaim/ns/data')).stdout).toContain('1 error');
});

test('nor does an object that two clusters have, until its place is named', async () => {
  const side = (...objects: object[]) => {
    const folder = scratch();
    for (const name of ['staging', 'production']) {
      mkdirSync(join(folder, name));
      writeFileSync(join(folder, name, 'all.yaml'), yamlOf([web, ...objects]));
    }
    return folder;
  };
  const run = (waiver: string) =>
    command(['diff', side(claim), side(), `--waive=data-removed:PersistentVolumeClaim/ns/data${waiver}`]);
  expect((await run('')).stdout).toMatch(/--waive \S+data@staging[^]*2 errors/);
  expect((await run('@staging')).stdout).toMatch(/data@production[^]*accepted data-removed: in staging[^]*1 error/);
});

test("a StatefulSet's pods that start empty fail it", async () => {
  const mounting = (name: string) =>
    renamed(edited(database, { [`${MAIN}.volumeMounts`]: [{ name, mountPath: '/data' }] }));
  expect(await diff([mounting('data')], [mounting('tmp')])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('data-left-behind'),
  });
});

test('a new image, and the hook that runs with it, fail nothing even with --strict', async () => {
  const hook = annotated(job, { 'argocd.argoproj.io/hook': 'PreSync' });
  const { status, stdout } = await command(['diff', fileOf([web, hook]), fileOf([bumped(web), hook]), '--strict']);
  expect([status, stdout.match(/^info .*(workload-restarts|hook-runs)/gm)?.length]).toEqual([0, 2]);
  expect(stdout).toContain('0 errors, 0 warnings');
});

describe('a waiver in the change', () => {
  function shop(allowedCidrs?: string[], reason?: string): string {
    const app = new App({ outdir: scratch() });
    const chart = new WaveChart(app, 'shop', { namespace: 'shop' });
    const dialect = IngressDialect.nginx({ seesClientAddress: true });
    const route = new ConfigurableIngress(chart, 'docs', {
      host: 'docs.example.com',
      serviceName: 'docs',
      servicePort: 80,
      className: 'nginx',
      dialect,
      allowedCidrs,
    });
    if (reason) Waves.of(route).waive('guard-removed', reason);
    app.synth();
    return app.outdir;
  }
  const [OFFICE, WIDER] = [['10.0.0.0/16'], ['10.0.0.0/8']];

  test.each(['text', 'markdown', 'json'])('accepts it, and the report in %s shows why', async (format) => {
    expect(await command(['diff', shop(OFFICE), shop(WIDER, 'a second office'), `--format=${format}`])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/guard-removed[^]*by its annotation: a second office/),
    });
  });

  test('accepts no later change, until its reason is new', async () => {
    const old = shop(WIDER, 'a second office');
    expect((await command(['diff', old, shop(undefined, 'a second office')])).status).toBe(1);
    expect((await command(['diff', old, shop(undefined, 'now public')])).status).toBe(0);
  });

  test('may lie in the settings, if it names the object', async () => {
    const run = (entry: object) => {
      const file = join(scratch(), 'settings.yaml');
      writeFileSync(file, JSON.stringify({ waive: [{ id: 'data-removed', reason: 'moved to S3', ...entry }] }));
      return diff([claim], [], '--settings', file);
    };
    expect((await run({})).status).toBe(1);
    expect(await run({ object: 'PersistentVolumeClaim/data' })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('moved to S3'),
    });
  });
});

describe('under an app of apps', () => {
  function platform(child?: object[], base: object[] = []): string {
    const app = new App({ outdir: scratch() });
    const add = (name: string, bodies: any[]) => {
      const chart = new WaveChart(app, name);
      for (const body of bodies) new ApiObject(chart, body.kind, body);
      return chart;
    };
    const charts = [add('base', [object('v1', 'ConfigMap', 'a'), ...base]), ...(child ? [add('shop', child)] : [])];
    const root = new ArgoCdAppOfApps(new WaveChart(app, 'argo'), 'root', {
      repoUrl: 'https://git.example.com/a.git',
      path: 'dist',
      charts,
    });
    for (const chart of charts) root.configure(chart, { cascadeDelete: true, prune: true });
    jest.spyOn(console, 'warn').mockImplementation(() => {});
    app.synth();
    return app.outdir;
  }
  afterEach(() => jest.restoreAllMocks());

  test('a claim may move to another child only once it is marked', async () => {
    const unmarked = annotated(claim, { 'argocd.argoproj.io/sync-options': 'Prune=true' });
    expect((await command(['diff', platform([web, claim]), platform([web], [claim])])).status).toBe(0);
    expect(await command(['diff', platform([web, unmarked]), platform([web], [claim])])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('data-removed: PersistentVolumeClaim/ns/data may be deleted'),
    });
  });

  test.each<[string, object[], number]>([
    ['no data', [web], 0],
    ['a claim, which is marked', [web, claim], 0],
    [
      'a claim that may go with its Application',
      [web, annotated(claim, { 'argocd.argoproj.io/sync-options': 'Delete=true' })],
      1,
    ],
  ])('a child leaves with %s', async (_, child, status) => {
    expect(await command(['diff', platform(child), platform()])).toMatchObject({
      status,
      stdout: expect.stringContaining('- Application'),
    });
  });
});
