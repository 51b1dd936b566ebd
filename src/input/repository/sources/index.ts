import { posix } from 'node:path';
import { isRecord, record, text, Untyped } from '../../../manifest/json';
import { ObjectIndex } from '../../../model/object-index';
import { Document } from '../../../manifest/resource';
import { Application } from '../../../model/application';
import { withDefaultNamespace } from '../../files';
import { leavesRoot } from '../../../manifest/root-paths';
import { refusal, unlessRefused } from '../../files/refusal';
import { withoutCredentials } from '../../files/url';
import { NotRead, ReadInPart } from '../../unit';
import { instanceNamesOf } from '../application';
import { Checkout } from '../checkout';
import { CHART_FILE } from '../file-names';
import { Fingerprint } from '../fingerprint';
import { mergePatch } from '../merge-patch';
import { Repository, repositoryKey } from '../repository';
import { readDirectory } from './directory';
import { readLocalChart, readRemoteChart } from './helm';
import { HelmValues, RepositoryPath } from './helm-values';
import { kustomizationIn } from './kustomization';
import { readKustomization } from './kustomize';
import { KustomizeBuild } from './kustomize-build';
import { readBesidePlugin } from './plugin';
import { addAnyFolder, addChart } from './source-inputs';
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
    throw new NotRead(`${withoutCredentials(url)} is no remote of this checkout; ${hint}`, `${hint}, and else --fetch`);
  }
  const checkout = await repository.open(url, String(source.targetRevision ?? ''), origin);
  const plain = posix.join(named, '.');
  if (repository.excludes(checkout, plain)) return void reader.exclude(checkout.shown(plain));
  const path = checkout.locate('.', named);
  if (checkout.isFolder(path)) return { checkout, path: checkout.real(path)! };
  if (/\$|<(?!no value>)/.test(named)) throw new NotRead(`its path ${named} has a placeholder`);
  const cause = `the path ${JSON.stringify(named)} of a source is no folder of the repository`;
  throw refusal(origin, { id: 'missing-source', cause, fix: 'correct the path, or remove the Application' });
}

/** What differs from cluster to cluster is not read, but the folder that all its paths lie in must be there. */
async function skipForAnyCluster(reader: SourceReader, source: Untyped): Promise<never> {
  if (source.variesWithin) await locateSource(reader, { ...source, path: source.variesWithin });
  throw new NotRead('it differs from cluster to cluster, and the settings file gives no clusters');
}

/** A source that lies in a repository, with the overrides that lie beside it. */
interface LocatedSource {
  readonly place: RepositoryPath;
  readonly source: Untyped;
  readonly tool: string;
}

async function render(reader: SourceReader, { place, source, tool }: LocatedSource): Promise<void> {
  const { checkout, path } = place;
  if (tool === 'helm') return readLocalChart(reader, place, source);
  if (tool === 'kustomize') return readKustomization(reader, place, source);
  if (tool === 'directory') return readDirectory(reader, checkout, path, record(source.directory));
  return readBesidePlugin(reader, place);
}

/** Its files are at hand, so it does not matter by which URL or revision they were named. */
async function addLocated(
  inputs: Fingerprint,
  reader: SourceReader,
  { place, source, tool }: LocatedSource,
  error: unknown,
): Promise<void> {
  inputs.addValue('its source', { ...source, repoURL: '', targetRevision: '', path: place.path });
  if (tool === 'helm') addChart(inputs, place, true);
  else if (tool === 'kustomize')
    (await KustomizeBuild.at(reader, place, source)).addTo(inputs, error instanceof ReadInPart ? error : undefined);
  else await addAnyFolder(inputs, reader, place);
  await new HelmValues(reader, source, place).addTo(inputs, false);
}

/** It is remote or at fault. A folder at its path counts too, since this may be a fork. */
async function addUnlocated(inputs: Fingerprint, reader: SourceReader, source: Untyped, error: unknown): Promise<void> {
  const { repository } = reader;
  const { checkout } = repository;
  const [url, path] = [text(source.repoURL), posix.join(text(source.path), '.').replace(/(.)\/$/, '$1')];
  inputs.addValue('its source', { ...source, repoURL: repositoryKey(url) });
  inputs.addObstacle(error);
  const isOurs = repository.isAt(url)
    ? !repository.isPinned(source) && !leavesRoot(path)
    : unlessRefused(() => looksLocal(checkout, path));
  const isHere = !!source.path && !source.chart && !!isOurs;
  if (isHere) await addAnyFolder(inputs, reader, { checkout, path });
  await new HelmValues(reader, source, { checkout, path }).addTo(inputs, !isHere);
}

async function readSource(reader: SourceReader, written: Untyped, position: number): Promise<void> {
  let located: LocatedSource | undefined;
  try {
    const fault = whyInvalid(written);
    if (fault) throw refusal(reader.origin, fault);
    if (written.variesWithin !== undefined) await skipForAnyCluster(reader, written);
    if (written.chart && written.plugin) throw new NotRead('it needs a plugin, and no plugin is run');
    if (written.chart) return await readRemoteChart(reader, written);
    const place = written.path ? await locateSource(reader, written) : undefined;
    if (!place) return;
    const source = withOverrideFiles(written, place, reader.application!);
    located = { place, source, tool: toolOf(reader, source, place) };
    await render(reader, located);
  } catch (error) {
    await reader.fail(error, `source ${position}`, (inputs) =>
      located ? addLocated(inputs, reader, located, error) : addUnlocated(inputs, reader, written, error),
    );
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
  for (const [position, source] of application.sources.entries()) {
    await readSource(reader, source, position);
    const added = withDefaultNamespace(reader.documents.splice(0), application.namespace);
    documents = [...withoutReplaced(documents, added), ...added];
  }
  reader.documents = documents;
  return reader;
}
