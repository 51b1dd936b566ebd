import { list, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { makersOf } from '../made-objects';
import { keyedView, ObjectIndex } from '../object-index';
import { selectedBy, resourcesOf, Workload, workloads } from '../workloads';
import { mayNeedPerson } from './attended';
import { callsInSettings, callsOfWorkloads, Host, settingsOfWorkloads } from './calls';

/** The last part of an image's name. A store's exporters, consoles and clients are named after it too. */
const STORE_IMAGE = new RegExp(
  '^(cp-)?(postgres|postgresql|postgis|pgvector|timescaledb|spilo|pgbouncer|pgpool|mysql|mariadb|mssql|mongo|mongodb|' +
    'redis|valkey|keydb|memcached|cockroach|yugabyte|cassandra|scylla|clickhouse|elasticsearch|opensearch|influxdb|' +
    'neo4j|minio|rabbitmq|kafka|nats|zookeeper|etcd)(-(server|cluster|galera|repmgr|ha|stack|sentinel|\\d+))*$',
);

const STORE_PORTS = [1433, 3306, 5432, 5672, 6379, 9042, 9092, 9200, 26257, 27017];

function isNamedAsStore({ resource, pod, containers }: Workload): boolean {
  const nameOf = (image: unknown): string => text(image).replace(/@.*/, '').split('/').at(-1)!.replace(/:.*/, '');
  return (
    /(^|-)(db|database)$/.test(resource.name) ||
    list(pod.containers).some((container) => STORE_IMAGE.test(nameOf(container?.image))) ||
    containers.some(({ name }) => name === 'db' || name === 'database')
  );
}

/** The databases and queues that are known by their image, their name or the port of their Service. */
export function sureStores(objects: ObjectIndex): Set<Workload> {
  const hasStorePort = ({ body }: Resource): boolean =>
    list(body.spec?.ports).some((entry) => STORE_PORTS.includes(entry?.port));
  const served = objects.ofKind('', 'Service').filter(hasStorePort);
  return new Set([
    ...objects.view(workloads).filter((workload) => workload.life === 'service' && isNamedAsStore(workload)),
    ...served.flatMap((service) => selectedBy(objects, service)),
  ]);
}

/** The databases and queues that answer for a Service. Any StatefulSet may be one. */
const storesBehind = keyedView((objects, service: Resource): Workload[] =>
  selectedBy(objects, service).filter(
    (each) => each.resource.kind === 'StatefulSet' || objects.view(sureStores).has(each),
  ),
);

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
