// What helm-controller does to Helm's output. See internal/postrender and internal/action/crds.go there.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { helmHookTypes } from '../../../deployers/helm';
import { eventsOf } from '../../../deployers/helm/hooks';
import { RELEASE_NAME, RELEASE_NAMESPACE } from '../../../deployers/flux/helm-controller';
import { groupBy, isRecord, KubeObject, list, record, Untyped } from '../../../manifest/json';
import { Document, identityOf, isCrd } from '../../../manifest/resource';
import { FluxObject } from '../../../model/flux';
import { parseManifests } from '../../files';
import { blaming } from '../../files/refusal';
import { kustomizeFailure } from '../sources/kustomize-failure';
import { SourceReader } from '../sources/source-reader';

const INPUT = 'helm-output.yaml';

/** Only these fields are passed on, so that no patch can name a file. */
function kustomizationOf({ patches, patchesStrategicMerge, patchesJson6902, images }: Untyped): object {
  // The last two were there before v2.
  const all = [
    ...list(patches).map((each) => ({ patch: each?.patch, target: each?.target })),
    ...list(patchesStrategicMerge).map((each) => ({ patch: JSON.stringify(each) })),
    ...list(patchesJson6902).map((each) => ({ patch: JSON.stringify(each?.patch), target: each?.target })),
  ];
  const renamed = list(images)
    .map(record)
    .map(({ name, newName, newTag, digest }) => ({ name, newName, newTag, digest }));
  return { resources: [INPUT], patches: all, images: renamed };
}

async function kustomized(reader: SourceReader, options: Untyped, documents: readonly Document[]): Promise<Document[]> {
  const {
    origin,
    repository: { sandbox },
  } = reader;
  const folder = sandbox.newFolder();
  writeFileSync(join(folder, INPUT), documents.map(({ body }) => `---\n${JSON.stringify(body)}\n`).join(''));
  writeFileSync(join(folder, 'kustomization.yaml'), JSON.stringify(kustomizationOf(options)));
  const output = await sandbox.schedule(() =>
    sandbox.run('kubectl', ['kustomize', folder], origin, (said) => ({
      message: `postRenderers: ${kustomizeFailure(said).message}`,
      origin,
    })),
  );
  const origins = new Map(documents.map((each) => [identityOf(each.body), each.origin]));
  const { release, doubt } = documents.find((each) => each.origin.doubt)?.origin ?? documents[0].origin;
  return blaming(origin, () => parseManifests(output, origin.file!)).map(({ body }) => ({
    body,
    origin: origins.get(identityOf(body)) ?? { file: origin.file, release, doubt },
  }));
}

function withMetadata(document: Document, added: Record<'labels' | 'annotations', Untyped>): Document {
  const metadata = { ...document.body.metadata };
  for (const [key, entries] of Object.entries(added)) {
    // What is malformed stays as it is, for the checks to report.
    if (isRecord(entries) && isRecord(metadata[key] ?? {})) metadata[key] = { ...metadata[key], ...entries };
  }
  return { ...document, body: { ...document.body, metadata } };
}

function isSwitchedOff(body: KubeObject, spec: Untyped): boolean {
  const events = eventsOf(helmHookTypes(body));
  return events.length > 0 && events.every((event) => spec[event]?.disableHooks === true);
}

export async function postRendered(
  reader: SourceReader,
  { name, namespace, spec }: FluxObject,
  rendered: readonly Document[],
): Promise<Document[]> {
  const own = { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace };
  const crds = rendered.filter((each) => each.origin.isOfCrdsFolder && isCrd(each));
  const templated = rendered.filter(({ body, origin }) => !origin.isOfCrdsFolder && !isSwitchedOff(body, spec));
  const isHook = ({ body }: Document): boolean => helmHookTypes(body).length > 0;
  const namesakes = groupBy(templated, ({ body }) => identityOf(body));
  // A hook may have the name of another object, and Kustomize refuses two of one name.
  const isSpared = (each: Document): boolean =>
    isHook(each) && (spec.postRenderStrategy === 'nohooks' || namesakes.get(identityOf(each.body))!.length > 1);
  const changed = templated.filter((each) => !isSpared(each));
  let parts =
    spec.postRenderStrategy === 'separate'
      ? [changed.filter((each) => !isHook(each)), changed.filter(isHook)]
      : [changed];
  for (const { kustomize } of list(spec.postRenderers)
    .map(record)
    .filter((each) => isRecord(each.kustomize)))
    parts = await Promise.all(parts.map((part) => (part.length > 0 ? kustomized(reader, kustomize, part) : part)));
  const { labels, annotations } = record(spec.commonMetadata);
  return [
    ...crds.map((each) => withMetadata(each, { labels: own, annotations: undefined })),
    ...parts.flat().map((each) => withMetadata(each, { labels: { ...record(labels), ...own }, annotations })),
    ...templated.filter(isSpared),
  ];
}
