import { spawnSync, SpawnSyncOptions } from 'node:child_process';
import { join } from 'node:path';

export const ROOT = join(__dirname, '..', '..');

/** Arguments for `node` that start the command, as compiled by the global set-up. */
export const CLI = [join(ROOT, '.tools', 'cli.js')];

/** Runs the real command. It never sees the caller's kubeconfig. */
export function cli(args: string[], options: SpawnSyncOptions = {}) {
  const env = { ...process.env, KUBECONFIG: '/dev/null', GITHUB_ACTIONS: '', ...options.env };
  const { status, stdout, stderr } = spawnSync(process.execPath, [...CLI, ...args], {
    maxBuffer: 1 << 28,
    ...options,
    env,
    encoding: 'utf8',
  });
  return { status, stdout, stderr };
}
