// Writes the code that is published; jsii supplies the declarations and the assembly. A small synthesis is mostly
// start-up, so modules are joined into a few files, and the constructs are loaded only when one is used.
const { chmodSync, mkdirSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { buildSync, transformSync } = require('esbuild');
const { name: packageName, version } = require('../package.json');

const ROOT = join(__dirname, '..');
const LIB = join(ROOT, 'lib');
const OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  target: 'node20',
  packages: 'external',
  logLevel: 'warning',
};

/** Parsing is much of a small run. With no format given, top-level names stay, and so stack traces keep them. */
function compact(code) {
  return transformSync(code, { minify: true, lineLimit: 400, target: 'node20' }).code;
}

/** Writes the chart and the whole library, which share the chart's code, and returns the names that each exports. */
function writeParts() {
  const { outputFiles, metafile } = buildSync({
    ...OPTIONS,
    entryPoints: { chart: 'src/chart/index.ts', all: 'src/index.ts' },
    outdir: 'lib/parts',
    // esbuild shares code between files only as ES modules.
    format: 'esm',
    splitting: true,
    chunkNames: '[name]-[hash]',
    write: false,
    metafile: true,
  });
  rmSync(join(LIB, 'parts'), { recursive: true, force: true });
  mkdirSync(join(LIB, 'parts'), { recursive: true });
  for (const { path, text } of outputFiles) {
    const { code } = transformSync(text, { format: 'cjs', target: 'node20' });
    writeFileSync(path, compact(code));
  }
  return ['chart', 'all'].map((part) => metafile.outputs[`lib/parts/${part}.js`].exports);
}

const [ofChart, all] = writeParts();
const ofConstructs = all.filter((name) => !ofChart.includes(name));
writeFileSync(
  join(LIB, 'index.js'),
  `'use strict';
Object.defineProperty(exports, '__esModule', { value: true });

function offer(names, load) {
  let part;
  for (const name of names) {
    Object.defineProperty(exports, name, { enumerable: true, get: () => (part ??= identified(load()))[name] });
  }
}

// esbuild renames a class that refers to itself, and other languages find a class by the mark that jsii would give it.
function identified(part) {
  for (const [name, value] of Object.entries(part)) {
    if (typeof value !== 'function') continue;
    Object.defineProperty(value, 'name', { value: name });
    value[Symbol.for('jsii.rtti')] = { fqn: '${packageName}.' + name, version: '${version}' };
  }
  return part;
}

offer(${JSON.stringify(ofChart)}, () => require('./parts/chart.js'));
offer(${JSON.stringify(ofConstructs)}, () => require('./parts/all.js'));

// Node finds named exports, for \`import { WaveChart }\`, by reading this file's text for this form.
0 && (module.exports = { ${all.join(', ')} });
`,
);

const [command] = buildSync({ ...OPTIONS, entryPoints: ['src/cli/main.ts'], write: false }).outputFiles;
writeFileSync(join(LIB, 'cli.js'), compact(command.text));
chmodSync(join(LIB, 'cli.js'), 0o755);
