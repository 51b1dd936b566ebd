import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Finding } from '../findings/finding';
import { Document } from '../manifest/resource';
import { groupByChart, StoredChart } from './charts';
import { parseHeader } from './format';
import { headerOfFile } from './own-files';

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

function filesOf({ documents }: StoredChart): string[] {
  return [...new Set(documents.map(({ origin }) => origin.file ?? ''))];
}

/** The files that lie unread beside these. Undefined if none can be sought, as with standard input. */
function unreadBeside(files: readonly string[]): string[] | undefined {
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

/** The warning for a chart whose headers name a wave that has no file, unless the user chose only some files. */
export function lostWaveOf(chart: StoredChart): Finding[] {
  const unread = chart.missingWaves?.length ? unreadBeside(filesOf(chart)) : undefined;
  if (!unread) return [];
  const headers = unread.flatMap((file) => headerOfFile(file) ?? []);
  const passedOver = new Set(headers.filter((header) => header.chart === chart.name).map((header) => header.wave));
  const wave = chart.missingWaves!.find((each) => !passedOver.has(each));
  if (wave === undefined) return [];
  const { origin } = chart.documents.find(({ comments }) => parseHeader(comments)?.neighbours?.includes(wave))!;
  const cause = `chart ${chart.name} has a wave ${wave}, but its file is missing or empty`;
  const fix = 'restore the file, or synthesise again and commit the new files too';
  return [{ id: 'absent-wave', severity: 'warning', origin, cause, fix }];
}

export function lostWavesAmong(documents: readonly Document[]): Finding[] {
  const openings = documents.filter(({ comments }) => parseHeader(comments));
  return groupByChart(openings, { byFolder: true }).flatMap(lostWaveOf);
}
