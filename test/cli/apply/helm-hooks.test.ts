import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FakeCluster } from './fake-cluster';
import { deployment, handWritten, helmHook, inWave, job, ordered, pinned } from './objects';
import { clusterWith, FAILED, shop, STARTING } from './shop';

const spent = { 'helm.sh/hook-delete-policy': 'hook-succeeded' };
const release = (name: string) => {
  const labelled = (body: any) => ({
    ...body,
    metadata: { ...body.metadata, labels: { 'app.kubernetes.io/instance': name } },
  });
  const hooks = [
    helmHook('pre-install', job(`s/${name}-init`), spent),
    helmHook('pre-upgrade', job(`s/${name}-migrate`), spent),
  ];
  return [hooks, [deployment(`s/${name}`)], [pinned(helmHook('post-install', job(`s/${name}-seed`), spent))]].map(
    (wave) => wave.map(labelled),
  );
};
const jobsRun = async (cluster: FakeCluster, ...args: string[]) =>
  (await cluster.run(['apply', ...args, '--timeout=1s'])).sent
    .filter(({ kind, spec }) => kind === 'Job' && spec)
    .map(({ metadata }) => metadata.name);

test('go by their own release, and start over after a delete', async () => {
  const [one, two] = [release('one'), release('two')];
  const both = shop(...one.map((wave, n) => [...wave, ...two[n]]));
  const cluster = await clusterWith(shop(...one));

  expect((await jobsRun(cluster, both)).sort()).toEqual(['one-migrate', 'two-init', 'two-seed']);
  await cluster.run(['delete', both, '--yes']);
  expect(await jobsRun(cluster, shop(...one))).toEqual(['one-init', 'one-seed']);
});

test.each([
  ['bundles', () => shop(...release('db'))],
  [
    'plain files',
    () =>
      handWritten(
        ...release('db')
          .flat()
          .map((body) => inWave(0, body, { 'argocd.argoproj.io/hook': undefined as any })),
      ),
  ],
])('of %s carry on where a first install stopped', async (_, files) => {
  const cluster = new FakeCluster({ statuses: { db: [STARTING] } });
  expect(await jobsRun(cluster, files())).toEqual(['db-init']);
  cluster.objects.delete('Job/s/db-init');

  cluster.scenario = { statuses: { 'db-seed': [FAILED] } };
  expect(await jobsRun(cluster, files())).toEqual(['db-seed']);

  cluster.objects.delete('Job/s/db-seed');
  cluster.scenario = {};
  expect([await jobsRun(cluster, files()), await jobsRun(cluster, files())]).toEqual([['db-seed'], ['db-migrate']]);
});

test('still run if the files of a first install are applied one by one', async () => {
  const [folder, cluster] = [shop(...release('db').slice(0, 1), release('db').slice(1).flat()), new FakeCluster()];
  const [first, second] = readdirSync(folder).map((name) => join(folder, name));

  expect([await jobsRun(cluster, first), await jobsRun(cluster, second)]).toEqual([['db-init'], ['db-seed']]);
});

test("run each time if the user has written Argo CD's annotation", async () => {
  const folder = shop([ordered({ argoHook: true }, helmHook('pre-install', job('s/init'))), deployment('s/db')]);

  expect(await jobsRun(await clusterWith(folder), folder)).toEqual(['init']);
});
