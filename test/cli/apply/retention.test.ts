import { command } from '../../support/cli';
import { bundles, claim, configMap, crd, deployment, inWave, object, ordered, secret } from './objects';
import { clusterWith, shop } from './shop';

const web = deployment('s/web');

test.each([
  ['ExternalSecret db', { ownerReferences: [{ kind: 'ExternalSecret', name: 'db', controller: true }] }],
  ['Certificate db', { annotations: { 'cert-manager.io/certificate-name': 'db' } }],
])('a Secret that %s has taken over is not pruned', async (controller, metadata) => {
  const cluster = await clusterWith(shop([web, secret('s/db', {})]));
  Object.assign(cluster.objects.get('Secret/s/db').metadata, metadata);

  expect(await cluster.run(['apply', shop([web]), '--prune'])).toMatchObject({
    changes: ['apply web'],
    stdout: expect.stringContaining(`Secret/s/db: ${controller} manages it too`),
  });
});

test.each([
  ['an Issuer', object('cert-manager.io/v1', 'Issuer', 's/top')],
  ['a ConfigMap', configMap('s/top')],
])('%s that owns a claim through any chain of owners needs --delete-claims, and a waiver', async (_, top) => {
  const cluster = await clusterWith(shop([web, top]));
  cluster.add(object('acme.test/v1', 'Tenant', 's/middle'), `${top.kind}/s/top`);
  cluster.add(object('apps/v1', 'StatefulSet', 's/set'), 'Tenant/s/middle');
  cluster.add(claim('s/data'), 'StatefulSet/s/set');
  const prune = (...flags: string[]) => cluster.run(['apply', shop([web]), '--prune', ...flags]);

  expect((await prune()).stdout).toContain('claim data would go with it');
  expect(await prune('--delete-claims')).toMatchObject({ status: 1, changes: [] });
  expect((await prune('--delete-claims', `--waive=data-removed:${top.kind}/top`)).changes).toContain('delete top');
});

test('a CRD whose resources own a claim needs --delete-claims, wherever those come from', async () => {
  const folder = shop([crd('Bucket'), crd('Backup')]);
  const cluster = await clusterWith(folder);
  cluster.add(object('example.com/v1', 'Bucket', 's/db'));
  cluster.add(claim('s/data'), 'Bucket/s/db');

  expect((await cluster.run(['delete', folder, '--yes', '--delete-crds'])).changes).toEqual([
    'delete backups.example.com',
  ]);
});

test('delete keeps what Argo CD would ask about', async () => {
  const folder = shop([inWave(0, configMap('s/a'), { 'argocd.argoproj.io/sync-options': 'Delete=confirm' })]);

  expect((await (await clusterWith(folder)).run(['delete', folder, '--yes'])).changes).toEqual([]);
});

test('--prune --delete-claims does not say that a marked claim stays', async () => {
  const marked = inWave(0, claim('s/data'), { 'argocd.argoproj.io/sync-options': 'Prune=false' });
  const cluster = await clusterWith(shop([web, ordered({ slow: true }, marked)]));

  expect(await cluster.run(['apply', shop([web]), '--prune', '--delete-claims'])).toMatchObject({
    changes: [],
    stderr: expect.stringContaining('data-removed'),
  });
});

describe('what diff says of a marked object that leaves a bundle', () => {
  const NO_PRUNE = { 'argocd.argoproj.io/sync-options': 'Prune=false' };
  const KEEP = { 'helm.sh/resource-policy': 'keep' };
  const database = object('postgresql.cnpg.io/v1', 'Cluster', 's/data');
  const findingsOf = async (before: string, after: string) =>
    JSON.parse((await command(['diff', before, after, '--format=json'])).stdout).findings;

  test.each([
    ['a claim', NO_PRUNE, claim('s/data'), 'data-left-behind'],
    ['a claim', KEEP, claim('s/data'), 'data-removed'],
    ['a database', NO_PRUNE, database, 'data-left-behind'],
    ['a database', KEEP, database, 'data-removed'],
  ])('%s with %j stays only if both apply and Argo CD keep it', async (_, marks, body, id) => {
    const [before, after] = [shop([web, ordered({ slow: true }, inWave(0, body, marks))]), shop([web])];
    const cluster = await clusterWith(before);

    expect(await findingsOf(before, after)).toMatchObject([{ id }]);
    expect((await cluster.run(['apply', after, '--prune'])).changes).toEqual(['apply web']);
  });

  test.each([
    [NO_PRUNE, 'data-left-behind'],
    [KEEP, 'data-removed'],
  ])("a claim with %j in a chart for Argo CD alone goes by Argo CD's rule", async (marks, id) => {
    const [before, after] = [[web, inWave(0, claim('s/data'), marks)], [web]].map((objects) =>
      bundles({ chart: 'shop', wave: 0, argoCd: true, objects }),
    );

    expect(await findingsOf(before, after)).toMatchObject([{ id }]);
  });
});
