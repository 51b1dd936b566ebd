// The sources that Flux puts together from others: a GitRepository with `include`, and what an ArtifactGenerator makes.
import { join, posix } from 'node:path';
import { list, text, Untyped } from '../../../manifest/json';
import { NotRead } from '../../unit';
import { Absent, Checkout, isUnder } from '../checkout';
import { foldersAbove } from '../folders';
import { Matcher, matcherOf } from '../patterns';
import { RepositoryPath } from '../sources/helm-values';
import { insideSource } from './path';

const GLOB = /[*?[\]]/;

export class Artifact {
  private readonly files = new Map<string, RepositoryPath>();
  private readonly folders = new Map<string, RepositoryPath>();
  private readonly absent: Absent[] = [];

  /** @param name how messages name it */
  public constructor(private readonly name: string) {}

  /** Puts a file, or what a folder holds, at a path. */
  public add({ checkout, path }: RepositoryPath, to: string, isWanted: Matcher = (): boolean => true): void {
    checkout.locate('.', path);
    const targetOf = (file: string): string => posix.join(to, posix.relative(path, file));
    for (const each of checkout.absent)
      if (isUnder(path, each.path)) this.absent.push({ ...each, path: targetOf(each.path) });
    if (checkout.real(path) === undefined)
      throw new NotRead(`${this.name} copies ${checkout.shown(path)}, which is not there`);
    for (const file of (checkout.isFolder(path) ? checkout.files(path) : [path]).filter(isWanted)) {
      const target = targetOf(file);
      this.files.set(target, { checkout, path: file });
      const originals = foldersAbove(file);
      foldersAbove(target).forEach((folder, at) => {
        const isCopied = file !== path && isUnder(to, folder);
        if (isCopied && !this.folders.has(folder)) this.folders.set(folder, { checkout, path: originals[at] });
      });
    }
  }

  /** For a folder whose source was not read. */
  public addAbsent(path: string, { message, fix }: NotRead, digest: string): void {
    const description = { what: `which is included, and ${message}`, fix };
    this.absent.push({ path, isSubmodule: true, ids: new Map([[path, digest]]), description });
  }

  /** One item of an ArtifactGenerator's `copy`, which works much as `cp -r` does. */
  public copy(checkout: Checkout, pattern: string, { to, exclude, strategy }: Untyped): void {
    if ((strategy ?? 'Overwrite') !== 'Overwrite')
      throw new NotRead(`${this.name} is made by the strategy ${text(strategy)}`);
    const [from, target] = [insideSource(pattern), insideSource(text(to).replace(/^@artifact\//, ''))];
    const segments = from.split('/');
    const base =
      segments
        .slice(
          0,
          [...segments, '*'].findIndex((each) => GLOB.test(each)),
        )
        .join('/') || '.';
    const excludes = matcherOf(
      list(exclude).map((each) => (text(each).includes('/') ? text(each) : `**/${text(each)}`)),
    );
    const withFolders = (file: string): string[] => [file, ...foldersAbove(file).slice(0, -1)];
    const isKept = (file: string): boolean =>
      ![file, posix.relative(base, file)].flatMap(withFolders).some((each) => each && excludes(each));
    if (base !== from) {
      const matches = matcherOf([from]);
      const place = from === `${base}/**` ? target : posix.join(target, base);
      return this.add({ checkout, path: base }, place, (file) => withFolders(file).some(matches) && isKept(file));
    }
    const goesInside = checkout.isFolder(from) || text(to).endsWith('/') || this.folders.has(target);
    this.add({ checkout, path: from }, goesInside ? posix.join(target, posix.basename(from)) : target, isKept);
  }

  /** @param root a real path of an empty folder */
  public writeTo(root: string): Checkout {
    for (const [target, { checkout, path }] of this.files) checkout.copy(path, join(root, target));
    const originalOf = (path: string): RepositoryPath | undefined => this.files.get(path) ?? this.folders.get(path);
    const shown = (path: string): string => {
      const original = originalOf(path);
      return original ? original.checkout.shown(original.path) : `<${this.name}>/${path}`;
    };
    return new Checkout(root, shown, this.absent, { originalOf });
  }
}
