import { addSyncOptionFix } from '../../deployers/argo-cd/sync-options';
import { errorAt, Finding } from '../../findings/finding';
import { isRecord, KubeObject, record, roughLength, text } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { isOfFluxUser } from '../../model/argo-cd-use';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { Check } from '../check';
import { applyMethodOf } from '../deployer';

const MAX_ANNOTATIONS = 256 * 1024;
const MAX_DATA = 1024 * 1024;
const MAX_ETCD_REQUEST = 1.5 * 1024 * 1024;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** Room for the annotations that the planner and Argo CD have yet to add, each of which counts twice. */
const HEADROOM = 2048;
/** No character takes more bytes of JSON than `\u003c`. */
const MAX_BYTES_PER_CHARACTER = 6;
/** No object with fewer characters can pass a limit. */
const LARGE = (MAX_ANNOTATIONS - HEADROOM) / (MAX_BYTES_PER_CHARACTER + 1);

/** The few objects that are worth measuring exactly. One that was made at under half that size has not grown so far. */
function largeObjects({ own }: ObjectIndex): Resource[] {
  return own.filter((resource) => (resource.roughLength ?? LARGE) > LARGE / 2 && roughLength(resource.body) >= LARGE);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function annotationBytes(body: KubeObject): number {
  return sum(
    Object.entries(record(body.metadata?.annotations)).map(([key, value]) => Buffer.byteLength(key + text(value))),
  );
}

/** An object's size as JSON, and how many of its characters Go escapes: `<`, `>` and `&`. */
interface JsonSize {
  readonly bytes: number;
  readonly escapes: number;
}

function sizeOf(value: unknown): JsonSize {
  const json = JSON.stringify(value);
  return { bytes: Buffer.byteLength(json), escapes: json.match(/[<>&]/g)?.length ?? 0 };
}

/** A large object is measured before and after it is annotated. Its `spec` is the bulk, and stays the same. */
const specSize = keyedView((_, spec: unknown) => sizeOf(spec));

function jsonSize(objects: ObjectIndex, body: KubeObject): JsonSize {
  if (!isRecord(body.spec)) return sizeOf(body);
  const [spec, rest] = [specSize(objects, body.spec), sizeOf({ ...body, spec: {} })];
  return { bytes: spec.bytes + rest.bytes - '{}'.length, escapes: spec.escapes + rest.escapes };
}

/** Client-side apply keeps a copy of the object in an annotation, as Go writes JSON. */
function clientSideBytes(objects: ObjectIndex, body: KubeObject): number {
  const { bytes, escapes } = jsonSize(objects, body);
  return annotationBytes(body) + LAST_APPLIED.length + bytes + escapes * (MAX_BYTES_PER_CHARACTER - 1);
}

function dataBytes({ body }: Resource): number {
  const [plain, encoded] = body.kind === 'Secret' ? [body.stringData, body.data] : [body.data, body.binaryData];
  const notOverwritten = Object.entries(record(encoded)).filter(([key]) => !Object.hasOwn(record(plain), key));
  return sum([
    ...Object.values(record(plain)).map((value) => Buffer.byteLength(text(value))),
    ...notOverwritten.map(([, value]) => Buffer.from(text(value), 'base64').length),
  ]);
}

function hardLimitBrokenBy(
  objects: ObjectIndex,
  resource: Resource,
): { what: string; bytes: number; limit: number } | undefined {
  const holdsData = isKind(resource, '', 'ConfigMap') || isKind(resource, '', 'Secret');
  return [
    { what: 'of annotations', bytes: annotationBytes(resource.body), limit: MAX_ANNOTATIONS },
    holdsData
      ? { what: 'of data', bytes: dataBytes(resource), limit: MAX_DATA }
      : { what: 'as JSON', bytes: jsonSize(objects, resource.body).bytes, limit: MAX_ETCD_REQUEST },
  ].find(({ bytes, limit }) => bytes > limit);
}

/** The objects that are too large for client-side apply, or too close to it to risk. */
export function needingServerSideApply(objects: ObjectIndex): Resource[] {
  return objects.view(largeObjects).filter(({ body }) => clientSideBytes(objects, body) > MAX_ANNOTATIONS - HEADROOM);
}

function findingsOf(objects: ObjectIndex, resource: Resource): Finding[] {
  const broken = hardLimitBrokenBy(objects, resource);
  if (broken) {
    const cause = `${labelOf(resource)} has ${broken.bytes} bytes ${broken.what}, and a cluster stores at most ${broken.limit}`;
    return [errorAt(resource, 'object-too-large', cause, 'split it, or move the content to an image or a volume')];
  }
  if (applyMethodOf(objects, resource) !== 'client-side') return [];
  const bytes = clientSideBytes(objects, resource.body);
  if (bytes <= MAX_ANNOTATIONS) return [];
  return [
    errorAt(
      resource,
      'needs-server-side-apply',
      `client-side apply would give ${labelOf(resource)} ${bytes} bytes of annotations, and the limit is ${MAX_ANNOTATIONS}`,
      isOfFluxUser(objects, resource)
        ? 'have Flux apply it, or use kubectl apply --server-side'
        : `${addSyncOptionFix('ServerSideApply=true')}, or, if its Application has that option, run check with --server-side`,
    ),
  ];
}

export const oversized: Check = ({ objects }) =>
  objects.view(largeObjects).flatMap((resource) => findingsOf(objects, resource));
