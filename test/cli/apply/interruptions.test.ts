import { readinessOf } from '../../../src/deployers/argo-cd/health/readiness';
import { FakeCluster, run } from './fake-cluster';
import { configMap, object, pinned, secret } from './objects';
import { chart, clusterWith } from './shop';

const database = (spec: object = { storage: { size: '1Gi' } }) =>
  object('postgresql.cnpg.io/v1', 'Cluster', 's/db', { spec });

describe('--prune', () => {
  const without = () => chart('shop', [configMap('s/a')]);

  test('keeps an object that the chart now has under another name for it', async () => {
    const next = chart('shop', [secret('s/a', {})]);
    const cluster = await clusterWith(without(), next);
    cluster.objects.get('ConfigMap/s/a').metadata.uid = cluster.objects.get('Secret/s/a').metadata.uid;

    expect((await cluster.run(['apply', next, '--prune'])).changes).toEqual(['apply a']);
  });

  test.each([
    ['Error from server (InternalError): etcd is unwell', 1, ['ca']],
    ['Error from server (Forbidden): persistentvolumeclaims is forbidden', 0, []],
  ])(
    'after %j of the claims ends with %i, and leaves %j of a kind that holds no data',
    async (stderr, status, left) => {
      const cluster = await clusterWith(
        chart('shop', [configMap('s/a'), object('cert-manager.io/v1', 'Issuer', 's/ca')]),
      );
      cluster.scenario = { failures: [{ verb: 'get', name: 'persistentvolumeclaims', stderr }] };

      const result = await cluster.run(['apply', without(), '--prune']);

      expect([result.status, cluster.names('Issuer')]).toEqual([status, left]);
    },
  );
});

test("a Secret's value is hidden also where it has become a map", async () => {
  const stderr = 'error: .stringData.config: expected string, got map[string]interface {}{"password":"hunter2!"}';
  const folder = chart('shop', [secret('s/keys', { stringData: { config: { password: 'hunter2!' } } })]);

  const result = await run(['apply', folder, '--format=json'], {
    failures: [{ verb: 'apply', name: 'keys', stderr, foreseen: true }],
  });

  expect(result.stderr).toContain('got map[string]interface {}(hidden)');
  expect(result.stdout + result.stderr).not.toContain('hunter2');
});

test.each([
  ['without its line break', 'hunter2!\n', 'hunter2!'],
  ["in Go's JSON", 'hunter2&<x>', 'hunter2\\u0026\\u003cx\\u003e'],
  ['in a URL', 'hunter2 @/', 'hunter2%20%40%2F'],
  ['as one line of a file', 'user: shop\n  password: hunter2!\n', 'password: hunter2!'],
])("a Secret's value is hidden where the server quotes it %s", async (_, config, quoted) => {
  const stderr = `Error from server: denied the request: "${quoted}" is weak`;
  const folder = chart('shop', [secret('s/keys', { stringData: { config } })]);

  const result = await run(['apply', folder, '--format=json'], {
    failures: [{ verb: 'apply', name: 'keys', stderr, foreseen: true }],
  });

  expect(result.stderr).toContain('"(hidden)" is weak');
  expect(result.stdout + result.stderr).not.toContain('hunter2');
});

describe("an operator's resource", () => {
  const ready = (status: string) => ({ conditions: [{ type: 'Ready', status, message: 'is starting' }] });
  const folder = () => chart('shop', [database()], [pinned(configMap('s/next'))]);

  test('holds the next wave until it says that it is ready', async () => {
    const statuses = { db: [{}, {}, ready('False'), ready('True')] };

    const { trace, stdout } = await run(['apply', folder()], { statuses });

    expect(trace).toEqual(['apply db', 'get db', 'get db', 'get db', 'apply next']);
    expect(stdout).toContain('Everything is healthy.');
  });

  test.each([
    ['is never ready', { statuses: { db: [ready('False')] } }, 120, 'Cluster/s/db: is starting'],
    ['says nothing', {}, 5, 'Everything is healthy.'],
    [
      'cannot be read',
      { failures: [{ verb: 'get', name: 'db', stderr: 'Error from server (Forbidden)' }] },
      0,
      'db: Unknown',
    ],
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

test.each([
  ['the dry run', (args: readonly string[]) => args.includes('--dry-run=server')],
  ['the apply', (args: readonly string[]) => args.includes('apply') && !args.includes('--dry-run=server')],
])('a call that runs out of time in %s is no rejection', async (_, isCutShort) => {
  const cluster = new FakeCluster();
  let timeOuts = 0;
  const kubectl = async (call: any) =>
    isCutShort(call.args) && call.input.includes('"name":"b"') && timeOuts++ === 0
      ? { ok: false, stdout: '', stderr: 'error: killed', timedOut: true }
      : cluster.kubectl(call);

  const { status } = await cluster.run(['apply', chart('shop', [configMap('s/a'), configMap('s/b')])], { kubectl });

  expect([status, timeOuts > 0]).toEqual([0, true]);
  expect(cluster.names('ConfigMap')).toEqual(expect.arrayContaining(['a', 'b']));
});
