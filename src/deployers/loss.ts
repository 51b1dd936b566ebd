// What goes with an object when a deployer deletes it.
import { list, text } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { Resource } from '../manifest/resource';
import { ProtectedKind, protectedKindOf } from './apply/retention';
import { cascadeOf } from './cascade';

type Deleted = Pick<Resource, 'group' | 'kind' | 'body'>;

export interface Loss {
  /** What the object holds. */
  readonly contents: string;
  /** Why that is left behind. Undefined if it is deleted. */
  readonly staysBecause?: string;
}

export function deletesClaims({ body }: Pick<Resource, 'body'>, when: 'whenDeleted' | 'whenScaled'): boolean {
  return body.spec?.persistentVolumeClaimRetentionPolicy?.[when] === 'Delete';
}

export function hasClaimTemplates({ body }: Pick<Resource, 'body'>): boolean {
  return list(body.spec?.volumeClaimTemplates).length > 0;
}

// Operators of databases and queues have no common kind, but nearly all take a disk's size in a field like these.
const DISK_SIZE = /"(storage|size|\w*(storage|disk|volume)Size)":"[\d.]+[MGT]i?"/i;
const STORAGE_FIELD = /"\w*(storage|volume|persisten)\w*":/i;

/** Whether a custom resource has its operator make volumes. `possible` is too weak to report, but enough to keep it. */
export function disksOf({ group, body }: Pick<Resource, 'group' | 'body'>): 'likely' | 'possible' | undefined {
  const spec = isBuiltInGroup(group) ? '' : JSON.stringify(body.spec ?? {});
  return DISK_SIZE.test(spec) ? 'likely' : STORAGE_FIELD.test(spec) ? 'possible' : undefined;
}

/**
 * Undefined for an object that holds nothing.
 * @param alsoDelete where `apply` or `delete` does it, the protected kinds that the user gives up
 */
export function lossOf(resource: Deleted, alsoDelete?: ReadonlySet<ProtectedKind>): Loss | undefined {
  const [{ kind, body }, protectedKind] = [resource, protectedKindOf(resource)];
  if (protectedKind === 'crds') return { contents: `every ${text(body.spec?.names?.kind)} in the cluster` };
  if (protectedKind === 'namespaces') return { contents: 'everything in it' };
  if (protectedKind === 'claims') {
    const isRetained = kind === 'PersistentVolume' && body.spec?.persistentVolumeReclaimPolicy !== 'Delete';
    return {
      contents: 'the data in its volume',
      staysBecause: isRetained ? 'its reclaim policy is Retain' : undefined,
    };
  }
  if (resource.group === 'apps' && kind === 'StatefulSet' && hasClaimTemplates(resource)) {
    const areDeleted = deletesClaims(resource, 'whenDeleted') && (alsoDelete?.has('claims') ?? true);
    return {
      contents: 'the data in its claims',
      staysBecause: areDeleted ? undefined : 'claims outlive their StatefulSet',
    };
  }
  if (cascadeOf(body)) return { contents: 'all that it deployed' };
  return disksOf(resource) === 'likely'
    ? { contents: 'the data in its volumes, unless its operator keeps them' }
    : undefined;
}

/** What is deleted with it, if anything. */
export function lostWith(resource: Deleted, alsoDelete?: ReadonlySet<ProtectedKind>): string | undefined {
  const loss = lossOf(resource, alsoDelete);
  return loss?.staysBecause ? undefined : loss?.contents;
}
