import { KubeObject, list } from '../../manifest/json';
import { isKind, labelOf, Resource } from '../../manifest/resource';
import { deletesClaims, hasClaimTemplates } from '../../model/data';
import { Connection, resourceOf } from '../client/connection';
import { Deadline } from '../client/deadline';
import { shortenMessage } from '../client/messages';
import { Failure } from '../failure';

function isOwnedBy({ metadata }: KubeObject, owner: KubeObject): boolean {
  return list(metadata.ownerReferences).some(({ uid }) => uid === owner.metadata.uid);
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
  if (!isKind(resource, 'apps', 'StatefulSet') || !hasClaimTemplates({ body: live })) return;
  const failure = (reason: string): Failure =>
    new Failure(
      `${labelOf(resource)} was not deleted, as its claims would go with it`,
      [shortenMessage(reason)],
      'set whenDeleted: Retain and apply that first, or pass --delete-claims',
    );
  const patch = async (patched: Resource, change: object): Promise<void> => {
    const error = await connection.patch(patched, change);
    if (error) throw failure(error);
  };
  const wouldDelete = deletesClaims({ body: live }, 'whenDeleted');
  if (wouldDelete) await patch(resource, { spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Retain' } } });

  const { kubectl } = connection;
  const pause = deadline.backoff(1000);
  do {
    const now = (await connection.read([resource])).get(resource);
    const isSeen = !wouldDelete || !now || now.status?.observedGeneration >= now.metadata.generation;
    if (!isSeen) continue;
    // With Retain there are some only if an earlier run was killed here.
    const query = ['persistentvolumeclaims', `--namespace=${resource.namespace}`];
    const claims = wouldDelete ? await kubectl.get(query) : (await kubectl.getAllowed(query)).items;
    for (const claim of claims.filter((one) => isOwnedBy(one, live))) {
      const ownerReferences = list(claim.metadata.ownerReferences).filter(({ uid }) => uid !== live.metadata.uid);
      await patch(resourceOf(claim), { metadata: { ownerReferences } });
    }
    return;
  } while (await pause());
  throw failure('its controller has not seen the new policy');
}
