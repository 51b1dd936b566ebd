import { DerivedObject } from '../../../chart/derived';
import { unlessEmpty } from '../../../common/emit';
import { groupBy } from '../../../manifest/json';
import { LEGACY_CLASS } from '../../../model/references/routes';
import { STOCK_CLASS } from '../../../model/routes/traefik-installs';
import { NO_SERVICE } from '../../../model/routes/traefik-references';
import { IngressRequest } from '../../dialect';
import { escapeRegex } from '../shared';
import { Owner, routeClassAnnotations, TRAEFIK_API } from './objects';

/** Above every priority that an Ingress of ours gets. */
const HIDDEN_PATH_PRIORITY = 1_500_000;
/**
 * Traefik answers 503 when no service of a route has any weight. That takes no other object, which could be deleted.
 */
const NOWHERE = [1, 2].map(() => ({ kind: 'TraefikService', name: NO_SERVICE, weight: 0 }));

export interface Denied {
  /** Empty for every host. */
  readonly host: string;
  /** A regular expression for the path. */
  readonly pattern: string;
  /** Below that of the guarded route, and above those of the routes that it should beat. */
  readonly priority: number;
}

export interface DenyOptions {
  /** What the name ends in. */
  readonly id: string;
  readonly denied: readonly Denied[];
  readonly tls: boolean;
  /** None stands for Traefik's default ones. */
  readonly entryPoints: readonly string[];
  /** The classes by which Traefik may pick its IngressRoutes. */
  readonly classes: readonly string[];
  /** What the `*` of a wildcard host stands for. */
  readonly wildcard: string;
}

/**
 * Traefik's Ingress and CRD providers each have their own class filter. Unless the CRD provider's is known, a deny
 * route is written both for the Ingress's class and for none.
 */
export function denyRouteClasses(request: IngressRequest, known: string | undefined): string[] {
  if (known !== undefined) return [known || STOCK_CLASS];
  return [...new Set([STOCK_CLASS, request.className ?? request.annotations[LEGACY_CLASS] ?? STOCK_CLASS])];
}

/** One pattern for each host of these places, above every route. */
export function onHostsOf(places: readonly Pick<Denied, 'host'>[], pattern: string): Denied[] {
  return [...new Set(places.map(({ host }) => host))].map((host) => ({
    host,
    pattern,
    priority: HIDDEN_PATH_PRIORITY,
  }));
}

/**
 * The host is a pattern because Traefik reads names only from `Host`: it would order a certificate for one, and drop
 * the TLS options of every other route of that name.
 */
function ruleOf(host: string, wildcard: string, path: string): string {
  const call = (matcher: string, pattern: string): string => `${matcher}(\`${pattern.replaceAll('`', '\\x60')}\`)`;
  const hostPattern = `^${escapeRegex(host).replace('\\*', wildcard)}\\.?$`;
  return [host && call('HostRegexp', hostPattern), path !== '^/' && call('PathRegexp', path)]
    .filter(Boolean)
    .join(' && ');
}

/**
 * Traefik drops a route whose Middleware, Secret or Service is missing, and hands its requests to the next route that
 * matches. This IngressRoute is that next route, and answers 503. There is one for each class.
 */
export function denyRoutes(
  { name, namespace, labels }: Owner,
  { id: stem, denied, tls, entryPoints, classes, wildcard }: DenyOptions,
): DerivedObject[] {
  const route = (match: string, priority: number): object => ({
    kind: 'Rule',
    match: match || 'PathPrefix(`/`)',
    // Traefik takes 0 for no priority.
    priority: priority || -1,
    services: NOWHERE,
  });
  // Traefik names a route after its rule, so of two with the same it would keep either.
  const byRule = groupBy(denied, ({ host, pattern }) => ruleOf(host, wildcard, pattern));
  const routes = [...byRule].map(([match, same]) => route(match, Math.max(...same.map(({ priority }) => priority))));
  return classes.map((className, index) => {
    const id = `${stem}${index === 0 ? '' : `-${index + 1}`}`;
    const annotations = routeClassAnnotations(className);
    const body = {
      apiVersion: TRAEFIK_API,
      kind: 'IngressRoute',
      metadata: { name: `${name}-${id}`, namespace, labels: unlessEmpty(labels), annotations },
      spec: { entryPoints: unlessEmpty(entryPoints), routes, tls: tls ? {} : undefined },
    };
    return { id, body };
  });
}
