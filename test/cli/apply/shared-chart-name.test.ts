import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../support/charts';
import { FakeCluster } from './fake-cluster';
import { configMap, crd, deployment, namespace, object, secret } from './objects';
import { chart, clusterWith } from './shop';

const app = (name: string, workload: string) => chart(name, [namespace('s'), deployment(`s/${workload}`)]);

test('two apps in two namespaces stay apart, although one has an object in that of the other', async () => {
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
])('two apps in one namespace: after applying %j, deleting %s leaves %s', async (applied, deleted, left) => {
  const cluster = await clusterWith(...applied.map((name) => app('app', name)));

  const { stdout } = await cluster.run(['delete', app('app', deleted), '--yes']);

  expect(cluster.names('Deployment')).toEqual([left]);
  expect(stdout).toContain(`Deployment/s/${left}: it may be another app's of the same name`);
});

const application = (name: string) => object('argoproj.io/v1alpha1', 'Application', `s/${name}`);

test.each([
  ['nothing', 'Deployment', (name: string) => [deployment(`s/${name}`)]],
  ['CRDs', 'Deployment', (name: string) => [crd('A'), crd('B'), deployment(`s/${name}`)]],
  ['a Secret', 'Deployment', (name: string) => [secret('s/registry', {}), deployment(`s/${name}`)]],
  ['a Secret and no workloads', 'Application', (name: string) => [secret('s/repository', {}), application(name)]],
])('two apps with %s in common prune each other only by force', async (_, kind, objectsOf) => {
  const [one, two] = ['one', 'two'].map((name) => chart('app', objectsOf(name)));
  const cluster = await clusterWith(one);

  for (const folder of [two, two, one, two]) await cluster.run(['apply', folder, '--prune']);
  expect(cluster.names(kind)).toEqual(['one', 'two']);

  await cluster.run(['apply', two, '--prune', '--force-prune']);
  expect(cluster.names(kind)).toEqual(['two']);
});

test('--strict stops at the second app, unless it is forced', async () => {
  const cluster = await clusterWith(app('app', 'one'));
  const args = ['apply', app('app', 'two'), '--prune', '--strict'];

  expect(await cluster.run(args)).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringContaining('shared-chart-name'),
  });
  expect(await cluster.run([...args, '--force-prune'])).toMatchObject({ status: 0 });
});

test('a second app that first comes as one of its files is still told apart', async () => {
  const cluster = await clusterWith(app('app', 'one'));
  const two = chart('app', [deployment('s/two')], [configMap('s/late')]);

  await cluster.run(['apply', `${two}/app.1000.wave-0.k8s.yaml`]);
  await cluster.run(['apply', two, '--prune']);

  expect(cluster.names('Deployment')).toEqual(['one', 'two']);
});

test("an object in common does not give one app the inventory in the other's namespace", async () => {
  const shared = configMap('staging/shared');
  const cluster = await clusterWith(chart('shop', [deployment('staging/web'), shared]));

  await cluster.run(['apply', chart('shop', [deployment('production/web'), shared]), '--prune', '--force-prune']);

  expect([...cluster.objects.keys()]).toEqual(
    expect.arrayContaining(['Deployment/staging/web', 'ConfigMap/staging/cdk8s-waves.shop']),
  );
});

test('a workload that is renamed among objects that stay is pruned', async () => {
  const version = (name: string) => chart('app', [configMap('s/a'), configMap('s/b'), deployment(`s/${name}`)]);
  const cluster = await clusterWith(version('old'));

  await cluster.run(['apply', version('new'), '--prune']);

  expect(cluster.names('Deployment')).toEqual(['new']);
});

test('what delete keeps for the other app stays on record, so that --retired can remove it', async () => {
  const two = app('app', 'two');
  const cluster = await clusterWith(app('app', 'one'), two);

  await cluster.run(['delete', two, '--yes']);
  await cluster.run(['delete', two, '--retired=s/app', '--yes']);

  expect([...cluster.objects.keys()]).toEqual(['Namespace//s']);
});

test('a chart of nothing but Namespaces is known again by them', async () => {
  const teams = (...names: string[]) =>
    chart(
      'teams',
      names.map((name) => namespace(name)),
    );
  const cluster = await clusterWith(teams('a', 'b', 'c'));
  expect((await cluster.run(['apply', teams('a', 'b'), '--prune', '--namespaces'])).changes).toContain('delete c');
});

describe('one chart in two output folders', () => {
  const objectsIn = (home: string) => [deployment(`${home}/web`), configMap(`${home}/settings`)];
  const deployments = ({ objects }: FakeCluster) => [...objects.keys()].filter((key) => key.startsWith('Deployment/'));
  const folders = () => ['production', 'staging'].map((home) => chart('shop', objectsIn(home)));

  test.each([
    ['a new cluster', () => clusterWith()],
    [
      'a cluster where one inventory lists both',
      () => clusterWith(chart('shop', [...objectsIn('production'), ...objectsIn('staging')])),
    ],
  ])('is two installations on %s, so pruning one leaves the other', async (_, start) => {
    const [cluster, [production, staging]] = [await start(), folders()];

    expect(await cluster.run(['apply', production, staging, '--prune'])).toMatchObject({ status: 0 });
    expect(await cluster.run(['apply', production, '--prune'])).toMatchObject({ status: 0 });
    expect(deployments(cluster).sort()).toEqual(['Deployment/production/web', 'Deployment/staging/web']);

    await cluster.run(['delete', staging, '--yes']);
    expect(deployments(cluster)).toEqual(['Deployment/production/web']);
  });

  test('is picked in both by --chart', async () => {
    const cluster = await clusterWith();
    expect(await cluster.run(['apply', ...folders(), '--chart', 'shop'])).toMatchObject({ status: 0 });
    expect(deployments(cluster)).toHaveLength(2);
  });

  test('is refused if both would have one inventory', async () => {
    const cluster = await clusterWith();
    expect(await cluster.run(['apply', app('app', 'one'), app('app', 'two')])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringMatching(/several folders hold a chart app[^]*\(namespace s\)[^]*fix: /),
    });
  });

  test('is refused if each has only some of its waves', async () => {
    const [cluster, whole, other] = [await clusterWith(), chart('shop', objectsIn('a'), objectsIn('b')), scratch()];
    const [, second] = readdirSync(whole);
    renameSync(join(whole, second), join(other, second));
    expect(await cluster.run(['apply', whole, other])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('put the files of one chart into one folder'),
    });
  });
});
