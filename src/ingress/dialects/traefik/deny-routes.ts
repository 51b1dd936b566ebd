import { unescape } from 'node:querystring';
import { DerivedObject } from '../../../chart/derived';
import { unlessEmpty } from '../../../common/emit';
import { LEGACY_CLASS } from '../../../model/references/routes';
import { Place, stemOf } from '../../../model/routes/route-order';
import { STOCK_CLASS } from '../../../model/routes/traefik-installs';
import { NO_SERVICE } from '../../../model/routes/traefik-references';
import { IngressRequest } from '../../dialect';
import { escapeRegex } from '../shared';
import { Owner, routeClassAnnotations, TRAEFIK_API } from './objects';

/** What a backend may take for a slash. Traefik decodes `%5C` before it matches, and leaves `%2F`. */
const SLASH = '(/|%2F|\\\\)';
/** Traefik resolves `/../` itself, so a dot segment that is left was hidden from it. */
const HIDDEN_DOT_SEGMENT = `${SLASH}\\.\\.?(${SLASH}|;|$)`;
/** Above every priority that an Ingress of ours gets. */
const DOT_SEGMENT_PRIORITY = 1_500_000;
/**
 * Traefik answers 503 when no service of a route has any weight. That takes no other object, which could be deleted.
 */
const NOWHERE = [1, 2].map(() => ({ kind: 'TraefikService', name: NO_SERVICE, weight: 0 }));

export interface DeniedPlace extends Place {
  /** Below that of the guarded route, and above those of the routes that it should beat. */
  readonly priority: number;
}

export interface DenyOptions {
  readonly places: readonly DeniedPlace[];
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

/** Matches the path, and the spellings that a backend may take for it: another case, encoded slashes, `;parameters`. */
function pathPattern({ path, type }: Place): string {
  if (type === 'Pattern') return path;
  const segments = (type === 'Exact' ? path : stemOf(path)).split('/').slice(1);
  if (segments.length === 0) return '^/';
  const spelt = segments.map((segment) =>
    segment.includes('%') ? `(${escapeRegex(segment)}|${escapeRegex(unescape(segment))})` : escapeRegex(segment),
  );
  const end = type === 'Exact' ? '(;|$)' : `(${SLASH}|;|$)`;
  return `(?i)^${SLASH}+${spelt.join(`(;[^/]*)?${SLASH}+`)}${end}`;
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
  { places, tls, entryPoints, classes, wildcard }: DenyOptions,
): DerivedObject[] {
  const route = (match: string, priority: number): object => ({
    kind: 'Rule',
    match: match || 'PathPrefix(`/`)',
    // Traefik takes 0 for no priority.
    priority: priority || -1,
    services: NOWHERE,
  });
  const hosts = [...new Set(places.map(({ host }) => host))];
  const routes = [
    ...places.map((place) => route(ruleOf(place.host, wildcard, pathPattern(place)), place.priority)),
    ...hosts.map((host) => route(ruleOf(host, wildcard, HIDDEN_DOT_SEGMENT), DOT_SEGMENT_PRIORITY)),
  ];
  return classes.map((className, index) => {
    const id = `closed${tls ? '' : '-http'}${index === 0 ? '' : `-${index + 1}`}`;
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
