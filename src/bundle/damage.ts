// What shows that an output folder is not as it was written. Pruning from such a folder would delete what it lacks.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { Finding, InputError } from '../findings/finding';
import { FindingId } from '../findings/ids';
import { FLUX_ROOT } from '../manifest/annotations';
import { groupBy } from '../manifest/json';
import { annotationOf, Document, Origin } from '../manifest/resource';
import { fluxObjectOf } from '../model/flux';
import { groupByChart, outputFolderOf, StoredChart } from './charts';
import { folderOfChild } from './flux-units';
import { END_LINE, FLUX_FOLDER, KUSTOMIZATION_FILE, parseHeader, parseWaveFileName } from './format';
import { filesOf, isFile, unreadBeside } from './missing-files';
import { headerOfFile } from './own-files';
import { DEFAULT_EXTENSION } from './render';
import { interruptedWrites } from './staging';

function damage(id: FindingId, origin: Origin, cause: string): Finding {
  const fix = 'restore the file, or synthesise again and commit the new files too';
  return { id, severity: 'error', origin, cause, fix, unwaivable: true };
}

function isNamedAsWave(file: string): boolean {
  return [DEFAULT_EXTENSION, '.yaml', '.yml'].includes(parseWaveFileName(basename(file))?.extension ?? '');
}

function cutShort(origin: Origin): Finding {
  return damage('damaged-bundle', origin, `this bundle is cut short: it does not end with the line "${END_LINE}"`);
}

/** What Kustomize made of a file has none of its comments. */
function damageBehindRenderer(file: string): Finding[] {
  const format = isNamedAsWave(file) && isFile(file) ? headerOfFile(file)?.format : undefined;
  return format && format >= 3 && !readFileSync(file).includes(END_LINE) ? [cutShort({ file })] : [];
}

/** One file may hold several bundles, as cdk8s's file per app and standard input do. */
function damageIn(file: string, documents: readonly Document[]): Finding[] {
  let open: Document | undefined;
  const unended: Document[] = [];
  for (const document of documents) {
    const header = parseHeader(document.comments);
    if (header && open) unended.push(open);
    if (header) open = header.format >= 3 ? document : undefined;
    if (document.endsBundle) open = undefined;
  }
  const found = [...unended, ...(open ? [open] : [])].map(({ origin }) => cutShort(origin));
  const [{ comments, origin }] = documents;
  if (isNamedAsWave(file) && !parseHeader(comments)) {
    const cause =
      'this file is named as a bundle, but no header above its first object says which chart and cluster it is for';
    found.push(damage('damaged-bundle', origin, cause));
  }
  return found;
}

/** The waves and files that a chart's headers name and the folder lacks. Those that the user passed over are there. */
function lostFilesOf(chart: StoredChart): Finding[] {
  const headers = chart.documents.map(({ comments }) => parseHeader(comments)!);
  const isPerObject = headers.some(({ format, wave, neighbours }) => format >= 3 && wave !== undefined && !neighbours);
  const unread = isPerObject || chart.missingWaves?.length ? unreadBeside(filesOf(chart)) : undefined;
  if (!unread) return [];
  const passedOver = unread.flatMap((file) => headerOfFile(file) ?? []).filter((header) => header.chart === chart.name);
  if (isPerObject) {
    const all = [...headers, ...passedOver].filter(({ wave }) => wave !== undefined);
    if (all.length >= (all.find(({ files }) => files)?.files ?? Infinity)) return [];
    return [
      damage(
        'damaged-bundle',
        chart.documents[0].origin,
        `the file of an object of chart ${chart.name} is missing or empty`,
      ),
    ];
  }
  const wave = chart.missingWaves!.find((each) => !passedOver.some((header) => header.wave === each));
  if (wave === undefined) return [];
  const { origin } = chart.documents[headers.findIndex(({ neighbours }) => neighbours?.includes(wave))];
  return [damage('absent-wave', origin, `chart ${chart.name} has a wave ${wave}, but its file is missing or empty`)];
}

/** A file with no object left gives no document, so only its name shows what it was. */
function emptiedBeside(files: readonly string[]): Finding[] {
  return (unreadBeside(files) ?? [])
    .filter((file) => isNamedAsWave(file) && !/\bkind\b/.test(readFileSync(file, 'utf8')))
    .map((file) => damage('damaged-bundle', { file }, 'this file is named as a bundle, but holds no object'));
}

function outputFoldersOfFlux(openings: readonly Document[]): string[] {
  return openings.flatMap(({ comments, origin: { file = '' } }) => {
    const header = parseHeader(comments)!;
    return header.flux === undefined ? [] : outputFolderOf(header, dirname(file));
  });
}

/** The first file that Flux would miss in the folder of a Kustomization. */
function lostFileIn(folder: string): string | undefined {
  const list = join(folder, KUSTOMIZATION_FILE);
  const isLost = (file: string): boolean => !isFile(file) || !headerOfFile(file);
  if (isLost(list)) return list;
  const listed = [...readFileSync(list, 'utf8').matchAll(/^ *- ["']?([^\s"']+)/gm)].map(([, name]) =>
    join(folder, name),
  );
  return listed.find(isLost);
}

/** A root names its folder, which names those of its children. Its bundle may also have been copied out alone. */
function lostToFlux(documents: readonly Document[]): Finding[] {
  const roots = documents.filter(({ body }) => annotationOf(body, FLUX_ROOT));
  if (roots.length === 0) return [];
  const byFolder = groupBy(documents, ({ origin }) => resolve(origin.file ?? '', '..'));
  return roots.flatMap((document) => {
    const [root, all] = [fluxObjectOf(document), resolve(document.origin.file ?? '', '..', FLUX_FOLDER)];
    const folder = join(all, root.name);
    const children = (byFolder.get(folder) ?? []).map((each) => folderOfChild(root, fluxObjectOf(each), folder));
    return (existsSync(all) ? [folder, ...children] : []).flatMap((each) => {
      const file = lostFileIn(each);
      const cause = `Flux needs this file for the Kustomization ${basename(each)}, but it is missing or empty`;
      return file ? damage('damaged-bundle', { file: relative('.', file) }, cause) : [];
    });
  });
}

/** An error for each bundle among these documents that is cut short, has lost its header, is missing or is half replaced. */
export function damageAmong(documents: readonly Document[]): Finding[] {
  const byFile = groupBy(documents, ({ origin }) => origin.file ?? '');
  const openings = documents.filter(({ comments }) => parseHeader(comments));
  const bundles = filesOf({ documents: openings });
  const lost = groupByChart(openings, { byFolder: true }).flatMap(lostFilesOf);
  return [
    ...interruptedWrites([...bundles, ...outputFoldersOfFlux(openings)]),
    ...lostToFlux(documents),
    ...[...byFile].flatMap(([file, own]) => (own[0].comments ? damageIn(file, own) : damageBehindRenderer(file))),
    ...(lost.length > 0 ? lost : emptiedBeside(bundles)),
  ];
}

export function refuseDamage(documents: readonly Document[]): void {
  const found = damageAmong(documents);
  if (found.length > 0) throw new InputError(found);
}
