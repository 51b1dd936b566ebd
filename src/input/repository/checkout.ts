import { copyFileSync, Dirent, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, posix, sep } from 'node:path';
import { InputError } from '../../findings/finding';
import { compareText } from '../../manifest/json';
import { leavesRoot, pathFrom } from '../../manifest/root-paths';
import { accessing, readBytes } from '../files/bytes';
import { blaming, refusal } from '../files/refusal';
import { NotRead } from '../unit';
import { isInGitFolder } from './file-names';
import { foldersAbove } from './folders';

/** A submodule that is not checked out, or a file or folder outside a sparse checkout. */
export interface Absent {
  readonly path: string;
  readonly isSubmodule: boolean;
  /** Git's id of each file in it, or of the submodule's commit. */
  readonly ids: ReadonlyMap<string, string>;
  /** For a folder that comes from another repository, as a submodule does, but by other means. */
  readonly description?: { readonly what: string; readonly fix: string };
}

/** What a checkout lacks of the files in its folder, and where those come from if they are not its own. */
export interface CheckoutView {
  /** Files and folders that are taken not to be there. */
  readonly isHidden?: (path: string) => boolean;
  readonly originalOf?: (path: string) => { checkout: Checkout; path: string } | undefined;
}

export function describeAbsent({ path, isSubmodule, description }: Absent): { what: string; fix: string } {
  if (description) return description;
  return isSubmodule
    ? {
        what: 'a submodule that is not checked out',
        fix: 'run "git submodule update --init --recursive", and fetch its old commit too',
      }
    : { what: 'outside the sparse checkout', fix: `run "git sparse-checkout add ${path}"` };
}

export class NeedsAbsent extends NotRead {
  public constructor(
    public readonly absent: Absent,
    shown: string,
  ) {
    const { what, fix } = describeAbsent(absent);
    super(`it needs ${shown}, ${absent.isSubmodule ? what : `which is ${what}`}`, fix);
  }
}

export function isUnder(folder: string, path: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

/** The files of one repository. Every path is from its root, and none leads out of it, by `..` or by a link. */
export class Checkout {
  private static made = 0;
  /** Tells it from the other views of its folder. */
  public readonly id = Checkout.made++;

  /**
   * @param root a real path
   * @param shown how messages name a path
   */
  public constructor(
    public readonly root: string,
    public readonly shown: (path: string) => string,
    public readonly absent: readonly Absent[] = [],
    public readonly view: CheckoutView = {},
  ) {}

  /** The place in a repository that a path stands for. A Flux source is made of such places. */
  public originalOf(path: string): { checkout: Checkout; path: string } {
    const original = this.view.originalOf?.(path);
    return original ? original.checkout.originalOf(original.path) : { checkout: this, path };
  }

  /** One of its folders, as the top of a source. */
  public within(folder: string): Checkout {
    if (folder === '.') return this;
    const outer = (path: string): string => posix.join(folder, path);
    const absent = this.absent
      .filter(({ path }) => isUnder(folder, path))
      .map((each) => ({ ...each, path: posix.relative(folder, each.path) }));
    return new Checkout(join(this.root, this.real(folder)!), (path) => this.shown(outer(path)), absent, {
      isHidden: (path) => !!this.view.isHidden?.(outer(path)),
      originalOf: (path) => ({ checkout: this, path: outer(path) }),
    });
  }

  /** Whether the repository has something there that this view of it lacks. */
  public leavesOut(path: string): boolean {
    const original = this.originalOf(path);
    return this.real(path) === undefined && original.checkout.real(original.path) !== undefined;
  }

  /** Where a reference in `folder` leads. */
  public locate(folder: string, reference: string): string {
    const path = posix.join(folder, reference.split(sep).join('/')).replace(/(.)\/$/, '$1');
    if (isAbsolute(reference) || leavesRoot(path)) throw this.outside(folder, `the path ${JSON.stringify(reference)}`);
    this.need((absent) => isUnder(absent.path, path));
    return path;
  }

  /** Skips the source if it needs something that is absent, since nothing is then known to be missing. */
  public need(isNeeded: (absent: Absent) => boolean): void {
    const needed = this.absent.find(isNeeded);
    if (needed) throw new NeedsAbsent(needed, this.shown(needed.path));
  }

  /** The path with its links resolved, or undefined if nothing is there. */
  public real(path: string): string | undefined {
    const { isHidden } = this.view;
    if (isHidden && [path, ...foldersAbove(path)].reverse().some(isHidden)) return undefined;
    let real: string;
    try {
      real = pathFrom(this.root, realpathSync.native(join(this.root, path)));
    } catch {
      return undefined;
    }
    if (leavesRoot(real)) throw this.outside(path, 'this symbolic link');
    if (isInGitFolder(real)) throw this.outside(path, 'this path', "into Git's own folder");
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
    return entries
      .filter(({ name }) => name !== '.git' && !this.view.isHidden?.(posix.join(folder, name)))
      .sort((a, b) => compareText(a.name, b.name));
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

  private outside(path: string, what: string, where = 'out of the repository'): InputError {
    const cause = `${what} leads ${where}, and is not followed`;
    return refusal({ file: this.shown(path) }, { id: 'outside-repository', cause, fix: 'bring its target inside' });
  }
}
