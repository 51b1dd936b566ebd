import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ApiObject, App, AppProps, Chart, YamlOutputType } from 'cdk8s';
import { WaveChart, WaveEnvironment, Waves } from 'cdk8s-waves';
import { contentsOf, scratch } from '../support/charts';
import { command, ROOT } from '../support/cli';

let warn: jest.SpyInstance;
beforeEach(() => (warn = jest.spyOn(console, 'warn').mockImplementation(() => {})));
afterEach(() => jest.restoreAllMocks());

function fill(chart: Chart, value = 'a'): Chart {
  new ApiObject(chart, 'c', {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: chart.node.id },
    data: { value },
  });
  return chart;
}

function synth(outdir: string, charts: string[], props: AppProps = {}, more: (app: App) => unknown = () => 0): void {
  const app = new App({ outdir, ...props });
  for (const name of charts) fill(new WaveChart(app, name));
  more(app);
  app.synth();
}

const chartsIn = (folder: string) =>
  Object.values(contentsOf(folder))
    .flatMap((text) => /"chart":"(.*?)"/.exec(text)?.[1] ?? [])
    .sort();

describe.each([
  YamlOutputType.FILE_PER_CHART,
  YamlOutputType.FILE_PER_RESOURCE,
  YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE,
])('in layout %s', (yamlOutputType) => {
  test("Apps in one process keep each other's files, each time that they run", () => {
    const outdir = scratch();
    for (const charts of [['a'], ['b', 'c'], ['d'], ['a'], ['b', 'c']]) synth(outdir, charts, { yamlOutputType });
    expect(chartsIn(outdir)).toEqual(['a', 'b', 'c', 'd']);
    expect(warn).not.toHaveBeenCalled();
  });

  test("an app's own dropped charts go, and the other app's stay", () => {
    const outdir = scratch();
    for (const charts of [['a', 'c', 'e', 'g'], ['b', 'd'], ['e']]) synth(outdir, charts, { yamlOutputType });
    expect(chartsIn(outdir)).toEqual(['b', 'd', 'e']);
  });
});

test('two apps that have one chart name in common keep the rest', () => {
  const outdir = scratch();
  for (const own of ['a', 'b', 'b', 'a', 'a']) synth(outdir, ['common', own]);
  expect(chartsIn(outdir)).toEqual(['a', 'b', 'common']);
});

test('an app in a subfolder keeps its chart, though an app with environments has one of that name', () => {
  const outdir = scratch();
  const withEnvironment = () =>
    synth(outdir, [], {}, (app) =>
      fill(new WaveChart(new WaveEnvironment(app, 'live'), 'shop', { bundleName: 'shop' })),
    );
  withEnvironment();
  synth(join(outdir, 'other'), ['shop']);
  withEnvironment();
  expect(chartsIn(outdir)).toEqual(['shop', 'shop']);
});

test('splitting a shared folder again does not make one app of two', async () => {
  const outdir = scratch();
  synth(outdir, ['a', 'b']);
  synth(outdir, ['c', 'd']);
  expect((await command(['split', outdir, '--out', outdir])).status).toBe(0);
  synth(outdir, ['a']);
  expect(chartsIn(outdir)).toEqual(['a', 'c', 'd']);
});

test("a plain chart's file under another index stays, unless it is the same as the new one", () => {
  const outdir = scratch();
  const withPlain = (value: string, isNeeded: boolean) =>
    synth(outdir, ['shop'], {}, (app) => {
      const plain = fill(new Chart(app, 'plain', { disableResourceNameHashes: true }), value);
      if (isNeeded) app.node.findChild('shop').node.addDependency(plain);
    });
  const plainFiles = () => readdirSync(outdir).filter((name) => name.includes('plain')).length;
  withPlain('a', false);
  withPlain('a', true);
  expect([plainFiles(), warn.mock.calls]).toEqual([1, []]);
  withPlain('b', false);
  expect([plainFiles(), warn.mock.calls]).toEqual([2, [[expect.stringContaining('foreign-file')]]]);
});

test.each([true, false])(
  'a chart of an earlier release stays with a warning, unless that is waived: %s',
  (isWaived) => {
    const outdir = scratch();
    writeFileSync(
      join(outdir, 'old.1000.wave-0.k8s.yaml'),
      '# cdk8s-waves: {"format":2,"chart":"old","wave":0}\nkind: A\n',
    );
    synth(outdir, ['new'], {}, (app) => isWaived && Waves.of(app).waive('foreign-file', 'shared'));
    expect([chartsIn(outdir), warn.mock.calls.length]).toEqual([['new', 'old'], isWaived ? 0 : 1]);
  },
);

describe('in several processes', () => {
  /** One program, told by its arguments which charts to write. */
  function program(outdir: string): (...charts: string[]) => Promise<{ stderr: string }> {
    const file = join(scratch(), 'main.js');
    writeFileSync(
      file,
      `const { ApiObject, App } = require(${JSON.stringify(require.resolve('cdk8s'))});
      const { WaveChart } = require(${JSON.stringify(join(ROOT, '.tools', 'library.js'))});
      const app = new App({ outdir: ${JSON.stringify(outdir)} });
      for (const name of process.argv.slice(2))
        new ApiObject(new WaveChart(app, name), 'c', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
      app.synth();`,
    );
    return (...charts) => promisify(execFile)(process.execPath, [file, ...charts]);
  }

  test("another program's charts stay in silence, and are never replaced", async () => {
    const outdir = scratch();
    const [shop, blog] = [program(outdir), program(outdir)];
    await shop('base', 'shop');
    expect((await blog('blog')).stderr).toBe('');
    const before = contentsOf(outdir);

    await expect(blog('base', 'blog')).rejects.toThrow('output-in-the-way');
    expect(contentsOf(outdir)).toEqual(before);
  });

  test('apps that run at once keep all files', async () => {
    const outdir = scratch();
    const run = program(outdir);
    await Promise.all([run('a', 'b'), run('c'), run('d')]);
    expect(chartsIn(outdir)).toEqual(['a', 'b', 'c', 'd']);
  });

  test('a dropped chart goes in silence, and one that may have been renamed stays with a warning', async () => {
    const outdir = scratch();
    const run = program(outdir);
    await run('a', 'b');
    expect([(await run('a')).stderr, chartsIn(outdir)]).toEqual(['', ['a']]);

    expect((await run('c')).stderr).toMatch(/foreign-file: this run did not write a\.1000\.wave-0/);
    expect(chartsIn(outdir)).toEqual(['a', 'c']);
  });
});
