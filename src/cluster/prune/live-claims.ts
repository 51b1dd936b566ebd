import { cascades } from '../../deployers/definitions';
import { getOrInsert, KubeObject, list, text, Untyped } from '../../manifest/json';
import { groupOf, isCrd, isKind, Resource } from '../../manifest/resource';
import { hasClaimTemplates } from '../../model/data';
import { definesKind } from '../../model/provides';
import { Connection, resourceOf } from '../client/connection';
import { isForbidden } from '../client/messages';
import { Owned, ownersOf, withOwners } from './owners';

/** The claim of an ephemeral volume is scratch space, which goes with each pod. */
function isEphemeral(claim: KubeObject): boolean {
  const isOfPod = ({ kind, name, controller }: Untyped): boolean =>
    kind === 'Pod' && controller && claim.metadata.name.startsWith(`${name}-`);
  return ownersOf(claim).some(isOfPod);
}

/** The claims in a cluster, most of which are in no bundle, and what they would go with. Each list is read once. */
export class LiveClaims {
  private readonly lists = new Map<string, Promise<Resource[] | undefined>>();
  private readonly chains = new Map<string, Promise<Owned[]>>();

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
    const claims = await getOrInsert(this.chains, resource.namespace, async (namespace) =>
      withOwners(this.connection, (await this.in(namespace)) ?? []),
    );
    const deployed = cascades(live) ? list(live.status?.resources) : [];
    return (
      claims.find(({ owners }) => owners.some(isOwner))?.object.name ??
      deployed.find((one) => one?.kind === 'PersistentVolumeClaim')?.name
    );
  }
}
