import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Testing } from 'cdk8s';
import { HelmChartOptions, Manifests, ManifestSource, WaveChart, Waves } from 'cdk8s-waves';
import { scratch } from '../../support/charts';
import { configMap, fileWith, yamlOf } from './support';

// test/shared has the same with a real helm and a real repository.
jest.mock('node:child_process', () => ({ spawnSync: jest.fn() }));

const REMOTE = { repoUrl: 'https://charts.example.com', chart: 'shop', version: '1.2.3' };
let cache: string;

beforeEach(() => {
  process.env.CDK8S_WAVES_CACHE = cache = scratch();
  delete process.env.CDK8S_WAVES_HELM_CACHE;
  helmPrints((rendering) => [configMap(`rendering-${rendering}`)]);
});

/** A chart is rendered twice at a time for an install. An upgrade has no hooks. */
function helmPrints(objects: (rendering: number, run: number) => object[]): void {
  let runs = 0;
  jest.mocked(spawnSync).mockImplementation((helm, args: any): any => ({
    status: 0,
    stdout: args.includes('--is-upgrade')
      ? ''
      : args[0] === 'version'
        ? `version of ${helm}`
        : yamlOf(objects(Math.ceil(++runs / 2), runs)),
  }));
}

function rendering(options: Partial<HelmChartOptions> = {}, namespace = 'shop'): string {
  const chart = new WaveChart(Testing.app(), 'chart');
  Waves.of(chart).waive('generated-secret', 'the cache is on trial');
  new Manifests(chart, 'shop', { source: ManifestSource.fromHelmChart({ ...REMOTE, ...options }), namespace });
  return Testing.synth(chart)[0].metadata.name;
}

test('a remote chart is rendered again only when something that decides the result has changed', () => {
  const valuesFile = fileWith('replicas: 1');
  const variants: (() => string)[] = [
    () => rendering(),
    () => rendering({}, 'other'),
    () => rendering({ version: '1.2.4' }),
    () => rendering({ repoUrl: 'https://mirror.example.com' }),
    () => rendering({ values: { replicas: 2 } }),
    () => rendering({ values: { replicas: null } }),
    () => rendering({ kubeVersion: '1.33.0' }),
    () => rendering({ helmExecutable: 'helm4' }),
    () => rendering({ repoUrl: undefined, chart: 'oci://registry.example.com/shop' }),
    () => rendering({ valuesFiles: [valuesFile] }),
  ];
  const first = variants.map((render) => render());
  expect(new Set(first).size).toBe(variants.length);
  expect(variants.map((render) => render())).toEqual(first);

  writeFileSync(valuesFile, 'replicas: 3');
  expect(first).not.toContain(rendering({ valuesFiles: [valuesFile] }));
});

test.each<Partial<HelmChartOptions>>([
  { version: undefined },
  { version: '^1.2.3' },
  { version: '1.2' },
  { repoUrl: undefined, chart: 'alias/shop' },
  { valuesFiles: ['https://example.com/values.yaml'] },
  { cache: false },
])('nothing is kept with %j', (options) => {
  expect(rendering(options)).not.toBe(rendering(options));
  expect(readdirSync(cache)).toEqual([]);
});

test('the variable turns the cache off', () => {
  const kept = rendering();
  process.env.CDK8S_WAVES_HELM_CACHE = 'off';
  expect(rendering()).not.toBe(kept);
});

test('only its owner can read the cache, and a damaged entry is replaced', () => {
  rendering();
  const folder = join(cache, 'helm-charts');
  const file = join(folder, readdirSync(folder)[0]);
  if (process.platform !== 'win32')
    expect([folder, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  writeFileSync(file, '[{"body":');
  expect([rendering(), rendering()]).toEqual(['rendering-2', 'rendering-2']);
});

const secret = (password: string) => ({
  ...configMap('login'),
  kind: 'Secret',
  data: undefined,
  stringData: { password },
});

test.each<[string, (run: number) => object, Partial<HelmChartOptions>]>([
  ['a generated Secret', (run) => secret(`random-${run}`), {}],
  ['a Secret from the values', () => secret('given'), {}],
  ['a password in a ConfigMap', () => ({ ...configMap('login'), data: { password: 'given' } }), {}],
  ['anything else that is random', (run) => configMap(`test-${run}`), {}],
  ['a password among its values', () => configMap('login'), { values: { password: 'given' } }],
])('a rendering with %s is never kept', (_, object, options) => {
  helmPrints((_rendering, run) => [object(run)]);

  rendering(options);

  expect(readdirSync(cache)).toEqual([]);
});

test('the renderings that earlier releases kept are removed, and no other file', () => {
  const folder = join(cache, 'helm');
  mkdirSync(folder);
  writeFileSync(join(folder, 'a'.repeat(64)), JSON.stringify([{ body: secret('shared'), origin: {} }]));
  writeFileSync(join(folder, 'notes.txt'), 'mine');

  rendering();

  expect(readdirSync(folder)).toEqual(['notes.txt']);
});
