import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App } from 'cdk8s';
import { Manifests, ManifestSource, WaveChart, WaveChartProps, Waves } from 'cdk8s-waves';
import {
  configMap,
  crd,
  filesIn,
  filesOfNoApp,
  fileWith,
  folderWith,
  object,
  workload,
  yamlOf,
} from '../input/files/support';
import { scratch } from '../support/charts';
import { command } from '../support/cli';

const hook = (name: string, type: string) =>
  workload('Job', name, { restartPolicy: 'Never' }, { annotations: { 'helm.sh/hook': type } });

const INSTALL = [
  object('example.com/v1', 'Widget', 'w', { spec: { mode: '0644', nothing: null, text: 'a\nb\n' } }),
  crd('Widget'),
  workload('Deployment', 'web'),
  object('v1', 'Service', 'web', { spec: { type: 'LoadBalancer', ports: [{ port: 80 }] } }),
  hook('migrate', 'pre-install,pre-upgrade'),
  hook('uninstall', 'pre-delete'),
];

async function split(args: string[], out = scratch(), input?: string) {
  const result = await command(['split', ...args, '--out', out], { input });
  return { ...result, out, files: existsSync(out) ? filesIn(out) : {} };
}

beforeEach(() => jest.spyOn(console, 'warn').mockImplementation(() => undefined));
afterEach(() => jest.restoreAllMocks());

test.each<[string[], WaveChartProps, string | undefined]>([
  [[], {}, undefined],
  [['--namespace', 'shop'], {}, 'shop'],
  [['-n', 'shop'], { namespace: 'shop' }, undefined],
  [['--argo-cd-only'], { argoCdOnly: true }, undefined],
])(
  'with %j it writes the bytes of a chart with %j, and splitting those changes nothing',
  async (args, props, namespace) => {
    const [file, app] = [fileWith(INSTALL), new App({ outdir: scratch() })];
    new Manifests(new WaveChart(app, 'edge', props), 'input', { source: ManifestSource.fromPath(file), namespace });
    app.synth();
    const expected = filesOfNoApp(app.outdir);

    const { status, out, files } = await split([file, '--name', 'edge', ...args]);

    expect(status).toBe(0);
    expect(Object.keys(files).length).toBeGreaterThan(2);
    expect(files).toEqual(expected);
    expect((await split([out])).files).toEqual(expected);
    expect(await split([out], out)).toMatchObject({ status: 0, files: expected });
  },
);

test('charts keep their names, order, endings and declared reasons', async () => {
  const app = new App({ outdir: scratch(), outputFileExtension: '.yaml' });
  const [apps, base] = [new WaveChart(app, 'apps'), new WaveChart(app, 'base')];
  apps.addDependency(base);
  new Manifests(base, 'crds', { source: ManifestSource.fromPath(fileWith([crd('Widget')])) });
  const own = new Manifests(apps, 'own', {
    source: ManifestSource.fromPath(fileWith([INSTALL[0], configMap('c'), hook('uninstall', 'pre-delete')])),
  });
  Waves.of(own.find('ConfigMap', 'c')).waitFor(own.find('Widget', 'w'), { reason: 'we say so' });
  app.synth();

  const { files } = await split([app.outdir]);

  expect(files).toEqual(filesIn(app.outdir));
  expect(files['0001-apps.1001.wave-1.yaml']).toContain('we say so');
});

test('hooks that were set aside follow bundles that are named one by one', async () => {
  const { out, files } = await split([fileWith(INSTALL)]);
  const waves = Object.keys(files)
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => join(out, name));

  expect(files['manifests.hooks.yaml.skip']).toContain('name: uninstall');
  expect((await split(waves)).files).toEqual(files);
  expect((await split(waves, out)).files).toEqual(files);
});

test('splitting only some bundles in place is refused, since the others would go', async () => {
  const { out, files } = await split([fileWith(INSTALL)]);

  expect(await split([join(out, 'manifests.1000.wave-0.k8s.yaml')], out)).toMatchObject({
    status: 1,
    files,
    stderr: expect.stringContaining('partial-input'),
  });
});

test('a further file joins the one chart in the input', async () => {
  const { out } = await split([fileWith([crd('Widget')]), '--name', 'edge']);

  expect(Object.keys((await split([out, fileWith([INSTALL[0]])], out)).files)).toEqual([
    'edge.0900.wave-minus-100.k8s.yaml',
    'edge.1000.wave-0.k8s.yaml',
  ]);
});

test('standard input gives what the file gives', async () => {
  expect(await split(['-'], scratch(), yamlOf(INSTALL))).toMatchObject({
    status: 0,
    files: (await split([fileWith(INSTALL)])).files,
  });
});

test('its own stale bundles go, and those of another name and other files stay', async () => {
  const { out } = await split([fileWith(INSTALL), '--name', 'one']);
  await split([fileWith([configMap('b')]), '--name', 'two'], out);
  writeFileSync(join(out, 'one.1005.wave-5.k8s.yaml'), yamlOf([configMap('by-hand')]));

  expect(Object.keys((await split([fileWith([configMap('a')]), '--name', 'one'], out)).files)).toEqual([
    'one.1000.wave-0.k8s.yaml',
    'one.1005.wave-5.k8s.yaml',
    'two.1000.wave-0.k8s.yaml',
  ]);
});

test('an output folder inside the input is not read, skipped files are named, and an input left among the bundles is pointed out', async () => {
  const folder = folderWith({ 'a.yaml': [configMap('a')], 'values.yaml': 'replicas: 1\n' });
  const first = await split([folder], join(folder, 'dist'));

  expect(first.stderr).toMatch(/^skipped .*values.yaml: it holds no Kubernetes object\n$/);
  expect(await split([folder], first.out)).toMatchObject({ status: 0, files: first.files });
  expect(await command(['split', join(folder, 'a.yaml'), '--out', folder])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('input-in-output'),
  });
});

test.each([
  ['broken YAML', `${yamlOf(INSTALL)}---\na: [\n`, 'input.yaml:14] invalid-yaml'],
  ['a duplicate', yamlOf([configMap('a'), configMap('a')]), 'input.yaml:4] duplicate-object'],
  ['no object', '# nothing\n', 'no-objects'],
  [
    'a header with a path for a name',
    `---\n# cdk8s-waves: {"format":1,"chart":"../x"}\n${JSON.stringify(configMap('a'))}\n`,
    'invalid-name',
  ],
])('%s fails with no stack trace, and nothing is written', async (_, yaml, message) => {
  const { out, files } = await split([fileWith(INSTALL)]);

  const result = await split([fileWith(yaml)], out);

  expect(result).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining(message), files });
  expect(result.stderr).not.toMatch(/^\s+at /m);
  expect(existsSync((await split([fileWith(yaml)], join(scratch(), 'new'))).out)).toBe(false);
});

test.each([
  [['split', 'a.yaml']],
  [['split', '--out', 'x']],
  [['split', 'a.yaml', '--out', 'x', '--name', 'A b']],
  [['split', 'a.yaml', '--out', 'x', '-n', 'A']],
  [['split', 'a.yaml', '--out', 'x', '--helm-version', '1']],
  [['explain', 'dist']],
  [['explain', 'dist', 'web']],
  [['graph']],
])('%j is wrong usage', async (args) => {
  expect(await command(args)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('--help'),
  });
});

test.each(['split', 'explain', 'graph'])('%s --help has examples', async (name) => {
  expect(await command([name, '--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`Examples:\n  cdk8s-waves ${name} `),
  });
});
