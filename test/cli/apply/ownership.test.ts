import { cpSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../support/charts';
import { FakeCluster } from './fake-cluster';
import { bundles, claim, configMap, crd, deployment, handWritten, ingress, namespace, object, secret } from './objects';
import { chart, clusterWith, slow } from './shop';

const from = (app: string | undefined, name: string, ...objects: any[]) =>
  bundles({ chart: name, app, wave: 0, objects });
const password = (value: string) => secret('s/db', { stringData: { password: `${value}-password` } });
const passwordIn = (cluster: FakeCluster) =>
  atob(cluster.objects.get('Secret/s/db').data.password).replace('-password', '');
const refusal = (text: string) => ({ status: 1, changes: [], stderr: expect.stringContaining(text) });

describe("another installation's object", () => {
  test.each([
    ['another chart', () => chart('blog', [password('blog')])],
    ['another chart that agrees', () => chart('blog', [password('shop')])],
    ['files with no name', () => handWritten(password('blog'))],
  ])('is refused to %s, and nobody is advised to delete its owner', async (_, thief) => {
    const cluster = await clusterWith(chart('shop', [password('shop')]));

    for (const flags of [[], ['--force-conflicts', '--adopt', '--waive=foreign-object']]) {
      const result = await cluster.run(['apply', thief(), ...flags]);
      expect(result).toMatchObject(refusal('foreign-object: Secret/s/db belongs to chart shop in namespace s'));
      expect(result.stderr).not.toContain('--retired');
    }
    expect((await cluster.run(['delete', thief(), '--yes'])).changes).toEqual([]);
  });

  test('moves by a waiver, and is then refused to its former owner, whose prune spares it', async () => {
    const [shop, blog] = [chart('shop', [password('shop'), configMap('s/a')]), chart('blog', [password('blog')])];
    const cluster = await clusterWith(shop);

    expect(await cluster.run(['apply', blog, '--waive=foreign-object:Secret/db'])).toMatchObject({ status: 0 });

    expect(await cluster.run(['apply', shop])).toMatchObject(refusal('belongs to chart blog'));
    expect(await cluster.run(['apply', chart('shop', [configMap('s/a')]), '--prune'])).toMatchObject({ status: 0 });
    expect([passwordIn(cluster), (await cluster.run(['status', blog])).status]).toEqual(['blog', 0]);
  });

  test.each([
    ['a ConfigMap', 0, configMap('s/moves')],
    ['a Secret', 1, password('x')],
    ['a claim', 1, slow(claim('s/moves'))],
  ])('%s that its owner has been applied without is taken with status %i', async (_, status, body) => {
    const cluster = await clusterWith(chart('shop', [configMap('s/a'), body]), chart('shop', [configMap('s/a')]));
    expect(await cluster.run(['apply', chart('blog', [body])])).toMatchObject({ status });
  });

  test.each([[[]], [['--chart=b']]])('moves between the charts of one folder unasked, with %j', async (flags) => {
    const version = (holder: string) =>
      bundles(
        ...['a', 'b'].map((name) => ({
          chart: name,
          wave: 0,
          objects: [configMap(`s/${name}`), ...(name === holder ? [password(name)] : [])],
        })),
      );
    const cluster = await clusterWith(version('a'));

    expect(await cluster.run(['apply', version('b'), '--prune', '--strict', ...flags])).toMatchObject({ status: 0 });
    await cluster.run(['delete', version('b'), '--chart=a', '--yes']);
    expect(passwordIn(cluster)).toBe('b');
  });

  test('is refused also where its inventory may not be read', async () => {
    const cluster = await clusterWith(chart('shop', [configMap('far/a'), configMap('far/b'), password('shop')]));
    const kubectl = async (call: any) => {
      if (!call.args.includes('configmaps')) return cluster.kubectl(call);
      const isAllowed = call.args.includes('--namespace=s');
      return { ok: isAllowed, stdout: '', stderr: isAllowed ? '' : 'Error from server (Forbidden)' };
    };

    expect(await cluster.run(['apply', chart('blog', [password('blog')])], { kubectl })).toMatchObject(
      refusal('you may not read all inventories'),
    );
  });

  test('that is a namespace or a CRD serves both, and is not changed by the second', async () => {
    const labelled = (labels: object) => ({ ...namespace('s'), metadata: { name: 's', labels } });
    const blog = (home: object) => chart('blog', [home, crd('Basket'), configMap('s/blog')]);
    const cluster = await clusterWith(chart('shop', [labelled({ mesh: 'on' }), crd('Basket'), configMap('s/shop')]));

    for (const command of ['apply', 'status'])
      expect(await cluster.run([command, blog(namespace('s'))])).toMatchObject({ status: 0 });
    expect(await cluster.run(['apply', blog(labelled({ mesh: 'off' }))])).toMatchObject(refusal('foreign-object'));
    expect(cluster.objects.get('Namespace//s').metadata.labels).toEqual({ mesh: 'on' });
  });
});

describe('two apps with one chart name', () => {
  const common = [object('v1', 'ServiceAccount', 's/app'), configMap('s/common')];
  const app = (name: string, workload = name) => from(name, 'app', ...common, deployment(`s/${workload}`));

  test.each([['apply', '--prune'], ['apply', '--waive=shared-chart-name'], ['delete', '--yes'], ['status']])(
    'are told apart by %s %s, whatever they have in common',
    async (...args) => {
      const cluster = await clusterWith(app('blog'));
      expect(await cluster.run([...args, app('shop')])).toMatchObject(
        refusal('shared-chart-name: chart app in namespace s belongs to the app blog, and these files are from shop'),
      );
    },
  );

  test('are told apart by their folders if their bundles are from before apps had names', async () => {
    const project = scratch();
    writeFileSync(join(project, 'package.json'), '{"name":"infra"}');
    for (const name of ['blog', 'shop'])
      cpSync(from(undefined, 'app', ...common, deployment(`s/${name}`)), join(project, name), { recursive: true });
    const cluster = await clusterWith(join(project, 'blog'));

    expect(await cluster.run(['apply', join(project, 'shop'), '--prune'])).toMatchObject(refusal('app infra/blog'));
  });

  test('one app is itself, however little of it stays', async () => {
    const cluster = await clusterWith(from('shop', 'app', slow(ingress('s/open')), deployment('s/old')));

    await cluster.run(['apply', from('shop', 'app', slow(ingress('s/guarded')), deployment('s/new')), '--prune']);

    expect([cluster.names('Ingress'), cluster.names('Deployment')]).toEqual([['guarded'], ['new']]);
  });

  test('an inventory that names no app is adopted whole, and a rollback does not lose its owner', async () => {
    const earlier = from(undefined, 'app', deployment('s/old'));
    const cluster = await clusterWith(earlier);

    await cluster.run(['apply', app('shop'), '--prune']);
    expect(cluster.names('Deployment')).toEqual(['shop']);

    expect(await cluster.run(['apply', earlier, '--prune'])).toMatchObject({ status: 0 });
    expect(await cluster.run(['apply', app('blog')])).toMatchObject(refusal('belongs to the app shop'));
  });

  test('an app that was renamed says so once', async () => {
    const cluster = await clusterWith(app('old'));

    expect(await cluster.run(['apply', app('new')])).toMatchObject(refusal('--renamed-from s/app'));
    await cluster.run(['apply', app('new'), '--renamed-from=s/app']);
    await cluster.run(['apply', app('new'), '--prune']);

    expect(cluster.names('Deployment')).toEqual(['new']);
  });

  test('an inventory in which an earlier release saw two apps deletes nothing until someone claims it', async () => {
    const cluster = await clusterWith(from(undefined, 'app', deployment('s/blog'), deployment('s/shop')));
    const { data } = cluster.objects.get('ConfigMap/s/cdk8s-waves.app');
    data.objects = data.objects.replace('"blog","Sync",0', '"blog","Sync",0,true');

    for (const name of ['blog', 'shop']) {
      expect(await cluster.run(['apply', app(name)])).toMatchObject({ status: 0 });
      for (const args of [
        ['apply', '--prune'],
        ['delete', '--yes'],
      ])
        expect(await cluster.run([...args, app(name)])).toMatchObject(refusal('an earlier release saw two apps'));
    }
    await cluster.run(['apply', app('shop'), '--prune', '--renamed-from=s/app']);
    expect(cluster.names('Deployment')).toEqual(['shop']);
  });

  test.each([
    ['has an object in that of the other', configMap('staging/from-production')],
    ['repeats an object of the other', configMap('staging/shared')],
  ])('in two namespaces stay apart, although one %s', async (_, reaching) => {
    const cluster = await clusterWith(chart('shop', [deployment('staging/web'), configMap('staging/shared')]));

    await cluster.run([
      'apply',
      chart('shop', [deployment('production/web'), configMap('production/a'), reaching]),
      '--prune',
    ]);

    expect([...cluster.objects.keys()]).toEqual(
      expect.arrayContaining(['Deployment/staging/web', 'ConfigMap/staging/cdk8s-waves.shop']),
    );
  });

  test('one that gains a larger namespace is the same installation', async () => {
    const cluster = await clusterWith(chart('shop', [deployment('a/web')]));
    const grown = chart('shop', [deployment('a/web'), deployment('b/api'), configMap('b/api')]);

    expect(await cluster.run(['apply', grown, '--strict'])).toMatchObject({ status: 0 });
    expect([...cluster.objects.keys()].filter((key) => key.includes('cdk8s-waves'))).toEqual([
      'ConfigMap/b/cdk8s-waves.shop',
    ]);
  });
});

describe('a chart that is renamed', () => {
  const set = (path: string) => {
    const body = { ...deployment(path), kind: 'StatefulSet' };
    return { ...body, spec: { ...body.spec, volumeClaimTemplates: [claim('data')] } };
  };
  const STORES = [
    ['a claim', (path: string) => slow(claim(path))],
    ['a StatefulSet', set],
    ['a database', (path: string) => object('postgresql.cnpg.io/v1', 'Cluster', path)],
    ['a resource of an unknown kind', (path: string) => object('example.com/v1', 'Bucket', path)],
  ] as const;

  test.each(STORES)('does not start %s anew beside the first', async (_, store) => {
    const cluster = await clusterWith(from('infra', 'shop', store('s/shop-db')));
    const renamed = from('infra', 'store', store('s/store-db'));

    for (const flags of [[], ['--renamed-from=s/shop'], ['--renamed-from=s/shop', '--prune']]) {
      expect(await cluster.run(['apply', renamed, ...flags])).toMatchObject({
        status: 1,
        changes: [],
        stderr: expect.stringMatching(/error .*data-left-behind: \w+\/s\/shop-db .*store-db.* empty/),
      });
    }
    const waiver = `--waive=data-left-behind:${store('a').kind}/shop-db`;
    expect(await cluster.run(['apply', renamed, waiver])).toMatchObject({ status: 0 });
  });

  test('is noticed among other charts too', async () => {
    const version = (name: string) =>
      bundles(
        { chart: 'base', wave: 0, objects: [configMap('s/base')] },
        { chart: name, wave: 0, objects: [slow(claim(`s/${name}-db`))] },
      );
    const cluster = await clusterWith(version('shop'));
    expect(await cluster.run(['apply', version('store')])).toMatchObject(refusal('data-left-behind'));
  });

  test("is not suspected of another app's claim, nor a new claim of one that left long ago", async () => {
    const cluster = await clusterWith(from('blog', 'blog', slow(claim('s/blog'))));
    for (const objects of [[slow(claim('s/first'))], [], [slow(claim('s/second'))]])
      expect(await cluster.run(['apply', from('shop', 'shop', configMap('s/a'), ...objects)])).toMatchObject({
        status: 0,
      });
  });

  test('and keeps the names of its objects is continued by --renamed-from, with its leftovers', async () => {
    const cluster = await clusterWith(from('infra', 'shop', slow(claim('s/db')), configMap('s/old')));
    const renamed = from('infra', 'store', slow(claim('s/db')));

    expect(await cluster.run(['apply', renamed])).toMatchObject(refusal('pass --renamed-from s/shop'));
    expect(await cluster.run(['apply', renamed, '--renamed-from=s/shop', '--prune'])).toMatchObject({ status: 0 });
    expect([...cluster.objects.keys()].sort()).toEqual(['ConfigMap/s/cdk8s-waves.store', 'PersistentVolumeClaim/s/db']);
  });

  test('must be one chart, and no longer in the files', async () => {
    const folder = bundles(...['a', 'b'].map((name) => ({ chart: name, wave: 0, objects: [configMap(`s/${name}`)] })));
    const cluster = await clusterWith(folder);

    expect(await cluster.run(['apply', folder, '--renamed-from=s/old'])).toMatchObject({ status: 2, changes: [] });
    expect(await cluster.run(['apply', folder, '--renamed-from=s/a=b'])).toMatchObject(refusal('still in these files'));
  });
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
    expect(
      await cluster.run(['apply', chart('app', [deployment('s/one')]), chart('app', [deployment('s/two')])]),
    ).toMatchObject({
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
      stderr: expect.stringContaining('absent-wave'),
    });
  });
});
