import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KubectlCall } from '../../../src/cluster/client/host';
import { FakeCluster } from './fake-cluster';
import { bundles, claim, configMap, deployment, handWritten, ingress, inWave, namespace, object } from './objects';
import { ADDRESS, clusterWith, shop, slow, STARTING } from './shop';

const stays = deployment('s/stays');
const old = () => shop([stays, configMap('s/early')], [configMap('s/late')]);

test('deletes in reverse order, and only once the chart is healthy', async () => {
  const cluster = await clusterWith(old());
  const next = shop([stays], [deployment('s/web')]);

  cluster.scenario = { statuses: { web: [STARTING] } };
  expect(await cluster.run(['apply', next, '--prune', '--timeout=1s'])).toMatchObject({
    changes: ['apply stays', 'apply web'],
    stdout: expect.stringContaining('Left over, as not all is healthy:\n  ConfigMap/s/late\n  ConfigMap/s/early'),
  });

  cluster.scenario = {};
  expect((await cluster.run(['apply', next, '--prune'])).changes).toEqual([
    'apply stays',
    'apply web',
    'delete late',
    'delete early',
  ]);
  expect((await cluster.run(['apply', next])).stdout).not.toContain('Left over');
});

test("keeps OpenShift's Project as it keeps a Namespace", async () => {
  const project = { apiVersion: 'project.openshift.io/v1', kind: 'Project', metadata: { name: 'team' } };
  const cluster = await clusterWith(shop([stays, project]));

  const { stdout } = await cluster.run(['apply', shop([stays]), '--prune']);
  expect(stdout).toContain('Project/team: pass --delete-namespaces to delete it');
  const flags = ['--prune', '--delete-namespaces', '--waive=data-removed:Project/team'];
  expect((await cluster.run(['apply', shop([stays]), ...flags])).changes).toContain('delete team');
});

test('keeps an Ingress that works until the new one does', async () => {
  const cluster = await clusterWith(shop([stays, slow(ingress('s/old'))]));
  cluster.scenario = { statuses: { old: [ADDRESS] } };

  const { status, stderr } = await cluster.run([
    'apply',
    shop([stays, slow(ingress('s/new'))]),
    '--prune',
    '--timeout=1s',
  ]);

  expect([status, cluster.names('Ingress')]).toEqual([1, ['new', 'old']]);
  expect(stderr).toMatch(/pruning stopped: .*\n {2}Ingress\/s\/new: has no load-balancer address/);
});

test('keeps what is marked, what Argo CD has taken over, what owns a claim, and a namespace that is in use', async () => {
  const marked = inWave(0, configMap('s/marked'), { 'argocd.argoproj.io/sync-options': 'Prune=false' });
  const cluster = await clusterWith(
    shop(
      [
        namespace('s'),
        marked,
        configMap('s/tracked'),
        object('cert-manager.io/v1', 'Issuer', 's/owner'),
        claim('s/data', {}),
      ].map(slow),
    ),
  );
  cluster.objects.get('ConfigMap/s/tracked').metadata.annotations['argocd.argoproj.io/tracking-id'] = 'app';
  cluster.add(claim('s/owned'), 'Issuer/s/owner');
  const next = shop([configMap('s/new')]);

  expect((await cluster.run(['apply', next, '--prune'])).changes).toEqual(['apply new']);
  const waivers = ['PersistentVolumeClaim/data', 'Issuer/owner'].map((each) => `--waive=data-removed:${each}`);
  expect(
    (await cluster.run(['apply', next, '--prune', '--delete-claims', '--delete-namespaces', ...waivers])).changes,
  ).toEqual(['apply new', 'delete data owner']);
});

test('takes nothing of the same chart in another namespace', async () => {
  const [relative, placed] = [shop([configMap('a')]), (where: string) => shop([configMap(`${where}/a`)])];
  const cluster = await clusterWith(placed('staging'));

  await cluster.run(['apply', placed('production'), '--prune']);
  for (const where of ['one', 'two']) await cluster.run(['apply', relative, '-n', where, '--prune']);

  expect(cluster.names('ConfigMap')).toEqual(['a', 'a', 'a', 'a']);
});

test('is not held back by a chart for another cluster that still defines the object', async () => {
  const files = (...staging: string[]) =>
    bundles(
      { chart: 'staging', cluster: 'current', wave: 0, objects: staging.map((name) => configMap(name)) },
      { chart: 'production', cluster: 'production', wave: 0, objects: [configMap('a'), configMap('b')] },
    );
  const cluster = new FakeCluster();

  for (const folder of [files('a', 'b'), files('a')])
    await cluster.run(['apply', folder, '--chart=staging', '--prune']);

  expect(cluster.names('ConfigMap')).toEqual(['a']);
});

test('follows a chart whose busiest namespace changes', async () => {
  const cluster = await clusterWith(shop([configMap('a/one'), configMap('a/two'), configMap('b/three')]));

  await cluster.run(['apply', shop([configMap('a/one'), configMap('b/three'), configMap('b/four')]), '--prune']);

  expect([...cluster.objects.keys()].sort()).toEqual(
    ['a/one', 'b/cdk8s-waves.shop', 'b/four', 'b/three'].map((path) => `ConfigMap/${path}`),
  );
});

test('leaves a chart that has gone from the folder to delete --retired, and each apply names it', async () => {
  const files = (...names: string[]) =>
    bundles(...names.map((name) => ({ chart: name, wave: 0, objects: [configMap(`s/${name}`)] })));
  const cluster = await clusterWith(files('blog', 'shop'), files('stranger'));

  for (let run = 0; run < 2; run++) {
    const { stderr } = await cluster.run(['apply', files('shop'), '--prune']);
    expect(stderr.match(/--retired \S+/g)).toEqual(['--retired s/blog']);
  }
  expect((await cluster.run(['delete', files('shop'), '--retired=s/blog', '--yes'])).changes).toEqual(['delete blog']);
  expect((await cluster.run(['apply', files('shop')])).stderr).toBe('');
});

test('refuses some of the files of a chart, and files with no name', async () => {
  const folder = old();
  const cluster = await clusterWith(folder);
  const files = readdirSync(folder).map((name) => join(folder, name));

  expect(await cluster.run(['apply', files[0], '--prune'])).toMatchObject({ status: 2, changes: [] });
  expect(await cluster.run(['apply', '-', '--prune'], { input: readFileSync(files[0], 'utf8') })).toMatchObject({
    status: 2,
  });
  expect((await cluster.run(['apply', files[0]])).stdout).not.toContain('Left over');
  expect(await cluster.run(['apply', ...files, '--prune'])).toMatchObject({ status: 0 });
  expect((await cluster.run(['delete', files[1], '--yes'])).changes).toEqual(['delete late']);
  expect(await cluster.run(['apply', handWritten(configMap('a')), '--prune'])).toMatchObject({
    status: 2,
    changes: [],
  });
});

test('works on plain files that have a --name', async () => {
  const cluster = new FakeCluster();

  for (const name of ['a', 'b'])
    await cluster.run(['apply', handWritten(stays, configMap(name)), '--name=plain', '--prune']);

  expect(cluster.names('ConfigMap')).toEqual(['b']);
});

test('does not guess at a damaged inventory', async () => {
  const cluster = await clusterWith(old());
  cluster.objects.get('ConfigMap/s/cdk8s-waves.shop').data.objects += '\n[';

  expect(await cluster.run(['apply', old(), '--prune'])).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringContaining('ConfigMap/s/cdk8s-waves.shop cannot be read'),
  });
});

test('finds its way through an inventory too long for plain text', async () => {
  const cluster = await clusterWith(old());
  const { data } = cluster.objects.get('ConfigMap/s/cdk8s-waves.shop');
  // Entries stay while their kind is not served, which may only be for now.
  const entry = (n: number) =>
    JSON.stringify(['example.com/v1', 'Unserved', 's', `${'x'.repeat(5000)}${n}`, 'Sync', 0]);
  data.objects = [data.objects, ...Array.from({ length: 250 }, (_, n) => entry(n))].join('\n');

  await cluster.run(['apply', shop([configMap('s/new')])]);
  expect(JSON.stringify(cluster.objects.get('ConfigMap/s/cdk8s-waves.shop')).length).toBeLessThan(100_000);

  await cluster.run(['apply', shop([configMap('s/new')]), '--prune']);
  expect(cluster.names('ConfigMap')).toEqual(['new']);
});

test('converges after a kill at any call, even if the next run has other files', async () => {
  const version = (n: number) => shop([stays, configMap(`s/early-${n}`)], [configMap(`s/late-${n}`)]);
  const [first, second, third] = [0, 1, 2].map(version);
  let kills = 0;
  for (let isOver = false; !isOver; kills++) {
    const cluster = await clusterWith(first);
    const { uid } = cluster.objects.get('Deployment/s/stays').metadata;
    isOver = await new Promise((ended) => {
      let calls = 0;
      const kubectl = (call: KubectlCall) =>
        calls++ < kills ? cluster.kubectl(call) : new Promise<never>(() => ended(false));
      // Nor does the dead run's heartbeat go on.
      const sleep = (_: number, signal?: AbortSignal) => once(signal!, 'abort').then(() => signal!.throwIfAborted());
      const clock = { now: cluster.clock.now, sleep };
      void cluster.run(['apply', second, '--prune'], { kubectl, clock }).then(() => ended(true));
    });

    expect(await cluster.run(['apply', third, '--prune'])).toMatchObject({ status: 0 });
    expect([cluster.names('ConfigMap'), cluster.objects.get('Deployment/s/stays').metadata.uid]).toEqual([
      ['early-2', 'late-2'],
      uid,
    ]);
  }
  expect(kills).toBeGreaterThan(15);
});

test('keeps an object that would take data along by a field which someone else has set', async () => {
  const cluster = await clusterWith(
    shop([stays, object('argoproj.io/v1alpha1', 'Application', 's/child', { spec: {} })]),
  );
  const prune = async () => (await cluster.run(['apply', shop([stays]), '--prune', '--dry-run'])).stdout;
  expect(await prune()).toContain('To prune:\n  Application/s/child');
  cluster.objects.get('Application/s/child').metadata.finalizers = ['resources-finalizer.argocd.argoproj.io'];
  expect(await prune()).toContain('Application/s/child: it holds data');
});
