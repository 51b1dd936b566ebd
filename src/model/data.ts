// Which objects hold data, and what goes with one when it is deleted.
import { ProtectedKind, protectedKindOf } from '../deployers/apply/retention';
import { cascades } from '../deployers/definitions';
import { list, text } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { Resource } from '../manifest/resource';
import type * as CloudStores from './ecosystems/cloud-stores';
import { isKindWithData } from './ecosystems/data-kinds';
import { knowledge } from './knowledge';
import { ObjectIndex } from './object-index';

type Deleted = Pick<Resource, 'group' | 'kind' | 'body'>;

/** An index, a `UnitOrder`, or whatever else knows the user's facts. */
type WithFacts = Pick<ObjectIndex, 'platform'>;

export interface Loss {
  /** What the object holds. */
  readonly contents: string;
  /** Why that is left behind. Undefined if it is deleted. */
  readonly staysBecause?: string;
  /** No fact says whether its kind holds data. */
  readonly isUncertain?: boolean;
}

export function deletesClaims({ body }: Pick<Resource, 'body'>, when: 'whenDeleted' | 'whenScaled'): boolean {
  return body.spec?.persistentVolumeClaimRetentionPolicy?.[when] === 'Delete';
}

export function hasClaimTemplates({ body }: Pick<Resource, 'body'>): boolean {
  return list(body.spec?.volumeClaimTemplates).length > 0;
}

/** The user's word comes first. Undefined where nothing says. */
function factAbout(objects: WithFacts, { group, kind }: Deleted): boolean | undefined {
  const known = objects.platform.facts.length > 0 ? knowledge(objects).ofKind(group, kind) : [];
  const said = known.flatMap((facts) => facts.holdsData ?? []);
  return said.length > 0 ? said.includes(true) : isKindWithData(`${group}/${kind}`);
}

/**
 * Undefined for an object that holds nothing.
 * @param alsoDelete where `apply` or `delete` does it, the protected kinds that the user gives up
 */
export function lossOf(
  objects: WithFacts,
  resource: Deleted,
  alsoDelete?: ReadonlySet<ProtectedKind>,
): Loss | undefined {
  const [{ group, kind, body }, protectedKind] = [resource, protectedKindOf(resource)];
  if (protectedKind === 'crds') return { contents: `every ${text(body.spec?.names?.kind)} in the cluster` };
  if (protectedKind === 'namespaces') return { contents: 'everything in it' };
  if (protectedKind === 'claims') {
    const isRetained = kind === 'PersistentVolume' && body.spec?.persistentVolumeReclaimPolicy !== 'Delete';
    return {
      contents: 'the data in its volume',
      staysBecause: isRetained ? 'its reclaim policy is Retain' : undefined,
    };
  }
  if (group === 'apps' && kind === 'StatefulSet' && hasClaimTemplates(resource)) {
    const areDeleted = deletesClaims(resource, 'whenDeleted') && (alsoDelete?.has('claims') ?? true);
    return {
      contents: 'the data in its claims',
      staysBecause: areDeleted ? undefined : 'claims outlive their StatefulSet',
    };
  }
  if (isBuiltInGroup(group)) return undefined;
  if (cascades(body)) return { contents: 'all that it deployed' };
  const fact = factAbout(objects, resource);
  if (fact === false) return undefined;
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const { isCloudStore, whyCloudKeeps } = require('./ecosystems/cloud-stores') as typeof CloudStores;
  const staysBecause = whyCloudKeeps(body);
  if (fact) return { contents: 'the data that its operator keeps for it', staysBecause };
  if (isCloudStore(group, kind))
    return { contents: 'the store that it stands for, and the data in that', staysBecause };
  return { contents: 'any data that its operator keeps for it', staysBecause, isUncertain: true };
}

/** What is deleted with it, if anything. */
export function lostWith(
  objects: WithFacts,
  resource: Deleted,
  alsoDelete?: ReadonlySet<ProtectedKind>,
): string | undefined {
  const loss = lossOf(objects, resource, alsoDelete);
  return loss?.staysBecause ? undefined : loss?.contents;
}

/**
 * Whether deleting the object deletes data. A custom resource may, unless a fact says that it does not. So may one whose
 * store outlives it, since it can have the only record of that store's id, and own the Secret with its password.
 */
export function holdsData(objects: WithFacts, resource: Deleted): 'yes' | 'maybe' | 'no' {
  const loss = lossOf(objects, resource);
  if (!loss) return 'no';
  if (loss.staysBecause) return isBuiltInGroup(resource.group) ? 'no' : 'maybe';
  return loss.isUncertain ? 'maybe' : 'yes';
}
