import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../support/charts';
import { FakeCluster, run } from './fake-cluster';
import {
  bundles,
  claim,
  configMap,
  deployment,
  helmHook,
  ingress,
  inWave,
  job,
  object,
  secret,
  service,
  withSpec,
} from './objects';
import { chart, clusterWith, shop, slow } from './shop';

const web = deployment('s/web');
const policy = (name: string, ingress: object[] = []) =>
  object('networking.k8s.io/v1', 'NetworkPolicy', `s/${name}`, {
    spec: { podSelector: { matchLabels: { name } }, ingress },
  });
const opened = (name: string) => policy(name, [{}]);

describe('harm', () => {
  const closed = () => clusterWith(shop([configMap('s/a'), policy('db'), policy('queue')]));
  const change = (db = opened('db')) => shop([configMap('s/a', { a: '1' }), db, opened('queue')]);
  const QUEUE = '--waive=guard-removed:NetworkPolicy/queue';

  test.each([[[]], [['--waive=guard-removed']], [[QUEUE]]])('stops apply %j before any write', async (flags) => {
    expect(await (await closed()).run(['apply', change(), ...flags])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringMatching(
        /error .*guard-removed: NetworkPolicy\/s\/db .*--waive guard-removed:NetworkPolicy\/s\/db/,
      ),
    });
  });

  test('is accepted by a flag or in the change, and both reports say how', async () => {
    const folder = change(inWave(0, opened('db'), { 'waive.cdk8s-waves/guard-removed': 'it is public now' }));

    const [text, json] = [
      await (await closed()).run(['apply', folder, QUEUE]),
      await (await closed()).run(['apply', folder, QUEUE, '--format=json']),
    ];

    expect(text.stdout).toMatch(/accepted guard-removed: NetworkPolicy\/s\/db .*by its annotation: it is public now/);
    expect(JSON.parse(json.stdout)).toMatchObject({
      passed: true,
      accepted: [
        { id: 'guard-removed', object: { name: 'db' }, how: 'by its annotation: it is public now' },
        { id: 'guard-removed', object: { name: 'queue' }, how: 'by --waive' },
      ],
    });
  });

  test.each([
    [['y', 'yes'], 0],
    [['y', ''], 1],
    [['n'], 1],
  ])('is asked about on a terminal, object by object: %j', async (answers, status) => {
    const left = [...answers];
    const ask = jest.fn<Promise<string>, [string]>(async () => left.shift()!);

    const result = await (await closed()).run(['apply', change()], { ask });

    expect([result.status, result.changes.length > 0, ask.mock.calls.length]).toEqual([
      status,
      !status,
      answers.length,
    ]);
    expect(ask.mock.calls[0][0]).toMatch(/now also allows .* Accept guard-removed:NetworkPolicy\/s\/db\? \[y\/N\] $/);
    expect(result.stdout.includes('Accepted at the prompt')).toBe(!status);
  });

  test('is not asked about in a dry run, nor if the run would stop anyway', async () => {
    const [cluster, ask] = [await closed(), jest.fn()];
    await cluster.run(['apply', change(), '--dry-run'], { ask });
    cluster.scenario = { failures: [{ verb: 'apply', name: 'a', stderr: 'error: no', foreseen: true }] };
    expect(await cluster.run(['apply', change()], { ask })).toMatchObject({ status: 1, changes: [] });
    expect(ask).not.toHaveBeenCalled();
  });
});

describe('delete', () => {
  const closed = object('networking.k8s.io/v1', 'NetworkPolicy', 's/all', { spec: { podSelector: {} } });
  const folder = (...objects: any[]) =>
    bundles({ chart: 'policies', wave: 0, objects: [closed] }, { chart: 'shop', wave: 0, objects });

  test.each([
    ["another chart's pods", web, ['--chart=policies']],
    ['a database that it keeps', object('postgresql.cnpg.io/v1', 'Cluster', 's/db'), []],
  ])('does not open %s, until that is accepted', async (_, guarded, flags) => {
    const args = ['delete', folder(guarded), '--yes', ...flags];
    const cluster = await clusterWith(args[1]);

    expect(await cluster.run(args)).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('guard-removed'),
    });
    expect(await cluster.run([...args, '--waive=guard-removed:NetworkPolicy/all'])).toMatchObject({
      changes: ['delete all'],
      stdout: expect.stringContaining('accepted guard-removed'),
    });
  });

  test('takes a policy along with all that it guards', async () => {
    const files = folder(web);
    expect(await (await clusterWith(files)).run(['delete', files, '--yes'])).toMatchObject({ status: 0, stderr: '' });
  });
});

test('a week of ordinary changes is stopped by nothing', async () => {
  const route = (name: string) => {
    const paths = [{ path: '/', pathType: 'Prefix', backend: { service: { name: 'web', port: { number: 80 } } } }];
    return slow(
      ingress(`s/${name}`, { defaultBackend: undefined, rules: [{ host: `${name}.example.com`, http: { paths } }] }),
    );
  };
  const base = [service('s/web', 'web'), slow(claim('s/data')), route('shop')];
  const next = deployment('s/web', { container: { image: 'web:2' } });
  const api = [deployment('s/api'), service('s/api', 'api'), slow(claim('s/api'))];
  const cluster = new FakeCluster();

  for (const objects of [
    [web, configMap('s/a')],
    [next, configMap('s/a')],
    [next, configMap('s/a', { colour: 'red' })],
    [next, configMap('s/b'), route('docs')],
    [next, configMap('s/b'), route('docs'), ...api],
    [next, configMap('s/b'), ...api],
  ])
    expect(await cluster.run(['apply', shop([...base, ...objects]), '--prune'])).toMatchObject({ status: 0 });
  expect([cluster.names('Ingress'), cluster.names('ConfigMap')]).toEqual([['shop'], ['b']]);
});

test.each(['--claims', '--crds', '--namespaces', '--replace', '--force-prune'])('%s is no flag', async (flag) => {
  for (const args of [
    ['apply', '--prune'],
    ['delete', '--yes'],
  ])
    expect(await run([...args, shop([web]), flag])).toMatchObject({ status: 2, calls: [] });
});

describe.each([
  ['a database', object('postgresql.cnpg.io/v1', 'Cluster', 's/data'), '--delete-custom-resources'],
  ['a resource of an unknown kind', object('example.com/v1', 'Bucket', 's/data'), '--delete-custom-resources'],
  ['a claim', slow(claim('s/data')), '--delete-claims'],
])('%s', (_, body, flag) => {
  const marked = inWave(0, body, { 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' });

  test.each([body, marked])('is pruned only with its flag and its own waiver', async (stored) => {
    const cluster = await clusterWith(shop([web, stored]));
    const prune = (...flags: string[]) => cluster.run(['apply', shop([web]), '--prune', ...flags]);
    const waiver = `--waive=data-removed:${body.kind}/s/data`;

    const kept = await prune('--strict', waiver);
    expect([kept.status, kept.changes]).toEqual([0, ['apply web']]);
    expect(kept.stdout).toMatch(new RegExp(`pass ${flag} to delete it\\nApplied 1 wave. Left over: 1 object.\\n$`));
    expect(await prune(flag, '--waive=data-removed')).toMatchObject({ status: 1, changes: [] });
    expect((await prune(flag, waiver)).changes).toEqual(['apply web', 'delete data']);
  });

  test('is deleted only with its flag', async () => {
    const folder = shop([web, body]);
    const cluster = await clusterWith(folder);

    expect((await cluster.run(['delete', folder, '--yes'])).changes).toEqual(['delete web']);
    expect((await cluster.run(['delete', folder, '--yes', flag])).changes).toEqual(['delete data']);
    expect([...cluster.objects.keys()]).toEqual([]);
  });

  test('is never made anew, and nobody is advised to', async () => {
    const cluster = await clusterWith(shop([body]));
    const stderr = 'The object "data" is invalid: spec.region: is immutable';
    cluster.scenario = { failures: [{ verb: 'apply', name: 'data', stderr, foreseen: true }] };

    for (const flags of [[], ['--delete-and-recreate']]) {
      const result = await cluster.run(['apply', shop([withSpec(body, { region: 'b' })]), ...flags]);
      expect(result).toMatchObject({ status: 1, changes: [], stderr: expect.stringContaining('may lose data') });
      expect(result.stderr).not.toContain('pass --');
    }
  });
});

test("a cloud's resource is pruned only with the flag, though its store would outlive it", async () => {
  const database = inWave(0, object('storage.azure.com/v1', 'StorageAccount', 's/data'), {
    'serviceoperator.azure.com/reconcile-policy': 'detach-on-delete',
  });
  const cluster = await clusterWith(shop([web, database]));

  await cluster.run(['apply', shop([web]), '--prune']);
  expect(cluster.names('StorageAccount')).toEqual(['data']);

  await cluster.run(['apply', shop([web]), '--prune', '--delete-custom-resources']);
  expect(cluster.names('StorageAccount')).toEqual([]);
});

test('a custom resource whose facts say that it holds no data is pruned, unless it is marked', async () => {
  const facts = join(scratch(), 'facts.json');
  writeFileSync(facts, JSON.stringify({ kinds: [{ kind: 'example.com/Bucket', holdsData: false }] }));
  const bucket = (name: string) => object('example.com/v1', 'Bucket', `s/${name}`);
  const marked = inWave(0, bucket('marked'), { 'argocd.argoproj.io/sync-options': 'Prune=false' });
  const cluster = await clusterWith(shop([web, bucket('plain'), marked]));

  await cluster.run(['apply', shop([web]), '--prune', '--delete-custom-resources', `--facts=${facts}`]);

  expect(cluster.names('Bucket')).toEqual(['marked']);
});

describe('the Secret of data that is kept', () => {
  const reading = (name: string) => ({ envFrom: [{ secretRef: { name } }] });
  const mounting = (path: string, key: string) =>
    deployment(path, {
      container: reading(key),
      pod: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
    });
  const set = { ...deployment('s/db', { container: reading('key') }), kind: 'StatefulSet' };
  const others = [secret('s/key', {}), secret('s/other', {}), deployment('s/front', { container: reading('other') })];

  describe.each([
    ['a claim that a workload mounts', [mounting('s/db', 'key'), slow(claim('s/data'))]],
    ["a StatefulSet's claim", [withSpec(set, { volumeClaimTemplates: [claim('data')] })]],
    ['a custom resource', [object('example.com/v1', 'Bucket', 's/data', { spec: { encryption: { from: 'key' } } })]],
  ])('in %s', (_, store) => {
    const folder = () => shop([configMap('s/stays'), ...others, ...store]);

    test.each([
      ['delete', () => ['delete', folder(), '--yes']],
      ['delete --retired', () => ['delete', chart('other', [configMap('s/b')]), '--retired=s/shop', '--yes']],
      ['apply --prune', () => ['apply', shop([configMap('s/stays')]), '--prune']],
    ])('outlives %s, also when that is repeated, and goes after the data', async (_, args) => {
      const cluster = await clusterWith(folder());
      cluster.add(claim('s/data-db-0'));

      for (let run = 0; run < 2; run++) {
        expect(await cluster.run(args())).toMatchObject({
          status: 0,
          stdout: expect.stringContaining('Secret/s/key: it may hold the key to'),
        });
        expect(cluster.names('Secret')).toEqual(['key']);
      }
      for (const key of cluster.objects.keys()) if (key.includes('/s/data')) cluster.objects.delete(key);
      await cluster.run(args());
      expect(cluster.names('Secret')).toEqual([]);
    });
  });

  test('does not make the next install pass for an upgrade', async () => {
    const ofRelease = (body: any) => ({ ...body, metadata: { ...body.metadata, labels: { release: 'db' } } });
    const migrate = helmHook('pre-upgrade', job('s/migrate'));
    const folder = shop([secret('s/key', {}), migrate, mounting('s/db', 'key'), slow(claim('s/data'))].map(ofRelease));
    const cluster = await clusterWith(folder);
    await cluster.run(['delete', folder, '--yes']);

    expect((await cluster.run(['apply', folder])).stdout).toContain('this is the first install');
  });

  test('keeps what makes it', async () => {
    const folder = shop([
      object('bitnami.com/v1alpha1', 'SealedSecret', 's/key'),
      mounting('s/db', 'key'),
      slow(claim('s/data')),
    ]);
    expect((await (await clusterWith(folder)).run(['delete', folder, '--yes'])).changes).toEqual(['delete db']);
  });

  test('goes with the claim, or once its workload has another', async () => {
    const version = (n: number) =>
      shop([secret(`s/key-${n}`, {}), mounting('s/db', `key-${n}`), slow(claim('s/data'))]);
    const cluster = await clusterWith(version(1));

    await cluster.run(['apply', version(2), '--prune']);
    expect(cluster.names('Secret')).toEqual(['key-2']);
    await cluster.run(['delete', version(2), '--yes', '--delete-claims']);
    expect([...cluster.objects.keys()]).toEqual([]);
  });
});
