const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { buildSync } = require('esbuild');

/** For the tests that start the command or an app as a process: one file for each, made from the current source. */
function compile() {
  const root = join(__dirname, '..', '..');
  buildSync({
    entryPoints: { cli: join(root, 'src', 'cli', 'main.ts'), library: join(root, 'src', 'index.ts') },
    outdir: join(root, '.tools'),
    bundle: true,
    platform: 'node',
    target: 'node20',
    packages: 'external',
  });
}

/** cdk8s never removes the folder that it makes for each `Testing.app()`. */
function confineTemporaryFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'waves-tests-'));
  process.env.TMPDIR = folder;
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
}

module.exports = async () => {
  compile();
  confineTemporaryFiles();
};
