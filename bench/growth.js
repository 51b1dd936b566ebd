// What ten times the input costs, for each shape and each way of using it, and the ratio to the last release.
const { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { toYaml } = require('../lib/src/bundle/yaml-writer');
const { cpuRatio, inTurns, measure, medians, synth, VERSIONS } = require('./measure');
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
    rounds: 7,
    write: (count, folder, library) =>
      synth(library, 'manifests', file(folder, list(range(count / 4).flatMap(application))), out),
  };
  return [
    shape('migration', 4000),
    ...['releases', 'hooks', 'shared-account', 'operators'].map((name) => shape(name, 2000)),
    shape('webhooks', 1000),
    ...['misses', 'gateway', 'policies', 'budgets', 'project', 'certificates'].map((name) => shape(name, 4000)),
    charts('chart-chain'),
    charts('chart-star'),
    longList,
  ];
}

/** Writes one input under a folder, and returns a measurement for each way of using it. */
function uses({ write }, count, folder, out, { library, cli }) {
  const [before, after] = [join(folder, 'before'), join(folder, 'after')];
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(before, { recursive: true });
  const synthesis = write(count, before, library);
  writeChanged(before, after, 10);
  return [
    () => measure(synthesis, out),
    () => measure(cli('split', before, '--out', out), out),
    // A finding ends this with status 1, and is no fault of the benchmark.
    () => measure(cli('check', before), out, /objects? checked/),
    () => measure(cli('diff', before, after), out),
  ];
}

/** Prints the table, and returns the largest factor by which time or memory grew. */
function growth(only, rounds, work, out) {
  const chosen = inputs(out).filter(({ name }) => only.test(`growth ${name}`));
  if (chosen.length === 0) return undefined;
  let worst = 0;
  console.log('\n| Shape | Size | Synthesis | `split` | `check` | `diff` |\n|---|--:|---|---|---|---|');
  for (const input of chosen) {
    const contestants = [
      uses(input, input.size / 10, join(work, 'small'), out, VERSIONS.ours),
      uses(input, input.size, join(work, 'new'), out, VERSIONS.ours),
      uses(input, input.size, join(work, 'old'), out, VERSIONS.released),
    ];
    const cells = contestants[0].map((_, use) => {
      const runs = contestants.map((each) => each[use]);
      const [small, large, released] = inTurns(Math.min(rounds, input.rounds ?? rounds), runs);
      const { cpu, memory } = medians(large);
      const factors = [cpuRatio(large, small), memory / medians(small).memory];
      const ratio = cpuRatio(large, released).toFixed(2);
      worst = Math.max(worst, ...factors);
      return `${cpu.toFixed(1)} s (${factors[0].toFixed(1)}x), ${memory.toFixed(0)} MiB (${factors[1].toFixed(1)}x); ${ratio}`;
    });
    console.log(`| ${input.name} | ${input.size} | ${cells.join(' | ')} |`);
  }
  return worst;
}

module.exports = { growth, stream, writeChanged };
