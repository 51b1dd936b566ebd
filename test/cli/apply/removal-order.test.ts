import { account, claim, configMap, deployment, mountsClaim, object } from '../../support/objects';
import { FakeCluster } from './fake-cluster';
import { clusterWith, shop, slow } from './shop';

const bucket = (finalizers = ['example.com/empty']) =>
  object('example.com/v1', 'Bucket', 'photos', { metadata: { finalizers } });
const rights = account('operator', 'example.com', ['buckets', 'buckets/status'], ['update']);
const operator = (container = {}) => deployment('operator', { serviceAccountName: 'operator', container });
const kept = configMap('kept');

/** The operator releases a finalizer a moment after the deletion, if it still runs and still has its rights. */
function withOperator(
  cluster: FakeCluster,
  needed: string[],
  held = 'Bucket/ns/photos',
): Parameters<FakeCluster['run']>[1] {
  cluster.scenario = { releases: ({ kind }) => !held.startsWith(`${kind}/`) };
  const kubectl = (call: any) => {
    const isDeleted = cluster.objects.get(held)?.metadata.deletionTimestamp;
    if (isDeleted && call.args.includes('get') && needed.every((key) => cluster.objects.has(key)))
      cluster.objects.delete(held);
    return cluster.kubectl(call);
  };
  return { kubectl };
}

describe.each([
  ['in the same wave', () => [[...rights, operator(), bucket()]], true],
  ['in a later wave', () => [[bucket(), ...rights], [operator()]], true],
  ['that reads it as it starts', () => [[bucket(), ...rights, operator({ args: ['--bucket=photos'] })]], true],
  ['whose rights no manifest shows', () => [[operator(), bucket()]], false],
])('a resource with a finalizer is gone before an operator %s is touched', (_, wavesOf, hasRights) => {
  const needed = [
    'Deployment/ns/operator',
    ...(hasRights ? ['ClusterRole//operator', 'ServiceAccount/ns/operator'] : []),
  ];
  const flags = ['--delete-custom-resources', '--timeout=5s'];

  test('by delete', async () => {
    const folder = shop(...wavesOf());
    const cluster = await clusterWith(folder);

    const { status, changes } = await cluster.run(['delete', folder, '--yes', ...flags], withOperator(cluster, needed));

    expect([status, changes[0], cluster.objects.size]).toEqual([0, 'delete photos', 0]);
  });

  test('by --prune', async () => {
    const [first, ...rest] = wavesOf();
    const cluster = await clusterWith(shop([kept, ...first], ...rest));
    const args = ['apply', shop([kept]), '--prune', '--waive=data-removed:Bucket/ns/photos', ...flags];

    const { status, changes } = await cluster.run(args, withOperator(cluster, needed));

    expect([status, changes[1], cluster.names('Deployment')]).toEqual([0, 'delete photos', []]);
  });
});

describe.each([
  ['networking.k8s.io/v1', 'Ingress', 'networking.k8s.io', 'ingresses'],
  ['v1', 'Service', '', 'services'],
])('with a finalizer, an object of %s %s is gone before its controller', (apiVersion, kind, group, plural) => {
  const held = slow(object(apiVersion, kind, 'shop', { metadata: { finalizers: ['example.com/load-balancer'] } }));
  const itsRights = account('operator', group, [plural], ['update']);

  test.each([
    ['in the same wave', [[operator(), held]]],
    ['in a later wave', [[held, ...itsRights], [operator()]]],
  ])('%s', async (_, waves) => {
    const folder = shop(...waves);

    const cluster = await clusterWith(folder);
    const io = withOperator(cluster, ['Deployment/ns/operator'], `${kind}/ns/shop`);

    const { status } = await cluster.run(['delete', folder, '--yes', '--timeout=5s'], io);

    expect([status, cluster.objects.size]).toEqual([0, 0]);
  });
});

test('a claim does not go ahead of the pods that its finalizer waits for', async () => {
  const data = claim('data');
  data.metadata.finalizers = ['kubernetes.io/pvc-protection'];
  const folder = shop([data, deployment('db', mountsClaim('data'))]);

  const { changes } = await (await clusterWith(folder)).run(['delete', folder, '--yes', '--delete-claims']);

  expect(changes[0]).toMatch(/^delete.* db/);
});
