// Writes the code that is published; jsii supplies the declarations and the assembly. A small synthesis is mostly
// start-up, so modules are joined into a few files, and the constructs and the rarer checks are loaded only when used.
const { chmodSync, mkdirSync, rmSync, writeFileSync } = require('node:fs');
const { join, relative, sep } = require('node:path');
const { build, buildSync, transformSync } = require('esbuild');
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

/** By the name of its part, each file that the source loads with a `require` of a relative path, when it is needed. */
function lateModules() {
  const { metafile } = buildSync({ ...OPTIONS, entryPoints: ['src/index.ts'], write: false, metafile: true });
  const required = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ kind, external }) => kind === 'require-call' && !external);
  return new Map(required.map(({ path }) => [partOf(path), `./${path}`]));
}

function partOf(file) {
  return file.replace(/^src\/|(\/index)?\.ts$/g, '').replaceAll('/', '-');
}

/** Gives each such file a part. A part also imports the chart, so that all of the chart's code stays in one chunk. */
function lateParts(modules) {
  return {
    name: 'late-parts',
    setup({ onResolve, onLoad, resolve }) {
      onResolve({ filter: /^late:/ }, ({ path }) => ({ path: path.slice('late:'.length), namespace: 'late' }));
      onLoad({ filter: /./, namespace: 'late' }, ({ path }) => ({
        contents: `import './src/chart'; export * from '${modules.get(path)}';`,
        resolveDir: ROOT,
      }));
      onResolve({ filter: /^\./ }, async ({ kind, path, resolveDir }) => {
        if (kind !== 'require-call') return undefined;
        const file = await resolve(path, { kind: 'import-statement', resolveDir });
        return { path: `./${partOf(relative(ROOT, file.path).replaceAll(sep, '/'))}.js`, external: true };
      });
    },
  };
}

/** Writes the chart and the whole library, which share the chart's code, and returns the names that each exports. */
async function writeParts() {
  const late = lateModules();
  const { outputFiles, metafile } = await build({
    ...OPTIONS,
    entryPoints: {
      chart: 'src/chart/index.ts',
      all: 'src/index.ts',
      ...Object.fromEntries([...late.keys()].map((part) => [part, `late:${part}`])),
    },
    plugins: [lateParts(late)],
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

function writeIndex([ofChart, all]) {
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
}

writeParts().then(writeIndex);

const [command] = buildSync({ ...OPTIONS, entryPoints: ['src/cli/main.ts'], write: false }).outputFiles;
mkdirSync(LIB, { recursive: true });
writeFileSync(join(LIB, 'cli.js'), compact(command.text));
chmodSync(join(LIB, 'cli.js'), 0o755);
