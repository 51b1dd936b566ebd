// Which databases and queues a Job cannot end without.
import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { deployedHookOf } from '../applied';
import { isKindWithData } from '../ecosystems/data-kinds';
import { helmTypesOf } from '../helm-hooks';
import { customKinds } from '../knowledge';
import { ObjectIndex } from '../object-index';
import { operated } from '../operators';
import { grantsOf } from '../rbac';
import { references } from '../references';
import { targetOf } from '../resolve';
import { resourcesOf, Workload } from '../workloads';
import { mayNeedPerson } from './attended';
import { callsOf, callsOfWorkloads, settingsOfWorkloads } from './calls';
import { customResourcesBehind } from './probable-makers';
import { isAddressOfStore, storesAt, storesInSettings, sureStores } from './stores';

/** The databases and queues of each namespace, and the resources for which an operator runs one. */
export function storesByNamespace(objects: ObjectIndex): Map<string, Resource[]> {
  const declared = objects.view(customKinds).filter(([{ group, kind }]) => isKindWithData(`${group}/${kind}`));
  const stores = [...resourcesOf([...objects.view(sureStores)]), ...declared.flat()];
  return groupBy(
    stores.filter((store) => !mayNeedPerson(store)),
    ({ namespace }) => namespace,
  );
}

/** Whether it reads a Secret or ConfigMap that is made elsewhere, and so may hold any address. */
export function readsUnseenSettings(objects: ObjectIndex, { resource }: Workload): boolean {
  return references(objects, resource, 'settings').some((reference) => !targetOf(objects, reference));
}

/** Whether a Job may call a store that it does not name. A hook with permissions is taken to call Kubernetes. */
export function mayCallUnnamedStore(objects: ObjectIndex, job: Workload): boolean {
  if (job.life !== 'task') return false;
  if (readsUnseenSettings(objects, job)) return true;
  const isHook = deployedHookOf(objects, job.resource) !== undefined || helmTypesOf(objects, job.resource).length > 0;
  const namesOne = (): boolean => callsOf(objects, job).some((address) => isAddressOfStore(objects, address));
  return isHook && grantsOf(objects, job).length === 0 && !namesOne();
}

/** What answers at the addresses that a workload holds, and may be a store. */
export function storesCalledBy(objects: ObjectIndex, caller: Workload): Workload[] {
  const read = objects.view(settingsOfWorkloads).get(caller) ?? [];
  // A Job may name a Service to put it into a certificate, but not if it has no right to store one.
  const mayOnlyName = grantsOf(objects, caller).length > 0 || caller.life !== 'task';
  const own = storesAt(objects, objects.view(callsOfWorkloads).get(caller), mayOnlyName);
  return [...new Set([...own, ...read.flatMap((settings) => storesInSettings(objects, settings))])];
}

/** The operators that run what a Job calls, or what it may call in its namespace. */
export function operatorsCalledOnBy(objects: ObjectIndex, job: Workload): Workload[] {
  if (objects.view(operated).length === 0) return [];
  const named = callsOf(objects, job)
    .filter(({ service, dialled }) => dialled && !service)
    .flatMap(({ namespace, name }) => customResourcesBehind(objects, namespace, name));
  const nearby = mayCallUnnamedStore(objects, job) ? objects.view(storesByNamespace).get(job.resource.namespace) : [];
  const called = new Set([...named, ...(nearby ?? [])]);
  const teams = called.size > 0 ? objects.view(operated) : [];
  return teams.flatMap(({ resources, operators }) => (resources.some((each) => called.has(each)) ? operators : []));
}
