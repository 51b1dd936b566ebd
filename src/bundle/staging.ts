import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Finding } from '../findings/finding';

const PREFIX = '.cdk8s-waves-';
/** Format 1's writer gave no process id. */
const STAGING = /^\.cdk8s-waves-(?:(\d+)-)?[A-Za-z0-9]{6}$/;
/** Lists the charts whose files are being replaced. While it exists, the folder may hold old files beside new ones. */
const REPLACING = 'replacing';

/** A hidden folder inside the output folder, where files wait under names that no tool applies. */
export function openStaging(folder: string): string {
  return mkdtempSync(join(folder, `${PREFIX}${process.pid}-`));
}

export function markReplacing(staging: string, charts: readonly string[]): void {
  writeFileSync(join(staging, REPLACING), charts.map((chart) => `${chart}\n`).join(''));
}

/** Removes the folder once all its files have been moved into place. */
export function closeStaging(staging: string): void {
  unlinkSync(join(staging, REPLACING));
  rmdirSync(staging);
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks. In a container, an earlier run often had this very id.
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Undefined before the write has begun to replace files, and after another process has just finished it. */
function markIn(file: string): string[] | undefined {
  try {
    return readFileSync(file, 'utf8').split(/\s+/).filter(Boolean);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw error;
  }
}

function stagingsIn(folder: string): { path: string; pid: number; replacing?: string[] }[] {
  return readdirSync(folder).flatMap((name) => {
    const match = STAGING.exec(name);
    if (!match) return [];
    const marker = join(folder, name, REPLACING);
    const replacing = markIn(marker);
    return [{ path: join(folder, name), pid: Number(match[1] ?? process.pid), replacing }];
  });
}

/** Removes what interrupted writes left, unless it marks a chart that still has files and has not been written again. */
export function clearStagings(
  folder: string,
  written: ReadonlySet<string>,
  hasFiles: (chart: string) => boolean,
): void {
  for (const { path, pid, replacing = [] } of stagingsIn(folder)) {
    const others = replacing.filter((chart) => !written.has(chart));
    const isRewritten = replacing.length > 0 && others.length === 0;
    if (isRewritten || !(isRunning(pid) || others.some(hasFiles))) rmSync(path, { recursive: true, force: true });
  }
}

/** An error for each of these folders, or folders of these files, that an interrupted write left half replaced. */
export function interruptedWrites(paths: readonly string[]): Finding[] {
  const existing = paths.filter((path) => existsSync(path));
  const folders = new Set(existing.map((path) => (statSync(path).isDirectory() ? path : dirname(path))));
  return [...folders]
    .filter((folder) => stagingsIn(folder).some(({ replacing }) => replacing))
    .map((file) => ({
      id: 'interrupted-write',
      severity: 'error',
      origin: { file },
      cause: 'the last write to this folder did not finish, so it may hold old bundles beside new ones',
      fix: 'synthesise or split again',
      unwaivable: true,
    }));
}
