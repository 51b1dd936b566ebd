import { groupBy, list, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { isKindWithData } from '../ecosystems/data-kinds';
import { customKinds } from '../knowledge';
import { makersOf } from '../made-objects';
import { keyedView, ObjectIndex } from '../object-index';
import { operated } from '../operators';
import { grantsOf } from '../rbac';
import { references } from '../references';
import { targetOf } from '../resolve';
import { selectedBy, resourcesOf, Workload, workloads } from '../workloads';
import { mayNeedPerson } from './attended';
import { callsInSettings, callsOf, callsOfWorkloads, Host, settingsOfWorkloads } from './calls';
import { customResourcesBehind } from './probable-makers';

const STORE_IMAGE = new RegExp(
  'postgres|pgbouncer|mysql|mariadb|mssql|mongo|redis|valkey|memcached|cockroach|cassandra|clickhouse|' +
    'elasticsearch|opensearch|minio|rabbitmq|kafka|zookeeper|etcd',
);

const STORE_PORTS = [1433, 3306, 5432, 5672, 6379, 9042, 9092, 9200, 26257, 27017];

/** By its image or its name. */
export function isSurelyStore({ resource, pod, containers, life }: Workload): boolean {
  return (
    life === 'service' &&
    (/(^|-)(db|database)$/.test(resource.name) ||
      list(pod.containers).some((container) => STORE_IMAGE.test(text(container?.image))) ||
      containers.some(({ name }) => name === 'db' || name === 'database'))
  );
}

function isStore(workload: Workload): boolean {
  return workload.resource.kind === 'StatefulSet' || isSurelyStore(workload);
}

/** The databases and queues that answer for a Service. */
const storesBehind = keyedView((objects, service: Resource): Workload[] => {
  const hasStorePort = list(service.body.spec?.ports).some((entry) => STORE_PORTS.includes(entry?.port));
  return selectedBy(objects, service).filter((backend) => hasStorePort || isStore(backend));
});

/** @param onlyDialled whether to pass over the addresses that may be merely named */
export function storesAt(objects: ObjectIndex, addresses: readonly Host[] = [], onlyDialled = true): Workload[] {
  return addresses.flatMap(({ service, dialled }) =>
    service && (dialled || !onlyDialled) ? storesBehind(objects, service) : [],
  );
}

/** The stores whose addresses a ConfigMap or Secret holds. */
export const storesInSettings = keyedView((objects, settings: Resource) =>
  storesAt(objects, objects.view(callsInSettings).get(settings)),
);

/** Whoever is given such an address can seldom do without it, unlike that of a front end or a neighbour. */
export function isAddressOfStore(objects: ObjectIndex, { service, namespace, name }: Host): boolean {
  return (service ? storesBehind(objects, service) : makersOf(objects, 'Service', namespace, name)).length > 0;
}

/** Settings that name more of these are a directory, not what one reader needs. */
const MAX_ATTENDED = 8;

const attendedInSettings = keyedView((objects, settings: Resource) => {
  const stores = resourcesOf(storesInSettings(objects, settings)).filter(mayNeedPerson);
  return stores.length <= MAX_ATTENDED ? stores : [];
});

/** The stores that a workload calls and that may wait for a person, as Vault does. No guess makes a gate of those. */
export function attendedStoresOf(objects: ObjectIndex, caller: Workload): Resource[] {
  const read = objects.view(settingsOfWorkloads).get(caller) ?? [];
  const own = resourcesOf(storesAt(objects, objects.view(callsOfWorkloads).get(caller))).filter(mayNeedPerson);
  return [...new Set([...own, ...read.flatMap((settings) => attendedInSettings(objects, settings))])];
}

/** The databases and queues of each namespace, and the resources for which an operator runs one. */
export function storesByNamespace(objects: ObjectIndex): Map<string, Resource[]> {
  const running = objects.view(workloads).filter((workload) => workload.life === 'service' && isStore(workload));
  const declared = objects.view(customKinds).filter(([{ group, kind }]) => isKindWithData(`${group}/${kind}`));
  const stores = [...resourcesOf(running), ...declared.flat()].filter((store) => !mayNeedPerson(store));
  return groupBy(stores, ({ namespace }) => namespace);
}

/** The workloads behind the stores that a Job calls and that an operator runs: that operator, and the stores beside it. */
export function behindOperatedStores(objects: ObjectIndex, job: Workload, members: readonly Workload[]): Workload[] {
  const called = callsOf(objects, job)
    .filter(({ service, dialled }) => dialled && !service)
    .flatMap(({ namespace, name }) => customResourcesBehind(objects, namespace, name));
  const teams = called.length > 0 ? objects.view(operated) : [];
  const operators = teams.flatMap((team) =>
    called.some((each) => team.resources.includes(each)) ? team.operators : [],
  );
  const own = members.filter((member) => operators.includes(member));
  return own.length > 0 ? [...new Set([...own, ...members.filter(isSurelyStore)])] : [];
}

/** Whether it reads a Secret or ConfigMap that is made elsewhere, and so may hold any address. */
export function readsUnseenSettings(objects: ObjectIndex, { resource }: Workload): boolean {
  return references(objects, resource, 'settings').some((reference) => !targetOf(objects, reference));
}

/** Whether a Job may call a store that it does not name. One with permissions and no hidden settings calls Kubernetes. */
export function mayCallUnnamedStore(objects: ObjectIndex, job: Workload): boolean {
  if (callsOf(objects, job).some((address) => isAddressOfStore(objects, address))) return false;
  return grantsOf(objects, job).length === 0 || readsUnseenSettings(objects, job);
}
