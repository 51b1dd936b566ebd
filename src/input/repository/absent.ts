// What a commit has and its checkout lacks. Argo CD has all of it, so none of it is missing or removed.
import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { groupBy, memoize } from '../../manifest/json';
import { unlessRefused } from '../files/refusal';
import { Skipped } from '../unit';
import { Absent, Checkout, describeAbsent } from './checkout';
import { isPassedOver, MANIFEST_FILE } from './file-names';
import { foldersAbove } from './folders';
import { Git, GitEntry } from './git';

const MODULES_FILE = '.gitmodules';

/** The folders of the submodules, and whether each is checked out. */
function submodulesIn(root: string): Map<string, boolean> {
  const checkout = new Checkout(root, String);
  const listed = (): [string, boolean][] => {
    const modules = checkout.isFile(MODULES_FILE) ? checkout.read(MODULES_FILE).toString() : '';
    return [...modules.matchAll(/^\s*path *= *"?(.*?)\/?"?\s*$/gm)]
      .map(([, path]) => posix.normalize(path))
      .filter((path) => path !== '.' && checkout.isFolder(path) && checkout.real(path) === path)
      .map((path) => [path, checkout.entries(path).length > 0]);
  };
  // Git itself refuses a list that is a link, or that names a path outside.
  return new Map(unlessRefused(listed));
}

export function absentSubmodules(root: string, entries: readonly GitEntry[]): Absent[] {
  return [...submodulesIn(root)]
    .filter(([, isThere]) => !isThere)
    .map(([path]) => ({
      path,
      isSubmodule: true,
      ids: new Map([[path, entries.find((each) => each.path === path)?.id ?? '']]),
    }));
}

/** @param pathOf the file or folder that is absent and holds this entry, if there is one */
export function outsideSparseCheckout(
  entries: readonly GitEntry[],
  pathOf: (entry: GitEntry) => string | undefined,
): Absent[] {
  return [...groupBy(entries, pathOf)].flatMap(([path, own]) =>
    path === undefined ? [] : { path, isSubmodule: false, ids: new Map(own.map((entry) => [entry.path, entry.id])) },
  );
}

/** Those of a submodule, by their paths in the repository that holds it. */
export function absentBelow(submodule: string, absent: readonly Absent[]): Absent[] {
  return absent.map(({ path, isSubmodule, ids }) => ({
    path: `${submodule}/${path}`,
    isSubmodule,
    ids: new Map([...ids].map(([file, id]) => [`${submodule}/${file}`, id])),
  }));
}

/** For one that lies among what is read. Nothing if its names show that it holds no manifest. */
export function skippedAsAbsent(absent: Absent, file: string): Skipped[] {
  const mayDeploy = (path: string): boolean =>
    (absent.isSubmodule || MANIFEST_FILE.test(path)) && !path.split('/').some(isPassedOver);
  const inputs = new Map([...absent.ids].filter(([path]) => mayDeploy(path)));
  const { what, fix } = describeAbsent(absent);
  return inputs.size > 0 ? [{ file, reason: `it is ${what}`, gap: { inputs, fix } }] : [];
}

/** Spares most runs a call of Git. In a linked worktree or a submodule, `.git` is a file that names the folder. */
function mayBeSparse(root: string): boolean {
  const own = join(root, '.git');
  const isFile = statSync(own, { throwIfNoEntry: false })?.isFile();
  const folder = isFile
    ? resolve(
        root,
        readFileSync(own, 'utf8')
          .replace(/^gitdir: /, '')
          .trim(),
      )
    : own;
  return existsSync(join(folder, 'info', 'sparse-checkout'));
}

/** The submodules of a working tree that are not checked out, as is usual in CI, and what its sparse checkout omits. */
export async function absentFrom(git: Git): Promise<Absent[]> {
  const root = git.folder;
  const submodules = [...submodulesIn(root)];
  const entries = mayBeSparse(root) || submodules.some(([, isThere]) => !isThere) ? await git.entries() : [];
  const isThere = memoize((path: string) => !!lstatSync(join(root, path), { throwIfNoEntry: false }));
  const absent = [
    ...absentSubmodules(root, entries),
    ...outsideSparseCheckout(entries, ({ path, isSkipped }) =>
      isSkipped ? [path, ...foldersAbove(path)].findLast((each) => !isThere(each)) : undefined,
    ),
  ];
  for (const [path, isCheckedOut] of submodules) {
    if (isCheckedOut) absent.push(...absentBelow(path, await absentFrom(git.in(join(root, path)))));
  }
  return absent;
}
