// For the tests that start the command as a process: one file, made from the current source.
const { join } = require('node:path');
const { buildSync } = require('esbuild');

module.exports = async () => {
  const root = join(__dirname, '..', '..');
  buildSync({
    entryPoints: [join(root, 'src', 'cli', 'main.ts')],
    outfile: join(root, '.tools', 'cli.js'),
    bundle: true,
    platform: 'node',
    target: 'node20',
    packages: 'external',
  });
};
