import { copyFileSync, Dirent, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, posix, sep } from 'node:path';
import { InputError } from '../../findings/finding';
import { compareText } from '../../manifest/json';
import { leavesRoot, pathFrom } from '../../manifest/root-paths';
import { accessing, readBytes } from '../files/bytes';
import { blaming, refusal, unlessRefused } from '../files/refusal';
import { NotRead } from '../unit';

const MODULES_FILE = '.gitmodules';
export const ABSENT_SUBMODULE = 'a submodule that is not checked out';

export function isUnder(folder: string, path: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** The files of one repository. Every path is from its root, and none leads out of it, by `..` or by a link. */
export class Checkout {
  /**
   * @param root a real path
   * @param shown how messages name a path
   * @param absent the submodules that are not checked out
   */
  public constructor(
    public readonly root: string,
    public readonly shown: (path: string) => string,
    public readonly absent: readonly string[] = [],
  ) {}

  /** Where a reference in `folder` leads. */
  public locate(folder: string, reference: string): string {
    const path = posix.join(folder, reference.split(sep).join('/')).replace(/(.)\/$/, '$1');
    if (isAbsolute(reference) || leavesRoot(path)) throw this.outside(folder, `the path ${JSON.stringify(reference)}`);
    this.needSubmodules((submodule) => isUnder(submodule, path));
    return path;
  }

  /** Skips the source if it needs one that is absent, since nothing is then known to be missing. */
  public needSubmodules(isNeeded: (submodule: string) => boolean): void {
    const needed = this.absent.find(isNeeded);
    if (needed) throw new NotRead(`it needs ${this.shown(needed)}, ${ABSENT_SUBMODULE}`);
  }

  /** The path with its links resolved, or undefined if nothing is there. */
  public real(path: string): string | undefined {
    let real: string;
    try {
      real = pathFrom(this.root, realpathSync.native(join(this.root, path)));
    } catch {
      return undefined;
    }
    if (leavesRoot(real)) throw this.outside(path, 'this symbolic link');
    return real;
  }

  public isFile(path: string): boolean {
    return this.real(path) !== undefined && statSync(join(this.root, path)).isFile();
  }

  public isFolder(path: string): boolean {
    return this.real(path) !== undefined && statSync(join(this.root, path)).isDirectory();
  }

  public read(path: string): Buffer {
    this.real(path);
    return blaming({ file: this.shown(path) }, () => readBytes(join(this.root, path)));
  }

  public entries(folder: string): Dirent[] {
    const entries = accessing(this.shown(folder), () => readdirSync(join(this.root, folder), { withFileTypes: true }));
    return entries.filter(({ name }) => name !== '.git').sort((a, b) => compareText(a.name, b.name));
  }

  /** The files and links under a folder. As in Argo CD, a link to a folder is not entered. */
  public files(folder: string, enters: (folder: string) => boolean = () => true): string[] {
    return this.entries(folder).flatMap((entry) => {
      const path = posix.join(folder, entry.name);
      if (!entry.isDirectory()) return [path];
      return enters(path) ? this.files(path, enters) : [];
    });
  }

  public copy(path: string, target: string): void {
    this.real(path);
    mkdirSync(dirname(target), { recursive: true });
    accessing(this.shown(path), () => copyFileSync(join(this.root, path), target));
  }

  private outside(path: string, what: string): InputError {
    const cause = `${what} leads out of the repository, and is not followed`;
    return refusal({ file: this.shown(path) }, { id: 'outside-repository', cause, fix: 'bring its target inside' });
  }
}

/** The submodules that are not checked out, as is usual in CI. Argo CD checks them out. */
function absentSubmodules(checkout: Checkout): string[] {
  const modules = checkout.isFile(MODULES_FILE) ? checkout.read(MODULES_FILE).toString() : '';
  return [...modules.matchAll(/^\s*path *= *"?(.*?)\/?"?\s*$/gm)]
    .map(([, path]) => posix.normalize(path))
    .filter((path) => checkout.isFolder(path) && checkout.entries(path).length === 0);
}

/** A Git working tree, which knows the submodules that it lacks. */
export function workingTree(root: string, shown: (path: string) => string): Checkout {
  // Git itself refuses a list that is a link, or that names a path outside.
  const absent = unlessRefused(() => absentSubmodules(new Checkout(root, shown)));
  return new Checkout(root, shown, absent);
}
