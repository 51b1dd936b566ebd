import { outrankedGuards } from '../../checks/routes/live';
import { Finding } from '../../findings/finding';
import { KubeObject } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { TRAEFIK_GROUP, OLD_TRAEFIK_GROUP } from '../../model/routes/traefik-references';
import { ROUTE_KINDS } from '../../model/routes/routes';
import { Connection, resourceOf } from '../client/connection';

const ROUTES = ROUTE_KINDS.map(([group, kind]) => ({ group, kind }));
const ROUTE_SETTINGS = [
  { group: 'networking.k8s.io', kind: 'IngressClass' },
  ...[TRAEFIK_GROUP, OLD_TRAEFIK_GROUP].map((group) => ({ group, kind: 'Middleware' })),
];

/** One call. kubectl lists the kinds that it may, whatever it says of the others. */
function listRoutes(connection: Connection, where: string): Promise<{ isWhole: boolean; items: KubeObject[] }> {
  const kinds = [...ROUTES, ...ROUTE_SETTINGS].filter((kind) => connection.versionOf(kind));
  const names = kinds.map(({ group, kind }) => `${kind}.${group}`).join(',');
  return connection.kubectl.getAllowed([names, where]);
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
  const { isWhole, items } = await listRoutes(connection, '--all-namespaces');
  for (const namespace of new Set(isWhole ? [] : routes.map((route) => route.namespace)))
    items.push(...(await listRoutes(connection, `--namespace=${namespace}`)).items);
  const theirs = items.map(resourceOf).filter(({ key }) => !leaving.has(key));
  return outrankedGuards(resources, theirs);
}
