import { KubeObject } from '../manifest/json';
import { groupOf } from '../manifest/resource';
import { builtInSchema } from './built-in';
import { schemaInCrd } from './crd';
import { KindSchema } from './kind-schema';
import type * as Known from './known';

export type { KindSchema } from './kind-schema';
export { validate } from './validator';

/** Which fields a kind may have, in this version. Undefined for a custom kind that is unknown and has no CRD. */
export function schemaOf(
  { apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>,
  crds: { schemaSourceOf(group: string, kind: string): KubeObject | undefined },
): KindSchema | undefined {
  const crd = crds.schemaSourceOf(groupOf(apiVersion), kind);
  if (crd) return schemaInCrd(crd, apiVersion);
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return builtInSchema(apiVersion, kind) ?? (require('./known') as typeof Known).knownSchema(apiVersion, kind);
}
