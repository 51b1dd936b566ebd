// Fields that the server does not give up merely because the files no longer have their value.
import { KubeObject, list, text, Untyped } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { isKind, Resource } from '../../manifest/resource';
import { podTemplateOf } from '../../model/pods';
import { parseQuantity } from '../../schema/quantity';
import { ownersAfter, OwnershipTransfer } from '../apply/ownership';
import { FIELD_MANAGER } from '../client/connection';

function accountOf(workload: KubeObject): string {
  const pod = podTemplateOf(workload)?.spec;
  return text(pod?.serviceAccountName) || text(pod?.serviceAccount);
}

/**
 * The server copies `serviceAccountName` into the older `serviceAccount`, and back once the first is gone. So the pods
 * would keep their rights, unless both fields are sent.
 */
export function withBothAccountFields(
  { group, kind }: Resource,
  body: KubeObject,
  live: KubeObject,
  transfer: OwnershipTransfer,
): KubeObject {
  const account = accountOf(body);
  // A Pod's account is filled in on admission, and can never change.
  if (!isBuiltInGroup(group) || kind === 'Pod' || !podTemplateOf(body) || account === accountOf(live)) return body;
  const isLeftToOthers = list(ownersAfter(live, transfer)?.entries ?? live.metadata.managedFields).some(
    ({ manager, fieldsV1 }) => manager !== FIELD_MANAGER && /"f:serviceAccount(Name)?"/.test(JSON.stringify(fieldsV1)),
  );
  if (isLeftToOthers && !account) return body;
  const copy = structuredClone(body);
  Object.assign(podTemplateOf(copy)!.spec, { serviceAccountName: account, serviceAccount: account });
  return copy;
}

function requestOf(claim: Untyped): string | undefined {
  return claim?.spec?.resources?.requests?.storage;
}

function isLess(a: unknown, b: unknown): boolean {
  return (parseQuantity(a) ?? Infinity) < (parseQuantity(b) ?? 0);
}

/** A volume cannot shrink, and earlier bundles must still apply, so a claim that has grown keeps its size. */
export function withGrownClaims(
  resource: Resource,
  body: KubeObject,
  live: KubeObject,
): { body: KubeObject; keptSize?: string } {
  const isClaim = isKind(resource, '', 'PersistentVolumeClaim');
  if (!isClaim && !isKind(resource, 'apps', 'StatefulSet')) return { body };
  const claimsOf = (object: KubeObject): readonly Untyped[] =>
    isClaim ? [object] : list(object.spec?.volumeClaimTemplates);
  const copy = structuredClone(body);
  let keptSize: string | undefined;
  for (const claim of claimsOf(copy)) {
    const present = claimsOf(live).find(({ metadata }) => metadata?.name === claim?.metadata?.name);
    // Asking for less, but still for more than there is, is how one takes back a growth that failed.
    const mendsGrowth = isLess(present?.status?.capacity?.storage, requestOf(claim));
    if (isLess(requestOf(claim), requestOf(present)) && !mendsGrowth)
      keptSize = claim.spec.resources.requests.storage = requestOf(present);
  }
  return keptSize ? { body: copy, keptSize } : { body };
}
