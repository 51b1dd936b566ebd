import { existsSync, mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { absentBelow, absentSubmodules, outsideSparseCheckout } from './absent';
import { Absent } from './checkout';
import { foldersAbove } from './folders';
import { Git } from './git';

/** Git could not write the files of a commit. The message is Git's own. */
export class UnpackFailure extends Error {}

/** The files of one commit. */
export interface Unpacked {
  readonly root: string;
  readonly absent: readonly Absent[];
}

export interface UnpackOptions {
  /** A private folder. */
  readonly scratch: string;
  /** Files and folders to leave out, as a sparse checkout does. */
  readonly omitted?: readonly string[];
  /** Runs the filters that a checkout would, such as git-crypt's, so that the files are like the working tree's. */
  readonly filters?: boolean;
}

async function withoutFilters(git: Git): Promise<Git> {
  const keys = (await git.ask('config', '--name-only', '--get-regexp', '^filter\\.'))?.split('\n') ?? [];
  // `-c` would cut such a name short, and leave its filter in force.
  if (keys.some((key) => key.includes('='))) throw new UnpackFailure('the name of a filter has "="');
  return git.with(keys.filter((key) => key.startsWith('filter.')).map((key) => `${key}=`));
}

async function unpackInto(root: string, repository: Git, commit: string, options: UnpackOptions): Promise<Absent[]> {
  const { scratch, omitted = [] } = options;
  const own = mkdtempSync(join(scratch, 'git-'));
  const index = join(own, 'index');
  const settings = [
    'core.splitIndex=false',
    'core.sparseCheckout=false',
    'index.sparse=false',
    `core.hooksPath=${own}`,
  ];
  const git = (options.filters ? repository : await withoutFilters(repository)).with(settings);
  const run = async (args: string[], input?: string): Promise<void> => {
    const { failure } = await git.run(args, { index, input });
    if (failure !== undefined) throw new UnpackFailure(failure.split('\n')[0]);
  };
  await run(['read-tree', '--no-recurse-submodules', commit]);
  const entries = await git.entries(index);
  const leftOut = new Set(omitted);
  const omission = ({ path }: { path: string }): string | undefined =>
    leftOut.size > 0 ? [path, ...foldersAbove(path)].find((each) => leftOut.has(each)) : undefined;
  const wanted = entries.filter((entry) => omission(entry) === undefined);
  await run(['checkout-index', `--prefix=${root}/`, '-z', '--stdin'], wanted.map(({ path }) => `${path}\0`).join(''));

  const absent = outsideSparseCheckout(entries, omission);
  for (const { path, id } of wanted.filter(({ isSubmodule }) => isSubmodule)) {
    const submodule = repository.in(join(repository.folder, path));
    if (!existsSync(join(submodule.folder, '.git')) || !(await submodule.commitOf(id))) continue;
    const below = omitted.flatMap((each) => (each.startsWith(`${path}/`) ? each.slice(path.length + 1) : []));
    absent.push(
      ...absentBelow(path, await unpackInto(join(root, path), submodule, id, { ...options, omitted: below })),
    );
  }
  return [...absent, ...absentSubmodules(root, entries)];
}

/**
 * Unpacks a whole commit, since a path may refer to its neighbours, with the submodules that are checked out. It goes
 * through an index of its own, so the working tree, the index and the list of worktrees stay as they are.
 */
export async function unpack(git: Git, commit: string, options: UnpackOptions): Promise<Unpacked> {
  const root = join(options.scratch, 'tree');
  mkdirSync(root);
  return { root, absent: await unpackInto(root, git, commit, options) };
}
