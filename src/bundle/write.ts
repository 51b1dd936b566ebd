import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Finding, InputError } from '../manifest/finding';
import { BundleHeader, parseHeader } from './format';
import { BundleFile } from './render';

export interface WriteOptions {
  /** Whether a file of ours that this run did not write is now stale. */
  readonly isStale: (header: BundleHeader) => boolean;
  /** Whether a file that is not ours may be replaced, as cdk8s replaces its own. */
  readonly mayReplace?: (name: string) => boolean;
  /** Whether stale files may lie one folder down. */
  readonly nested?: boolean;
}

const HEADER_BYTES = 1 << 16;

/** The header of a file that we wrote, whatever Git or an editor has since done to its line ends. */
export function headerOfFile(path: string): BundleHeader | undefined {
  const start = Buffer.alloc(HEADER_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    const [first, ...rest] = start
      .toString('utf8', 0, readSync(descriptor, start))
      .replace(/^\ufeff/, '')
      .split(/\r?\n/, 3);
    return first === '---' ? parseHeader(rest.map((line) => line.replace(/^# /, ''))) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

function filesIn(folder: string, nested: boolean | undefined): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isFile()) return [entry.name];
    return nested && entry.isDirectory() && !entry.name.startsWith('.')
      ? filesIn(join(folder, entry.name), false).map((name) => `${entry.name}/${name}`)
      : [];
  });
}

function obstacles(folder: string, files: readonly BundleFile[], { mayReplace }: WriteOptions): Finding[] {
  const inTheWay = (file: string, cause: string): Finding => ({
    id: 'output-in-the-way',
    severity: 'error',
    origin: { file },
    cause,
    fix: 'move it, or write to another folder',
  });
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
    return [inTheWay(folder, 'the output folder is a file')];
  return files.flatMap(({ name }) => {
    const path = join(folder, name);
    const found = statSync(path, { throwIfNoEntry: false });
    return !found || (found.isFile() && (mayReplace?.(name) || headerOfFile(path)))
      ? []
      : [inTheWay(path, 'a bundle would replace this, which cdk8s-waves did not write')];
  });
}

/** Writes all files aside first and then renames them, so that a full disk or a refusal leaves the folder as it was. */
export function writeBundles(folder: string, files: readonly BundleFile[], options: WriteOptions): void {
  const findings = obstacles(folder, files, options);
  if (findings.length > 0) throw new InputError(findings);
  const names = new Set(files.map(({ name }) => name));
  const stale = (existsSync(folder) ? filesIn(folder, options.nested) : []).filter((name) => {
    // A copy under another ending, such as an editor's backup, is somebody else's.
    const header = !names.has(name) && !/(\.(bak|orig|old|rej|txt)|~)$/.test(name) && headerOfFile(join(folder, name));
    return header && options.isStale(header);
  });

  mkdirSync(folder, { recursive: true });
  const staging = mkdtempSync(join(folder, '.cdk8s-waves-'));
  try {
    files.forEach(({ name, content }, position) => {
      writeFileSync(join(staging, String(position)), content);
      mkdirSync(dirname(join(folder, name)), { recursive: true });
    });
    files.forEach(({ name }, position) => renameSync(join(staging, String(position)), join(folder, name)));
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  for (const name of stale) {
    rmSync(join(folder, name));
    const parent = dirname(join(folder, name));
    if (name.includes('/') && readdirSync(parent).length === 0) rmdirSync(parent);
  }
}
