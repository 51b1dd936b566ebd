import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FakeCluster, run } from './fake-cluster';
import { bundles, claim, configMap, crd, deployment, handWritten, inWave, namespace, object } from './objects';

const INSTALLED = { installed: true };
const charts = () =>
  bundles(
    { chart: 'base', wave: -1, objects: [namespace('shop'), namespace('kube-system'), crd('Basket')] },
    { chart: 'base', wave: 0, objects: [configMap('shop/a'), claim('shop/data'), configMap('shop/b')] },
    { chart: 'base', wave: 1, objects: [deployment('shop/web')] },
    { chart: 'apps', wave: 0, after: ['base'], objects: [configMap('shop/app')] },
  );

test('goes in reverse, each wave gone before the next, and keeps claims, CRDs and namespaces', async () => {
  const { status, stdout, trace } = await run(['delete', charts(), '--yes'], INSTALLED);

  expect(trace).toEqual(['delete app', 'get app', 'delete web', 'get web', 'delete b a', 'get b a']);
  expect(stdout).toContain('PersistentVolumeClaim/shop/data: pass --delete-claims to delete it');
  expect(status).toBe(0);
});

test("deletes those on request, and says what goes with them, but never Kubernetes' own namespaces", async () => {
  const { changes, stdout } = await run(
    ['delete', charts(), '--yes', '--delete-claims', '--delete-crds', '--delete-namespaces'],
    INSTALLED,
  );

  expect(changes.slice(-2)).toEqual(['delete b data a', 'delete baskets.example.com shop']);
  expect(stdout).toContain(
    'accepted data-removed: deleting Namespace/shop deletes everything in it. Accepted by --delete-',
  );
});

test('keeps a namespace that a chart which was not picked still uses', async () => {
  const { stdout, changes } = await run(
    ['delete', charts(), '--yes', '--chart=base', '--delete-claims', '--delete-namespaces'],
    INSTALLED,
  );

  expect(stdout).toContain('Namespace/shop: ConfigMap/shop/app would go with it');
  expect(changes).toEqual(['delete web', 'delete b data a']);
});

test('keeps an object that a chart which was not picked defines too, until both are picked', async () => {
  const folder = bundles(
    { chart: 'one', wave: 0, objects: [configMap('shop/own'), configMap('shop/shared')] },
    { chart: 'two', wave: 0, objects: [configMap('shop/shared'), configMap('other/own')] },
  );
  const { stdout, stderr, changes } = await run(['delete', folder, '--yes', '--chart=one'], INSTALLED);

  expect(changes).toEqual(['delete own']);
  expect(stdout).toContain('ConfigMap/shop/shared: chart two defines it too');
  expect(stderr).toBe('');
  expect((await run(['delete', folder, '--yes', '--chart=one', '--chart=two'], INSTALLED)).changes).toEqual([
    'delete own',
    'delete shared own',
  ]);
});

test('warns, before it changes anything, of a chart that depends on the picked one', async () => {
  const warningsFor = async (...flags: string[]) =>
    (await run(['delete', charts(), '--dry-run', ...flags], INSTALLED)).stderr;

  expect(await warningsFor('--chart=base')).toContain('chart apps depends on chart base and is not being deleted');
  expect(await warningsFor('--chart=apps')).toBe('');
  expect(await warningsFor()).toBe('');
});

test('keeps what asks Argo CD or Helm to keep it', async () => {
  const folder = handWritten(
    inWave(0, configMap('a'), { 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' }),
    inWave(0, configMap('b'), { 'helm.sh/resource-policy': 'keep' }),
    configMap('c'),
  );

  expect((await run(['delete', folder, '--yes'], INSTALLED)).changes).toEqual(['delete c']);
});

test('has nothing to do for objects that are gone, or whose kind is', async () => {
  expect(
    await run(['delete', handWritten(configMap('a'), object('example.com/v1', 'Gone', 'b')), '--yes']),
  ).toMatchObject({
    status: 0,
    changes: [],
    stdout: expect.stringContaining('There is nothing to delete'),
  });
});

test('stops at a refusal', async () => {
  const failures = [{ verb: 'delete', name: 'web', stderr: 'Error from server (Forbidden): no' }];

  expect(await run(['delete', charts(), '--yes'], { ...INSTALLED, failures })).toMatchObject({
    status: 1,
    changes: ['delete app', 'delete web'],
  });
});

test.each([
  ['yes', 0, ['delete a']],
  ['', 1, []],
])('asks on a terminal, and takes the answer %j', async (answer, status, changes) => {
  const ask = jest.fn(async () => answer);

  expect(await run(['delete', handWritten(configMap('a'))], INSTALLED, { ask })).toMatchObject({ status, changes });
  expect(ask).toHaveBeenCalledWith('Delete 1 object from current (https://fake.invalid)? [y/N] ');
});

test('with no terminal, needs --yes or --dry-run', async () => {
  expect(await run(['delete', charts()], INSTALLED, { input: 'yes\n' })).toMatchObject({ status: 2, calls: [] });
  expect(await run(['delete', charts(), '--dry-run'], INSTALLED)).toMatchObject({ status: 0, changes: [] });
});

test('files that are not bundles depend on the charts before them, as they do for apply', async () => {
  const folder = charts();
  writeFileSync(join(folder, 'loose.yaml'), JSON.stringify(configMap('shop/loose')));
  const { stderr } = await run(['delete', folder, '--dry-run', '--chart=apps'], INSTALLED);
  expect(stderr).toContain('chart-still-needed: a file outside the charts depends on chart apps');
});

test('warns of a reference that it breaks, as diff does, also where that orders no chart', async () => {
  const route = object('networking.k8s.io/v1', 'Ingress', 'shop/web', { spec: { tls: [{ secretName: 'tls' }] } });
  const folder = bundles(
    { chart: 'keys', wave: 0, objects: [object('v1', 'Secret', 'shop/tls')] },
    { chart: 'shop', wave: 0, objects: [route] },
  );
  const { stderr } = await run(['delete', folder, '--dry-run', '--chart=keys'], INSTALLED);
  expect(stderr).toContain('removed-but-used: Ingress/shop/web still needs Secret/shop/tls');
  expect(stderr).not.toContain('chart-still-needed');
});

describe('a policy of a mesh that goes', () => {
  const withPolicyFor = (app: string) =>
    bundles(
      { chart: 'shop', wave: 0, objects: [deployment('shop/web')] },
      {
        chart: 'guards',
        wave: 0,
        objects: [
          object('security.istio.io/v1', 'AuthorizationPolicy', 'shop/closed', {
            spec: { selector: { matchLabels: { app } } },
          }),
        ],
      },
    );
  async function deleting(app: string, ...flags: string[]) {
    const cluster = new FakeCluster({ kinds: ['security.istio.io/v1 true AuthorizationPolicy'] });
    const folder = withPolicyFor(app);
    expect((await cluster.run(['apply', folder])).status).toBe(0);
    return cluster.run(['delete', folder, '--yes', ...flags]);
  }

  test('stops the run if it guards what stays', async () => {
    const { status, changes, stdout, stderr } = await deleting('web', '--chart=guards');

    expect({ status, changes }).toEqual({ status: 1, changes: [] });
    expect(stdout + stderr).toContain('guard-removed: AuthorizationPolicy/shop/closed');
  });

  test('but not if it guards other pods, or goes with them', async () => {
    expect(await deleting('other', '--chart=guards')).toMatchObject({ status: 0, changes: ['delete closed'] });
    expect((await deleting('web')).status).toBe(0);
  });
});
