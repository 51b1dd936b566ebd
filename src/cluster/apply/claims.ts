import { cascadeOf } from '../../deployers/cascade';
import { KubeObject, list, text, Untyped } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { groupOf, isCrd, isKind, labelOf, Resource } from '../../manifest/resource';
import { deletesClaims, hasClaimTemplates, holdsData } from '../../model/data';
import { Platform } from '../../model/platform';
import { definesKind } from '../../model/provides';
import { Connection, resourceOf } from '../client/connection';
import { Deadline } from '../client/deadline';
import { isForbidden, shortenMessage } from '../client/messages';
import { Failure } from '../failure';

function isOwnedBy({ metadata }: KubeObject, owner: KubeObject): boolean {
  return list(metadata.ownerReferences).some(({ uid }) => uid === owner.metadata.uid);
}

function scopeOf(namespace: string): string {
  return namespace ? `--namespace=${namespace}` : '--all-namespaces';
}

function claimsIn(namespace: string): string[] {
  return ['persistentvolumeclaims', scopeOf(namespace)];
}

interface OwnedClaim {
  readonly name: string;
  /** Its owner references, and those of the StatefulSets among them, as an operator often owns a claim through one. */
  readonly owners: readonly Untyped[];
}

/** Undefined if the user may not list them. */
async function ownedClaims({ kubectl }: Connection, namespace: string): Promise<OwnedClaim[] | undefined> {
  const ownersOf = (object?: KubeObject): readonly Untyped[] => list(object?.metadata.ownerReferences);
  const claims = await kubectl.getUnless(claimsIn(namespace), isForbidden);
  const viaSets = claims?.some((claim) => ownersOf(claim).some(({ kind }) => kind === 'StatefulSet'));
  const sets = viaSets ? await kubectl.getUnless(['statefulsets.apps', scopeOf(namespace)], isForbidden) : [];
  const byUid = new Map(sets?.map((set) => [set.metadata.uid, set]));
  return claims?.map((claim) => ({
    name: claim.metadata.name,
    owners: ownersOf(claim).flatMap((owner) => [owner, ...ownersOf(byUid.get(owner.uid))]),
  }));
}

/** The custom resources among these whose deletion would take a claim, each with words for that claim. */
export async function claimsDeletedWith<T extends { resource: Resource; live?: KubeObject }>(
  connection: Connection,
  objects: Iterable<T>,
): Promise<Map<T, string>> {
  const taken = new Map<T, string>();
  const claims = new Map<string, OwnedClaim[] | undefined>();
  for (const object of objects) {
    const [{ group, namespace }, live] = [object.resource, object.live];
    if (!live || isBuiltInGroup(group)) continue;
    if (!claims.has(namespace)) claims.set(namespace, await ownedClaims(connection, namespace));
    const owned = claims.get(namespace)?.find(({ owners }) => owners.some(({ uid }) => uid === live.metadata.uid));
    const deployed = cascadeOf(live) ? list(live.status?.resources) : [];
    const name = owned?.name ?? deployed.find((one) => one?.kind === 'PersistentVolumeClaim')?.name;
    if (name) taken.set(object, `claim ${name}`);
    else if (
      !claims.get(namespace) &&
      holdsData({ platform: Platform.EMPTY }, { ...object.resource, body: live }) !== 'no'
    )
      taken.set(object, 'you may not list claims, and any that it owns');
  }
  return taken;
}

/** Finds a claim that would go with a namespace, or with the resources of a CRD. Such claims are often in no bundle. */
export function claimFinder(
  connection: Connection,
): (container: Resource, live: KubeObject) => Promise<string | undefined> {
  let inCluster: Promise<OwnedClaim[] | undefined> | undefined;
  return async (container, live) => {
    if (!isCrd(container)) return (await connection.kubectl.get(claimsIn(container.name)))[0]?.metadata.name;
    const isOfCrd = ({ apiVersion, kind }: Untyped): boolean =>
      definesKind(live, { group: groupOf(text(apiVersion)), kind });
    return (await (inCluster ??= ownedClaims(connection, '')))?.find(({ owners }) => owners.some(isOfCrd))?.name;
  };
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
      'set whenDeleted: Retain and apply that first, or pass --claims',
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
    const query = claimsIn(resource.namespace);
    const claims = await (wouldDelete ? kubectl.get(query) : kubectl.tryGet(query));
    for (const claim of claims.filter((one) => isOwnedBy(one, live))) {
      const ownerReferences = list(claim.metadata.ownerReferences).filter(({ uid }) => uid !== live.metadata.uid);
      await patch(resourceOf(claim), { metadata: { ownerReferences } });
    }
    return;
  } while (await pause());
  throw failure('its controller has not seen the new policy');
}
