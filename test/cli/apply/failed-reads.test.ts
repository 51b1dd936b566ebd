import { KubectlCall } from '../../../src/cluster/client/host';
import { FakeCluster } from './fake-cluster';
import { configMap, deployment, ingress, namespace, object, service, withSpec } from './objects';
import { clusterWith, shop, slow } from './shop';

const UNWELL = { ok: false, stdout: '', stderr: 'Error from server (InternalError): an error on the server' };
const policy = (ingress: object[]) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', 's/db', { spec: { podSelector: {}, ingress } });

describe('a read that fails', () => {
  const version = (rules: object[], ...more: any[]) =>
    shop([
      namespace('s'),
      policy(rules),
      slow(ingress('s/web')),
      withSpec(deployment('s/web'), { replicas: rules.length + 1 }),
      ...more,
    ]);

  /** Opens the policy once for each read that this takes, with that read failing so many times. */
  async function withEachReadFailing(times: number) {
    const results: object[] = [];
    const isRead = ({ args }: KubectlCall) => args.includes('get') || args.includes('api-resources');
    const start = () => clusterWith(version([], configMap('s/old')));
    const args = ['apply', version([{}]), '--prune'];
    const reads = (await (await start()).run(args)).calls.filter(isRead);
    for (const read of reads) {
      const cluster = await start();
      let left = times;
      const kubectl = async (call: KubectlCall) =>
        call.args.join() === read.args.join() && left-- > 0 ? UNWELL : cluster.kubectl(call);
      results.push(await cluster.run(args, { kubectl }));
    }
    expect(results.length).toBeGreaterThanOrEqual(7);
    return results;
  }

  test('is tried again, so the harm is still found', async () => {
    for (const result of await withEachReadFailing(2))
      expect(result).toMatchObject({ status: 1, changes: [], stderr: expect.stringContaining('guard-removed') });
  });

  test('for good stops the run', async () => {
    for (const result of await withEachReadFailing(Infinity))
      expect(result).toMatchObject({
        status: 1,
        changes: [],
        stderr: expect.stringContaining('an error on the server'),
      });
  });

  test('for lack of rights stops it at once', async () => {
    const cluster = await clusterWith(version([]));
    cluster.scenario = {
      failures: [{ verb: 'get', name: 'db', stderr: 'Error from server (Forbidden)', foreseen: true }],
    };
    const start = cluster.clock.now();

    expect(await cluster.run(['apply', version([{}])])).toMatchObject({ status: 1, changes: [] });
    expect(cluster.clock.now()).toBe(start);
  });

  test('of the kinds of one API group does not make its objects look absent', async () => {
    const cluster = await clusterWith(version([]));
    const kubectl = async (call: KubectlCall) => {
      const result = await cluster.kubectl(call);
      if (!call.args.includes('api-resources')) return result;
      const stderr =
        'error: unable to retrieve the complete list of server APIs: networking.k8s.io/v1: the server is unwell';
      return { ok: false, stdout: result.stdout.replace(/.*networking.*\n/g, ''), stderr };
    };

    expect(await cluster.run(['delete', version([]), '--yes'], { kubectl })).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('NetworkPolicy/s/db: the API of networking.k8s.io does not answer'),
    });
  });
});

describe('a webhook that is down', () => {
  const stderr =
    'Error from server (InternalError): failed calling webhook "w": Post "https://hook.s.svc:443/": no endpoints';
  const version = (value: string, hook = 'old') =>
    shop(
      [
        configMap('s/early', { value }),
        service('s/hook', 'hook'),
        deployment('s/hook', { script: hook }),
        deployment('s/gate'),
      ],
      [configMap('s/late', { value })],
    );
  async function down(times?: number): Promise<FakeCluster> {
    const cluster = await clusterWith(version('1'));
    cluster.scenario = { failures: [{ verb: 'apply', name: 'late', stderr, foreseen: true, times }] };
    return cluster;
  }

  test('stops the run before any write', async () => {
    expect(await (await down()).run(['apply', version('2')])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringMatching(/ConfigMap\/s\/late: .*failed calling webhook.*fix: run the command again/),
    });
  });

  test('for a moment is waited for', async () => {
    expect(await (await down(3)).run(['apply', version('2')])).toMatchObject({ status: 0 });
  });

  test('does not stop the change that may mend it', async () => {
    const { changes } = await (await down()).run(['apply', version('2', 'mended'), '--timeout=1s']);
    expect(changes).toEqual(['apply early hook hook gate']);
  });
});

test('a run whose inventory cannot be written fails, and prunes nothing', async () => {
  const cluster = await clusterWith(shop([configMap('s/old')]));
  const kubectl = async (call: KubectlCall) =>
    call.input?.includes('cdk8s-waves/inventory') ? UNWELL : cluster.kubectl(call);

  const { status, stderr } = await cluster.run(['apply', shop([configMap('s/new')]), '--prune'], { kubectl });

  expect([status, cluster.names('ConfigMap')]).toEqual([1, ['new', 'old']]);
  expect(stderr).toContain('has no up-to-date inventory');
});
