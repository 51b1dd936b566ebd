import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundles, configMap, deployment } from './objects';
import { clusterWith, shop } from './shop';

const version = (settings: string) => shop([configMap('s/stays'), configMap(`s/${settings}`)], [deployment('s/web')]);
const filesIn = (folder: string) => readdirSync(folder).map((name) => join(folder, name));

test('a wave that was emptied is pruned', async () => {
  const cluster = await clusterWith(version('old'));
  const { changes } = await cluster.run(['apply', shop([configMap('s/stays'), configMap('s/old')]), '--prune']);
  expect(changes.at(-1)).toBe('delete web');
});

test('objects that moved into a file that is lost are kept', async () => {
  const cluster = await clusterWith(shop([configMap('s/stays'), configMap('s/also'), configMap('s/moves')]));
  const next = shop([configMap('s/stays'), configMap('s/also')], [configMap('s/moves')]);
  rmSync(filesIn(next)[1]);

  expect(await cluster.run(['apply', next, '--strict'])).toMatchObject({ status: 1, changes: [] });
  expect((await cluster.run(['apply', next, '--prune'])).stderr).toContain('absent-wave: chart shop has a wave 1');
  expect(cluster.names('ConfigMap')).toContain('moves');
});

test('in format 1, a wave with no file stops --prune, until that is accepted', async () => {
  const cluster = await clusterWith(version('old'));
  const shorter = bundles({ chart: 'shop', wave: 0, format: 1, objects: [configMap('s/stays')] });

  expect(await cluster.run(['apply', shorter, '--prune'])).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringContaining('absent-wave: chart shop has no file for wave 1, which had Deployment/s/web'),
  });

  const accepted = await cluster.run(['apply', shorter, '--prune', '--waive=absent-wave:Deployment/s/web']);
  expect(accepted.changes).toEqual(['apply stays', 'delete web', 'delete old']);
});

test.each([0, 1])('a new version that lacks the file of wave %i loses nothing', async (wave) => {
  const cluster = await clusterWith(version('old'));
  const damaged = version('new');
  rmSync(filesIn(damaged)[wave]);

  const { changes, stdout, stderr } = await cluster.run(['apply', damaged, '--prune']);

  expect(changes.join()).not.toContain('delete');
  expect(stdout + stderr).toMatch(/absent-wave/);
});

test('a wave whose objects have moved to another holds nothing back', async () => {
  const cluster = await clusterWith(version('old'));

  await cluster.run(['apply', shop([configMap('s/stays'), deployment('s/web')]), '--prune']);

  expect(cluster.names('ConfigMap')).toEqual(['stays']);
});

test('--prune refuses a folder in which a bundle has been emptied', async () => {
  const folder = version('old');
  const cluster = await clusterWith(folder);
  writeFileSync(filesIn(folder)[1], '');

  expect(await cluster.run(['apply', folder, '--prune'])).toMatchObject({ status: 1, changes: [] });
});

test('one file of a layout with a file for each object is not taken for the whole chart', async () => {
  const folder = shop([configMap('s/a')], [deployment('s/web')]);
  const files = ['ConfigMap.a', 'Deployment.web'].map((name) => join(folder, `${name}.k8s.yaml`));
  filesIn(folder).forEach((file, position) => renameSync(file, files[position]));
  const cluster = await clusterWith(folder);

  expect(await cluster.run(['apply', files[0], '--prune'])).toMatchObject({ status: 2, changes: [] });
  expect((await cluster.run(['delete', files[0], '--yes'])).changes).toEqual(['delete a']);
});
