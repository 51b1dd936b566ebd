import { existsSync, lstatSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Baseline, BaselineEntry, formatEntry } from '../../findings/baseline';
import { listOf, mapOf } from '../../findings/shape';
import { compareText } from '../../manifest/json';
import { readBytes } from '../files/bytes';
import { decodeLoosely } from '../files/decode';
import { realFolder } from '../files/paths';
import { refusal, unlessRefused } from '../files/refusal';
import { isInGitFolder, MANIFEST_FILE } from './file-names';
import { readShapedFile, textShape } from './settings';

interface BaselineFile {
  readonly findings?: readonly BaselineEntry[];
}

const HEADING = '# Findings that cdk8s-waves check accepts. It writes this file with --update-baseline.';

export function readBaseline(file: string, root: string): Baseline {
  if (!existsSync(file)) {
    const [cause, fix] = ['there is no such baseline', 'write it with --update-baseline'];
    throw refusal({ file }, { id: 'unreadable-input', cause, fix });
  }
  const text = textShape();
  const entry = mapOf<BaselineEntry>({ unit: text, file: text, object: text, id: text, severity: text });
  const { findings = [] } = readShapedFile<BaselineFile>(file, mapOf<BaselineFile>({ findings: listOf(entry) }));
  return { root, entries: findings };
}

/** The heading shows it even where a merge has left conflicts. */
function holdsBaseline(file: string): boolean {
  const text = decodeLoosely(readBytes(file));
  if (text.split(/\r?\n/).includes(HEADING)) return true;
  return /^\W*findings\b/m.test(text) && unlessRefused(() => readBaseline(file, '')) !== undefined;
}

/** The name may come from the settings of a repository that nobody has read. */
function whyNotWritten(file: string): [cause: string, fix: string] | undefined {
  const another = 'give the baseline a file of its own, such as known.yaml';
  const folder = realFolder(dirname(resolve(file)));
  if (folder === undefined || !lstatSync(folder).isDirectory()) return ['its folder does not exist', 'create that'];
  if (isInGitFolder(resolve(file)) || isInGitFolder(folder)) return ["it lies among Git's own files", another];
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) return [stats.isSymbolicLink() ? 'it is a symbolic link' : 'it is no file', another];
  if (stats?.size) return holdsBaseline(file) ? undefined : ['it holds something else, which would be lost', another];
  // A shell or another tool may run a file of some other name.
  return MANIFEST_FILE.test(file) ? undefined : ['the name of a new one must end in .yaml', another];
}

export function writeBaseline(file: string, { entries }: Baseline): void {
  const [why, fix] = whyNotWritten(file) ?? [];
  if (fix) throw refusal({ file }, { id: 'unwritable-output', cause: `the baseline is not written here: ${why}`, fix });
  const lines = entries.map((entry) => `  - ${formatEntry(entry)}`).sort(compareText);
  const draft = `${file}.${process.pid}.new`;
  try {
    // By way of a new file, so that neither a full disk nor a link at that name can do harm.
    writeFileSync(draft, `${[HEADING, lines.length > 0 ? 'findings:' : 'findings: []', ...lines].join('\n')}\n`, {
      flag: 'wx',
    });
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    const cause = `it cannot be written (${(error as NodeJS.ErrnoException).code})`;
    throw refusal({ file }, { id: 'unwritable-output', cause, fix: 'check its folder' });
  }
}
