// npm run bench [-- --rounds N] [-- --only PATTERN] [-- --split FILE]
const { spawnSync } = require('node:child_process');
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { cpus, tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const { growth, stream, writeChanged } = require('./growth');
const { cli, cpuRatio, digest, inTurns, measure, medians, synth, VERSIONS } = require('./measure');
const { application } = require('./objects');
const { raceRepository } = require('./repository');
const { range } = require('./shapes');

const { values: options } = parseArgs({
  options: {
    rounds: { type: 'string', default: '7' },
    only: { type: 'string', default: '' },
    split: { type: 'string' },
  },
});
const only = new RegExp(options.only);
const work = mkdtempSync(join(tmpdir(), 'cdk8s-waves-bench-'));
const out = join(work, 'out');
const hasHelm = !spawnSync('helm', ['version']).error;

const ours = (form, input) => ({ 'cdk8s-waves': synth('waves', form, input, out) });
const stock = (form, input) => ({ 'stock cdk8s': synth('stock', form, input, out) });
const release = (form, input) => ({ 'last release': synth(VERSIONS.released.library, form, input, out) });
const releasedCli = VERSIONS.released.cli;
const helm = (objects) =>
  hasHelm ? { helm: ['helm', 'template', join(__dirname, 'helm-chart'), '--set', `objects=${objects}`] } : {};

function checkAgainstDiff() {
  const [before, some, all] = ['old', 'some', 'all'].map((name) => join(work, name));
  mkdirSync(before);
  writeFileSync(join(before, 'input.yaml'), stream(range(5000).flatMap(application)));
  writeChanged(before, some, 10);
  writeChanged(before, all, 1);
  return {
    check: cli('check', before),
    "the last release's check": releasedCli('check', before),
    'diff, every tenth image new': cli('diff', before, some),
    'diff, every image new': cli('diff', before, all),
  };
}

// Ratios are to the first contestant of each race. Unless `differ` is set, all must write the same objects.
const RACES = [
  ...[400, 4000, 20000].map((objects) => ({
    title: `${objects} raw objects`,
    contestants: () => ({
      ...ours('raw', objects),
      ...release('raw', objects),
      ...stock('raw', objects),
      ...helm(objects),
    }),
  })),
  ...[400, 20000].map((objects) => ({
    title: `${objects} cdk8s-plus objects`,
    rounds: objects > 400 ? 5 : undefined,
    contestants: () => ({ ...ours('plus', objects), ...release('plus', objects), ...stock('plus', objects) }),
  })),
  ...[
    ['2000 objects, 50 webhooks and 200 CRDs', 'extended', 2000],
    ['20000 objects, 50 webhooks and 200 CRDs', 'extended', 20000],
    ['20000 objects in 100 groups', 'groups', 20000],
    ['20000 objects in 100 chained groups', 'chained', 20000],
  ].map(([title, form, objects]) => ({
    title,
    contestants: () => ({ ...ours(form, objects), ...release(form, objects) }),
  })),
  {
    title: '20000 objects in 200 charts on one platform',
    // Release 0.1 plans chart by chart, so only in one chart does it do the same job.
    contestants: () => ({
      ...ours('teams', 20000),
      'last release, in one chart': synth(VERSIONS.released.library, 'teams-in-one', 20000, out),
      'last release, with addDependency': synth(VERSIONS.released.library, 'teams-declared', 20000, out),
    }),
  },
  { title: 'reading 20000 objects', differ: true, contestants: checkAgainstDiff },
  options.split && {
    title: `split ${basename(options.split)}`,
    contestants: () => ({
      'cdk8s-waves': cli('split', resolve(options.split), '--out', out),
      'last release': releasedCli('split', resolve(options.split), '--out', out),
      'Include and synth': synth('stock', 'include', resolve(options.split), out),
    }),
  },
].filter((race) => race && only.test(race.title));

function race({ title, contestants, differ, rounds = Infinity }) {
  const entries = Object.entries(contestants());
  const digests = new Map();
  const samples = inTurns(
    Math.min(rounds, Number(options.rounds)),
    entries.map(([name, command]) => () => {
      const sample = measure(command, out);
      if (!differ && !digests.has(name)) digests.set(name, digest(out));
      return sample;
    }),
  );
  if (new Set(digests.values()).size > 1)
    throw new Error(`${title}: the outputs differ\n${[...digests].map((entry) => entry.join(': ')).join('\n')}`);
  entries.forEach(([name], index) => {
    const { cpu, memory } = medians(samples[index]);
    const figures = [cpu.toFixed(2), cpuRatio(samples[index], samples[0]).toFixed(2), memory.toFixed(0)];
    console.log(`| ${index === 0 ? title : ''} | ${name} | ${figures.join(' | ')} |`);
  });
}

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, up to ${options.rounds} rounds`);
if (!hasHelm) console.log('Skipped: Helm and the repository, since helm is not on the PATH.');
if (!options.split) console.log('Skipped: split, which needs --split FILE.');
try {
  if (RACES.length > 0) console.log('\n| Work | Contestant | CPU s | Ratio | Peak MiB |\n|---|---|--:|--:|--:|');
  RACES.forEach(race);
  const worst = growth(only, Number(options.rounds), work, out);
  if (worst) console.log(`\nTen times the input costs at most ${worst.toFixed(1)} times as much.`);
  if (worst > 10) process.exitCode = 1;
  if (hasHelm && only.test('repository') && !raceRepository(work)) process.exitCode = 1;
} finally {
  rmSync(work, { recursive: true, force: true });
}
