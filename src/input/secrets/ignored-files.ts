import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy, memoize } from '../../manifest/json';
import { CHART_FILE, isPassedOver, KUSTOMIZATION_FILES } from '../repository/file-names';
import { runProgramSync } from '../run-program';

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return [path];
    return isPassedOver(entry.name) ? [] : filesIn(path);
  });
}

/** The real path of each file that is there, and the path as it was given. Of a folder that is no chart, only the kustomization counts. */
function filesAt(path: string): [string, string][] {
  const files = existsSync(join(path, CHART_FILE))
    ? filesIn(path)
    : [path, ...KUSTOMIZATION_FILES.map((name) => join(path, name))];
  return files
    .filter((file) => existsSync(file) && statSync(file).isFile())
    .map((file) => [realpathSync.native(file), file]);
}

/** Those of the files, and of the files of the charts, that Git ignores and does not track. */
export function ignoredAmong(paths: Iterable<string>): string[] {
  const files = new Map([...new Set(paths)].flatMap(filesAt));
  const topOf = memoize((folder: string): string | undefined => {
    if (existsSync(join(folder, '.git'))) return folder;
    return dirname(folder) === folder ? undefined : topOf(dirname(folder));
  });
  return [...groupBy(files.keys(), (file) => topOf(dirname(file)))].flatMap(([top, inside]) => {
    if (top === undefined) return [];
    // The checkout may be another user's, as in CI, so none of its settings may start a program.
    const options = ['-c', 'safe.directory=*', '-c', 'core.fsmonitor=false', '-C', top];
    const { stdout } = runProgramSync('git', [...options, 'check-ignore', '-z', '--stdin'], inside.join('\0'));
    return stdout.split('\0').flatMap((file) => files.get(file) ?? []);
  });
}
