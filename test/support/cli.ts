import { spawnSync, SpawnSyncOptions } from 'node:child_process';
import { join } from 'node:path';
import { Io } from '../../src/cli/io';
import { runCommand } from '../../src/cli/program';
import { virtualClock } from './clock';

export const ROOT = join(__dirname, '..', '..');

/** Arguments for `node` that start the command, as compiled by the global set-up. */
export const CLI = [join(ROOT, '.tools', 'cli.js')];

/** Starts the real executable, which is slow: most tests use `command`. It never sees the caller's kubeconfig. */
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

/** Runs a command in this process. What `io` leaves out is empty, and no terminal. */
export async function command(args: string[], { input = '', ...io }: Partial<Io> & { input?: string | Buffer } = {}) {
  const printed = { stdout: '', stderr: '' };
  const status = await runCommand(args, {
    stdout: { write: (text) => (printed.stdout += text) },
    stderr: { write: (text) => (printed.stderr += text) },
    env: {},
    readStandardInput: () => Buffer.from(input),
    kubectl: () => Promise.reject(new Error('this test has given the command no kubectl')),
    clock: virtualClock(),
    ...io,
  });
  return { status, ...printed };
}
