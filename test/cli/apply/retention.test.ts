import { command } from '../../support/cli';
import { bundles, claim, configMap, crd, deployment, inWave, object, ordered, secret } from './objects';
import { clusterWith, shop } from './shop';

const web = deployment('s/web');
const ownedBy = (name: string, owner: object) => ({ metadata: { name, uid: name, ownerReferences: [owner] } });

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

test('a custom resource that owns a claim through a StatefulSet needs --claims', async () => {
  const cluster = await clusterWith(shop([web, object('cert-manager.io/v1', 'Issuer', 's/db')]));
  cluster.scenario.lists = {
    persistentvolumeclaims: [ownedBy('data', { kind: 'StatefulSet', uid: 'set' })],
    'statefulsets.apps': [ownedBy('set', { uid: cluster.objects.get('Issuer/s/db').metadata.uid })],
  };

  expect((await cluster.run(['apply', shop([web]), '--prune'])).stdout).toContain('claim data would go with it');
  expect((await cluster.run(['apply', shop([web]), '--prune', '--claims'])).changes).toContain('delete db');
});

test('a CRD whose resources own a claim needs --claims, wherever those come from', async () => {
  const folder = shop([crd('Database'), crd('Backup')]);
  const cluster = await clusterWith(folder);
  const owner = { apiVersion: 'example.com/v1', kind: 'Database', uid: 'db' };
  cluster.scenario.lists = { persistentvolumeclaims: [ownedBy('data', owner)] };

  expect((await cluster.run(['delete', folder, '--yes', '--crds'])).changes).toEqual(['delete backups.example.com']);
});

test('delete keeps what Argo CD would ask about', async () => {
  const folder = shop([inWave(0, configMap('s/a'), { 'argocd.argoproj.io/sync-options': 'Delete=confirm' })]);

  expect((await (await clusterWith(folder)).run(['delete', folder, '--yes'])).changes).toEqual([]);
});

test('--prune --claims does not say that a marked claim stays', async () => {
  const marked = inWave(0, claim('s/data'), { 'argocd.argoproj.io/sync-options': 'Prune=false' });
  const cluster = await clusterWith(shop([web, ordered({ slow: true }, marked)]));
  const fieldsV1 = { 'f:metadata': { 'f:annotations': {} } };
  Object.assign(cluster.objects.get('PersistentVolumeClaim/s/data').metadata.managedFields[0], { fieldsV1 });

  expect(await cluster.run(['apply', shop([web]), '--prune', '--claims'])).toMatchObject({
    changes: ['apply web', 'delete data'],
    stderr: expect.stringContaining('data-removed'),
  });
});

describe('what diff says of a marked object that leaves a bundle', () => {
  const NO_PRUNE = { 'argocd.argoproj.io/sync-options': 'Prune=false' };
  const KEEP = { 'helm.sh/resource-policy': 'keep' };
  const database = object('cert-manager.io/v1', 'Issuer', 's/data', { spec: { storage: '1Gi' } });
  const findingsOf = async (before: string, after: string) =>
    JSON.parse((await command(['diff', before, after, '--format=json'])).stdout).findings;

  test.each([
    ['a claim', NO_PRUNE, claim('s/data'), 'data-removed', 'Argo CD keeps it', true],
    ['a claim', KEEP, claim('s/data'), 'data-removed', 'pruning it deletes', true],
    ['a database', NO_PRUNE, database, 'data-left-behind', 'it is marked Prune=false', false],
    ['a database', KEEP, database, 'data-removed', 'but Argo CD does not', false],
  ])('%s with %j stays only if both apply and Argo CD keep it', async (_, marks, body, id, cause, isDeleted) => {
    const [before, after] = [shop([web, ordered({ slow: true }, inWave(0, body, marks))]), shop([web])];
    const cluster = await clusterWith(before);

    expect(await findingsOf(before, after)).toMatchObject([{ id, cause: expect.stringContaining(cause) }]);
    const { changes } = await cluster.run(['apply', after, '--prune', '--claims']);
    expect(changes.includes('delete data')).toBe(isDeleted);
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
