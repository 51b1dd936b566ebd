import { basename } from 'node:path';
import { Finding, InputError } from '../manifest/finding';
import { record } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { parseValues } from '../manifest/read';
import { readBytes } from '../manifest/read/bytes';
import { CHART_FILE, KUSTOMIZATION_FILES } from '../repository/file-names';
import { Skipped, Unit } from '../repository/unit';

const LIST_KEYS = ['apiVersion', 'kind', 'metadata', 'resources'];

/** Whether rendering this file would give other objects than those that lie around it. */
function changesObjects({ file }: Skipped): boolean {
  if (!KUSTOMIZATION_FILES.includes(basename(file))) return basename(file) === CHART_FILE;
  const [fields] = parseValues(readBytes(file), file);
  return Object.keys(record(fields)).some((key) => !LIST_KEYS.includes(key));
}

/**
 * A folder of manifests needs neither kubectl nor helm, even if it holds a kustomization or a chart. Returns its files
 * as they lie, with a warning, if a program is missing and they make one install.
 * @param units what came of reading it as a repository
 * @param exact only if rendering would change no object
 */
export function withoutRenderers(units: readonly Unit[], readPlain: () => Unit, exact = false): Unit | undefined {
  const missing = units.flatMap(({ problems }) => problems).find(({ id }) => id === 'missing-program');
  if (!missing || units.some(({ application, documents }) => application && documents.length > 0)) return undefined;
  try {
    const plain = readPlain();
    const isOneInstall = plain.documents.length > 0 && new ObjectIndex(plain.documents).duplicates.length === 0;
    if (!isOneInstall || (exact && plain.skipped.some(changesObjects))) return undefined;
    const warning: Finding = {
      ...missing,
      severity: 'warning',
      cause: `${missing.cause}, and the files are taken as they lie`,
      fix: 'install it, or pass --plain if that is what you want',
    };
    return { ...plain, problems: [warning] };
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
