import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, YamlOutputType } from 'cdk8s';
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
  expect(await command(['check', '--strict', outdir])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`absent-wave: chart test has a wave ${wave}, but its file is missing`),
  });
});

test('an emptied file is a lost one', async () => {
  const { outdir, files } = written(WAVES);
  writeFileSync(files[1], '');
  expect((await command(['check', outdir])).stdout).toContain('absent-wave');
});

test('diff warns of a lost file, and split does not hide it', async () => {
  const { outdir, files } = written(WAVES);
  rmSync(files[1]);
  const damaged = contentsOf(outdir);
  const warned = { status: 1, stdout: expect.stringContaining('absent-wave') };

  expect(await command(['diff', written(WAVES).outdir, outdir, '--strict'])).toMatchObject(warned);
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
