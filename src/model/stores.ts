import { list, text } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { Resource } from '../manifest/resource';
import { Address } from './calls';
import { makersOf } from './made-objects';
import { backendsOf, Workload } from './workloads';

const STORE_IMAGE = new RegExp(
  'postgres|pgbouncer|mysql|mariadb|mssql|mongo|redis|valkey|memcached|cockroach|cassandra|clickhouse|' +
    'elasticsearch|opensearch|minio|rabbitmq|kafka|zookeeper|etcd',
);

function isStore({ resource, pod, containers }: Workload): boolean {
  return (
    resource.kind === 'StatefulSet' ||
    list(pod.containers).some((container) => STORE_IMAGE.test(text(container?.image))) ||
    containers.some(({ name }) => name === 'db' || name === 'database')
  );
}

function storesByService(): Map<Resource, Workload[]> {
  return new Map();
}

/** The databases and queues that answer for a Service. */
export function storesBehind(objects: ObjectIndex, service: Resource): Workload[] {
  const known = objects.view(storesByService);
  if (!known.has(service)) known.set(service, backendsOf(objects, service).filter(isStore));
  return known.get(service)!;
}

/** Whoever is given such an address can seldom do without it, unlike that of a front end or a neighbour. */
export function isAddressOfStore(objects: ObjectIndex, { service, namespace, name }: Address): boolean {
  return (service ? storesBehind(objects, service) : makersOf(objects, 'Service', namespace, name)).length > 0;
}
