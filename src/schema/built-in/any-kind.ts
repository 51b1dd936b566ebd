// What can be said of an object with no schema of its kind.
import { isRecord, KubeObject } from '../../manifest/json';
import { closestWord } from '../../manifest/spelling';
import { fieldIn, Verdict, Violation } from '../kind-schema';
import { apiSchemaOf } from './api-schema';
import { decode } from './decoder';

const IN_METADATA = ['name', 'namespace', 'labels', 'annotations', 'finalizers'];

/** A CRD may put any field at the top, so these stay in doubt. Cilium has `specs`, and OpenShift's Template `labels`. */
function strayField(body: KubeObject, key: string): Violation | undefined {
  const stray = { field: fieldIn('', key), keys: [key], isInDoubt: true };
  if (IN_METADATA.includes(key) && body.metadata?.[key] === undefined && body.spec !== undefined)
    return { ...stray, problem: 'is outside metadata, where it has no effect', fix: 'it belongs under metadata' };
  if (body.spec === undefined && key !== 'specs' && isRecord(body[key]) && closestWord(key, ['spec']))
    return { ...stray, problem: 'stands where other kinds have spec', fix: 'did you mean spec?' };
  return undefined;
}

/**
 * The metadata, which is the same for every kind, and what has strayed to the top level.
 * @param hasCrd its CRD answers for the top level
 */
export function validateAnyKind(body: KubeObject, minor: number | undefined, hasCrd: boolean): Verdict {
  const verdict = decode(body, apiSchemaOf('meta.ObjectMeta', minor), minor, ['metadata']);
  if (hasCrd) return verdict;
  for (const key in body) {
    const stray = key === 'apiVersion' || key === 'kind' || key === 'metadata' ? undefined : strayField(body, key);
    if (stray) verdict.unknown.push(stray);
  }
  return verdict;
}

/** A custom workload may leave out or add fields of its pods. It passes on the rest, to be refused then. */
export function validatePodTemplate(body: KubeObject, minor: number | undefined): Verdict {
  const { invalid } = decode(body, apiSchemaOf('core.PodTemplateSpec', minor), minor, ['spec', 'template']);
  return { unknown: [], invalid: invalid.filter(({ id, isMissing }) => id && !isMissing), repeated: [] };
}
