import { outrankedGuards } from '../../checks/routes/live';
import { Finding } from '../../findings/finding';
import { list } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { TRAEFIK_GROUP, OLD_TRAEFIK_GROUP } from '../../model/routes/traefik-references';
import { GATEWAY_API } from '../../model/ecosystems/gateways';
import { ROUTE_KINDS } from '../../model/routes/routes';
import { Connection, resourceOf } from '../client/connection';

const ROUTES = ROUTE_KINDS.map(([group, kind]) => ({ group, kind }));
const ROUTE_SETTINGS = [
  { group: 'networking.k8s.io', kind: 'IngressClass' },
  ...[TRAEFIK_GROUP, OLD_TRAEFIK_GROUP].map((group) => ({ group, kind: 'Middleware' })),
];
/** These have no part in the ranking of routes, but a change may take their guard or their TLS. */
const OTHER_ROUTING = [
  ...[TRAEFIK_GROUP, OLD_TRAEFIK_GROUP].map((group) => ({ group, kind: 'TLSOption' })),
  ...['GRPCRoute', 'Gateway'].map((kind) => ({ group: GATEWAY_API, kind })),
  { group: 'route.openshift.io', kind: 'Route' },
];
const ROUTING = [...ROUTES, ...ROUTE_SETTINGS, ...OTHER_ROUTING];

/** One call, or for a user with fewer rights one more for the namespace of each of these objects. */
async function listAround(
  connection: Connection,
  kinds: typeof ROUTING,
  around: readonly Resource[],
): Promise<Resource[]> {
  const served = kinds.filter((kind) => connection.versionOf(kind));
  const names = served.map(({ group, kind }) => `${kind}.${group}`).join(',');
  // kubectl lists the kinds that it may, whatever it says of the others.
  const { isWhole, items } = await connection.kubectl.getAllowed([names, '--all-namespaces']);
  for (const namespace of new Set(isWhole ? [] : around.map((each) => each.namespace).filter(Boolean)))
    items.push(...(await connection.kubectl.getAllowed([names, `--namespace=${namespace}`])).items);
  return items.map(resourceOf);
}

/** Whether a change to it can open a route. A Service that is reached from outside leads past one. */
export function bearsOnRoutes(resource: Resource): boolean {
  const { spec } = resource.body;
  if (isKind(resource, '', 'Service'))
    return ['LoadBalancer', 'NodePort'].includes(spec?.type) || list(spec?.externalIPs).length > 0;
  return ROUTING.some(({ group, kind }) => isKind(resource, group, kind));
}

/** The cluster's routes and their settings, if any object that bears on them is touched. */
export async function listRouting(connection: Connection, touched: readonly Resource[]): Promise<Resource[]> {
  return touched.length > 0 ? listAround(connection, ROUTING, touched) : [];
}

/**
 * The guards that requests would pass by, because of routes that are in the cluster and not in the files.
 * @param leaving the keys of those that this run prunes
 */
export async function bypassedGuards(
  connection: Connection,
  resources: readonly Resource[],
  leaving: ReadonlySet<string>,
): Promise<Finding[]> {
  const routes = resources.filter((resource) => ROUTES.some(({ group, kind }) => isKind(resource, group, kind)));
  if (routes.length === 0 && !resources.some(({ kind }) => kind === 'IngressClass')) return [];
  const live = await listAround(connection, [...ROUTES, ...ROUTE_SETTINGS], routes);
  const theirs = live.filter(({ key }) => !leaving.has(key));
  return outrankedGuards(resources, theirs);
}
