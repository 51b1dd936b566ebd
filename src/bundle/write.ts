import { mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { Finding, InputError } from '../findings/finding';
import { bundlesIn, FoundBundle, headerIn, headerOfFile } from './own-files';
import { BundleFile } from './render';
import { clearStagings, closeStaging, markReplacing, openStaging } from './staging';

export { headerOfFile };

export interface WriteOptions {
  /** Which of the bundles in the folder are the writer's own. Those of them that it does not write again are stale. */
  readonly ownAmong: (found: readonly FoundBundle[]) => readonly FoundBundle[];
  /** The charts that it writes whole, those with no file too. */
  readonly charts: ReadonlySet<string>;
  /** Whether a file that is not ours may be replaced, as cdk8s replaces its own. */
  readonly mayReplace?: (name: string) => boolean;
  /** Whether stale files may lie one folder down. */
  readonly nested?: boolean;
  /** The ending that the app gives its files. */
  readonly extension?: string;
}

const FIXES: Readonly<Record<string, string>> = {
  ENOSPC: 'free some space',
  EDQUOT: 'free some space',
  EACCES: 'change the permissions',
  EPERM: 'change the permissions',
};

/** Runs a file operation, and reports its failure under the name that the user knows. */
function writing<T>(file: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const { code, errno } = error as NodeJS.ErrnoException;
    if (!code || errno === undefined) throw error;
    const cause = `it cannot be written: ${getSystemErrorMap().get(errno)?.[1] ?? code}`;
    const fix = `${FIXES[code] ? `${FIXES[code]}, or ` : ''}write to another folder`;
    throw new InputError([{ id: 'unwritable-output', severity: 'error', origin: { file }, cause, fix }]);
  }
}

function inTheWay(file: string, cause: string): Finding {
  const fix = 'move it, or write to another folder';
  return { id: 'output-in-the-way', severity: 'error', origin: { file }, cause, fix };
}

/** A file to write, and where it goes. */
type Target = BundleFile & { readonly path: string };

function obstacles(folder: string, files: readonly Target[], { mayReplace }: WriteOptions): Finding[] {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [inTheWay(folder, 'the output folder is a file')] : [];
  return files.flatMap(({ name, path }) => {
    const found = statSync(path, { throwIfNoEntry: false });
    const isFree = !found || (found.isFile() && (mayReplace?.(name) || headerOfFile(path)));
    return isFree ? [] : [inTheWay(path, 'a bundle would replace this, which cdk8s-waves did not write')];
  });
}

function keptCopy(folder: string, { name, header }: FoundBundle): Finding {
  return {
    id: 'copied-bundle',
    severity: 'warning',
    origin: { file: join(folder, name) },
    cause: `this copy of a bundle of chart ${header.chart} stays, and whatever applies the folder will apply it too`,
    fix: 'move it out of the folder, or remove its two header lines if it is meant to be applied',
  };
}

function stage(folder: string, files: readonly Target[], stale: readonly FoundBundle[]): string {
  const staging = writing(folder, () => openStaging(folder));
  try {
    files.forEach(({ name, path, content }, position) =>
      writing(path, () => {
        writeFileSync(`${staging}/${position}`, content);
        if (name.includes('/')) mkdirSync(dirname(path), { recursive: true });
      }),
    );
    const headers = [...files.map(({ content }) => headerIn(content)), ...stale.map(({ header }) => header)];
    writing(folder, () => markReplacing(staging, [...new Set(headers.flatMap((header) => header?.chart ?? []))]));
    return staging;
  } catch (error) {
    rmSync(staging, { recursive: true, force: true });
    throw error;
  }
}

function remove(folder: string, name: string): void {
  unlinkSync(join(folder, name));
  for (let parent = dirname(name); parent !== '.' && readdirSync(join(folder, parent)).length === 0;) {
    rmdirSync(join(folder, parent));
    parent = dirname(parent);
  }
}

/**
 * Writes all files aside first and then renames them, so that a full disk or a refusal leaves the folder as it was.
 * An interruption after that leaves a mark, which `interruptedWrites` finds. Returns the warnings.
 */
export function writeBundles(folder: string, bundles: readonly BundleFile[], options: WriteOptions): Finding[] {
  const files = bundles.map(({ name, content }) => ({ name, content, path: join(folder, name) }));
  const found = writing(folder, () => {
    const findings = obstacles(folder, files, options);
    if (findings.length > 0) throw new InputError(findings);
    mkdirSync(folder, { recursive: true });
    // What an interrupted write had only staged may be what fills the disk.
    clearStagings(folder, new Set(), () => true);
    const written = new Set(files.map(({ name }) => name));
    return options.ownAmong(bundlesIn(folder, options)).filter(({ name }) => !written.has(name));
  });
  const stale = found.filter(({ isCopy }) => !isCopy);

  const staging = stage(folder, files, stale);
  files.forEach(({ path }, position) => writing(path, () => renameSync(`${staging}/${position}`, path)));
  for (const { name } of stale) writing(join(folder, name), () => remove(folder, name));
  writing(folder, () => {
    closeStaging(staging);
    const hasFiles = (chart: string): boolean =>
      bundlesIn(folder, options).some(({ header }) => header.chart === chart);
    clearStagings(folder, options.charts, hasFiles);
  });
  // Nothing applies an editor's backup.
  return found
    .filter(({ name, isCopy }) => isCopy && /\.(ya?ml|json)$/.test(name))
    .map((copy) => keptCopy(folder, copy));
}
