import { KubeObject, list, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Connection, resourceOf } from '../client/connection';
import { isForbidden } from '../client/messages';

export interface Owned {
  readonly object: Resource;
  /** The references to its owners, to theirs, and so on. Deleting any of them deletes the object. */
  readonly owners: readonly Untyped[];
}

export function ownersOf(object?: KubeObject): readonly Untyped[] {
  return list(object?.metadata.ownerReferences);
}

/** Reads the owners one generation at a time. A chain ends at one that the user may not read. */
export async function withOwners(connection: Connection, objects: readonly Resource[]): Promise<Owned[]> {
  const byUid = new Map<string, KubeObject | undefined>();
  for (let owned = objects.map(({ body }) => body); owned.length > 0;) {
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
  return objects.map((object) => {
    const owners = new Map(ownersOf(object.body).map((owner) => [owner.uid, owner]));
    for (const uid of owners.keys()) for (const owner of ownersOf(byUid.get(uid))) owners.set(owner.uid, owner);
    return { object, owners: [...owners.values()] };
  });
}
