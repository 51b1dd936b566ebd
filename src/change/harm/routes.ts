import { destroys } from '../../deployers/fate';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { FindingId } from '../../findings/ids';
import { appendTo } from '../../manifest/json';
import { ObjectIndex } from '../../model/object-index';
import { labelOf, Resource } from '../../manifest/resource';
import { references } from '../../model/references';
import { classNameOf } from '../../model/references/routes';
import { GUARD_POLICY_KINDS } from '../../model/routes/attached-policies';
import { Route, ROUTE_KINDS } from '../../model/routes/routes';
import { isCertain, RouteGuard } from '../../model/routes/traefik-references';
import { ChangeSet, HarmRule, touches } from '../change';
import { counterpart } from '../sides';
import { firstOf } from '../wording';
import { OTHER_ROUTE_KINDS } from '../../model/routes/other-routes';
import { GATEWAY_KINDS } from './public-gateways';
import { beyondRanges } from './ranges';
import { lackedBy, Protection, RouteTable, routeTable } from './route-facts';

const FIXES = {
  'route-removed': 'keep the route, or redirect it',
  'guard-removed': 'restore the guard, unless it is meant to be open',
  'tls-removed': 'restore TLS, unless something in front now provides it',
  'route-left-open': 'prune it in the same change, or keep the old name',
  'load-balancer-replaced': 'serve it through both controllers until DNS has moved',
} satisfies Partial<Record<FindingId, string>>;

const OPENINGS: readonly FindingId[] = ['guard-removed', 'tls-removed'];

/** Gathers the hosts and paths that one thing happens to, so that each object has one finding for it. */
class RouteFindings {
  private readonly byResource = new Map<Resource, { id: keyof typeof FIXES; what: string; matches: string[] }[]>();

  /** @param what follows the hosts and paths in a sentence */
  public add(id: keyof typeof FIXES, resource: Resource, { host, path }: Route, what: string): void {
    const match = `${host || (path.startsWith('/') ? '*' : '')}${path || '/'}`;
    const same = this.byResource.get(resource)?.find((note) => note.id === id && note.what === what);
    if (same) same.matches.push(match);
    else appendTo(this.byResource, resource, { id, what, matches: [match] });
  }

  public findings({ fates }: ChangeSet): Finding[] {
    const isOpening = (id: FindingId, resource: Resource): boolean =>
      id === 'route-left-open' ? !destroys(fates.of(resource)[0]) : OPENINGS.includes(id);
    return [...this.byResource].flatMap(([resource, notes]) =>
      notes.map(({ id, what, matches }) =>
        (isOpening(id, resource) ? errorAt : warningAt)(
          resource,
          id,
          `${labelOf(resource)}: ${firstOf(matches)} ${what}`,
          FIXES[id],
        ),
      ),
    );
  }
}

function describeGuards(guards: readonly RouteGuard[]): string {
  return firstOf(
    guards.map((guard) =>
      guard.type === 'private network' ? 'being in the private network' : isCertain(guard) ? guard.type : guard.name,
    ),
  );
}

function checkGuards(route: Route, was: Protection, now: Protection, notes: RouteFindings): void {
  const lost = lackedBy(now.guards, was.guards);
  const weakest = now.routes.find(({ guards }) => lackedBy(guards, lost).length > 0);
  if (weakest)
    return notes.add('guard-removed', weakest.resource, route, `can now be reached without ${describeGuards(lost)}`);
  const opened =
    was.guards.some(({ ranges }) => ranges) && was.ranges.length > 0 ? beyondRanges(now.ranges, was.ranges) : [];
  if (opened.length > 0)
    notes.add('guard-removed', now.routes[0].resource, route, `now also lets in ${firstOf(opened)}`);
}

/** The class or the Gateways by which a route is reached. */
function entrancesOf(objects: ObjectIndex, { resource }: Route): string[] {
  if (resource.kind !== 'Ingress') return references(objects, resource, 'gateway').map(labelOf);
  return classNameOf(resource) ? [`class ${classNameOf(resource)}`] : [];
}

function compareMatch(routes: readonly Route[], [old, fresh]: RouteTable[], notes: RouteFindings): void {
  const after = fresh.objects;
  const [route] = routes;
  const [was, now] = [old.serving(route), fresh.serving(route)];
  const holder = counterpart(route.resource, after) ?? route.resource;
  if (!was || !now) return notes.add('route-removed', holder, route, 'is no longer served');
  const [successor] = now.routes;
  const backends = old.backendsOf(route).sort().join();
  const leadsElsewhere = (): boolean => now.routes.every((each) => fresh.backendsOf(each).sort().join() !== backends);
  if ((successor.host !== route.host || successor.path.length < route.path.length - 1) && leadsElsewhere())
    notes.add('route-removed', holder, route, `now falls to ${labelOf(successor.resource)}`);
  checkGuards(route, was, now, notes);
  if (was.tls && now.tls === false) notes.add('tls-removed', successor.resource, route, 'no longer has TLS');
  for (const left of routes.filter((each) => !counterpart(each.resource, after) && old.backendsOf(each).length > 0)) {
    const gained = lackedBy(left.guards, now.guards);
    const what = `stays open, without ${describeGuards(gained)}, until this is pruned`;
    if (gained.length > 0) notes.add('route-left-open', left.resource, left, what);
  }
  const [from, to] = [entrancesOf(old.objects, route), now.routes.flatMap((each) => entrancesOf(after, each))];
  // One controller may serve a class and a Gateway at one address.
  const isAlike =
    from.length > 0 && to.length > 0 && (route.resource.kind === 'Ingress') === (successor.resource.kind === 'Ingress');
  if (isAlike && !from.some((each) => to.includes(each))) {
    const what = `moves from ${from[0]} to ${to[0].replace(/^class /, '')}, at another address`;
    notes.add('load-balancer-replaced', successor.resource, route, what);
  }
}

/** A default backend takes what no rule matches, until another of its class, or a rule for every request, does. */
function checkDefaultBackends({ before, after }: ChangeSet, now: RouteTable): Finding[] {
  const defaultsIn = (side: ObjectIndex): Resource[] =>
    side.ofKind('networking.k8s.io', 'Ingress').filter(({ body }) => body.spec?.defaultBackend);
  if (now.serving({ host: '', path: '/', type: 'Prefix' })) return [];
  const served = new Set(defaultsIn(after).map(classNameOf));
  const isLost = (old: Resource): boolean =>
    !served.has(classNameOf(old)) && !counterpart(old, after)?.body.spec?.defaultBackend;
  return defaultsIn(before)
    .filter(isLost)
    .map((old) => {
      const cause = `${labelOf(old)}: what went to its default backend is no longer served`;
      return warningAt(counterpart(old, after) ?? old, 'route-removed', cause, FIXES['route-removed']);
    });
}

/** Compares by host and path, so that a route which moves to another object, or another kind, is no change. */
export const routes: HarmRule = (changes) => {
  const kinds = [
    ...ROUTE_KINDS.map(([, kind]) => kind),
    ...OTHER_ROUTE_KINDS,
    'Middleware',
    'TLSOption',
    ...GATEWAY_KINDS,
  ];
  if (!touches(changes, [...kinds, ...GUARD_POLICY_KINDS.map(([, kind]) => kind)])) return [];
  const [old, now] = [changes.before.view(routeTable), changes.after.view(routeTable)];
  const notes = new RouteFindings();
  for (const earlier of old.byMatch.values()) compareMatch(earlier, [old, now], notes);
  for (const [key, [route]] of now.byMatch) {
    // A new host or path may expose what a wider route guarded, or a Service that had only guarded routes.
    const was = old.byMatch.has(key) ? undefined : (old.serving(route) ?? old.leadingTo(now.backendsOf(route)));
    if (was && now.backendsOf(route).length > 0) checkGuards(route, was, now.serving(route)!, notes);
  }
  return [...notes.findings(changes), ...checkDefaultBackends(changes, now)];
};
