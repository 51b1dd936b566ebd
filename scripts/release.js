// The last release, taken from Git history, for the upgrade tests and the benchmark to run beside the current code.
const { execFileSync } = require('node:child_process');
const { appendFileSync, existsSync, mkdirSync, mkdtempSync, renameSync } = require('node:fs');
const { join } = require('node:path');

const ROOT = join(__dirname, '..');
const RELEASE = '36a3760';

/** A folder with the release's `index.js` and `cli.js`, which find their dependencies in this checkout. */
function releaseFolder() {
  const folder = join(ROOT, '.tools', `release-${RELEASE}`);
  if (existsSync(folder)) return folder;
  mkdirSync(join(ROOT, '.tools'), { recursive: true });
  const work = mkdtempSync(`${folder}-`);
  const paths = ['src', 'imports', 'package.json', 'tsconfig.json'];
  const input = execFileSync('git', ['archive', RELEASE, ...paths], { cwd: ROOT, maxBuffer: 1 << 26 });
  execFileSync('tar', ['-x', '-C', work], { input });
  const options = ['--bundle', '--platform=node', '--target=node20', '--packages=external', '--log-level=warning'];
  const esbuild = join(ROOT, 'node_modules', '.bin', 'esbuild');
  execFileSync(esbuild, ['index=src/index.ts', 'cli=src/cli/main.ts', '--outdir=.', ...options], { cwd: work });
  // esbuild renames a class that refers to itself, and the release tells its classes by name.
  const restoreNames = `for (const [name, value] of Object.entries(module.exports))
    if (typeof value === 'function') Object.defineProperty(value, 'name', { value: name });`;
  appendFileSync(join(work, 'index.js'), restoreNames);
  renameSync(work, folder);
  return folder;
}

module.exports = { releaseFolder };
