import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Testing } from 'cdk8s';
import { crd } from '../checks/objects';
import { fileOf } from '../checks/support';
import { FakeCluster } from '../cli/apply/fake-cluster';
import { check, repositoryWith } from '../input/repository/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';
import { chartOf, object } from '../support/objects';

const WIDGETS = crd('Widget', {
  type: 'object',
  description: 'Prose.',
  properties: { size: { type: 'integer' }, description: { type: 'string', description: 'Prose.' } },
});
WIDGETS.spec.conversion = { strategy: 'Webhook', webhook: { clientConfig: { caBundle: 'Y2E=' } } };
const GADGETS = crd('Gadget', { type: 'string' });
const widget = (size: unknown) => object('example.com/v1', 'Widget', 'a', { spec: { size, description: 'mine' } });

async function save(crds: object[], file = join(scratch(), 'crds.yaml')) {
  const cluster = new FakeCluster();
  const kubectl: typeof cluster.kubectl = async (call) =>
    call.args.some((arg) => arg.startsWith('customresourcedefinitions'))
      ? { ok: true, stdout: JSON.stringify({ kind: 'List', items: crds }), stderr: '' }
      : cluster.kubectl(call);
  return { file, ...(await command(['crds', file], { kubectl })) };
}

test('the file has schemas alone, whatever order the cluster lists them in', async () => {
  const [one, other] = [await save([WIDGETS, GADGETS]), await save([GADGETS, WIDGETS])];
  expect(one).toMatchObject({ status: 0, stdout: expect.stringContaining('Saved 2 CRDs') });
  expect(readFileSync(one.file, 'utf8')).toBe(readFileSync(other.file, 'utf8'));
  expect(readFileSync(one.file, 'utf8')).not.toMatch(/Prose|caBundle/);
});

test('no other file is overwritten, and no saved one by a cluster with no CRDs', async () => {
  const manifests = fileOf([WIDGETS]);
  const { file } = await save([WIDGETS]);
  const before = [manifests, file].map((each) => readFileSync(each, 'utf8'));
  expect(await save([GADGETS], manifests)).toMatchObject({ status: 2, stderr: expect.stringContaining('exists') });
  expect(await save([], file)).toMatchObject({ status: 1, stderr: expect.stringContaining('no CRDs') });
  expect([manifests, file].map((each) => readFileSync(each, 'utf8'))).toEqual(before);
});

test.each<[string, (input: string) => string[]]>([
  ['check', (input) => ['check', input]],
  ['diff', (input) => ['diff', fileOf([widget(1)]), input]],
  ['split', (input) => ['split', input, '--out', scratch()]],
])('%s judges by it', async (_, argsFor) => {
  const { file } = await save([WIDGETS]);
  expect((await command([...argsFor(fileOf([widget(2)])), '--crds', file])).status).toBe(0);
  const { status, stdout, stderr } = await command([...argsFor(fileOf([widget('big')])), '--crds', file]);
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining('schema-violation')]);
});

test("a repository's settings name it, and it is not taken for manifests", async () => {
  const saved = readFileSync((await save([WIDGETS])).file);
  const files = { '.cdk8s-waves.yaml': 'crds: [crds.yaml]\n', 'crds.yaml': saved };
  expect(await check(repositoryWith({ ...files, 'a.yaml': [widget(1)] }), '--strict')).toMatchObject({ status: 0 });
  expect((await check(repositoryWith({ ...files, 'a.yaml': [widget('big')] }))).found).toEqual([
    'error schema-violation a.yaml',
  ]);
});

test('it is read in UTF-16 too, as PowerShell writes it', async () => {
  const saved = Buffer.from(`\ufeff${readFileSync((await save([WIDGETS])).file)}`, 'utf16le');
  const files = { '.cdk8s-waves.yaml': 'crds: [crds.yaml]\n', 'crds.yaml': saved, 'a.yaml': [widget('big')] };
  expect((await check(repositoryWith(files))).found).toEqual(['error schema-violation a.yaml']);
});

test('a synthesis judges by it, and writes the same', async () => {
  const { file: clusterCrds } = await save([WIDGETS]);
  expect(() => Testing.synth(chartOf([widget('big')], { clusterCrds }))).toThrow(/schema-violation: spec.size/);
  const operator = object('helm.cattle.io/v1', 'HelmChart', 'a', { spec: { chart: 'example-operator' } });
  const objects = [widget(1), operator];
  expect(Testing.synth(chartOf(objects, { clusterCrds }))).toEqual(Testing.synth(chartOf(objects)));
});

test('a file that is missing or damaged is reported', async () => {
  const file = join(scratch(), 'crds.yaml');
  expect(() => Testing.synth(chartOf([], { clusterCrds: file }))).toThrow(/clusterCrds, .*crds\.yaml/);
  writeFileSync(file, 'savedCrds:\n  widgets.example.com: {group: example.com}\n');
  expect((await command(['check', fileOf([widget(1)]), '--crds', file])).stdout).toContain('is damaged');
});
