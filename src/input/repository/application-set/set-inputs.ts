import { posix } from 'node:path';
import { matchesGlob } from '../../../manifest/glob';
import { isRecord, list, record, text, Untyped } from '../../../manifest/json';
import { Document } from '../../../manifest/resource';
import { applicationOf } from '../../../model/application';
import { unlessRefused } from '../../files/refusal';
import { isUnder } from '../checkout';
import { isPassedOver } from '../file-names';
import { Fingerprint } from '../fingerprint';
import { foldersAbove } from '../folders';
import { addAnyFolder } from '../sources/source-inputs';
import { SourceReader } from '../sources/source-reader';

/** A parameter can be any text. */
function globOf(template: string): string {
  return posix.normalize(template.replace(/\{\{.*?\}\}/gs, '*')).replace(/^\/|\/$/g, '') || '.';
}

/** The Git generators among these, at any depth. */
function gitGeneratorsIn(generators: unknown): Untyped[] {
  return list(generators)
    .map(record)
    .flatMap(({ git, matrix, merge }) => (isRecord(git) ? [git] : gitGeneratorsIn((matrix ?? merge)?.generators)));
}

function patternsOf(items: unknown): string[] {
  return list(items).flatMap((item) => (item?.exclude ? [] : globOf(text(item?.path))));
}

/** What the Applications of a set that cannot be expanded may depend on, going by the paths of its template. */
export async function addApplicationSet(fingerprint: Fingerprint, holder: SourceReader, set: Document): Promise<void> {
  const { repository } = holder;
  const { checkout } = repository;
  const { generators, template, templatePatch, goTemplate } = record(set.body.spec);
  const { metadata, spec } = record(template);
  const { sources } = applicationOf({ ...set, body: { ...set.body, spec } });
  const deployed = [generators, metadata?.name, sources, spec?.destination, templatePatch, goTemplate];
  fingerprint.addValue('the ApplicationSet', deployed);

  const mayBeOurs = ({ repoURL }: Untyped): boolean => text(repoURL).includes('{{') || repository.isAt(text(repoURL));
  const files = await repository.filesOf(checkout);
  const folders = [...new Set(files.flatMap(foldersAbove))].filter(
    (path) => path === '.' || !path.split('/').some(isPassedOver),
  );
  const matching = (paths: readonly string[], globs: readonly string[]): string[] =>
    globs.flatMap((glob) =>
      paths.filter(
        (path) => isUnder(glob.split('*')[0].replace(/\/?[^/]*$/, '') || '.', path) && matchesGlob(glob, path),
      ),
    );
  const git = gitGeneratorsIn(generators).filter(mayBeOurs);
  const [ofFiles, ofFolders] = ['files', 'directories'].map((key) => git.flatMap((each) => patternsOf(each[key])));
  matching(files, ofFiles).forEach((file) => fingerprint.addData(checkout, file));
  const generated = [...ofFolders, ...ofFiles.map((glob) => posix.dirname(glob))];
  fingerprint.addValue(
    'the folders that it finds',
    matching(folders, ofFolders).filter((path) => ofFolders.some((glob) => matchesGlob(glob, path, '/'))),
  );

  /** A path that starts with a parameter most often starts with the generator's folder. */
  const globsOf = (path: string): string[] =>
    path.startsWith('{{') && generated.length > 0
      ? generated.map((start) => globOf(path.replace(/^\{\{.*?\}\}/s, start)))
      : [globOf(path)];
  for (const source of sources) {
    const path = source.path && mayBeOurs(source) ? text(source.path) : undefined;
    const helm = record(source.helm);
    for (const entry of [...list(helm.valueFiles), ...list(helm.fileParameters).map((each) => each?.path)].map(text)) {
      const [, fromTop] = /^(?:\$[\w-]+)?\/(.*)/s.exec(entry) ?? [];
      const named = fromTop ?? (path && `${path}/${entry}`);
      // With no telling how deep a parameter leads, ".." may lead anywhere.
      const globs =
        named?.includes('{{') && named.includes('../')
          ? [`*${globOf(named.replace(/.*\.\.\//s, ''))}`]
          : globsOf(named ?? '');
      if (named) matching(files, globs).forEach((file) => fingerprint.addData(checkout, file));
    }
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
