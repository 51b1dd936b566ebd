import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { InputError } from '../../findings/finding';
import { refusal } from '../../input/files/refusal';
import { Io } from '../io';

/** A folder or file as it was in one commit. */
export interface Revision {
  /** As the user wrote it. */
  readonly name: string;
  readonly commit: string;
  /** The top of the working tree. */
  readonly checkout: string;
  /** From that top. */
  readonly path: string;
  /** It is the path of the new side too, so a commit that lacks it came before the first manifest. */
  readonly samePath: boolean;
}

function git(folder: string, args: readonly string[], env: Io['env']): { output?: string; error: string } {
  // Inside a Git hook these are set, and would make any folder look like the top of the working tree.
  const variables = { ...process.env, ...env, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  const options = { cwd: folder, env: variables, encoding: 'utf8' } as const;
  const { status, stdout, stderr, error } = spawnSync('git', args, options);
  return { output: status === 0 ? stdout.trim() : undefined, error: error?.message ?? stderr.trim().split('\n')[0] };
}

export function unreadableRevision(cause: string, fix: string): InputError {
  return refusal({}, { id: 'unreadable-revision', cause, fix });
}

export function isPath(argument: string): boolean {
  return argument === '-' || /^https?:\/\//i.test(argument) || existsSync(argument);
}

/** Reads `REVISION:PATH` as Git does, in the repository of `newPath`. With no path, it is that of `newPath`. */
export function findRevision(argument: string, newPath: string, env: Io['env']): Revision {
  // A colon inside braces belongs to the revision, as in `main@{10:00}`.
  const [, name, written] = /^((?:[^:{]|\{[^}]*\}?)*)(?::(.*))?$/s.exec(argument)!;
  const local = existsSync(newPath) ? realpathSync.native(newPath) : undefined;
  const topOf = (folder: string): string | undefined => git(folder, ['rev-parse', '--show-toplevel'], env).output;
  const checkout = (local && topOf(statSync(local).isDirectory() ? local : dirname(local))) ?? topOf('.');
  const neither = `${argument} is no file or folder`;
  if (!checkout) throw unreadableRevision(`${neither}, and Git finds no repository here`, 'check the path');
  const verify = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`];
  const commit = git(checkout, verify, env).output;
  if (!commit) {
    const fix = 'check the name. A shallow clone, as in CI, must first fetch it';
    throw unreadableRevision(`${neither}, and Git knows no revision ${name}`, fix);
  }
  const target = written === undefined ? local : resolve(/^\.\.?(\/|$)/.test(written) ? '.' : checkout, written);
  const path = target && relative(checkout, target);
  if (path === undefined || path.split(sep)[0] === '..')
    throw unreadableRevision(`${argument} names no path inside ${checkout}`, `write ${name}:PATH`);
  return { name, commit, checkout, path, samePath: target === local };
}

/**
 * Unpacks a whole commit, since a path may refer to its neighbours. It goes into a private folder through an index of
 * its own, so the working tree, the index and the list of worktrees stay as they are.
 */
export async function inRevision<T>(
  revision: Revision,
  env: Io['env'],
  read: (root: string) => Promise<T>,
): Promise<T> {
  const scratch = realpathSync.native(mkdtempSync(join(tmpdir(), 'cdk8s-waves-')));
  const root = join(scratch, 'tree');
  const own = { ...env, GIT_INDEX_FILE: join(scratch, 'index'), GIT_LFS_SKIP_SMUDGE: '1' };
  const settings = ['splitIndex', 'sparseCheckout', 'fsmonitor'].flatMap((name) => ['-c', `core.${name}=false`]);
  try {
    mkdirSync(root);
    for (const step of [
      ['read-tree', revision.commit],
      ['checkout-index', '--all', `--prefix=${root}/`],
    ]) {
      const { output, error } = git(revision.checkout, [...settings, '-c', `core.hooksPath=${scratch}`, ...step], own);
      if (output === undefined)
        throw unreadableRevision(
          `Git cannot unpack ${revision.name}: ${error}`,
          'check it out elsewhere, and name that folder',
        );
    }
    return await read(root);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
