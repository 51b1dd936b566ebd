import { posix } from 'node:path';
import { asWarning } from '../../../findings/finding';
import { blameOf } from '../../../findings/ids';
import { isRecord, record, text, Untyped } from '../../../manifest/json';
import { ObjectIndex } from '../../../model/object-index';
import { Document } from '../../../manifest/resource';
import { Application } from '../../../model/application';
import { withDefaultNamespace } from '../../files';
import { refusal } from '../../files/refusal';
import { withoutCredentials } from '../../files/url';
import { NotRead } from '../../unit';
import { instanceNamesOf } from '../application';
import { Checkout } from '../checkout';
import { CHART_FILE } from '../file-names';
import { mergePatch } from '../merge-patch';
import { Repository } from '../repository';
import { readDirectory } from './directory';
import { readLocalChart, readRemoteChart } from './helm';
import { RepositoryPath } from './helm-values';
import { kustomizationIn } from './kustomization';
import { readKustomization } from './kustomize';
import { readMap, SourceReader } from './source-reader';
import { whyInvalid } from './validity';

const TOOLS = ['helm', 'kustomize', 'directory', 'plugin'];

/** Argo CD drops a block that holds only zero values, so such a block chooses no tool. */
function isSet(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).some(isSet) : !!value;
}

/** The source with the overrides that lie in its folder, as Argo CD Image Updater writes them. */
function withOverrideFiles(source: Untyped, { checkout, path }: RepositoryPath, application: Application): Untyped {
  const present = (...suffixes: string[]): string[] =>
    suffixes
      .map((suffix) => posix.join(path, `.argocd-source${suffix.replaceAll('/', '_')}.yaml`))
      .filter((file) => checkout.isFile(file));
  // Only a file with the namespace in its name tells us that the Application is outside Argo CD's.
  const own = present(...instanceNamesOf(application).map((name) => `-${name}`)).slice(0, 1);
  return [...present(''), ...own].reduce((merged, file) => mergePatch(merged, readMap(checkout, file)), source);
}

function toolOf(reader: SourceReader, source: Untyped, { checkout, path }: RepositoryPath): string {
  const named = TOOLS.filter((tool) => (tool === 'plugin' ? isRecord(source.plugin) : isSet(source[tool])));
  if (named.length > 1) {
    const cause = `a source has options for both ${named.join(' and ')}, which Argo CD refuses`;
    throw refusal(reader.origin, { id: 'invalid-source', cause, fix: 'keep one of them' });
  }
  if (named.length === 1) return named[0];
  if (kustomizationIn(checkout, path)) return 'kustomize';
  return checkout.isFile(posix.join(path, CHART_FILE)) ? 'helm' : 'directory';
}

/** In a fork, the Applications still name the original. */
function looksLocal(checkout: Checkout, path: string): boolean {
  return /^(\.\/)?\w/.test(path) && !path.includes('..') && checkout.isFolder(path);
}

/** Undefined for a source that the user excludes. */
async function locateSource(reader: SourceReader, source: Untyped): Promise<RepositoryPath | undefined> {
  const { repository, origin } = reader;
  const [url, named] = [text(source.repoURL), text(source.path)];
  if (/^oci:/.test(url)) throw new NotRead('its source is an OCI artifact');
  if (!repository.isAt(url) && !repository.sandbox.mayFetch && looksLocal(repository.checkout, named)) {
    const hint = 'if it is this repository, give --repo-url';
    throw new NotRead(`${withoutCredentials(url)} is no remote of this checkout; ${hint}`);
  }
  const checkout = await repository.open(url, text(source.targetRevision), origin);
  const plain = posix.join(named, '.');
  if (repository.excludes(checkout, plain)) return void reader.exclude(checkout.shown(plain));
  const path = checkout.locate('.', named);
  if (checkout.isFolder(path)) return { checkout, path: checkout.real(path)! };
  if (/[$<]/.test(named)) throw new NotRead(`its path ${named} has a placeholder`);
  const cause = `the path ${JSON.stringify(named)} of a source is no folder of the repository`;
  throw refusal(origin, { id: 'missing-source', cause, fix: 'correct the path, or remove the Application' });
}

async function readSource(reader: SourceReader, written: Untyped): Promise<void> {
  const fault = whyInvalid(written);
  if (fault) throw refusal(reader.origin, fault);
  if (written.chart && written.plugin) throw new NotRead('it needs a plugin, and no plugin is run');
  if (written.chart) return readRemoteChart(reader, written);
  if (written.ref && !written.path) return;
  const place = await locateSource(reader, written);
  if (!place) return;
  const { checkout, path } = place;
  const source = withOverrideFiles(written, place, reader.application!);
  switch (toolOf(reader, source, place)) {
    case 'helm':
      return readLocalChart(reader, place, source);
    case 'kustomize':
      return readKustomization(reader, place, source);
    case 'directory':
      return readDirectory(reader, checkout, path, record(source.directory));
    default:
      reader.use(checkout, [path, ...checkout.files(path)]);
      throw new NotRead(`${checkout.shown(path)} needs a plugin, and no plugin is run`);
  }
}

/** A later source may replace an object of an earlier one, which is how Argo CD lets a chart be overridden. */
function withoutReplaced(earlier: readonly Document[], later: readonly Document[]): Document[] {
  if (earlier.length === 0) return [];
  const replacements = new ObjectIndex(later);
  const replaced = new ObjectIndex(earlier).own.filter(({ key }) => replacements.get(key));
  const bodies = new Set(replaced.map(({ body }) => body));
  return earlier.filter(({ body }) => !bodies.has(body));
}

/** The objects of all of an Application's sources, each in the namespace that it would be applied to. */
export async function readApplication(repository: Repository, application: Application): Promise<SourceReader> {
  const reader = new SourceReader(repository, application.definition.origin, application);
  if (application.sources.length === 0) reader.skip('it names no source');
  let documents: Document[] = [];
  for (const source of application.sources) {
    await readSource(reader, source).catch((error) => reader.fail(error));
    const added = withDefaultNamespace(reader.documents.splice(0), application.namespace);
    documents = [...withoutReplaced(documents, added), ...added];
  }
  reader.documents = documents;
  // What is missing from the working tree may well be there at that tag, or on that branch.
  const isElsewhere = ({ repoURL, targetRevision }: Untyped): boolean =>
    repository.isAt(text(repoURL)) && !repository.tracks(String(targetRevision ?? ''));
  if (application.sources.some(isElsewhere)) {
    reader.problems = reader.problems.map((problem) => (blameOf(problem) === 'machine' ? problem : asWarning(problem)));
  }
  return reader;
}
