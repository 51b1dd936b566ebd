import { openIngresses } from '../../checks/routes/ignored-access-control';
import { appendTo, list, memoize, text } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { PRIVATE_NAME, reachOf } from '../../model/guesses/private-gateways';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { classNameOf } from '../../model/references/routes';
import { attachedGuardsOf } from '../../model/routes/attached-policies';
import { attachmentsOf, gatewaysServing, listenersServing } from '../../model/routes/attachment';
import { otherRoutes } from '../../model/routes/other-routes';
import { keyOfPlace, Place, stemsAbove, wildcardOf } from '../../model/routes/route-order';
import { backendsOf, isOnPublicEntryPoint, Route, routesOf } from '../../model/routes/routes';
import {
  isCertain,
  middlewaresOf,
  RESOLVER,
  RouteGuard,
  TRAEFIK_PREFIX,
  traefikObjects,
} from '../../model/routes/traefik-references';

/** What protects a host and path, or a Service, whichever of its routes a request takes. */
export interface Protection {
  readonly routes: readonly Route[];
  /** The guards that every route has. */
  readonly guards: readonly RouteGuard[];
  /** What their allow-lists let in, as far as that can be seen. */
  readonly ranges: readonly string[];
  /** Undefined if the input does not show it. */
  readonly tls?: boolean;
}

/** Those of the guards that have no equal among the others. One way to log in is as good as another. */
export function lackedBy(others: readonly RouteGuard[], guards: readonly RouteGuard[]): RouteGuard[] {
  const isEqual = (a: RouteGuard, b: RouteGuard): boolean => a.type === b.type && (isCertain(a) || a.name === b.name);
  return guards.filter((guard) => !others.some((other) => isEqual(guard, other)));
}

/** The hosts that an Ingress has a certificate for. The empty one stands for all. */
const tlsHostsOf = keyedView((_, { body }: Resource): ReadonlySet<unknown> => {
  const annotation = (name: string): string => text(annotationOf(body, name));
  const byController =
    annotation(`${TRAEFIK_PREFIX}router.tls`) === 'true' ||
    annotation(RESOLVER) ||
    annotation('alb.ingress.kubernetes.io/certificate-arn') ||
    annotation('alb.ingress.kubernetes.io/listen-ports').includes('HTTPS');
  if (byController) return new Set(['']);
  return new Set(list(body.spec?.tls).flatMap((entry) => (list(entry?.hosts).length > 0 ? entry.hosts : [''])));
});

function hasTls(route: Route, objects: ObjectIndex): boolean | undefined {
  const { resource, host } = route;
  if (resource.kind === 'IngressRoute' || resource.kind === 'Route') return !!resource.body.spec?.tls;
  if (resource.kind === 'Ingress')
    return [host, wildcardOf(host), ''].some((one) => tlsHostsOf(objects, resource).has(one));
  const listeners = attachmentsOf(objects, resource).flatMap((each) => listenersServing(each, host));
  return listeners.length > 0 ? listeners.some(({ protocol }) => protocol === 'HTTPS') : undefined;
}

function protectionOf(all: readonly Route[], objects: ObjectIndex): Protection {
  // A route with no backend only redirects.
  const serving = all.filter((route) => backendsOf(objects, route).length > 0);
  const routes = serving.length > 0 ? serving : all;
  const tls = routes.map((route) => hasTls(route, objects));
  return {
    routes,
    guards: routes[0].guards.filter((guard) => routes.every(({ guards }) => lackedBy(guards, [guard]).length === 0)),
    ranges: routes.flatMap(({ guards }) => guards.flatMap(({ ranges = [] }) => ranges)),
    tls: tls.includes(true) || (tls.includes(undefined) ? undefined : false),
  };
}

const PRIVATE_NETWORK: RouteGuard = { type: 'private network', name: 'private network' };

/** To lose a place that the public cannot reach is to lose a guard. Of a class, only the name can say so. */
function withReach(objects: ObjectIndex, route: Route): Route {
  const { resource } = route;
  const parents = gatewaysServing(objects, resource);
  const isPrivate =
    !isOnPublicEntryPoint(route) ||
    annotationOf(resource.body, 'alb.ingress.kubernetes.io/scheme') === 'internal' ||
    (resource.kind === 'Ingress' && PRIVATE_NAME.test(classNameOf(resource))) ||
    (parents.length > 0 && parents.every((each) => reachOf(each) === 'private'));
  return isPrivate ? { ...route, guards: [...route.guards, PRIVATE_NETWORK] } : route;
}

/** A chain that is at hand guards with what its members do, so a change to one of those counts. */
function throughChains(objects: ObjectIndex, guards: readonly RouteGuard[], seen = new Set<string>()): RouteGuard[] {
  const known = objects.view(traefikObjects);
  return guards.flatMap((guard) => {
    const body = guard.middleware === undefined ? undefined : known.find('Middleware', guard.middleware)?.body;
    if (!body?.spec?.chain) return [guard];
    if (seen.size === seen.add(guard.middleware!).size) return [];
    const members = middlewaresOf(body, body.spec.chain).flatMap((member) => known.guardsOf(member));
    return throughChains(objects, members, seen);
  });
}

/** Traefik passes over other controllers' annotations, so in a class of Traefik's they guard nothing. */
function effectiveRoutes(objects: ObjectIndex): Route[] {
  const ignored = new Set(openIngresses(objects));
  const guardsBy = (id: string): RouteGuard[] => objects.view(traefikObjects).guardsOf({ kind: 'Middleware', id });
  const effective = (route: Route): Route => {
    const guards = ignored.has(route.resource) ? route.middlewares.flatMap(guardsBy) : route.guards;
    return guards.length + route.guards.length === 0 ? route : { ...route, guards: throughChains(objects, guards) };
  };
  const withPolicies = (route: Route): Route => {
    const attached = attachedGuardsOf(objects, route);
    return attached.length > 0 ? { ...route, guards: [...route.guards, ...attached] } : route;
  };
  return [...objects.view(routesOf).map(effective), ...otherRoutes(objects)].map((route) =>
    withReach(objects, withPolicies(route)),
  );
}

/** The routes of one side of a change, by where they serve and by what they lead to. */
export class RouteTable {
  public readonly byMatch = new Map<string, Route[]>();
  private readonly byService = new Map<string, Route[]>();
  private readonly protection = memoize((routes?: readonly Route[]) => routes && protectionOf(routes, this.objects));

  public constructor(public readonly objects: ObjectIndex) {
    for (const route of effectiveRoutes(objects)) {
      appendTo(this.byMatch, keyOfPlace(route), route);
      for (const backend of this.backendsOf(route)) appendTo(this.byService, backend, route);
    }
  }

  /** What answers the requests for a host and path: its own routes, or else the nearest wider ones. */
  public serving(match: Place): Protection | undefined {
    const { host, path, type } = match;
    // Of a pattern, only its plain start says where it lies.
    const stems = stemsAbove(type === 'Pattern' ? (/^\^?(\/[\w./-]*)?/.exec(path)![1] ?? '') : path).reverse();
    const keys = [host, wildcardOf(host), ''].flatMap((one) => [
      keyOfPlace({ host: one, path, type }),
      ...stems.map((stem) => keyOfPlace({ host: one, path: stem, type: 'Prefix' })),
    ]);
    return this.protection(this.byMatch.get(keys.find((key) => this.byMatch.has(key)) ?? ''));
  }

  public backendsOf(route: Route): string[] {
    return backendsOf(this.objects, route);
  }

  /** Of these backends, the one that has the most guards. */
  public leadingTo(backends: readonly string[]): Protection | undefined {
    const found = backends.flatMap((backend) => this.protection(this.byService.get(backend)) ?? []);
    return found.sort((a, b) => b.guards.length - a.guards.length)[0];
  }
}

export function routeTable(objects: ObjectIndex): RouteTable {
  return new RouteTable(objects);
}
