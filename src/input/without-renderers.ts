import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { asWarning } from '../findings/finding';
import { list, record, text } from '../manifest/json';
import { isWithin } from '../manifest/root-paths';
import { parseValues } from './files';
import { readBytes } from './files/bytes';
import { unlessRefused } from './files/refusal';
import { areOneInstall } from './installs';
import { CHART_FILE, KUSTOMIZATION_FILES } from './repository/file-names';
import { LIST_KEYS } from './unapplied';
import { InputUnit, Skipped } from './unit';
import { hasReadApplications } from '../model/unit';

function liesIn(paths: readonly string[], file: string): boolean {
  const holdsIt = (path: string): boolean => isWithin(realpathSync(path), realpathSync(file));
  return existsSync(file) && paths.filter(existsSync).some(holdsIt);
}

/** Whether rendering this file would give other objects than those that lie around it. */
function changesObjects({ file }: Skipped, paths: readonly string[]): boolean {
  if (!KUSTOMIZATION_FILES.includes(basename(file))) return basename(file) === CHART_FILE;
  const [fields] = parseValues(readBytes(file), file);
  const isBeyond = (resource: unknown): boolean => !liesIn(paths, resolve(dirname(file), text(resource)));
  return (
    Object.keys(record(fields)).some((key) => !LIST_KEYS.includes(key)) || list(record(fields).resources).some(isBeyond)
  );
}

/**
 * A folder of manifests needs neither kubectl nor helm, even if it holds a kustomization or a chart. Returns its files
 * as they lie, with a warning, if a program is missing and they make one install.
 * @param units what came of reading it as a repository
 * @param exact only if rendering would change no object
 */
export function readWithoutRendering(
  units: readonly InputUnit[],
  paths: readonly string[],
  readPlain: (paths: readonly string[]) => InputUnit,
  exact = false,
): InputUnit | undefined {
  const missing = units.flatMap(({ problems }) => problems).find(({ id }) => id === 'missing-program');
  if (!missing || hasReadApplications(units)) return undefined;
  const plain = unlessRefused(() => {
    const unit = readPlain(paths);
    const isOneInstall = unit.documents.length > 0 && unit.complete && areOneInstall([unit]);
    return isOneInstall && !(exact && unit.skipped.some((each) => changesObjects(each, paths))) ? unit : undefined;
  });
  if (!plain) return undefined;
  const cause = `${missing.cause}, and the files are taken as they lie`;
  const fix = 'install it, or pass --plain if that is what you want';
  return { ...plain, problems: [{ ...asWarning(missing), cause, fix }] };
}
