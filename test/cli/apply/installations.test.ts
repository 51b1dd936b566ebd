import { cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../support/charts';
import { FakeCluster } from './fake-cluster';
import { bundles, claim, configMap, crd, deployment } from './objects';
import { clusterWith, slow } from './shop';

const from = (app: string | undefined, charts: Record<string, any[]>) =>
  bundles(...Object.entries(charts).map(([chart, objects]) => ({ chart, app, wave: 0, objects })));
const maps = (...paths: string[]) => paths.map((path) => configMap(path));
const refusal = (text: string) => ({ status: 1, changes: [], stderr: expect.stringContaining(text) });
const advisedFlags = ({ stderr }: { stderr: string }) =>
  stderr
    .match(/--renamed-from \S+/g)!
    .join(' ')
    .split(' ');
const QUIET = { status: 0, stderr: '' };

/** A checkout of one project. Returns what puts bundles into a folder of it, in place of those that were there. */
function checkout(): (folder: string, source: string) => string {
  const project = scratch();
  writeFileSync(join(project, 'package.json'), '{"name":"infra"}');
  return (folder, source) => {
    rmSync(join(project, folder), { recursive: true, force: true });
    cpSync(source, join(project, folder), { recursive: true });
    return join(project, folder);
  };
}

describe('two programs with one app name and one chart name', () => {
  const web = (...names: string[]) => from('infra', { web: names.map((name) => deployment(`s/${name}`)) });
  const DELETING = [
    ['apply', '--prune'],
    ['delete', '--yes'],
  ];

  test.each(DELETING)('do not delete each other by %s %s, in whatever order they were applied', async (...args) => {
    const put = checkout();
    const [shop, blog] = [put('dist/shop', web('shop')), put('dist/blog', web('blog'))];
    const cluster = await clusterWith(shop);

    expect(await cluster.run([...args, blog])).toMatchObject(
      refusal('was last applied from infra/dist/shop, and these files are in infra/dist/blog'),
    );
    for (const applied of [blog, blog, shop]) {
      expect(await cluster.run(['apply', applied])).toMatchObject({ status: 0 });
      for (const folder of [shop, blog])
        expect(await cluster.run([...args, folder])).toMatchObject(refusal('shared-chart-name'));
    }
    expect(await cluster.run(['apply', from('other', { web: maps('s/a') })])).toMatchObject(refusal('app infra'));
  });

  test('nor does one delete what both define', async () => {
    const put = checkout();
    const cluster = await clusterWith(put('dist/shop', web('shop')));
    expect(await cluster.run(['delete', put('dist/blog', web('shop', 'blog')), '--yes'])).toMatchObject(
      refusal('shared-chart-name'),
    );
  });

  test('a folder that has moved says so once, for all its charts', async () => {
    const put = checkout();
    const version = (n: number) => from('infra', { a: maps(`s/a${n}`), b: maps(`s/b${n}`) });
    const cluster = await clusterWith(put('dist', version(1)));
    const prune = ['apply', put('out', version(2)), '--prune'];

    expect(await cluster.run([...prune, ...advisedFlags(await cluster.run(prune))])).toMatchObject(QUIET);
    expect(await cluster.run(['apply', put('out', version(3)), '--prune'])).toMatchObject(QUIET);
    expect(cluster.names('ConfigMap')).toEqual(['a3', 'b3']);
  });

  test('another checkout is the same installation', async () => {
    const cluster = await clusterWith(checkout()('dist', web('old')));
    expect(await cluster.run(['apply', checkout()('dist', web('new')), '--prune'])).toMatchObject(QUIET);
    expect(cluster.names('Deployment')).toEqual(['new']);
  });
});

describe('a renamed chart starts no empty claim', () => {
  const data = (name: string) => ({ [name]: [slow(claim(`s/${name}-data`))] });
  const [base, blog] = [{ base: maps('s/base') }, { blog: maps('s/blog') }];
  const STOPPED = refusal('data-left-behind: PersistentVolumeClaim/s/shop-data');

  test.each([
    ['its program', 'infra/apps/store', 'dist'],
    ['its program and its folder', 'infra/apps/store', 'store'],
    ['its app, in the same folder', 'store', 'dist'],
  ])('if renamed with %s', async (_, app, folder) => {
    const put = checkout();
    const cluster = await clusterWith(put('dist', from('infra/apps/shop', data('shop'))));
    expect(await cluster.run(['apply', put(folder, from(app, data('store')))])).toMatchObject(STOPPED);
  });

  test.each([
    ['@acme/shop', '@acme/store'],
    ['github.com/acme/shop', 'github.com/acme/store'],
  ])('but %s and %s are two projects', async (first, second) => {
    const cluster = await clusterWith(from(first, data('shop')));
    expect(await cluster.run(['apply', from(second, data('store'))])).toMatchObject({ status: 0 });
  });

  test('if the files are named one by one', async () => {
    const files = (name: string) => {
      const folder = from('infra', { ...base, ...data(name) });
      return readdirSync(folder).map((file) => join(folder, file));
    };
    const cluster = new FakeCluster();
    await cluster.run(['apply', ...files('shop')]);
    expect(await cluster.run(['apply', ...files('store')])).toMatchObject(STOPPED);
  });

  test('if the other charts were applied without it, and status then names it', async () => {
    const cluster = await clusterWith(from('infra', { ...base, ...data('shop') }));
    await cluster.run(['apply', from('infra', { ...base, ...blog, ...data('shop') }), '--chart=base', '--chart=blog']);
    const renamed = from('infra', { ...base, ...blog, ...data('store') });

    expect(await cluster.run(['apply', renamed])).toMatchObject(STOPPED);
    await cluster.run(['apply', renamed, '--waive=data-left-behind:PersistentVolumeClaim/shop-data']);
    expect(await cluster.run(['status', renamed])).toMatchObject(refusal('--retired s/shop'));
  });
});

test('status names the only chart of a folder once that has another name', async () => {
  const put = checkout();
  const cluster = await clusterWith(put('dist', from('infra', { shop: maps('s/shop') })));
  const renamed = put('dist', from('infra', { store: maps('s/store') }));
  await cluster.run(['apply', renamed]);
  expect(await cluster.run(['status', renamed])).toMatchObject(refusal('--retired s/shop'));
});

test.each<[string, (home: string) => Record<string, any[]>]>([
  ['one chart name', (home) => ({ shop: maps(`${home}/a`) })],
  ['a chart name each', (home) => ({ [home]: maps(`${home}/a`) })],
  ['a CRD in common', (home) => ({ shop: [crd('Basket'), ...maps(`${home}/a`)] })],
  ['a chart in common', (home) => ({ base: maps('base/a'), shop: maps(`${home}/a`) })],
])('production is installed beside staging with no warning, with %s', async (_, charts) => {
  const put = checkout();
  const cluster = await clusterWith(put('dist', from('infra', charts('staging'))));
  const production = put('dist', from('infra', charts('production')));

  expect(await cluster.run(['apply', production, '--strict', '--prune'])).toMatchObject(QUIET);
  expect(await cluster.run(['status', production])).toMatchObject(QUIET);
  expect(cluster.objects.has('ConfigMap/staging/a')).toBe(true);
});

describe('a chart that leaves its home namespace', () => {
  const platform = (app: string, ...paths: string[]) => from(app, { platform: maps(...paths) });
  const first = () => clusterWith(platform('infra', 'a/1', 'a/2', 'a/3', 'b/x', 'b/y'));

  test('takes its inventory along', async () => {
    const [cluster, next] = [await first(), platform('infra', 'b/x', 'b/y')];

    expect(await cluster.run(['apply', next, '--prune', '--strict'])).toMatchObject(QUIET);
    expect([...cluster.objects.keys()].sort()).toEqual(
      ['cdk8s-waves.platform', 'x', 'y'].map((name) => `ConfigMap/b/${name}`),
    );
  });

  test.each([
    ['another app', () => platform('other', 'b/x', 'b/y')],
    ['another environment that repeats some objects', () => platform('infra', 'c/1', 'b/x', 'b/y')],
  ])('is not confused with %s', async (_, folder) => {
    expect(await (await first()).run(['apply', folder(), '--prune'])).toMatchObject(refusal('foreign-object'));
  });
});

describe('a rollback to bundles that name no app', () => {
  const version = (app: string | undefined, n: number) => from(app, { a: maps(`s/a${n}`), b: maps(`s/b${n}`) });

  test('works from a copy as the error says, and the next version needs no flag', async () => {
    const put = checkout();
    const [dist, previous] = [put('dist', version('infra', 2)), put('previous', version(undefined, 1))];
    const cluster = await clusterWith(dist);

    const refused = await cluster.run(['apply', previous, '--prune']);
    expect(refused).toMatchObject(refusal('To roll back from this copy, add --renamed-from s/a --renamed-from s/b'));
    expect(await cluster.run(['apply', previous, '--prune', ...advisedFlags(refused)])).toMatchObject(QUIET);
    expect(cluster.names('ConfigMap')).toEqual(['a1', 'b1']);
    const status = ['status', previous];
    expect(await cluster.run([...status, ...advisedFlags(await cluster.run(status))])).toMatchObject(QUIET);

    expect(await cluster.run(['apply', dist, '--prune'])).toMatchObject(QUIET);
    expect(cluster.names('ConfigMap')).toEqual(['a2', 'b2']);
  });

  test('needs no flag in their own folder', async () => {
    const put = checkout();
    const cluster = await clusterWith(put('dist', version('infra', 2)));
    expect(await cluster.run(['apply', put('dist', version(undefined, 1)), '--prune'])).toMatchObject(QUIET);
  });
});

test.each([
  ['apply', '--claims', '--delete-claims'],
  ['apply', '--replace', '--delete-and-recreate'],
  ['apply', '--force-prune', '--waive absent-wave'],
  ['delete', '--crds', '--delete-crds'],
  ['delete', '--namespaces', '--delete-namespaces'],
])('%s %s is wrong usage, and names %s', async (command, flag, successor) => {
  expect(await new FakeCluster().run([command, from('infra', { shop: maps('s/a') }), flag])).toMatchObject({
    status: 2,
    calls: [],
    stderr: expect.stringContaining(successor),
  });
});
