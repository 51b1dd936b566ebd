// What the Applications of a set that cannot be expanded may depend on, going by the paths of its template.
import { posix } from 'node:path';
import { compileGlob } from '../../../manifest/glob';
import { isRecord, leavesOf, list, record, text, Untyped } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { applicationOf } from '../../../model/application';
import { unlessRefused } from '../../files/refusal';
import { isPassedOver } from '../file-names';
import { Fingerprint } from '../fingerprint';
import { foldersAbove } from '../folders';
import { addAnyFolder } from '../sources/source-inputs';
import { SourceReader } from '../sources/source-reader';

/** A parameter can be any text. */
function globOf(template: string): string {
  return posix.normalize(template.replace(/\{\{.*?\}\}/gs, '*').replace(/\*+/g, '*')).replace(/^\/|\/$/g, '') || '.';
}

/** @param separator where `*` stops. The top matches only by name */
function matching(paths: readonly string[], globs: readonly string[], separator?: string): string[] {
  const patterns = globs.flatMap((glob) => compileGlob(glob, separator) ?? []);
  return paths.filter((path) => (path === '.' ? globs.includes(path) : patterns.some((pattern) => pattern.test(path))));
}

/** The generators of one type among these, at any depth. */
function generatorsIn(generators: unknown, type: string): Untyped[] {
  return list(generators)
    .map(record)
    .flatMap((each) =>
      isRecord(each[type]) ? [each[type]] : generatorsIn((each.matrix ?? each.merge)?.generators, type),
    );
}

function patternsOf(items: unknown): string[] {
  return list(items).flatMap((item) => (item?.exclude ? [] : globOf(text(item?.path))));
}

/** The values files of a source, from the repository's top, with their parameters. */
function valuesFilesOf({ helm }: Untyped, folder: string | undefined): string[] {
  const entries = [...list(helm?.valueFiles), ...list(helm?.fileParameters).map((each) => each?.path)];
  return entries.map(text).flatMap((entry) => {
    const [, fromTop] = /^(?:\$[\w-]+)?\/(.*)/s.exec(entry) ?? [];
    if (fromTop !== undefined || folder === undefined) return fromTop ?? [];
    // With no telling how deep a parameter leads, ".." may lead anywhere.
    return folder.includes('{{') && entry.includes('../') ? `*${entry.replace(/.*\.\.\//s, '')}` : `${folder}/${entry}`;
  });
}

export async function addApplicationSet(fingerprint: Fingerprint, holder: SourceReader, set: Document): Promise<void> {
  const { repository } = holder;
  const { checkout } = repository;
  const { generators, template, templatePatch, goTemplate } = record(set.body.spec);
  const { metadata, spec } = record(template);
  const { sources } = applicationOf({ ...set, body: { ...set.body, spec } });
  fingerprint.addValue('its generators or template', [
    generators,
    metadata?.name,
    sources,
    spec?.destination,
    templatePatch,
    goTemplate,
  ]);

  const files = await repository.filesOf(checkout);
  const folders = [...new Set(files.flatMap(foldersAbove))].filter(
    (path) => path === '.' || !path.split('/').some(isPassedOver),
  );
  // In a fork the set still names the original, so a path that we have counts whatever the URL.
  const git = generatorsIn(generators, 'git');
  const [ofFiles, ofFolders] = ['files', 'directories'].map((key) => git.flatMap((each) => patternsOf(each[key])));
  matching(files, ofFiles).forEach((file) => fingerprint.addData(checkout, file));
  fingerprint.addValue('the folders that it finds', matching(folders, ofFolders, '/'));

  // A path that starts with a parameter most often starts with a folder that a generator gives.
  const listed = leavesOf(generatorsIn(generators, 'list')).filter((value) => folders.includes(value));
  const starts = [...ofFolders, ...ofFiles.map((glob) => posix.dirname(glob)), ...listed];
  const globsOf = (path: string): string[] =>
    path.startsWith('{{') && starts.length > 0
      ? starts.map((start) => globOf(path.replace(/^\{\{.*?\}\}/s, () => start)))
      : [globOf(path)];
  for (const source of sources) {
    const [url, named] = [text(source.repoURL), text(source.path)];
    const mayBeOurs = url.includes('{{') || repository.isAt(url) || globsOf(named).every((glob) => /^\w/.test(glob));
    const path = named && mayBeOurs ? named : undefined;
    matching(files, valuesFilesOf(source, path).flatMap(globsOf)).forEach((file) =>
      fingerprint.addData(checkout, file),
    );
    const hasOptions = !!templatePatch || ['helm', 'kustomize', 'plugin'].some((tool) => isRecord(source[tool]));
    for (const folder of path ? matching(folders, globsOf(path)) : []) {
      if (repository.isExcluded(folder) || !unlessRefused(() => checkout.isFolder(folder))) continue;
      // A folder that the scan reaches is read as one of no Application, just as it would be with no options.
      if (!hasOptions && repository.isScanned(folder))
        fingerprint.addFolder(checkout, folder, (file) => /\.(j|lib)sonnet$/.test(file));
      else await addAnyFolder(fingerprint, holder, { checkout, path: folder });
    }
  }
}
