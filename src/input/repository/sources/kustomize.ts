import { join, posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { blameOf } from '../../../findings/ids';
import { KubeObject, list, memoize, record, text, Untyped } from '../../../manifest/json';
import { annotationOf, Document, nameOf, Origin } from '../../../manifest/resource';
import { isWithin, pathFrom } from '../../../manifest/root-paths';
import { parseManifests } from '../../files';
import { sectionsOf } from '../../files/sections';
import { blaming, refusal, unlessRefused } from '../../files/refusal';
import { NotRead, ReadInPart } from '../../unit';
import { KUSTOMIZATION_FILES } from '../file-names';
import { RenderError } from '../render-sandbox';
import { withMadeUpValues } from './made-up-values';
import { RepositoryPath } from './helm-values';
import { kustomizationIn } from './kustomization';
import { Fields } from './kustomize-fields';
import { BuildPart, KustomizeBuild } from './kustomize-build';
import { copyBuild, WITH_ORIGINS } from './kustomize-copy';
import { kustomizeFailure } from './kustomize-failure';
import { whyNotEdited } from './kustomize-overrides';
import { PartialBuild } from './kustomize-partial';
import { patchFinder } from './kustomize-patches';
import { readMap, SourceReader } from './source-reader';

const ORIGIN = 'config.kubernetes.io/origin';

/** Where each part of a build was copied to. */
type Copies = ReadonlyMap<BuildPart, string>;

/** The part that a path among the copies belongs to, and its path there. */
function originalOf(copies: Copies, copy: string): { part: BuildPart; path: string } | undefined {
  const [part, root] = [...copies].find(([, folder]) => isWithin(folder, copy)) ?? [];
  return part && { part, path: pathFrom(root!, copy) };
}

/** The object that a rendered one came from. Its name may have gained a prefix and a suffix. */
function sourceIn(sources: readonly Document[], { body }: Document): Document | undefined {
  const ofKind = sources.filter((source) => source.body.kind === body.kind);
  const named = ofKind.filter((source) => nameOf(body).includes(nameOf(source.body)));
  return named.sort((a, b) => nameOf(b.body).length - nameOf(a.body).length)[0];
}

/** Finds the file behind Kustomize's note of an object's origin. A file is parsed only if a line of it is asked for. */
function originFinder(
  build: KustomizeBuild,
  copies: Copies,
  top: Origin,
  partial?: PartialBuild,
): (of: Document) => Origin {
  const findPatch = patchFinder(build);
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
    const doubt = partial?.doubtOf(document.body);
    if (!documents) return { file, ...(doubt && { doubt }) };
    const source = (): Document | undefined => sourceIn(documents(), document);
    return {
      file,
      get line(): number | undefined {
        return source()?.origin.line;
      },
      ...(doubt && { doubt }),
      ...(findPatch && { patchWith: (subject) => source() && findPatch(document.body, source()!.body, subject) }),
    };
  };
}

/** What Kustomize printed for each object. */
export type Printed = Map<KubeObject, string>;

export function dropOriginNote({ body: { metadata } }: Document): void {
  delete metadata?.annotations?.[ORIGIN];
  if (Object.keys(record(metadata?.annotations)).length === 0) delete metadata?.annotations;
}

/** Whether the notes of origin are the user's wish, and not only ours. */
export function asksForOrigins({ parts: [{ checkout, path, inputs }] }: KustomizeBuild): boolean {
  return list(inputs.kustomizations.get(kustomizationIn(checkout, path)!)!.buildMetadata).includes(WITH_ORIGINS);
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

/** Kustomize has failed in a build that lacks something, and might not with it. */
class MayLack extends Error {}

/** Failures that no further object would cure. */
const IN_ANY_CASE =
  /MalformedYAMLError|invalid Kustomization|no such file or directory|already registered id|missing (metadata\.name|kind|Resource metadata)|unable to parse SM or JSON patch/;

interface BuildOptions {
  /** The `kustomize` block of an Application's source. */
  readonly overrides?: Fields;
  /** Gets the text of each object, with the note of its origin. */
  readonly printed?: Printed;
}

async function runKustomize(
  reader: SourceReader,
  build: KustomizeBuild,
  { overrides = {}, printed }: BuildOptions,
  pass: number,
  partial?: PartialBuild,
): Promise<{ documents: Document[]; hasCharts: boolean }> {
  const { sandbox } = reader.repository;
  const [first] = build.parts;
  const top = kustomizationIn(first.checkout, first.path)!;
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
    const copies = copyBuild(build, sandbox, partial);
    let mayLack = false;
    const explain = (said: string): { message: string; origin: Origin } => {
      const { message, folders, malformed } = kustomizeFailure(said);
      const files = folders.flatMap((base) =>
        KUSTOMIZATION_FILES.flatMap((name) => originalOf(copies, join(base, name)) ?? []),
      );
      const innermost = files.findLast(({ part, path }) => part.inputs.kustomizations.has(path));
      const { part, path } = innermost ?? { part: first, path: top };
      mayLack = !!partial?.lacksObjects(part, posix.dirname(path)) && !IN_ANY_CASE.test(said);
      const broken = malformed && posix.join(posix.dirname(path), malformed.file);
      if (broken && part.inputs.files.has(broken))
        return { message, origin: { file: part.checkout.shown(broken), line: malformed.line } };
      return { message, origin: { file: part.checkout.shown(path) } };
    };
    const args = ['kustomize', ...flags, join(copies.get(first)!, first.path)];
    const call = ['kubectl', args, origin, explain] as const;
    const running = hasCharts ? sandbox.runOnce(pass, ...call) : sandbox.run(...call);
    const output = await running
      .catch(blameHelmVersion)
      .catch((error) => Promise.reject(mayLack && error instanceof RenderError ? new MayLack() : error));
    return { copies, output };
  });
  const originOf = originFinder(build, copies, origin, partial);
  const keepsNotes = asksForOrigins(build);
  // A line of the output is no line of any file.
  const texts = blaming(origin, () =>
    printed ? [...sectionsOf(output, origin.file)].map(({ text }) => text) : [output],
  );
  const documents = texts.flatMap((each) =>
    blaming(origin, () => parseManifests(each, origin.file)).map((document) => {
      const located = { body: document.body, origin: originOf(document) };
      if (!keepsNotes) dropOriginNote(document);
      printed?.set(document.body, each);
      return located;
    }),
  );
  return { documents, hasCharts };
}

/** Notes all that a build uses, and throws what rules it out. */
export function prepareBuild(reader: SourceReader, build: KustomizeBuild): void {
  for (const part of build.parts) {
    reader.use(part.checkout, part.inputs.paths);
    reader.charts.push(...part.inputs.remoteCharts);
  }
  if (build.obstacles.length > 0) throw build.obstacles[0];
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
  prepareBuild(reader, build);
  const refused = whyNotEdited(readMap(checkout, top), record(source.kustomize));
  if (refused) throw refusal(reader.origin, refused);
  if (!reader.application && build.parts[0].inputs.kustomizations.get(top)?.kind === 'Component') {
    return reader.skip('it is a component, and no kustomization names it');
  }
  await renderBuild(reader, build, { overrides: record(source.kustomize) });
}

/** Gives the reader the objects of a build. If that lacks something remote, it gives the rest, and then throws. */
export async function renderBuild(reader: SourceReader, build: KustomizeBuild, options: BuildOptions): Promise<void> {
  const run = async (partial?: PartialBuild): Promise<void> => {
    const render = (pass: number): ReturnType<typeof runKustomize> =>
      runKustomize(reader, build, options, pass, partial);
    const { documents, hasCharts } = await render(1);
    const renderAgain = async (): Promise<Document[]> => (await render(2)).documents;
    reader.add(hasCharts ? await withMadeUpValues(reader, documents, renderAgain) : documents);
  };
  const remote = reader.repository.sandbox.mayFetch ? [] : build.remote;
  if (remote.length + build.plugins.length === 0) return run();

  const partial = new PartialBuild(build, remote);
  const { reason } = partial;
  for (const attempt of [partial, partial.bare()].filter((each) => each.isWorthRunning)) {
    try {
      await run(attempt);
    } catch (error) {
      if (error instanceof MayLack) continue;
      const isOfMachine = error instanceof InputError && error.findings.some((each) => blameOf(each) === 'machine');
      throw isOfMachine || error instanceof NotRead ? reason : error;
    }
    throw attempt.isExact ? new ReadInPart(reason, (mentions) => attempt.mention(mentions)) : reason;
  }
  throw reason;
}
