// npm run bench [-- --rounds N] [-- --only PATTERN] [-- --split FILE]
const { spawnSync } = require('node:child_process');
const { mkdtempSync, rmSync } = require('node:fs');
const { cpus, tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const { digest, measure } = require('./measure');

const { values: options } = parseArgs({
  options: {
    rounds: { type: 'string', default: '5' },
    only: { type: 'string', default: '' },
    split: { type: 'string' },
  },
});
const folder = mkdtempSync(join(tmpdir(), 'cdk8s-waves-bench-'));
const out = join(folder, 'out');
const hasHelm = !spawnSync('helm', ['version']).error;

const synth = (tool, form, input) => [process.execPath, join(__dirname, 'synth.js'), tool, form, String(input), out];
const helm = (objects) =>
  hasHelm ? { helm: ['helm', 'template', join(__dirname, 'helm-chart'), '--set', `objects=${objects}`] } : {};

// Ratios are to the first contestant of each race. Unless `differ` is set, all must write the same objects.
const RACES = [
  ...[400, 4000, 20000].map((objects) => ({
    title: `${objects} raw objects`,
    contestants: {
      'cdk8s-waves': synth('waves', 'raw', objects),
      'stock cdk8s': synth('stock', 'raw', objects),
      ...helm(objects),
      'JSON.stringify': synth('json', 'raw', objects),
    },
  })),
  ...[400, 4000, 20000].map((objects) => ({
    title: `${objects} cdk8s-plus objects`,
    contestants: { 'cdk8s-waves': synth('waves', 'plus', objects), 'stock cdk8s': synth('stock', 'plus', objects) },
  })),
  ...[
    ['raw', 'ten times the objects'],
    ['extended', 'the same, with 50 webhooks and 200 CRDs'],
  ].map(([form, title]) => ({
    title,
    differ: true,
    contestants: { 2000: synth('waves', form, 2000), 20000: synth('waves', form, 20000) },
  })),
  ...[400, 20000].map((objects) => ({
    title: `${objects} objects in 100 groups`,
    contestants: { unchained: synth('waves', 'groups', objects), chained: synth('waves', 'chained', objects) },
  })),
  ...(options.split
    ? [
        {
          title: `split ${basename(options.split)}`,
          contestants: {
            'cdk8s-waves': [
              process.execPath,
              join(__dirname, '..', require('../package.json').bin['cdk8s-waves']),
              'split',
              resolve(options.split),
              '--out',
              out,
            ],
            'Include and synth': synth('stock', 'include', resolve(options.split)),
          },
        },
      ]
    : []),
];

const median = (numbers) => numbers.sort((a, b) => a - b)[Math.floor(numbers.length / 2)];

function race({ title, contestants, differ }) {
  const runs = Object.entries(contestants).map(([name, command]) => ({ name, command, samples: [] }));
  // Interleaved, so that a busy moment costs every contestant alike.
  for (let round = 0; round < Number(options.rounds); round++) {
    for (const run of runs) {
      run.samples.push(measure(run.command, out));
      run.digest ??= digest(out);
    }
  }
  if (!differ && new Set(runs.map((run) => run.digest)).size > 1) {
    throw new Error(`${title}: the outputs differ\n${runs.map((run) => `${run.name}: ${run.digest}`).join('\n')}`);
  }
  const results = runs.map(({ name, samples }) => ({
    name,
    cpu: median(samples.map(({ cpu }) => cpu)),
    memory: median(samples.map(({ memory }) => memory)),
  }));
  results.forEach(({ name, cpu, memory }, position) =>
    console.log(
      `| ${position === 0 ? title : ''} | ${name} | ${cpu.toFixed(2)} | ${(cpu / results[0].cpu).toFixed(2)} ` +
        `| ${memory.toFixed(0)} | ${(memory / results[0].memory).toFixed(2)} |`,
    ),
  );
}

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, median of ${options.rounds} rounds`);
if (!hasHelm) console.log('Skipped: Helm, which is not on the PATH.');
if (!options.split) console.log('Skipped: split, which needs --split FILE.');
console.log('\n| Work | Contestant | CPU s | Ratio | Peak MiB | Ratio |\n|---|---|--:|--:|--:|--:|');
try {
  RACES.filter(({ title }) => new RegExp(options.only).test(title)).forEach(race);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
