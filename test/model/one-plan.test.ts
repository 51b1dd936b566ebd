// What explain and graph show is what split writes.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { WaveChart, WaveEnvironment } from 'cdk8s-waves';
import { fileOf } from '../checks/support';
import { run } from '../cli/apply/fake-cluster';
import { application, check, json, repositoryWith } from '../input/repository/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import {
  add,
  annotated,
  at,
  job,
  certificate,
  configMap,
  deployment,
  ingress,
  issuer,
  namespace,
  readsConfig,
  service,
  widget,
  widgetCrd,
} from '../support/objects';

async function split(...args: string[]): Promise<string> {
  const out = scratch();
  const { status, stderr } = await command(['split', ...args, '--out', out]);
  expect({ status, stderr: status === 0 ? '' : stderr }).toEqual({ status: 0, stderr: '' });
  return out;
}

async function wavesOf(object: string, ...paths: string[]): Promise<string[]> {
  return (await command(['explain', ...paths, object])).stdout.match(/(?<=is in wave )-?\d+/g)!;
}

test('a loose file joins the bundles beside it', async () => {
  const input = [await split(fileOf([issuer('ca')])), fileOf([certificate('tls', 'ca')])];
  expect((await command(['explain', ...input, 'Certificate/tls'])).stdout).toContain('waits for Issuer/ns/ca');
  expect(await wavesOf('Certificate/tls', ...input)).toEqual(await wavesOf('Certificate/tls', await split(...input)));
});

test('charts of one name that repeat an object stay in folders of their own', async () => {
  const folders = [await split(fileOf([deployment('web')])), await split(fileOf([deployment('web'), configMap('a')]))];
  expect(await wavesOf('Deployment/web', ...folders)).toHaveLength(2);
  expect(readdirSync(await split(...folders))).toHaveLength(2);
});

test('environments keep the waves that they have from the charts outside them', async () => {
  const app = new App({ outdir: scratch() });
  add(new WaveChart(app, 'base'), issuer('ca'));
  for (const name of ['staging', 'production'])
    add(new WaveChart(new WaveEnvironment(app, name), 'shop'), certificate('tls', 'ca'));
  app.synth();
  // This makes it a repository, whose folders are read one by one.
  writeFileSync(join(app.outdir, '.git'), '');
  const waves = await wavesOf('Certificate/tls', app.outdir);
  expect((await command(['explain', app.outdir, 'Certificate/tls'])).stdout).toContain('Issuer/ns/ca');
  expect(await wavesOf('Certificate/tls', await split(app.outdir))).toEqual(waves);
});

test('the Applications of one cluster see each other in split, as in check', async () => {
  const route = ingress('web', { defaultBackend: { service: { name: 'web', port: { number: 81 } } } });
  const root = repositoryWith({
    'apps/a.yaml': [application('base', 'base'), application('shop', 'shop')],
    'base/a.yaml': [service('web', { ports: [{ port: 80 }] })],
    'shop/a.yaml': [route],
  });
  expect((await check(root)).found).toEqual(['warning missing-service-port shop/a.yaml']);
  const out = scratch();
  expect((await command(['split', root, '--name', 'all', '--out', out])).stderr).toContain('missing-service-port');
  for (const folder of ['base', 'shop']) {
    const [file, ...others] = readdirSync(join(out, folder));
    expect([file, others]).toEqual([expect.stringMatching(/^all\./), []]);
    expect(readFileSync(join(out, folder, file), 'utf8')).toMatch(/"chart":"all"(?!.*"destination")/);
  }
});

test('a placeholder in a repository is only a warning, in split as in check', async () => {
  const route = ingress('web', { rules: [{ host: 'web.${DOMAIN}' }] });
  const root = repositoryWith({ 'shop/a.yaml': [route] });
  expect((await check(root)).found).toEqual(['warning invalid-host shop/a.yaml']);
  const { status, stderr } = await command(['split', root, '--out', scratch()]);
  expect([status, stderr]).toEqual([0, expect.stringContaining('invalid-host')]);
});

test("split judges by the cluster's CRDs of the settings file, and writes none of them", async () => {
  const schema = {
    openAPIV3Schema: {
      type: 'object',
      properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
    },
  };
  const crd = widgetCrd({ versions: [{ name: 'v1', served: true, storage: true, schema }] });
  const withSize = (size: unknown) =>
    repositoryWith({
      '.cdk8s-waves.yaml': 'crds: [.cluster/crds.yaml]\n',
      '.cluster/crds.yaml': [crd],
      'shop/a.yaml': [{ ...widget('a'), spec: { size } }],
    });
  expect((await command(['split', withSize('big'), '--out', scratch()])).stderr).toContain('schema-violation');
  expect(readdirSync(await split(withSize(1)))).toHaveLength(1);
});

function folderWith(files: Record<string, object[]>): string {
  const root = scratch();
  for (const [folder, objects] of Object.entries(files)) {
    mkdirSync(join(root, folder));
    writeFileSync(join(root, folder, 'a.yaml'), objects.map(json).join('\n---\n'));
  }
  return root;
}

test('the environments of a plain folder are apart in every command, and folders that are named are not', async () => {
  const root = folderWith({ staging: [configMap('a', { a: '1' })], production: [configMap('a', { a: '2' })] });
  expect((await command(['check', root, '--strict'])).status).toBe(0);
  expect(readdirSync(await split(root))).toEqual(['production', 'staging']);
  expect(await run(['apply', root])).toMatchObject({
    status: 1,
    changes: [],
    stderr: expect.stringMatching(/production.*staging.*different clusters/),
  });
  expect((await command(['check', join(root, 'staging'), join(root, 'production')])).stdout).toContain(
    'duplicate-object',
  );
});

test('folders that repeat only a Namespace go to one cluster', async () => {
  const root = folderWith({ base: [namespace('ns'), issuer('ca')], shop: [namespace('ns'), certificate('tls', 'ca')] });
  expect(await run(['apply', root, '--dry-run'])).toMatchObject({ status: 0 });
  // Each is a unit, in a repository or not.
  for (const isRepository of [false, true]) {
    if (isRepository) writeFileSync(join(root, '.git'), '');
    expect(await command(['check', root])).toMatchObject({ status: 0 });
    expect((await command(['explain', root, 'Certificate/tls'])).stdout).toMatch(
      /needs these others:\n {2}base.*Issuer\/ns\/ca/,
    );
  }
});

test('explain keeps a hook where the bundles have it', async () => {
  const hook = annotated(job('clean'), { 'helm.sh/hook': 'pre-delete' });
  expect(await wavesOf('Job/clean', await split(fileOf([hook, configMap('a')]), '--argo-cd-only'))).toHaveLength(1);
});

test.each([
  [1, 'warning'],
  [2, 'error'],
])('in a repository, a repeat of wave 1 in wave %i is a %s', async (wave, severity) => {
  const { found } = await check(repositoryWith({ 'shop/a.yaml': [at(1, configMap('a')), at(wave, configMap('a'))] }));
  expect(found).toEqual([`${severity} duplicate-object shop/a.yaml`]);
});

test('a hook of the same name does not hide two rival definitions from apply', async () => {
  const hook = annotated(configMap('a'), { 'helm.sh/hook': 'pre-install' });
  const input = fileOf([configMap('a', { a: '1' }), hook, configMap('a', { a: '2' })]);
  expect(await run(['apply', input])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('rival-definitions'),
  });
});

test('output folders with charts of one name stay apart, for explain as for check', async () => {
  const out = scratch();
  await command(['split', fileOf([at(5, configMap('a'))]), '--out', join(out, 'one')]);
  await command(['split', fileOf([at(1, deployment('web', readsConfig('a')))]), '--out', join(out, 'two')]);
  expect(await command(['check', out])).toMatchObject({ status: 0 });
  expect(await command(['explain', out, 'Deployment/web'])).toMatchObject({ status: 0 });
});

test('an object that moves to a folder which no Application deploys has left the cluster', async () => {
  const web = deployment('web', readsConfig('a'));
  const apps = { 'apps/a.yaml': [application('web', 'web')] };
  const before = repositoryWith({ ...apps, 'web/a.yaml': [web, configMap('a')] });
  const after = repositoryWith({ ...apps, 'web/a.yaml': [web], 'draft/b.yaml': [configMap('a')] });
  expect((await command(['diff', before, after])).stdout).toContain('removed-but-used');
});
