import { COMPACT_CRD, isCompactCrd } from '../manifest/annotations';
import { KubeObject, list } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { Connection } from './connection';

/** The label alone is no proof: it stays behind when another tool applies upstream's CRD over ours. */
function isStillCompact(live: KubeObject): boolean {
  const isOpen = list(live.spec?.versions).every(
    (version) => version?.schema?.openAPIV3Schema?.['x-kubernetes-preserve-unknown-fields'],
  );
  const schemaOwners = list(live.metadata?.managedFields).filter(
    (entry) => entry?.fieldsV1?.['f:spec']?.['f:versions'],
  );
  const labelled = schemaOwners.some((entry) => entry.fieldsV1['f:metadata']?.['f:labels']?.[`f:${COMPACT_CRD}`]);
  return isCompactCrd(live) && isOpen && (labelled || schemaOwners.length === 0);
}

/** Each compact CRD among these objects whose name someone else's CRD has in the cluster, with that CRD. */
export async function displacedCrds(
  connection: Connection,
  resources: readonly Resource[],
): Promise<Map<Resource, KubeObject>> {
  const live = await connection.read(
    resources.filter(({ body }) => isCompactCrd(body)),
    '--show-managed-fields',
  );
  return new Map([...live].filter(([, crd]) => !isStillCompact(crd)));
}
