import { KubeObject, list, text } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { isKind, labelOf, Resource } from '../manifest/resource';
import { Connection, resourceOf } from './connection';
import { Deadline } from './deadline';
import { getIfAllowed, tryGet } from './events';
import { Failure } from './failure';
import { shortened } from './messages';

const STORAGE_FIELD = /"\w*(storage|volume|persisten)\w*":/i;

function isOwnedBy({ metadata }: KubeObject, owner: KubeObject): boolean {
  return list(metadata.ownerReferences).some(({ uid }) => uid === owner.metadata.uid);
}

function claimsIn(namespace: string): string[] {
  return ['persistentvolumeclaims', namespace ? `--namespace=${namespace}` : '--all-namespaces'];
}

export function isCascadingApplication(resource: Resource, live: KubeObject): boolean {
  const cascades = (finalizer: unknown): boolean =>
    text(finalizer).startsWith('resources-finalizer.argocd.argoproj.io');
  return isKind(resource, 'argoproj.io', 'Application') && list(live.metadata.finalizers).some(cascades);
}

/** The custom resources among these whose deletion would take a claim, each with words for that claim. */
export async function claimsTakenBy(
  { kubectl }: Connection,
  objects: ReadonlyMap<Resource, KubeObject>,
): Promise<Map<Resource, string>> {
  const taken = new Map<Resource, string>();
  const claims = new Map<string, KubeObject[] | undefined>();
  for (const [resource, live] of objects) {
    const { group, namespace } = resource;
    if (isBuiltInGroup(group)) continue;
    if (!claims.has(namespace)) claims.set(namespace, await getIfAllowed(kubectl, claimsIn(namespace)));
    const owned = claims.get(namespace)?.find((claim) => isOwnedBy(claim, live))?.metadata.name;
    const deployed = isCascadingApplication(resource, live) ? list(live.status?.resources) : [];
    const name = owned ?? deployed.find((one) => one?.kind === 'PersistentVolumeClaim')?.name;
    if (name) taken.set(resource, `claim ${name}`);
    else if (!claims.get(namespace) && STORAGE_FIELD.test(JSON.stringify(live.spec ?? {})))
      taken.set(resource, 'you may not list claims, and any that it owns');
  }
  return taken;
}

/**
 * Lets the claims of a StatefulSet with `whenDeleted: Delete` outlive it. Its controller would do so only for the
 * claims that have a pod, and until it has seen the new policy it takes the others back.
 */
export async function releaseClaims(
  connection: Connection,
  resource: Resource,
  live: KubeObject,
  deadline: Deadline,
): Promise<void> {
  if (!isKind(resource, 'apps', 'StatefulSet') || list(live.spec?.volumeClaimTemplates).length === 0) return;
  const failure = (reason: string): Failure =>
    new Failure(
      `${labelOf(resource)} was not deleted, as its claims would go with it`,
      [shortened(reason)],
      'set whenDeleted: Retain and apply that first, or pass --claims',
    );
  const patch = async (patched: Resource, change: object): Promise<void> => {
    const error = await connection.patch(patched, change);
    if (error) throw failure(error);
  };
  const deletesClaims = live.spec.persistentVolumeClaimRetentionPolicy?.whenDeleted === 'Delete';
  if (deletesClaims)
    await patch(resource, { spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain' } } });

  const { kubectl } = connection;
  const pause = deadline.backoff(1000);
  do {
    const now = (await connection.read([resource])).get(resource);
    const isSeen = !deletesClaims || !now || now.status?.observedGeneration >= now.metadata.generation;
    if (!isSeen) continue;
    // With Retain there are some only if an earlier run was killed here.
    const query = claimsIn(resource.namespace);
    const claims = await (deletesClaims ? kubectl.get(query) : tryGet(kubectl, query));
    for (const claim of claims.filter((one) => isOwnedBy(one, live))) {
      const ownerReferences = list(claim.metadata.ownerReferences).filter(({ uid }) => uid !== live.metadata.uid);
      await patch(resourceOf(claim), { metadata: { ownerReferences } });
    }
    return;
  } while (await pause());
  throw failure('its controller has not seen the new policy');
}
