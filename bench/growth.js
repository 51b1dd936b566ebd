// What ten times the input costs, for each shape and each way of using it, and the ratio to the last release.
const { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { toYaml } = require('../lib/src/bundle/yaml-writer');
const { measure, median, synth, VERSIONS } = require('./measure');
const { application } = require('./objects');
const { range, SHAPES } = require('./shapes');

const stream = (objects) => objects.map((body) => `---\n${toYaml(body)}`).join('');

function list(objects) {
  const items = objects.map((body) => `- ${toYaml(body).trimEnd().replaceAll('\n', '\n  ')}\n`);
  return `apiVersion: v1\nkind: List\nitems:\n${items.join('')}`;
}

/** A copy of a folder with a new image in every nth workload. */
function writeChanged(from, to, every) {
  let seen = 0;
  cpSync(from, to, { recursive: true });
  for (const name of readdirSync(to)) {
    const text = readFileSync(join(to, name), 'utf8');
    writeFileSync(
      join(to, name),
      text.replace(/:1\.0\.0\b/g, (tag) => (seen++ % every === 0 ? ':1.0.1' : tag)),
    );
  }
}

/** Each writes its input into a folder, and returns the command that synthesises the same. */
function inputs(out) {
  const file = (folder, text) => {
    writeFileSync(join(folder, 'input.yaml'), text);
    return join(folder, 'input.yaml');
  };
  const shape = (name, size) => ({
    name,
    size,
    write(count, folder, library) {
      file(folder, stream(SHAPES[name](count)));
      return synth(library, name, count, out);
    },
  });
  const charts = (name) => ({
    name,
    size: 1000,
    write(count, folder, library) {
      measure(synth(library, name, count, out), out);
      cpSync(out, folder, { recursive: true, filter: (path) => !path.endsWith('.log') });
      return synth(library, name, count, out);
    },
  });
  const longList = {
    name: 'list',
    // 60 MiB.
    size: 145_000,
    rounds: 3,
    write: (count, folder, library) =>
      synth(library, 'manifests', file(folder, list(range(count / 4).flatMap(application))), out),
  };
  return [
    shape('migration', 4000),
    ...['releases', 'hooks', 'shared-account', 'operators'].map((name) => shape(name, 2000)),
    shape('webhooks', 1000),
    charts('chart-chain'),
    charts('chart-star'),
    longList,
  ];
}

function costs({ write }, count, work, out, { library, cli }) {
  const [before, after] = [join(work, 'before'), join(work, 'after')];
  for (const folder of [before, after]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(before);
  const synthesis = write(count, before, library);
  writeChanged(before, after, 10);
  return {
    synthesis: measure(synthesis, out),
    split: measure(cli('split', before, '--out', out), out),
    // A finding ends this with status 1, and is no fault of the benchmark.
    check: measure(cli('check', before), out, /objects? checked/),
    diff: measure(cli('diff', before, after), out),
  };
}

function medians(samples) {
  const medianOf = (use, figure) => median(samples.map((sample) => sample[use][figure]));
  return Object.fromEntries(
    Object.keys(samples[0]).map((use) => [use, { cpu: medianOf(use, 'cpu'), memory: medianOf(use, 'memory') }]),
  );
}

/** Prints the table, and returns the largest factor by which time or memory grew. */
function growth(only, rounds, work, out) {
  const chosen = inputs(out).filter(({ name }) => only.test(`growth ${name}`));
  if (chosen.length === 0) return undefined;
  let worst = 0;
  console.log('\n| Shape | Size | Synthesis | `split` | `check` | `diff` |\n|---|--:|---|---|---|---|');
  for (const input of chosen) {
    const small = costs(input, input.size / 10, work, out, VERSIONS.ours);
    // The two versions take turns, so that a busy moment costs both alike.
    const turns = range(Math.min(rounds, input.rounds ?? rounds)).map(() =>
      [VERSIONS.ours, VERSIONS.released].map((version) => costs(input, input.size, work, out, version)),
    );
    const [large, released] = [0, 1].map((version) => medians(turns.map((turn) => turn[version])));
    const cells = Object.entries(large).map(([use, { cpu, memory }]) => {
      const factors = [cpu / small[use].cpu, memory / small[use].memory];
      const ratio = (cpu / released[use].cpu).toFixed(2);
      worst = Math.max(worst, ...factors);
      return `${cpu.toFixed(1)} s (${factors[0].toFixed(1)}x), ${memory.toFixed(0)} MiB (${factors[1].toFixed(1)}x); ${ratio}`;
    });
    console.log(`| ${input.name} | ${input.size} | ${cells.join(' | ')} |`);
  }
  return worst;
}

module.exports = { growth, stream, writeChanged };
