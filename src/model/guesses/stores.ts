import { groupBy, list, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { isKindWithData } from '../ecosystems/data-kinds';
import { customKinds } from '../knowledge';
import { makersOf } from '../made-objects';
import { keyedView, ObjectIndex } from '../object-index';
import { grantsOf } from '../rbac';
import { references } from '../references';
import { targetOf } from '../resolve';
import { selectedBy, resourcesOf, Workload, workloads } from '../workloads';
import { mayNeedPerson } from './attended';
import { callsInSettings, callsOf, callsOfWorkloads, Host, settingsOfWorkloads } from './calls';

const STORE_IMAGE = new RegExp(
  'postgres|pgbouncer|mysql|mariadb|mssql|mongo|redis|valkey|memcached|cockroach|cassandra|clickhouse|' +
    'elasticsearch|opensearch|minio|rabbitmq|kafka|zookeeper|etcd',
);

const STORE_PORTS = [1433, 3306, 5432, 5672, 6379, 9042, 9092, 9200, 26257, 27017];

/** By its image or its name. */
export function isSurelyStore({ resource, pod, containers }: Workload): boolean {
  return (
    /(^|-)(db|database)$/.test(resource.name) ||
    list(pod.containers).some((container) => STORE_IMAGE.test(text(container?.image))) ||
    containers.some(({ name }) => name === 'db' || name === 'database')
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
  const operated = objects.view(customKinds).filter(([{ group, kind }]) => isKindWithData(`${group}/${kind}`));
  const stores = [...resourcesOf(running), ...operated.flat()].filter((store) => !mayNeedPerson(store));
  return groupBy(stores, ({ namespace }) => namespace);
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
