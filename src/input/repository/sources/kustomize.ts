import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { list, memoize, record, text, Untyped } from '../../../manifest/json';
import { annotationOf, Document, nameOf, Origin } from '../../../manifest/resource';
import { pathFrom } from '../../../manifest/root-paths';
import { parseManifests } from '../../files';
import { blaming, refusal, unlessRefused } from '../../files/refusal';
import { NotRead } from '../../unit';
import { buildEnvironment } from '../application';
import { Checkout } from '../checkout';
import { KUSTOMIZATION_FILES } from '../file-names';
import { RenderError } from '../render-sandbox';
import { copyChartFiles, localChart, mayLoadSchemas } from './chart';
import { RepositoryPath } from './helm-values';
import { Fields, kustomizationIn, KustomizeInputs } from './kustomization';
import { kustomizeFailure } from './kustomize-failure';
import { withOverrides } from './kustomize-overrides';
import { SourceReader } from './source-reader';

const ORIGIN = 'config.kubernetes.io/origin';
const WITH_ORIGINS = 'originAnnotations';

function copyInputs(checkout: Checkout, inputs: KustomizeInputs, root: string): void {
  for (const folder of inputs.folders) mkdirSync(join(root, folder), { recursive: true });
  for (const file of inputs.files) checkout.copy(file, join(root, file));
  for (const folder of inputs.localCharts) {
    const chart = localChart(checkout, folder);
    if (mayLoadSchemas(checkout, chart)) throw new NotRead(`Helm might load schemas for ${checkout.shown(folder)}`);
    copyChartFiles(checkout, chart, join(root, folder));
  }
  // Written from what we parsed, so that Kustomize cannot find a reference in it that we did not.
  for (const [file, fields] of inputs.kustomizations) writeFileSync(join(root, file), JSON.stringify(fields));
  for (const [link, target] of [...inputs.links].sort(([a], [b]) => a.length - b.length)) {
    mkdirSync(dirname(join(root, link)), { recursive: true });
    if (!existsSync(join(root, link))) symlinkSync(join(root, target), join(root, link), 'junction');
  }
}

/** The line of the object that a rendered one came from. Its name may have gained a prefix and a suffix. */
function lineIn(sources: readonly Document[], { body }: Document): number | undefined {
  const ofKind = sources.filter((source) => source.body.kind === body.kind);
  const named = ofKind.filter((source) => nameOf(body).includes(nameOf(source.body)));
  return named.sort((a, b) => nameOf(b.body).length - nameOf(a.body).length)[0]?.origin.line;
}

/** Finds the file behind Kustomize's note of an object's origin. A file is parsed only if a line of it is asked for. */
function originFinder(
  { checkout, path: folder }: RepositoryPath,
  inputs: KustomizeInputs,
  top: string,
): (of: Document) => Origin {
  const parse = (file: string): Document[] => parseManifests(checkout.read(file), file, () => {});
  const documentsIn = memoize((file: string) => unlessRefused(() => parse(file)) ?? []);
  return (document) => {
    const note = annotationOf(document.body, ORIGIN) ?? '';
    const named = posix.join(folder, /^(?:path|configuredIn): (.*)$/m.exec(note)?.[1] ?? '');
    const path = inputs.links.get(named) ?? named;
    if (!inputs.files.has(path)) return { file: checkout.shown(inputs.kustomizations.has(path) ? path : top) };
    return {
      file: checkout.shown(path),
      get line(): number | undefined {
        return lineIn(documentsIn(path), document);
      },
    };
  };
}

function dropOriginNote({ body: { metadata } }: Document): void {
  delete metadata?.annotations?.[ORIGIN];
  if (Object.keys(record(metadata?.annotations)).length === 0) delete metadata?.annotations;
}

/**
 * Kustomize first asks Helm for its version, and an older one cannot ask Helm 4. That is no fault of the repository.
 */
function blameHelmVersion(error: unknown): never {
  const isHelm =
    error instanceof RenderError && /unable to run: 'helm version|requires helm V3/.test(error.programMessage);
  throw isHelm ? new NotRead('kubectl cannot use your helm: it needs Helm 3, or a Kustomize from 5.8.1 on') : error;
}

/** Kustomize refuses this, as when every resource is commented out, and a field of ours would hide that. */
function isEmpty(fields: Fields): boolean {
  return Object.entries(fields).every(([key, value]) => value === null || key === 'apiVersion' || key === 'kind');
}

/** Only what is given, since an older kubectl lacks these flags. */
function helmFlags({ repository: { settings } }: SourceReader, overrides: Fields): string[] {
  const kubeVersion = text(overrides.kubeVersion) || settings.kubeVersion;
  const given = list(overrides.apiVersions).map(text);
  return [
    '--enable-helm',
    ...(kubeVersion ? [`--helm-kube-version=${kubeVersion}`] : []),
    ...(given.length > 0 ? given : settings.apiVersions).map((version) => `--helm-api-versions=${version}`),
  ];
}

/** Builds a Kustomization, with the overrides of the source that names it. */
export async function readKustomization(reader: SourceReader, place: RepositoryPath, source: Untyped): Promise<void> {
  const { checkout, path: folder } = place;
  const { sandbox } = reader.repository;
  const top = kustomizationIn(checkout, folder);
  if (!top) {
    const cause = `the source has Kustomize options, but ${checkout.shown(folder)} has no kustomization.yaml`;
    throw refusal(reader.origin, { id: 'missing-source', cause, fix: 'correct the path, or remove the options' });
  }
  let keepsNotes = false;
  const inputs = new KustomizeInputs(checkout, folder, (fields): Fields => {
    const exists = (path: string): boolean => checkout.isFolder(checkout.locate(folder, path));
    const substitute = buildEnvironment(reader.application, source);
    keepsNotes = list(fields.buildMetadata).includes(WITH_ORIGINS);
    const buildMetadata = [...new Set([...list(fields.buildMetadata).map(text), WITH_ORIGINS])];
    const edited = withOverrides(fields, record(source.kustomize), substitute, exists);
    return isEmpty(edited) ? edited : { ...edited, buildMetadata };
  });
  reader.use(checkout, inputs.paths);
  reader.charts.push(...inputs.remoteCharts);
  if (inputs.obstacles.length > 0) throw inputs.obstacles[0];
  if (!reader.application && inputs.kustomizations.get(top)?.kind === 'Component') {
    throw new NotRead('it is a component, and no kustomization names it');
  }
  for (const remote of inputs.remote) sandbox.needNetwork(remote);

  const origin = { file: checkout.shown(top) };
  const output = await sandbox.schedule(() => {
    const root = sandbox.newFolder();
    copyInputs(checkout, inputs, root);
    const flags = [
      // Many an Argo CD is set up with these. Kustomize's own limit stays for a remote base, which we have not seen.
      ...(inputs.remote.length > inputs.remoteCharts.length ? [] : ['--load-restrictor=LoadRestrictionsNone']),
      ...(inputs.localCharts.size + inputs.remoteCharts.length > 0 ? helmFlags(reader, record(source.kustomize)) : []),
    ];
    const explain = (said: string): { message: string; origin: Origin } => {
      const { message, folders } = kustomizeFailure(said);
      const files = folders.flatMap((base) => KUSTOMIZATION_FILES.map((name) => pathFrom(root, join(base, name))));
      const innermost = files.findLast((file) => inputs.kustomizations.has(file)) ?? top;
      return { message, origin: { file: checkout.shown(innermost) } };
    };
    const args = ['kustomize', ...flags, join(root, folder)];
    return sandbox.run('kubectl', args, origin, explain).catch(blameHelmVersion);
  });
  const originOf = originFinder(place, inputs, top);
  // A line of the output is no line of any file.
  for (const document of blaming(origin, () => parseManifests(output, origin.file))) {
    reader.documents.push({ body: document.body, origin: originOf(document) });
    if (!keepsNotes) dropOriginNote(document);
  }
}
