import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { StoredChart } from './charts';
import { headerOfFile } from './own-files';

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function filesOf({ documents }: Pick<StoredChart, 'documents'>): string[] {
  return [...new Set(documents.map(({ origin }) => origin.file ?? ''))];
}

/** The files that lie unread beside these. Undefined if none can be sought, as with standard input. */
export function unreadBeside(files: readonly string[]): string[] | undefined {
  if (!files.every(isFile)) return undefined;
  const read = new Set(files.map((file) => realpathSync(file)));
  return [...new Set(files.map(dirname))]
    .flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)))
    .filter((file) => isFile(file) && !read.has(realpathSync(file)));
}

/** Whether files of the chart may have been left out. */
export function isPartial(chart: StoredChart): boolean {
  const chartPartOf = (file: string): string | undefined =>
    /^(?:\d{4}-)?(.+)\.\d+\.wave-.*\.ya?ml$/.exec(basename(file))?.[1];
  const files = filesOf(chart);
  const prefixes = new Set(files.map(chartPartOf));
  // A file that was emptied has only its name, and one of a layout with a file for each object only its header.
  const isOfChart = (file: string): boolean =>
    chartPartOf(file)
      ? prefixes.has(chartPartOf(file))
      : /\.ya?ml$/.test(file) && headerOfFile(file)?.chart === chart.bundleName;
  return chart.name !== '' && (unreadBeside(files)?.some(isOfChart) ?? true);
}
