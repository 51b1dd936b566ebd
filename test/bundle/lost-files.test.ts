import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, YamlOutputType } from 'cdk8s';
import { FakeCluster } from '../cli/apply/fake-cluster';
import { contentsOf, scratch } from '../support/charts';
import { command } from '../support/cli';
import { at, chartOf, configMap } from '../support/objects';

function written(waves: number[], yamlOutputType?: YamlOutputType) {
  const outdir = scratch();
  const app = new App({ outdir, yamlOutputType });
  chartOf(
    waves.map((wave) => at(wave, configMap(`of${wave + 10}`))),
    {},
    app,
  );
  app.synth();
  return { outdir, files: readdirSync(outdir).map((name) => join(outdir, name)) };
}

const WAVES = [-5, 0, 7];

test.each(WAVES)('check notices that the file of wave %i is lost', async (wave) => {
  const { outdir, files } = written(WAVES);
  rmSync(files[WAVES.indexOf(wave)]);
  expect(await command(['check', outdir])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`absent-wave: chart test has a wave ${wave}, but its file is missing`),
  });
});

test('an emptied file is a lost one', async () => {
  const { outdir, files } = written(WAVES);
  writeFileSync(files[1], '');
  expect((await command(['check', outdir])).stdout).toContain('absent-wave');
});

test('diff fails on a lost file, and split does not hide it', async () => {
  const { outdir, files } = written(WAVES);
  rmSync(files[1]);
  const damaged = contentsOf(outdir);
  const failed = { status: 1, stdout: expect.stringContaining('absent-wave') };

  expect(await command(['diff', written(WAVES).outdir, outdir])).toMatchObject(failed);
  expect((await command(['split', outdir, '--out', outdir])).stderr).toContain('absent-wave');
  expect(contentsOf(outdir)).toEqual(damaged);
});

test('check takes one file of several, as a commit hook gives it', async () => {
  expect((await command(['check', '--strict', written(WAVES).files[1]])).status).toBe(0);
});

test.each(Object.values(YamlOutputType).filter((type) => typeof type === 'number'))(
  'a whole folder of layout %s lacks nothing',
  async (layout) => {
    expect((await command(['check', '--strict', written(WAVES, layout).outdir])).status).toBe(0);
  },
);

test('a new wave changes no file but those of its neighbours', () => {
  const [before, after] = [
    [...WAVES, 9],
    [...WAVES, 3, 9],
  ].map((waves) => contentsOf(written(waves).outdir));
  expect(Object.keys(before).filter((name) => before[name] !== after[name])).toEqual([
    'test.1000.wave-0.k8s.yaml',
    'test.1007.wave-7.k8s.yaml',
  ]);
});

const LICENCE = '# Copyright The Authors\n#\n# SPDX-License-Identifier: Apache-2.0\n';
const edit = (file: string, change: (text: string) => string) =>
  writeFileSync(file, change(readFileSync(file, 'utf8')));
const withoutComments = (text: string) => text.replace(/^#.*\n/gm, '');

describe.each<[string, (files: string[]) => void, YamlOutputType?]>([
  ['has lost a file', (files) => rmSync(files[1])],
  [
    'has a file that is cut between two lines',
    (files) => edit(files[1], (text) => text.slice(0, text.indexOf('  annotations')) + '  name: a\n'),
  ],
  [
    'has a file that is cut after its header',
    (files) => edit(files[1], (text) => text.slice(0, text.indexOf('apiVersion'))),
  ],
  ['has a file whose comments were stripped', (files) => edit(files[1], withoutComments)],
  [
    'has an object above a header',
    (files) => edit(files[1], (text) => `${JSON.stringify(configMap('above'))}\n${text}`),
  ],
  ['has lost the file of the first object', (files) => rmSync(files[2]), YamlOutputType.FILE_PER_RESOURCE],
  ['has lost the file of a later object', (files) => rmSync(files[0]), YamlOutputType.FILE_PER_RESOURCE],
  ['is one file that is cut short', ([file]) => edit(file, (text) => text.slice(0, -25)), YamlOutputType.FILE_PER_APP],
])('a folder that %s', (_, damage, layout) => {
  test.each(['check', 'diff', 'explain', 'graph', 'split', 'apply', 'status', 'delete'])('fails %s', async (name) => {
    const { outdir, files } = written(WAVES, layout);
    const whole = written(WAVES, layout).outdir;
    const cluster = new FakeCluster();
    await cluster.run(['apply', whole]);
    damage(files);

    const waivers = ['--waive=absent-wave', '--waive=damaged-bundle'];
    const args = {
      check: [outdir, ...waivers],
      diff: [whole, outdir, ...waivers],
      explain: [outdir, 'ConfigMap/of10'],
      split: [outdir, '--out', scratch(), ...waivers],
      apply: [outdir, '--prune', ...waivers],
      delete: [outdir, '--yes'],
    }[name] ?? [outdir];
    const { status, stdout, stderr, changes } = await cluster.run([name, ...args]);

    expect({ status, changes }).toEqual({ status: 1, changes: [] });
    expect(stdout + stderr).toMatch(/error .*(absent-wave|damaged-bundle)/);
  });
});

test('diff passes the change that mends a damaged folder', async () => {
  const { outdir, files } = written(WAVES);
  rmSync(files[1]);
  expect((await command(['diff', outdir, written(WAVES).outdir])).status).toBe(0);
});

test('a bundle that is cut short on standard input is refused', async () => {
  const input = readFileSync(written(WAVES).files[0], 'utf8').replace(/# cdk8s-waves\/end\n/, '');
  expect(await command(['check', '-'], { input })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('cut short'),
  });
});

describe.each<[string, (text: string) => string]>([
  ['above its separator', (text) => LICENCE + text],
  ['below its separator', (text) => text.replace('---\n', `---\n${LICENCE}\n`)],
  [
    'in place of its separator, saved on Windows',
    (text) => `\ufeff${text.replace('---\n', LICENCE)}`.replaceAll('\n', '\r\n'),
  ],
])('a bundle with a licence %s', (_, change) => {
  function synth(outdir: string, wave: number) {
    const app = new App({ outdir });
    chartOf([at(wave, configMap('a'))], { cluster: 'production' }, app);
    app.synth();
  }
  function licensed(): string {
    const outdir = scratch();
    synth(outdir, 0);
    edit(join(outdir, readdirSync(outdir)[0]), change);
    return outdir;
  }

  test('is still kept from another cluster', async () => {
    expect(await new FakeCluster().run(['apply', licensed()])).toMatchObject({
      status: 1,
      changes: [],
      stderr: expect.stringContaining('wrong-cluster'),
    });
  });

  test('still goes once it is stale', () => {
    const outdir = licensed();
    synth(outdir, 1);
    expect(readdirSync(outdir)).toEqual(['test.1001.wave-1.k8s.yaml']);
  });
});
