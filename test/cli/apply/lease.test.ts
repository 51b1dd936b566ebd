import { KubectlCall } from '../../../src/cluster/client/host';
import { FakeCluster } from './fake-cluster';
import { configMap, deployment, namespace, pinned } from './objects';
import { shop, STARTING } from './shop';

const slowly = { statuses: { web: [...Array(60).fill(STARTING), { ...STARTING, availableReplicas: 1 }] } };
const version = (script: string) => shop([deployment('s/web', { script })], [pinned(configMap('s/done', { script }))]);

test('makes a second run wait, however long the first takes', async () => {
  const cluster = new FakeCluster(slowly);
  const ended: string[] = [];

  await Promise.all(
    ['first', 'second'].map(async (name) =>
      ended.push(`${name} ${(await cluster.run(['apply', version(name)])).changes}`),
    ),
  );

  expect(ended).toEqual(['first apply web,apply done', 'second apply web,apply done']);
  expect(cluster.clock.now() - new FakeCluster().clock.now()).toBeGreaterThan(110_000);
});

test('that another run has taken while the namespace was being made ends the run, and no record is touched', async () => {
  const stderr = 'Error from server (NotFound): namespaces "s" not found';
  const cluster = new FakeCluster({ failures: [{ verb: 'apply', name: 'cdk8s-waves.shop', stderr }] });
  const kubectl = (call: KubectlCall) => {
    if (cluster.objects.has('Namespace//s')) {
      cluster.scenario = {};
      cluster.objects.set('Lease/s/cdk8s-waves.shop', { metadata: { managedFields: [{ manager: 'another-run' }] } });
    }
    return cluster.kubectl(call);
  };

  const result = await cluster.run(['apply', shop([namespace('s'), configMap('s/a')])], { kubectl });

  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('at the same time') });
  expect([...cluster.objects.keys()]).toEqual(['Namespace//s', 'Lease/s/cdk8s-waves.shop']);
});

test('that was taken over ends the run before its next wave', async () => {
  const cluster = new FakeCluster(slowly);
  const run = cluster.run(['apply', version('first')]);
  await cluster.clock.sleep(1000);

  cluster.objects.get('Lease/s/cdk8s-waves.shop').metadata.managedFields[0].manager = 'another-run';

  expect(await run).toMatchObject({
    status: 1,
    changes: ['apply web'],
    stderr: expect.stringContaining('has taken over chart shop'),
  });
  expect(cluster.objects.has('Lease/s/cdk8s-waves.shop')).toBe(true);
});

test('does not keep others from replacing an object, which then is not the one waited for', async () => {
  const cluster = new FakeCluster(slowly);
  const run = cluster.run(['apply', version('first')]);
  await cluster.clock.sleep(1000);

  cluster.objects.get('Deployment/s/web').metadata = { name: 'web', namespace: 's', uid: 'another' };

  expect(await run).toMatchObject({ status: 1, stderr: expect.stringContaining('someone else has replaced it') });
});
