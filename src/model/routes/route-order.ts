import { appendTo } from '../../manifest/json';

export const ACME_CHALLENGES = '/.well-known/acme-challenge/';

/** The requests that one rule matches. */
export interface Place {
  /** Empty for every host. */
  readonly host: string;
  readonly path: string;
  /** Nobody can tell what a `Pattern` overlaps, so it has no place in the order. */
  readonly type: 'Prefix' | 'Exact' | 'Pattern';
}

/** A path with no trailing slash, so empty for the root. */
export function stemOf(path: string): string {
  return path.replace(/\/$/, '');
}

/** The same for two rules that match the same requests. */
export function keyOfPlace({ host, path, type }: Place): string {
  return `${host} ${type} ${type === 'Prefix' ? stemOf(path) : path}`;
}

export function isPlainHost(host: string): boolean {
  return host !== '' && !host.startsWith('*');
}

/** The wildcard that covers a host. */
export function wildcardOf(host: string): string {
  return host.replace(/^[^.]+/, '*');
}

/** The stems of the prefixes that match a path, from the root to the path itself. */
export function stemsAbove(path: string): string[] {
  const stem = stemOf(path);
  return [...[...stem.matchAll(/\//g)].map(({ index }) => stem.slice(0, index)), stem];
}

/** The same for a controller that compares characters, for which `/api` matches `/apiary`. */
export function startsOf(path: string): string[] {
  const stem = stemOf(path);
  return Array.from({ length: stem.length + 1 }, (_, length) => stem.slice(0, length));
}

/** Whether the first rule's path is among those of the second. Hosts play no part, and a `Pattern` is its plain start. */
export function isAtOrBelow(inner: Place, outer: Place): boolean {
  if (outer.type === 'Exact') return inner.type === 'Exact' && inner.path === outer.path;
  return `${inner.path}/`.startsWith(outer.type === 'Pattern' ? outer.path : `${stemOf(outer.path)}/`);
}

/** The text with which every match of a regular expression begins, as far as that is plain to see. */
function plainStartOf(pattern: string): string {
  return /^\^?(\/(?:[\w/-](?![*?{]))*)?/.exec(pattern)![1] ?? '/';
}

/**
 * Where a rule lies. A `Pattern` is cut to its plain start. One that is a whole rule of Traefik's gives a place for each
 * host and path that it names.
 */
export function placesIn({ host, path, type }: Place): Place[] {
  if (type !== 'Pattern') return [{ host, path, type }];
  const named = (matcher: RegExp): string[] => [...path.matchAll(matcher)].map(([, value]) => value);
  const hosts = host ? [] : named(/\bHost\([`"]([^`"]+)/g);
  if (hosts.length === 0) return path.startsWith('/') || host ? [{ host, path: plainStartOf(path), type }] : [];
  const paths = path.includes('!') ? [] : named(/\bPath(?:Prefix|Regexp)?\([`"]([^`"]+)/g).map(plainStartOf);
  return hosts.flatMap((each) =>
    (paths.length > 0 ? paths : ['/']).map((start) => ({ host: each, path: start, type })),
  );
}

/** Where two rules match a request, the Ingress specification gives it to the one with the higher rank. */
export function rankOf({ host, path, type }: Place): number {
  const hostRank = isPlainHost(host) ? 2 : host ? 1 : 0;
  return hostRank * 10_000 + (type === 'Exact' ? 9999 : Math.min(stemOf(path).length, 9998));
}

/** The rules that have a rank, in groups of equal rank, the lowest first. */
export function byRank<T extends Place>(places: readonly T[]): T[][] {
  const groups = new Map<number, T[]>();
  for (const place of places) if (place.type !== 'Pattern') appendTo(groups, rankOf(place), place);
  return [...groups].sort(([a], [b]) => a - b).map(([, group]) => group);
}

/**
 * Finds, among the rules added so far, the one that competes hardest for a rule's requests.
 * Add rules in the order of `byRank`. Each call costs the depth of one path, however many rules there are.
 */
export class Rivals<T extends Place> {
  private readonly best = new Map<string, T>();

  public constructor(
    private readonly strengthOf: (place: T) => number,
    private readonly above: (path: string) => string[] = stemsAbove,
  ) {}

  public add(place: T): void {
    const { host, path, type } = place;
    const own = type === 'Exact' ? `${host} is ${path}` : `${host} from ${stemOf(path)}`;
    for (const key of [own, ...this.above(path).map((stem) => `${host} within ${stem}`)])
      this.best.set(key, this.stronger(this.best.get(key), place)!);
  }

  public strongest({ host, path, type }: Place): T | undefined {
    const keys = [
      ...this.above(path).map((stem) => `from ${stem}`),
      type === 'Exact' ? `is ${path}` : `within ${stemOf(path)}`,
    ];
    let found: T | undefined;
    for (const each of new Set([host, wildcardOf(host), '']))
      for (const key of keys) found = this.stronger(found, this.best.get(`${each} ${key}`));
    return found;
  }

  private stronger(first: T | undefined, second: T | undefined): T | undefined {
    return first && (!second || this.strengthOf(first) >= this.strengthOf(second)) ? first : second;
  }
}

/**
 * The priority that Traefik gives a rule of an Ingress that sets none: the length of the text that it turns the rule
 * into.
 * @param strict whether that Traefik has `strictPrefixMatching`
 */
export function ruleLength({ host, path, type }: Place, strict: boolean): number {
  const stem = stemOf(path);
  const prefix = strict && stem ? `(Path("${stem}") || PathPrefix("${stem}/"))` : `PathPrefix("${path}")`;
  const matcher = { Prefix: prefix, Exact: `Path("${path}")`, Pattern: `PathRegexp("${path}")` }[type];
  return Buffer.byteLength([host && `Host("${host}")`, path && matcher].filter(Boolean).join(' && '));
}

/** The least priority that Traefik gives a match of an HTTPRoute. It weighs the path before the host. */
export function gatewayPriority({ host, path, type }: Place): number {
  const ofPath = type === 'Exact' ? 100_000 : path === '/' ? 1 : 10_000 + path.length * 100;
  return ofPath + host.length + 1;
}
