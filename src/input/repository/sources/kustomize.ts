import { join } from 'node:path';
import { InputError } from '../../../findings/finding';
import { list, memoize, record, text, Untyped } from '../../../manifest/json';
import { annotationOf, Document, nameOf, Origin } from '../../../manifest/resource';
import { isWithin, pathFrom } from '../../../manifest/root-paths';
import { parseManifests } from '../../files';
import { blaming, isPastLimit, refusal, unlessRefused } from '../../files/refusal';
import { NotRead, ReadInPart } from '../../unit';
import { KUSTOMIZATION_FILES } from '../file-names';
import { FETCH, notFetched, RenderError } from '../render-sandbox';
import { withMadeUpValues } from './made-up-values';
import { RepositoryPath } from './helm-values';
import { Fields, kustomizationIn } from './kustomization';
import { BuildPart, KustomizeBuild } from './kustomize-build';
import { copyBuild, WITH_ORIGINS } from './kustomize-copy';
import { kustomizeFailure } from './kustomize-failure';
import { SourceReader } from './source-reader';

const ORIGIN = 'config.kubernetes.io/origin';

/** Where each part of a build was copied to. */
type Copies = ReadonlyMap<BuildPart, string>;

/** The part that a path among the copies belongs to, and its path there. */
function originalOf(copies: Copies, copy: string): { part: BuildPart; path: string } | undefined {
  const [part, root] = [...copies].find(([, folder]) => isWithin(folder, copy)) ?? [];
  return part && { part, path: pathFrom(root!, copy) };
}

/** The line of the object that a rendered one came from. Its name may have gained a prefix and a suffix. */
function lineIn(sources: readonly Document[], { body }: Document): number | undefined {
  const ofKind = sources.filter((source) => source.body.kind === body.kind);
  const named = ofKind.filter((source) => nameOf(body).includes(nameOf(source.body)));
  return named.sort((a, b) => nameOf(b.body).length - nameOf(a.body).length)[0]?.origin.line;
}

/** Finds the file behind Kustomize's note of an object's origin. A file is parsed only if a line of it is asked for. */
function originFinder(copies: Copies, top: Origin): (of: Document) => Origin {
  const [[{ path: folder }, root]] = copies;
  const fileOf = memoize((noted: string): { file?: string; documents?: () => Document[] } => {
    const original = originalOf(copies, join(root, folder, noted));
    if (!original) return top;
    const { checkout, inputs } = original.part;
    const path = inputs.links.get(original.path) ?? original.path;
    if (!inputs.files.has(path)) return inputs.kustomizations.has(path) ? { file: checkout.shown(path) } : top;
    // By the time that a line is asked for, the files of a revision are gone.
    const bytes = unlessRefused(() => checkout.read(path)) ?? '';
    let parsed: Document[] | undefined;
    const documents = (): Document[] => (parsed ??= unlessRefused(() => parseManifests(bytes, path, () => {})) ?? []);
    return { file: checkout.shown(path), documents };
  });
  return (document) => {
    const note = annotationOf(document.body, ORIGIN) ?? '';
    const { file, documents } = fileOf(/^(?:path|configuredIn): (.*)$/m.exec(note)?.[1] ?? '');
    if (!documents) return { file };
    return {
      file,
      get line(): number | undefined {
        return lineIn(documents(), document);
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
  const needs = 'Helm 3, or a Kustomize from 5.8.1 on';
  throw isHelm ? new NotRead(`kubectl cannot use your helm: it needs ${needs}`, `install ${needs}`) : error;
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

async function runKustomize(
  reader: SourceReader,
  build: KustomizeBuild,
  overrides: Fields,
  top: string,
  pass: number,
): Promise<{ documents: Document[]; hasCharts: boolean }> {
  const { sandbox } = reader.repository;
  const [first] = build.parts;
  const origin = { file: first.checkout.shown(top) };
  const fetched = sandbox.mayFetch ? build.remote : [];
  const hasCharts =
    fetched.some(({ role }) => role === 'chart') || build.parts.some(({ inputs }) => inputs.localCharts.size > 0);
  const flags = [
    // Many an Argo CD is set up with these. Kustomize's own limit stays for a remote base, which we have not seen.
    ...(fetched.some(({ role }) => role !== 'chart') ? [] : ['--load-restrictor=LoadRestrictionsNone']),
    ...(hasCharts ? helmFlags(reader, overrides) : []),
  ];
  const { output, copies } = await sandbox.schedule(async () => {
    const copies = copyBuild(build, sandbox);
    const explain = (said: string): { message: string; origin: Origin } => {
      const { message, folders } = kustomizeFailure(said);
      const files = folders.flatMap((base) =>
        KUSTOMIZATION_FILES.flatMap((name) => originalOf(copies, join(base, name)) ?? []),
      );
      const innermost = files.findLast(({ part, path }) => part.inputs.kustomizations.has(path));
      return { message, origin: innermost ? { file: innermost.part.checkout.shown(innermost.path) } : origin };
    };
    const args = ['kustomize', ...flags, join(copies.get(first)!, first.path)];
    const call = ['kubectl', args, origin, explain] as const;
    const running = hasCharts ? sandbox.runOnce(pass, ...call) : sandbox.run(...call);
    return { copies, output: await running.catch(blameHelmVersion) };
  });
  const originOf = originFinder(copies, origin);
  const keepsNotes = list(first.inputs.kustomizations.get(top)!.buildMetadata).includes(WITH_ORIGINS);
  // A line of the output is no line of any file.
  const documents = blaming(origin, () => parseManifests(output, origin.file)).map((document) => {
    const located = { body: document.body, origin: originOf(document) };
    if (!keepsNotes) dropOriginNote(document);
    return located;
  });
  return { documents, hasCharts };
}

/** Builds a Kustomization, with the overrides of the source that names it. */
export async function readKustomization(reader: SourceReader, place: RepositoryPath, source: Untyped): Promise<void> {
  const { checkout, path: folder } = place;
  const top = kustomizationIn(checkout, folder);
  if (!top) {
    const cause = `the source has Kustomize options, but ${checkout.shown(folder)} has no kustomization.yaml`;
    throw refusal(reader.origin, { id: 'missing-source', cause, fix: 'correct the path, or remove the options' });
  }
  const build = await KustomizeBuild.at(reader, place, source);
  for (const part of build.parts) {
    reader.use(part.checkout, part.inputs.paths);
    reader.charts.push(...part.inputs.remoteCharts);
  }
  if (build.obstacles.length > 0) throw build.obstacles[0];
  if (!reader.application && build.parts[0].inputs.kustomizations.get(top)?.kind === 'Component') {
    return reader.skip('it is a component, and no kustomization names it');
  }
  const render = (pass: number): ReturnType<typeof runKustomize> =>
    runKustomize(reader, build, record(source.kustomize), top, pass);
  const run = async (): Promise<void> => {
    const { documents, hasCharts } = await render(1);
    const renderAgain = async (): Promise<Document[]> => (await render(2)).documents;
    reader.add(hasCharts ? await withMadeUpValues(reader, documents, renderAgain) : documents);
  };
  if (build.remote.length === 0 || reader.repository.sandbox.mayFetch) return run();

  const reason = notFetched(build.remote[0].reference);
  if (!build.hasLocalObjects) throw new NotRead(reason, FETCH);
  await run().catch((error) => {
    // It may well fail only for want of what is remote, as when a patch is for that.
    throw (error instanceof InputError && !isPastLimit(error)) || error instanceof NotRead
      ? new NotRead(reason, FETCH)
      : error;
  });
  throw new ReadInPart(reason, FETCH);
}
