import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readinessOf } from '../../src/model/health/readiness';
import { FakeCluster, run } from './fake-cluster';
import { bundles, configMap, deployment, namespace, object, secret } from './objects';

/** One wave for each list. */
const chart = (name: string, ...lists: any[][]) =>
  bundles(...lists.map((objects, wave) => ({ chart: name, wave, objects })));
const database = (spec: object = { storage: { size: '1Gi' } }) =>
  object('postgresql.cnpg.io/v1', 'Cluster', 's/db', { spec });

async function clusterWith(...folders: string[]): Promise<FakeCluster> {
  const cluster = new FakeCluster();
  for (const folder of folders) expect(await cluster.run(['apply', folder])).toMatchObject({ status: 0 });
  return cluster;
}

describe('two apps with one chart name', () => {
  const app = (name: string, workload: string) => chart(name, [namespace('s'), deployment(`s/${workload}`)]);

  test('in two namespaces stay apart, although one has an object in that of the other', async () => {
    const cluster = await clusterWith(chart('shop', [deployment('staging/web')]));
    const production = [deployment('production/web'), configMap('production/a'), configMap('staging/from-production')];

    await cluster.run(['apply', chart('shop', production), '--prune']);

    expect([...cluster.objects.keys()]).toEqual(
      expect.arrayContaining(['Deployment/staging/web', 'ConfigMap/staging/cdk8s-waves.shop']),
    );
  });

  test.each([
    [['one'], 'two', 'one'],
    [['one', 'two'], 'two', 'one'],
    [['one', 'two'], 'one', 'two'],
    [['one', 'two', 'one', 'one'], 'one', 'two'],
  ])('in one namespace: after applying %j, deleting %s leaves %s', async (applied, deleted, left) => {
    const cluster = await clusterWith(...applied.map((name) => app('app', name)));

    const { stdout } = await cluster.run(['delete', app('app', deleted), '--yes']);

    expect(cluster.names('Deployment')).toEqual([left]);
    expect(stdout).toContain(`Deployment/s/${left}: it may be another app's of the same name`);
  });

  test('are warned of, and --prune goes by a name that the user chose', async () => {
    const cluster = await clusterWith(app('app', 'one'));

    expect(await cluster.run(['apply', app('app', 'two'), '--prune', '--strict'])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('shared-chart-name'),
    });
    await cluster.run(['apply', app('app', 'two'), '--prune']);
    expect(cluster.names('Deployment')).toEqual(['two']);
  });

  test('do not prune each other under the default name of split, and --retired is the way out', async () => {
    const cluster = await clusterWith(app('manifests', 'one'));
    const two = app('manifests', 'two');

    for (let run = 0; run < 2; run++) await cluster.run(['apply', two, '--prune']);
    expect(cluster.names('Deployment')).toEqual(['one', 'two']);

    await cluster.run(['delete', two, '--retired=s/manifests', '--yes']);
    expect(cluster.names('Deployment')).toEqual(['two']);
  });
});

describe('--prune', () => {
  const without = () => chart('shop', [configMap('s/a')]);

  test('refuses a folder in which a bundle has been emptied', async () => {
    const folder = chart('shop', [configMap('s/a')], [configMap('s/b')]);
    const cluster = await clusterWith(folder);
    writeFileSync(join(folder, readdirSync(folder)[1]), '');

    expect(await cluster.run(['apply', folder, '--prune'])).toMatchObject({ status: 2, changes: [] });
  });

  test('keeps an object that the chart now has under another name for it', async () => {
    const next = chart('shop', [secret('s/a', {})]);
    const cluster = await clusterWith(without(), next);
    cluster.objects.get('ConfigMap/s/a').metadata.uid = cluster.objects.get('Secret/s/a').metadata.uid;

    expect((await cluster.run(['apply', next, '--prune'])).changes).toEqual(['apply a']);
  });

  test.each([
    ['Error from server (InternalError): etcd is unwell', undefined, 1, ['db']],
    ['Error from server (Forbidden): persistentvolumeclaims is forbidden', undefined, 0, ['db']],
    ['Error from server (Forbidden): persistentvolumeclaims is forbidden', { instances: 1 }, 0, []],
  ])('does not take %j for a lack of claims (spec %j)', async (stderr, spec, status, left) => {
    const cluster = await clusterWith(chart('shop', [configMap('s/a'), database(spec)]));
    cluster.scenario = { failures: [{ verb: 'get', name: 'persistentvolumeclaims', stderr }] };

    const result = await cluster.run(['apply', without(), '--prune']);

    expect([result.status, cluster.names('Cluster')]).toEqual([status, left]);
  });
});

test("a Secret's value is hidden also where it has become a map", async () => {
  const stderr = 'error: .stringData.config: expected string, got map[string]interface {}{"password":"hunter2!"}';
  const folder = chart('shop', [secret('s/keys', { stringData: { config: { password: 'hunter2!' } } })]);

  const result = await run(['apply', folder, '--format=json'], {
    failures: [{ verb: 'apply', name: 'keys', stderr, foreseen: true }],
  });

  expect(result.stderr).toContain('"password":"(hidden)"');
  expect(result.stdout + result.stderr).not.toContain('hunter2');
});

describe("an operator's resource", () => {
  const ready = (status: string) => ({ conditions: [{ type: 'Ready', status, message: 'is starting' }] });
  const folder = () => chart('shop', [database()], [configMap('s/next')]);

  test('holds the next wave until it says that it is ready', async () => {
    const statuses = { db: [{}, {}, ready('False'), ready('True')] };

    const { trace, stdout } = await run(['apply', folder()], { statuses });

    expect(trace).toEqual(['apply db', 'get db', 'get db', 'get db', 'apply next']);
    expect(stdout).toContain('Everything is healthy.');
  });

  test.each([
    ['is never ready', { statuses: { db: [ready('False')] } }, 120, 'Cluster/s/db: is starting'],
    ['says nothing', {}, 5, 'Everything is healthy.'],
    ['cannot be read', { failures: [{ verb: 'get', name: 'db', stderr: 'Error from server (Forbidden)' }] }, 0, ''],
  ])('that %s fails no install', async (_, scenario, seconds, summary) => {
    const cluster = new FakeCluster(scenario);
    const start = cluster.clock.now();

    const { status, changes, stdout } = await cluster.run(['apply', folder()]);

    expect([status, changes]).toEqual([0, ['apply db', 'apply next']]);
    expect(Math.floor((cluster.clock.now() - start) / 1000)).toBe(seconds);
    expect(stdout.slice(stdout.indexOf('Applied 2 waves.'))).toContain(summary);
  });

  test('that is not ready fails status', async () => {
    expect(await run(['status', folder()], { installed: true, statuses: { db: [ready('False')] } })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('Cluster/s/db: is starting'),
    });
  });

  test.each([
    ['operators.coreos.com/v1alpha1', 'Subscription', { state: 'UpgradePending' }, 'Progressing'],
    ['operators.coreos.com/v1alpha1', 'Subscription', { installedCSV: 'a.v1' }, 'Healthy'],
    ['pkg.crossplane.io/v1', 'Provider', { conditions: [{ type: 'Healthy', status: 'Unknown' }] }, 'Progressing'],
    ['acid.zalan.do/v1', 'postgresql', { PostgresClusterStatus: 'Creating' }, 'Progressing'],
    [
      'helm.toolkit.fluxcd.io/v2',
      'HelmRelease',
      { conditions: [{ type: 'Ready', status: 'True', observedGeneration: 1 }] },
      'Progressing',
    ],
    ['example.com/v1', 'Unchecked', ready('False'), undefined],
  ])('%s %s with %j is %s', (apiVersion, kind, status, expected) => {
    expect(readinessOf({ apiVersion, kind, metadata: { generation: 2 }, status })?.status).toBe(expected);
  });
});
