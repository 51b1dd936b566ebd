const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const { closeSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync } = require('node:fs');
const { join } = require('node:path');
const { releaseFolder } = require('../scripts/release');
const { parseManifests } = require('../lib/src/input/files');

const ORDERING = /^argocd\.argoproj\.io\/sync-(wave|options)$/;

const synth = (tool, form, input, out) => [process.execPath, join(__dirname, 'synth.js'), tool, form, `${input}`, out];
const cli = (...args) => [process.execPath, join(__dirname, '..', 'lib', 'cli.js'), ...args];

const VERSIONS = {
  ours: { library: 'waves', cli },
  released: {
    get library() {
      return join(releaseFolder(), 'index.js');
    },
    cli: (...args) => [process.execPath, join(releaseFolder(), 'cli.js'), ...args],
  },
};

/**
 * Runs a whole process under GNU time. Its standard output is a file in `out`, for tools that print their manifests.
 * @param finished what shows in that output that the work was done, whatever the exit status
 */
function measure(command, out, finished) {
  rmSync(out, { recursive: true, force: true });
  mkdirSync(out);
  const [report, stdout] = [
    `${out}.time`,
    openSync(join(out, command[0] === 'helm' ? 'stdout.yaml' : 'stdout.log'), 'w'),
  ];
  const run = spawnSync('time', ['-f', '%U %S %M', '-o', report, ...command], {
    stdio: ['ignore', stdout, 'pipe'],
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  closeSync(stdout);
  if (run.error) throw new Error('the benchmark needs GNU time on the PATH (Debian: apt-get install time)');
  const done = run.status === 0 || finished?.test(readFileSync(join(out, 'stdout.log'), 'utf8'));
  if (!done) throw new Error(`${command.join(' ')} failed:\n${run.stderr.slice(0, 2000)}`);
  const [user, system, kilobytes] = readFileSync(report, 'utf8').trim().split('\n').at(-1).split(' ').map(Number);
  return { cpu: user + system, memory: kilobytes / 1024 };
}

/**
 * A digest of the objects in a folder that ignores their order, their keys' order, nulls (cdk8s drops them) and the
 * ordering annotations.
 */
function digest(out) {
  const canonical = (key, value) => {
    if (value === null) return undefined;
    if (typeof value !== 'object' || Array.isArray(value)) return value;
    const entries = Object.entries(value)
      .filter(([name]) => !ORDERING.test(name))
      .sort(([a], [b]) => (a < b ? -1 : 1));
    return key === 'annotations' && entries.length === 0 ? undefined : Object.fromEntries(entries);
  };
  const objects = readdirSync(out)
    .filter((name) => /\.(yaml|json)$/.test(name))
    .flatMap((name) => parseManifests(readFileSync(join(out, name)), name))
    .map(({ body }) => JSON.stringify(body, canonical));
  return `${objects.length} objects, ${createHash('sha256').update(objects.sort().join('\n')).digest('hex').slice(0, 12)}`;
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

/**
 * The samples of each command. They take turns, in reverse every other round, so that neither a busy moment nor a
 * place in the queue favours one.
 */
function inTurns(rounds, runs) {
  const samples = runs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    const order = [...runs.keys()];
    for (const index of round % 2 ? order.reverse() : order) samples[index].push(runs[index]());
  }
  return samples;
}

/**
 * How many times the first costs the second: the mean of the middle half of the rounds' ratios. Within a round the
 * machine is about as busy for both, and a median would move in the steps of GNU time's clock.
 */
function cpuRatio(samples, others) {
  const ratios = samples.map(({ cpu }, round) => cpu / others[round].cpu).sort((a, b) => a - b);
  const quarter = Math.round((ratios.length - 1) / 4);
  const middle = ratios.slice(quarter, ratios.length - quarter);
  return middle.reduce((sum, ratio) => sum + ratio) / middle.length;
}

const medians = (samples) => ({
  cpu: median(samples.map(({ cpu }) => cpu)),
  memory: median(samples.map(({ memory }) => memory)),
});

module.exports = { cli, cpuRatio, digest, inTurns, measure, medians, synth, VERSIONS };
