// Fails unless the unpacked tarball holds what users need and nothing else: contents.js FOLDER
const assert = require('node:assert/strict');
const { existsSync, readdirSync, readFileSync, statSync } = require('node:fs');
const { join, resolve } = require('node:path');
const { buildSync } = require('esbuild');

const ROOT = join(__dirname, '..', '..');
const folder = process.argv[2];
const read = (file) => readFileSync(join(folder, file), 'utf8');
const manifest = JSON.parse(read('package.json'));
const files = readdirSync(folder, { recursive: true }).filter((file) => statSync(join(folder, file)).isFile());
const own = files.filter((file) => !file.startsWith('node_modules/'));

const required = [
  'package.json',
  'README.md',
  'LICENSE',
  '.jsii',
  manifest.main,
  manifest.types,
  ...Object.values(manifest.bin),
  ...readdirSync(join(ROOT, 'schemas')).map((file) => `schemas/${file}`),
];
assert.deepEqual(
  required.filter((file) => !own.includes(file)),
  [],
  'files are missing',
);

// The compiler leaves the output of deleted sources in lib/.
const isDeclaration = (file) =>
  /^lib\/(src|imports)\/.*\.d\.ts$/.test(file) &&
  existsSync(join(ROOT, file.slice('lib/'.length).replace(/d\.ts$/, 'ts')));
assert.deepEqual(
  own.filter((file) => !required.includes(file) && !isDeclaration(file) && !file.startsWith('lib/parts/')),
  [],
  'files are not needed',
);

// Parsed, not searched, since the minifier breaks lines anywhere.
const { metafile } = buildSync({
  absWorkingDir: resolve(folder),
  entryPoints: own.filter((file) => file.endsWith('.js')),
  bundle: true,
  platform: 'node',
  packages: 'external',
  outdir: 'unused',
  write: false,
  metafile: true,
});
const loaded = Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => `${path}/`));
const dependencies = Object.keys(manifest.dependencies);
assert.deepEqual(
  dependencies.filter((name) => !loaded.some((path) => path.startsWith(`${name}/`))),
  [],
  'dependencies are not used',
);
// The packages for other languages carry this tarball, and install nothing from npm.
assert.deepEqual(
  dependencies.filter((name) => !files.includes(`node_modules/${name}/package.json`)),
  [],
  'dependencies are not bundled',
);
assert.deepEqual(
  Object.keys(manifest.peerDependencies).filter((name) => existsSync(join(folder, 'node_modules', name))),
  [],
  'peers are bundled',
);

// Their version ranges come from the assembly, which must not narrow ours to the versions that it was built with.
assert.deepEqual(JSON.parse(read('.jsii')).dependencies, manifest.peerDependencies);

console.log(`${own.length} files of its own, and ${files.length - own.length} of ${dependencies.join(' and ')}`);
