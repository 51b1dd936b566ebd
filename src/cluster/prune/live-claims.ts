import { cascadeOf } from '../../deployers/cascade';
import { getOrInsert, KubeObject, list, text, Untyped } from '../../manifest/json';
import { groupOf, isCrd, isKind, Resource } from '../../manifest/resource';
import { hasClaimTemplates } from '../../model/data';
import { definesKind } from '../../model/provides';
import { Connection, resourceOf } from '../client/connection';
import { isForbidden } from '../client/messages';

interface OwnedClaim {
  readonly claim: Resource;
  /** The references to its owners, to theirs, and so on. Deleting any of them deletes the claim. */
  readonly owners: readonly Untyped[];
}

function ownersOf(object?: KubeObject): readonly Untyped[] {
  return list(object?.metadata.ownerReferences);
}

/** The claim of an ephemeral volume is scratch space, which goes with each pod. */
function isEphemeral(claim: KubeObject): boolean {
  const isOfPod = ({ kind, name, controller }: Untyped): boolean =>
    kind === 'Pod' && controller && claim.metadata.name.startsWith(`${name}-`);
  return ownersOf(claim).some(isOfPod);
}

/** The claims in a cluster, most of which are in no bundle, and what they would go with. Each list is read once. */
export class LiveClaims {
  private readonly lists = new Map<string, Promise<Resource[] | undefined>>();
  private readonly chains = new Map<string, Promise<OwnedClaim[]>>();

  public constructor(private readonly connection: Connection) {}

  /** With no namespace, those of all. Undefined if the user may not list them. */
  public in(namespace: string): Promise<Resource[] | undefined> {
    return getOrInsert(this.lists, namespace, async () => {
      const scope = namespace ? `--namespace=${namespace}` : '--all-namespaces';
      const claims = await this.connection.kubectl.getUnless(['persistentvolumeclaims', scope], isForbidden);
      return claims?.filter((claim) => !isEphemeral(claim)).map(resourceOf);
    });
  }

  /** The name of a claim that the object owns, however indirectly, or that it has deployed. */
  public async deletedWith(resource: Resource, live: KubeObject): Promise<string | undefined> {
    // Those of its templates are released first, unless the user gives them up.
    if (isKind(resource, 'apps', 'StatefulSet') && hasClaimTemplates({ body: live })) return undefined;
    const isOwner = isCrd(resource)
      ? ({ apiVersion, kind }: Untyped): boolean => definesKind(live, { group: groupOf(text(apiVersion)), kind })
      : ({ uid }: Untyped): boolean => uid === live.metadata.uid;
    const claims = await getOrInsert(this.chains, resource.namespace, (namespace) => this.withOwners(namespace));
    const deployed = cascadeOf(live) ? list(live.status?.resources) : [];
    return (
      claims.find(({ owners }) => owners.some(isOwner))?.claim.name ??
      deployed.find((one) => one?.kind === 'PersistentVolumeClaim')?.name
    );
  }

  /** Reads the owners one generation at a time. A chain ends at one that the user may not read. */
  private async withOwners(namespace: string): Promise<OwnedClaim[]> {
    const { connection } = this;
    const claims = (await this.in(namespace)) ?? [];
    const byUid = new Map<string, KubeObject | undefined>();
    for (let owned = claims.map(({ body }) => body); owned.length > 0;) {
      const wanted: Resource[] = [];
      for (const object of owned) {
        for (const { apiVersion, kind, name, uid } of ownersOf(object).filter((owner) => !byUid.has(owner.uid))) {
          byUid.set(uid, undefined);
          const owner = resourceOf({ apiVersion, kind, metadata: { name, namespace: object.metadata.namespace } });
          wanted.push(connection.inServedVersion(connection.locate(owner)));
        }
      }
      const { found, error } = await connection.tryRead(wanted.filter((owner) => connection.serves(owner)));
      if (error && !error.messages.every(isForbidden)) throw error;
      owned = [...found.values()];
      for (const owner of owned) byUid.set(owner.metadata.uid, owner);
    }
    return claims.map((claim) => {
      const owners = new Map(ownersOf(claim.body).map((owner) => [owner.uid, owner]));
      for (const uid of owners.keys()) for (const owner of ownersOf(byUid.get(uid))) owners.set(owner.uid, owner);
      return { claim, owners: [...owners.values()] };
    });
  }
}
