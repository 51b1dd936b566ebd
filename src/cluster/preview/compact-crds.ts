import { COMPACT_CRD, COMPACT_SCHEMA, isCompactCrd } from '../../manifest/annotations';
import { KubeObject, list } from '../../manifest/json';
import { Resource } from '../../manifest/resource';

/** The label alone is no proof: it stays behind when another tool applies upstream's CRD over ours. */
function isStillCompact(live: KubeObject): boolean {
  const schemas = list(live.spec?.versions).map((version) => version?.schema?.openAPIV3Schema);
  if (schemas.some((schema) => schema?.description === COMPACT_SCHEMA)) return true;
  // Earlier releases installed open schemas, with no description.
  const isOpen = schemas.every((schema) => schema?.['x-kubernetes-preserve-unknown-fields']);
  const schemaOwners = list(live.metadata?.managedFields).filter(
    (entry) => entry?.fieldsV1?.['f:spec']?.['f:versions'],
  );
  const labelled = schemaOwners.some((entry) => entry.fieldsV1['f:metadata']?.['f:labels']?.[`f:${COMPACT_CRD}`]);
  return isCompactCrd(live) && isOpen && (labelled || schemaOwners.length === 0);
}

/** Whether this is one of our compact CRDs, and someone else's has its name in the cluster. */
export function isSuperseded({ body }: Resource, live: KubeObject | undefined): boolean {
  return live !== undefined && isCompactCrd(body) && !isStillCompact(live);
}
