import { FakeCluster } from './fake-cluster';
import { bundles, claim, configMap, deployment, job, object, secret, withSpec } from './objects';
import { chart, clusterWith, shop, slow } from './shop';

const key = (name = 'key') => secret(`s/${name}`, {});
const data = slow(claim('s/data'));
const stays = configMap('s/stays');
const using = (name: string, secrets: string[], claimName = 'data') =>
  deployment(`s/${name}`, {
    container: { envFrom: secrets.map((each) => ({ secretRef: { name: each } })) },
    pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] },
  });
const db = using('db', ['key']);
const set = withSpec(
  { ...deployment('s/db', { container: { envFrom: [{ secretRef: { name: 'key' } }] } }), kind: 'StatefulSet' },
  { volumeClaimTemplates: [claim('data')] },
);
const folderOf = (charts: Record<string, any[]>) =>
  bundles(...Object.entries(charts).map(([name, objects]) => ({ chart: name, app: 'infra', wave: 0, objects })));

/** The Secrets that are there after these commands, each of which must pass. */
async function secretsAfter(cluster: FakeCluster, ...commands: string[][]): Promise<string[]> {
  for (const args of commands) expect(await cluster.run(args)).toMatchObject({ status: 0 });
  return cluster.names('Secret');
}
const pruning = (...objects: any[]) => ['apply', shop([stays, ...objects]), '--prune'];

describe.each([
  ['a mounted claim', [db, data]],
  ["a StatefulSet's claim", [set]],
  ['a custom resource', [object('example.com/v1', 'Bucket', 's/data', { spec: { from: 'key' } })]],
])('the key to %s of another chart', (_, store) => {
  test('outlives the deletion of one chart after the other', async () => {
    const folder = folderOf({ secrets: [key(), key('other')], store });
    const cluster = await clusterWith(folder);
    cluster.add(claim('s/data-db-0'));

    const commands = ['store', 'secrets'].map((name) => ['delete', folder, `--chart=${name}`, '--yes']);
    expect(await secretsAfter(cluster, ...commands)).toEqual(['key']);
  });

  test('outlives that of two folders, and goes with the inventories after the data', async () => {
    const folders = [chart('secrets', [key()]), chart('store', store)];
    const cluster = await clusterWith(...folders);
    cluster.add(claim('s/data-db-0'));
    const commands = folders.toReversed().map((folder) => ['delete', folder, '--yes']);

    expect(await secretsAfter(cluster, ...commands)).toEqual(['key']);

    for (const each of cluster.objects.keys()) if (each.includes('/s/data')) cluster.objects.delete(each);
    await secretsAfter(cluster, ...commands);
    expect([...cluster.objects.keys()]).toEqual([]);
  });

  test('is not pruned when that chart leaves the folder', async () => {
    const cluster = await clusterWith(folderOf({ base: [key(), stays], store }));
    cluster.add(claim('s/data-db-0'));

    expect(await secretsAfter(cluster, ['apply', folderOf({ base: [stays] }), '--prune'])).toEqual(['key']);
  });
});

test('a key outlives a workload that was pruned some runs ago', async () => {
  const commands = [pruning(key(), db, data), pruning(key(), data), pruning(key(), data)];

  expect(await secretsAfter(new FakeCluster(), ...commands, ['delete', shop([key(), data]), '--yes'])).toEqual(['key']);
});

test.each([[[]], [['bucket']]])('a backup that mounts the claim with the Secrets %j frees no key', async (secrets) => {
  const folder = folderOf({ backup: [using('backup', secrets)], db: [key(), db, data] });

  expect(await secretsAfter(await clusterWith(folder), ['delete', folder, '--chart=db', '--yes'])).toEqual(['key']);
});

test('a key stays when its workload moves on to another claim', async () => {
  const next = pruning(key('new'), using('db', ['new'], 'fresh'), data, slow(claim('s/fresh')));

  expect(await secretsAfter(new FakeCluster(), pruning(key(), db, data), next, next)).toEqual(['key', 'new']);
});

test('a workload that no inventory lists keeps its key', async () => {
  const cluster = new FakeCluster({ lists: { 'Deployment.apps,StatefulSet.apps,Job.batch': [db] } });
  cluster.add(claim('s/data'));

  expect(await secretsAfter(cluster, pruning(key()), pruning())).toEqual(['key']);
});

describe('a Secret of a workload that goes on with its claim is pruned', () => {
  const version = (name: string, ...secrets: string[]) => pruning(...secrets.map(key), using(name, secrets), data);

  test.each([
    ['when it is rotated', () => [version('db', 'key', 'mail'), version('db', 'key', 'post')], ['key', 'post']],
    ['when it is removed', () => [version('db', 'key', 'mail'), version('db', 'key')], ['key']],
    ['after a rename', () => [version('db', 'key'), version('store', 'key'), version('store', 'new')], ['new']],
  ])('%s', async (_, commands, left) => {
    expect(await secretsAfter(new FakeCluster(), ...commands())).toEqual(left);
  });

  test('though a Job of the former version had it too', async () => {
    const release = (name: string) => {
      const { template } = using('db', [name]).spec;
      return pruning(key(name), using('db', [name]), job(`s/migrate-${name}`, 'true', { template }), data);
    };

    expect(await secretsAfter(new FakeCluster(), release('one'), release('two'))).toEqual(['two']);
  });
});
