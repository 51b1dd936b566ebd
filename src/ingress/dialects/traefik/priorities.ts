import {
  byRank,
  isPlainHost,
  Place,
  rankOf,
  Rivals,
  ruleLength,
  startsOf,
  stemOf,
  stemsAbove,
  wildcardOf,
} from '../../../model/routes/route-order';
import { Path, traefikPriority } from '../../../model/routes/routes';

/** Above the length of any rule. */
const EXCLUSIVE = 1_000_000;

/** A route whose priority is ours to set. */
export interface Movable extends Path {
  readonly exclusive: boolean;
  /** Whether it is kept off the public entry points. */
  readonly isPrivate: boolean;
  /** Whether Traefik has `strictPrefixMatching`, which makes a prefix's rule longer. Undefined if that is not known. */
  readonly strict: boolean | undefined;
}

export interface Priorities {
  /** Undefined where Traefik's own is right. */
  readonly route?: number;
  /** That of a guarded or private route's deny route: just above the routes that it must beat. */
  readonly deny?: number;
}

export type PrioritiesByPath = ReadonlyMap<Path, Priorities>;

function rootOf(host: string): number {
  return ruleLength({ host, path: '/', type: 'Prefix' }, true);
}

/** Above the routes of other apps, and in the order of the specification among those that are exclusive too. */
export function exclusivePriority(place: Place): number {
  return EXCLUSIVE + 4 * rankOf(place);
}

/** The lowest priority that beats the less specific routes of Ingresses outside the app, as far as one number can. */
function floorOf(route: Movable): number {
  if (route.exclusive) return exclusivePriority(route);
  if (route.type === 'Exact') return ruleLength({ ...route, type: 'Prefix' }, route.strict ?? true) + 3;
  const own = ruleLength(route, route.strict ?? true);
  return isPlainHost(route.host) ? Math.max(own, rootOf(wildcardOf(route.host)) + 3) : own;
}

/** The priority that an open route needs whatever other routes there are. */
function basePriority(route: Movable): number | undefined {
  const { host, path, type, exclusive } = route;
  if (exclusive || (type === 'Exact' && isPlainHost(host))) return floorOf(route);
  // A long path must not carry a wildcard past the routes of the hosts that it covers.
  if (!isPlainHost(host) && (type === 'Exact' || stemOf(path))) return rootOf(host) + (type === 'Exact' ? 3 : 2);
  return undefined;
}

/**
 * By host and prefix: the most that an open route may have, and still lose to the guarded routes below it that we
 * cannot move.
 */
function ceilingsOf(fixed: readonly Path[]): Map<string, number> {
  const ceilings = new Map<string, number>();
  for (const route of fixed) {
    const priority = traefikPriority(route, true);
    if (route.guards.length === 0 || route.type === 'Pattern' || route.priority !== undefined) continue;
    // A prefix whose length depends on Traefik's flags already beats the shorter ones.
    if (priority !== traefikPriority(route, false)) continue;
    // The same prefix is a duplicate, and not below.
    const stems = stemsAbove(route.path).slice(0, route.type === 'Exact' ? undefined : -1);
    stems.forEach((stem, depth) => {
      const key = route.host + stem;
      ceilings.set(key, Math.min(ceilings.get(key) ?? Infinity, priority - (stems.length - depth)));
    });
  }
  return ceilings;
}

/** The routes placed so far, under both ways in which Traefik may measure a prefix. */
class PlacedRoutes {
  private readonly strict = new Rivals<Path>((path) => traefikPriority(path, true));
  private readonly loose = new Rivals<Path>((path) => traefikPriority(path, false), startsOf);
  private readonly pinned = new Rivals<Path>((path) => path.priority!);

  public add(path: Path, pinnedByUser: boolean): void {
    for (const rivals of pinnedByUser ? [this.pinned] : [this.strict, this.loose]) rivals.add(path);
  }

  /**
   * The highest priority among the routes that a route must beat. Only a guard overrules a priority that a user set.
   */
  public toBeat(place: Place, strict: boolean, guarded: boolean): number {
    const rivals = [(strict ? this.strict : this.loose).strongest(place), guarded && this.pinned.strongest(place)];
    return Math.max(...rivals.map((rival) => (rival ? traefikPriority(rival, strict) : -Infinity)));
  }
}

/** The prefixes at which a wildcard host, or no host, overlaps the route of a narrower host. Keys are host and prefix. */
function narrowerPrefixes(routes: readonly Path[]): Set<string> {
  const hosted = routes.filter(({ host, type }) => host && type === 'Prefix');
  return new Set(
    hosted.flatMap(({ host, path }) =>
      (isPlainHost(host) ? ['', wildcardOf(host)] : ['']).map((wider) => wider + stemOf(path)),
    ),
  );
}

function waysOf({ strict }: Movable): boolean[] {
  return strict === undefined ? [true, false] : [strict];
}

/** A private route is ranked as any open one. Where it is not served, its deny route must win as a guard's does. */
function withDenyPriority(route: Movable, placed: PlacedRoutes, own: Priorities): Priorities {
  if (!route.isPrivate || own.deny !== undefined) return own;
  const rivals = waysOf(route).map((strict) => placed.toBeat(route, strict, true) + 1);
  return { ...own, deny: Math.max((own.route ?? floorOf(route)) - 1, ...rivals) };
}

function prioritiesOf(route: Movable, placed: PlacedRoutes, ceiling = Infinity): Priorities {
  const guarded = route.guards.length > 0;
  const ways = waysOf(route);
  const least = Math.max(...ways.map((strict) => placed.toBeat(route, strict, guarded))) + 1;
  if (guarded) {
    // The route beats an open one for the same path, such as a leftover. Its deny route does not, so that one
    // which is left behind after the guard is removed closes nothing.
    const floor = route.exclusive ? floorOf(route) : Math.min(floorOf(route), ceiling);
    const deny = Math.max(floor - 1, least);
    return { deny, route: Math.max(floor, deny) + 1 };
  }
  const own = ruleLength(route, ways[0]);
  const wanted = route.type === 'Prefix' && !route.exclusive && ceiling < own ? ceiling : undefined;
  const base = basePriority(route);
  const chosen = wanted === undefined ? base : Math.min(wanted, base ?? wanted);
  if (chosen !== undefined) return { route: Math.max(chosen, least) || 1 };
  const wins = ways.every((strict) => ruleLength(route, strict) > placed.toBeat(route, strict, false));
  return wins ? {} : { route: Math.max(own, least) };
}

/**
 * Priorities by which Traefik tries routes in the order of the Ingress specification.
 *
 * They stay as near as they can to Traefik's own, the length of the rule. Routes that we cannot see have those, and a
 * longer path among them, such as cert-manager's challenge or another chart's, must go on winning.
 */
export function prioritise(movable: readonly Movable[], fixed: readonly Path[]): Map<Path, Priorities> {
  const result = new Map<Path, Priorities>();
  const ours = new Set<Path>(movable);
  const ceilings = ceilingsOf(fixed);
  const narrower = narrowerPrefixes([...movable, ...fixed]);
  const ceilingOf = ({ host, path, guards }: Path): number | undefined => {
    if (guards.length === 0) return ceilings.get(host + stemOf(path));
    // A higher priority would force the narrower host's route above the longer paths of that same host.
    return stemsAbove(path).some((stem) => narrower.has(host + stem)) ? rootOf(host) + 4 : undefined;
  };
  const placed = new PlacedRoutes();
  for (const equals of byRank([...movable, ...fixed])) {
    for (const route of equals.filter((each): each is Movable => ours.has(each)))
      result.set(route, withDenyPriority(route, placed, prioritiesOf(route, placed, ceilingOf(route))));
    for (const route of equals) {
      const priority = result.get(route)?.route;
      placed.add(priority === undefined ? route : { ...route, priority }, route.priority !== undefined);
    }
  }
  return result;
}
