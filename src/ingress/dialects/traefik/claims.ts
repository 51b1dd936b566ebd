// Which requests a guarded or private path keeps from other routes, and which it leaves to those of its own app.
import { unlessEmpty } from '../../../common/emit';
import { groupBy, list, text } from '../../../manifest/json';
import {
  ACME_CHALLENGES,
  isAtOrBelow,
  keyOfPlace,
  Place,
  placesIn,
  stemOf,
  wildcardOf,
} from '../../../model/routes/route-order';
import { Path, sharesEntryPoint } from '../../../model/routes/routes';
import { Gap, withGaps } from './path-patterns';

/** The requests of one path that no route of a lower priority may get. */
export interface Claim extends Place {
  readonly priority: number;
  /** The app's routes that keep theirs. */
  readonly except: readonly Place[];
  /** Matches the rest. */
  readonly pattern: string;
}

interface Neighbour extends Place {
  readonly route: Path;
}

/** The value of `CLAIMS` for an object with a rule for each of these. */
export function claimsAnnotation(claims: readonly Partial<Claim>[]): string {
  const pathsOf = (places: readonly Place[] = []): string[] => [...new Set(places.map(({ path }) => path))];
  return JSON.stringify(claims.map(({ path, type, except }) => ({ path, type, except: unlessEmpty(pathsOf(except)) })));
}

function gapsOf({ path, type }: Place): Gap[] {
  if (type !== 'Prefix') return [{ text: path, isStart: type === 'Pattern' }];
  return [
    { text: stemOf(path), isStart: false },
    { text: `${stemOf(path)}/`, isStart: true },
  ];
}

function serviceNamesOf({ holder }: Path): string[] {
  return [holder?.service, ...list(holder?.services), ...list(holder?.backendRefs)].flatMap(
    (each) => text(each?.name) || [],
  );
}

/** The routes of one cluster, by host. */
export class Neighbours {
  private byHost?: Map<string, Neighbour[]>;

  /** @param routes is called only if a route is guarded or private */
  public constructor(private readonly routes: () => readonly Path[]) {}

  private on(host: string): Neighbour[] {
    this.byHost ??= groupBy(
      this.routes().flatMap((route) => placesIn(route).map((place) => ({ ...place, route }))),
      (each) => each.host,
    );
    return this.byHost.get(host) ?? [];
  }

  private claim(place: Place, priority: number, except: readonly Place[], spellings: boolean): Claim[] {
    // Whoever proves the host to a certificate authority does so by a route that the app cannot show.
    const pattern = withGaps(place, [...except.flatMap(gapsOf), { text: ACME_CHALLENGES, isStart: true }], spellings);
    return pattern ? [{ host: place.host, path: place.path, type: place.type, priority, except, pattern }] : [];
  }

  /** The routes at or below a place that have a say on these entry points. A guarded one has it on all. */
  private within(place: Place, entryPoints: readonly string[]): Neighbour[] {
    return this.on(place.host).filter(
      (each) =>
        isAtOrBelow(each, place) && (each.route.guards.length > 0 || sharesEntryPoint(each.route, { entryPoints })),
    );
  }

  /** What a guarded path serves: all but the narrower routes. */
  public served(path: Path, priority: number): Claim[] {
    const narrower = this.within(path, path.entryPoints).filter((each) => keyOfPlace(each) !== keyOfPlace(path));
    return this.claim(path, priority, narrower, false);
  }

  /**
   * What is refused on these entry points when the path is not served. That includes its other spellings.
   * @param own the routes that serve it
   */
  public closed(path: Path, priority: number, entryPoints: readonly string[], own: ReadonlySet<Path>): Claim[] {
    const isItself = (each: Neighbour): boolean => own.has(each.route) && keyOfPlace(each) === keyOfPlace(path);
    const lowered = (place: Place): Place => ({ ...place, path: place.path.toLowerCase() });
    const hasOtherCase = this.on(path.host).some(
      (each) => isAtOrBelow(lowered(each), lowered(path)) && !isAtOrBelow(each, path),
    );
    const except = this.within(path, entryPoints).filter((each) => !isItself(each));
    return this.claim(path, priority, except, !hasOtherCase);
  }

  /**
   * Whether a path that is kept off these entry points might reach its Service through them. If the app has no route
   * that covers it, another app may have, unless the path is a whole host.
   */
  public mayExpose(path: Path, entryPoints: readonly string[]): boolean {
    const covers = [...new Set([path.host, wildcardOf(path.host), ''])]
      .flatMap((host) => this.on(host))
      .filter((each) => sharesEntryPoint(each.route, { entryPoints }) && isAtOrBelow(path, each));
    if (covers.length === 0) return path.type === 'Exact' || stemOf(path.path) !== '';
    const [service] = serviceNamesOf(path);
    return covers.some(({ route }) => serviceNamesOf(route).includes(service));
  }

  /** Whether the app also has an open route for the same host and path. */
  public hasOpenTwin(path: Path): boolean {
    return this.on(path.host).some((each) => each.route.guards.length === 0 && keyOfPlace(each) === keyOfPlace(path));
  }

  /** Whether a route of the host names TLS options, which Traefik drops if another there names different ones. */
  public hasTlsOptions(host: string, own: ReadonlySet<Path>): boolean {
    const isOfTls = ({ type, middleware }: Path['guards'][number]): boolean =>
      type === 'client certificate' || (type === 'unknown' && !middleware);
    return this.on(host).some(({ route }) => !own.has(route) && route.guards.some(isOfTls));
  }
}
