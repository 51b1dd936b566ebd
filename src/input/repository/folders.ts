import { posix } from 'node:path';
import { groupBy } from '../../manifest/json';
import { Document } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';

/** A file of manifests, by its path from the top of what is read. */
interface ManifestFile {
  readonly path: string;
  readonly reading: { readonly documents: readonly Document[] };
}

export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return path === folder ? [] : [folder, ...foldersAbove(folder)];
}

export function repeatsAcrossFolders(files: readonly ManifestFile[]): boolean {
  const { duplicates } = new ObjectIndex(files.flatMap(({ reading }) => reading.documents));
  return duplicates.some(([a, b]) => posix.dirname(a.origin.file!) !== posix.dirname(b.origin.file!));
}

export function repeatsAcrossFiles(files: readonly ManifestFile[]): boolean {
  const { duplicates } = new ObjectIndex(files.flatMap(({ reading }) => reading.documents));
  return duplicates.some(([a, b]) => a.origin.file !== b.origin.file);
}

const ENVIRONMENT = /(?<=^|[._-])(dev(elop(ment)?)?|stag(e|ing)?|stg|prod(uction)?|prd|test|qa|uat|local)(?=[._-])/i;

/** Sets apart the files that give one object for each environment, as root-dev.yaml and root-prod.yaml do. */
export function groupByEnvironment<File extends ManifestFile>(files: readonly File[]): File[][] {
  const environmentOf = ({ path }: File): string | undefined => ENVIRONMENT.exec(posix.basename(path))?.[0];
  const alike = groupBy(files.filter(environmentOf), ({ path }) =>
    posix.join(posix.dirname(path), posix.basename(path).replace(ENVIRONMENT, '*')),
  );
  const variants = new Set([...alike.values()].filter((some) => some.length > 1 && repeatsAcrossFiles(some)).flat());
  return [...groupBy(files, (file) => (variants.has(file) ? environmentOf(file) : undefined)).values()];
}

/**
 * Makes units of files that nothing names. A folder with manifests takes in its subfolders, unless they
 * repeat an object, as environments do.
 */
export function groupByFolder<File extends ManifestFile>(files: readonly File[]): [folder: string, files: File[]][] {
  const folders = new Set(files.map(({ path }) => posix.dirname(path)));
  const topOf = ({ path }: File): string => foldersAbove(path).findLast((folder) => folders.has(folder))!;
  return [...groupBy(files, topOf)].flatMap(([top, group]): [string, File[]][] => {
    const nested = group.filter(({ path }) => posix.dirname(path) !== top);
    if (nested.length === 0 || !repeatsAcrossFolders(group)) return [[top, group]];
    return [[top, group.filter(({ path }) => posix.dirname(path) === top)], ...groupByFolder(nested)];
  });
}
