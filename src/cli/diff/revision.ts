import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { InputError } from '../../findings/finding';
import { withTemporaryFolder } from '../../input/cleanup';
import { refusal } from '../../input/files/refusal';
import { absentFrom } from '../../input/repository/absent';
import { Git } from '../../input/repository/git';
import { unpack, Unpacked, UnpackFailure } from '../../input/repository/unpack';
import { Io } from '../io';

/** A folder or file as it was in one commit. */
export interface Revision {
  /** As the user wrote it. */
  readonly name: string;
  readonly commit: string;
  /** The branch that it names, with no remote. */
  readonly branch?: string;
  /** The top of the working tree. */
  readonly checkout: string;
  /** From that top. */
  readonly path: string;
  /** It is the path of the new side too, so a commit that lacks it came before the first manifest. */
  readonly samePath: boolean;
}

export function unreadableRevision(cause: string, fix: string): InputError {
  return refusal({}, { id: 'unreadable-revision', cause, fix });
}

export function isPath(argument: string): boolean {
  return argument === '-' || /^https?:\/\//i.test(argument) || existsSync(argument);
}

/** Reads `REVISION:PATH` as Git does, in the repository of `newPath`. With no path, it is that of `newPath`. */
export async function findRevision(argument: string, newPath: string, env: Io['env']): Promise<Revision> {
  // A colon inside braces belongs to the revision, as in `main@{10:00}`.
  const [, name, written] = /^((?:[^:{]|\{[^}]*\}?)*)(?::(.*))?$/s.exec(argument)!;
  const local = existsSync(newPath) ? realpathSync.native(newPath) : undefined;
  const topOf = (folder: string): Promise<string | undefined> =>
    new Git(folder, env).ask('rev-parse', '--show-toplevel');
  const checkout =
    (local && (await topOf(statSync(local).isDirectory() ? local : dirname(local)))) ?? (await topOf('.'));
  const neither = `${argument} is no file or folder`;
  if (!checkout) throw unreadableRevision(`${neither}, and Git finds no repository here`, 'check the path');
  const git = new Git(checkout, env);
  const commit = await git.commitOf(name);
  if (!commit) {
    const fix = 'check the name. A shallow clone, as in CI, must first fetch it';
    throw unreadableRevision(`${neither}, and Git knows no revision ${name}`, fix);
  }
  const target = written === undefined ? local : resolve(/^\.\.?(\/|$)/.test(written) ? '.' : checkout, written);
  const path = target && relative(checkout, target);
  if (path === undefined || path.split(sep)[0] === '..')
    throw unreadableRevision(`${argument} names no path inside ${checkout}`, `write ${name}:PATH`);
  const reference = await git.ask('rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', name);
  const branch = /^refs\/(?:heads|remotes\/[^/]+)\/(.+)/.exec(reference ?? '')?.[1];
  return { name, commit, branch, checkout, path, samePath: target === local };
}

/** Lends the files of a revision. Where the new side is a sparse checkout, the old side lacks the same files. */
export function inRevision<T>(revision: Revision, env: Io['env'], read: (files: Unpacked) => Promise<T>): Promise<T> {
  const git = new Git(revision.checkout, env);
  return withTemporaryFolder(async (folder) => {
    const absent = revision.samePath ? await absentFrom(git) : [];
    const omitted = absent.flatMap(({ path, isSubmodule }) => (isSubmodule ? [] : path));
    const files = await unpack(git, revision.commit, { scratch: folder(), omitted, filters: true }).catch((error) => {
      if (!(error instanceof UnpackFailure)) throw error;
      const fix = 'check it out elsewhere, and name that folder';
      throw unreadableRevision(`Git cannot unpack ${revision.name}: ${error.message}`, fix);
    });
    return read(files);
  });
}
