import { groupBy, list, record, text } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { references } from '../../model/references';
import { classNameOf } from '../../model/references/routes';
import { byRank, keyOfPlace, Place, rankOf, Rivals } from '../../model/routes/route-order';
import { neighbouringRoutes, Route, traefikPriority } from '../../model/routes/routes';
import { installsServing, routeClassOf, traefikClasses } from '../../model/routes/traefik-installs';
import { PRIORITY_FOR } from '../../model/routes/traefik-references';
import { ALB, albGroups } from './alb-groups';
import { isClaimedAbove } from './claimed';

const NGINX = 'nginx.ingress.kubernetes.io/';
/** The ways in which people write "and whatever follows". */
const ANY_REST = /(\(\/\|\$\)|\/\(\)|\/\??)?(\(\.\*\)|\.\*)\$?$/;

/** A route whose requests go to another, which the Ingress specification ranks below it. */
export interface Outranked {
  readonly controller: 'Traefik' | 'nginx' | 'the load balancer';
  readonly loser: Route;
  readonly winner: Route;
  /** False if it depends on a flag of Traefik's that the input does not show. */
  readonly certain: boolean;
  /** Someone has set the order by hand. */
  readonly deliberate: boolean;
  /** For Traefik, the priority that would win. */
  readonly needed?: number;
}

interface Entrant extends Place {
  readonly route: Route;
  readonly strength: number;
}

function entrant(route: Route, strength: number, place: Place = route): Entrant {
  return { host: place.host, path: place.path, type: place.type, route, strength };
}

function groupsOf(routes: readonly Route[], keyOf: (route: Route) => unknown): Route[][] {
  const groups = groupBy(routes, keyOf);
  groups.delete(undefined);
  return [...groups.values()].filter(({ length }) => length > 1);
}

/** Pairs of loser and winner. Of several routes for one place only the strongest counts. */
function inversionsAmong(entrants: readonly Entrant[]): [Entrant, Entrant][] {
  const strongest = new Map<string, Entrant>();
  for (const each of entrants) {
    const key = keyOfPlace(each);
    if ((strongest.get(key)?.strength ?? -Infinity) < each.strength) strongest.set(key, each);
  }
  const rivals = new Rivals<Entrant>(({ strength }) => strength);
  return byRank([...strongest.values()]).flatMap((equals) => {
    const found = equals.flatMap((each): [Entrant, Entrant][] => {
      const rival = rivals.strongest(each);
      return rival && rival.strength >= each.strength ? [[each, rival]] : [];
    });
    for (const each of equals) rivals.add(each);
    return found;
  });
}

function isPinned({ priority, resource }: Route): boolean {
  return priority !== undefined && annotationOf(resource.body, PRIORITY_FOR) === undefined;
}

function gatewayOf(objects: ObjectIndex, route: Resource): string {
  const [parent] = references(objects, route, 'gateway');
  return `${parent?.namespace}/${parent?.name}`;
}

function inOneTraefik(objects: ObjectIndex, routes: readonly Route[], ways: readonly boolean[]): Outranked[] {
  const listenersOf = ({ resource, entryPoints }: Route): readonly string[] =>
    resource.kind === 'HTTPRoute'
      ? references(objects, resource, 'gateway').flatMap(({ holder }) => text(holder.sectionName) || [])
      : entryPoints;
  const listeners = [...new Set(routes.flatMap(listenersOf))];
  return (listeners.length > 0 ? listeners : ['']).flatMap((listener) => {
    const there = routes.filter((route) => listenersOf(route).length === 0 || listenersOf(route).includes(listener));
    return ways
      .flatMap((strict) => inversionsAmong(there.map((route) => entrant(route, traefikPriority(route, strict)))))
      .filter(([loser, winner]) => !isClaimedAbove(objects, loser.route, winner.strength))
      .map(([{ route: loser }, { route: winner }]): Outranked => {
        const wins = (strict: boolean): boolean => traefikPriority(winner, strict) > traefikPriority(loser, strict);
        return {
          controller: 'Traefik',
          loser,
          winner,
          certain: ways.every(wins),
          deliberate: isPinned(loser) || isPinned(winner),
          needed: Math.max(...ways.map((strict) => traefikPriority(winner, strict))) + 1,
        };
      });
  });
}

/** Traefik tries the longest rule first, and for an HTTPRoute weighs the path before the host. */
function inTraefik(objects: ObjectIndex, routes: readonly Route[]): Outranked[] {
  const ranked = routes.filter(({ resource }) => annotationOf(resource.body, PRIORITY_FOR));
  const classes = new Set([...objects.view(traefikClasses), ...ranked.map(({ resource }) => classNameOf(resource))]);
  const withMiddlewares = routes.filter(({ resource, middlewares }) => resource.kind === 'HTTPRoute' && middlewares[0]);
  const gateways = new Set(withMiddlewares.map(({ resource }) => gatewayOf(objects, resource)));
  const keyOf = ({ resource }: Route): unknown => {
    if (resource.kind === 'HTTPRoute')
      return gateways.has(gatewayOf(objects, resource)) ? gatewayOf(objects, resource) : undefined;
    if (resource.kind === 'Ingress' && !classes.has(classNameOf(resource))) return undefined;
    return installsServing(objects, resource)[0] ?? routeClassOf(objects, resource);
  };
  return groupsOf(routes, keyOf).flatMap((group) => {
    const [install] = installsServing(objects, group[0].resource);
    const ways = install ? [install.has('providers.kubernetesingress.strictprefixmatching')] : [true, false];
    return inOneTraefik(objects, group, ways);
  });
}

function usesRegex({ resource: { body }, path }: Route): boolean {
  return (
    annotationOf(body, `${NGINX}use-regex`) === 'true' ||
    (annotationOf(body, `${NGINX}rewrite-target`) || path) !== path
  );
}

/**
 * One rewrite makes every path of its host a regular expression with no end, and nginx tries the longest text first.
 */
function inNginx(objects: ObjectIndex, routes: readonly Route[]): Outranked[] {
  if (!routes.some(usesRegex)) return [];
  const keyOf = ({ resource, host }: Route): unknown =>
    resource.kind === 'Ingress' && !objects.view(traefikClasses).has(classNameOf(resource))
      ? `${classNameOf(resource)} ${host}`
      : undefined;
  const outranked = (loser: Route, winner: Route): Outranked =>
    ({ controller: 'nginx', loser, winner, certain: true, deliberate: false }) as const;
  return groupsOf(routes, keyOf).flatMap((group) => {
    if (!group.some(usesRegex)) return [];
    const entrants = group.map((route) => {
      const path = route.path.replace(ANY_REST, '').replaceAll('[.]', '.');
      // Of two with the same length, the later in the alphabet comes first, and "(" sorts before every letter.
      const strength = route.path.length - (path === route.path ? 0 : 0.5);
      return entrant(route, strength, { host: route.host, path, type: /[*($[{]/.test(path) ? 'Pattern' : 'Prefix' });
    });
    const guarded = new Rivals<Route>(rankOf);
    for (const route of group) if (route.guards.length > 0 && route.type === 'Prefix') guarded.add(route);
    const widened = group.filter(({ type, guards }) => type === 'Exact' && guards.length === 0);
    return [
      ...inversionsAmong(entrants).map(([loser, winner]) => outranked(loser.route, winner.route)),
      ...widened.flatMap((winner) => [guarded.strongest(winner) ?? []].flat().map((loser) => outranked(loser, winner))),
    ];
  });
}

/** A load balancer takes the members of a group in turn, and the hosts of each as they are written. */
function inAlb(objects: ObjectIndex, routes: readonly Route[]): Outranked[] {
  const places = new Map<Resource, { group: Resource[]; index: number }>();
  for (const group of objects.view(albGroups)) group.forEach((member, index) => places.set(member, { group, index }));
  const hasConditions = ({ body }: Resource): boolean =>
    Object.keys(record(body.metadata?.annotations)).some((key) => key.startsWith(`${ALB}conditions.`));
  const keyOf = ({ resource }: Route): unknown => (hasConditions(resource) ? undefined : places.get(resource)?.group);
  const strengthOf = (route: Route): number => {
    const position = list(route.resource.body.spec.rules).findIndex((rule) => text(rule?.host) === route.host);
    return rankOf(route) / 1e5 - position - places.get(route.resource)!.index * 1e4;
  };
  const isOrdered = ({ resource }: Route): boolean => annotationOf(resource.body, `${ALB}group.order`) !== undefined;
  return (places.size > 0 ? groupsOf(routes, keyOf) : [])
    .flatMap((group) => inversionsAmong(group.map((route) => entrant(route, strengthOf(route)))))
    .map(([{ route: loser }, { route: winner }]) => ({
      controller: 'the load balancer',
      loser,
      winner,
      certain: true,
      deliberate: loser.resource !== winner.resource && isOrdered(loser) && isOrdered(winner),
    }));
}

export function outrankedRoutes(objects: ObjectIndex): Outranked[] {
  const routes = objects.view(neighbouringRoutes);
  if (routes.length < 2) return [];
  return [...inTraefik(objects, routes), ...inNginx(objects, routes), ...inAlb(objects, routes)];
}
