// Joins jsii's output into one file for the library and one for the command. Finding and opening 230 modules cost more than a small synthesis.
const { chmodSync } = require('node:fs');
const { buildSync } = require('esbuild');

const options = { bundle: true, platform: 'node', target: 'node20', packages: 'external', logLevel: 'warning' };

const footer = [
  // esbuild renames a class that refers to itself, and messages print class names. Its keepNames would slow every closure.
  'for (const [name, value] of Object.entries(exports)) if (typeof value === "function") Object.defineProperty(value, "name", { value: name });',
  // Node finds a CommonJS module's named exports, for `import { WaveChart }`, by reading its text for this form.
  `0 && (module.exports = { ${Object.keys(require('../lib/src')).join(', ')} });`,
];
buildSync({
  ...options,
  entryPoints: ['lib/src/index.js'],
  outfile: 'lib/index.js',
  footer: { js: footer.join('\n') },
});

buildSync({ ...options, entryPoints: ['lib/src/cli/main.js'], outfile: 'lib/cli.js' });
chmodSync('lib/cli.js', 0o755);
