import { isDeepStrictEqual } from 'node:util';
import { itemsOf, listAnnotation } from '../../manifest/annotations';
import { KubeObject, list, record, text, Untyped } from '../../manifest/json';
import { annotationOf, placedBodyOf, Resource } from '../../manifest/resource';
import { GATEWAY_API } from '../ecosystems/gateways';
import { ObjectIndex } from '../object-index';
import { references } from '../references';
import { gatewayPriority, isPlainHost, Place, ruleLength } from './route-order';
import {
  allowList,
  BASIC_AUTH,
  CLAIMS,
  CLIENT_CERTIFICATE,
  ENTRY_POINTS,
  FORWARD_AUTH,
  middlewaresOf,
  NO_SERVICE,
  OLD_TRAEFIK_GROUP,
  PATH_MATCHER,
  PRIORITY,
  RouteGuard,
  RouteSetting,
  STARTUP_INGRESS,
  tlsOptionsOf,
  TRAEFIK_GROUP,
  traefikObjects,
  TraefikObjects,
} from './traefik-references';

/** One host and path of an Ingress, an IngressRoute or an HTTPRoute. */
export interface Path extends Place {
  /** The part of the object that names its backends. */
  readonly holder: Untyped;
  readonly guards: readonly RouteGuard[];
  /** The ids of Traefik's Middlewares, in order. */
  readonly middlewares: readonly string[];
  /** Traefik's entry points. None stands for its default ones. */
  readonly entryPoints: readonly string[];
  /** Traefik's priority, if the object sets one. */
  readonly priority?: number;
  /** The priority that Traefik gives it otherwise, where that does not depend on Traefik's flags. */
  readonly defaultPriority?: number;
}

export interface Route extends Path {
  readonly resource: Resource;
}

/** The kinds that hold routes, as group and kind. */
export const ROUTE_KINDS: readonly (readonly [string, string])[] = [
  ['networking.k8s.io', 'Ingress'],
  [GATEWAY_API, 'HTTPRoute'],
  [TRAEFIK_GROUP, 'IngressRoute'],
  [OLD_TRAEFIK_GROUP, 'IngressRoute'],
];

const ALLOW_LIST = (value: string): RouteGuard => allowList(itemsOf(value));
const ANNOTATED_GUARDS: readonly (readonly [RegExp, (value: string) => RouteGuard])[] = [
  [/^(nginx\.ingress\.kubernetes\.io|haproxy\.org)\/auth-secret$|^nginx\.org\/basic-auth-secret$/, () => BASIC_AUTH],
  [/^nginx\.ingress\.kubernetes\.io\/auth-url$/, () => FORWARD_AUTH],
  [/^nginx\.ingress\.kubernetes\.io\/auth-tls-secret$/, () => CLIENT_CERTIFICATE],
  [/^nginx\.ingress\.kubernetes\.io\/(white|allow)list-source-range$/, ALLOW_LIST],
  [/^haproxy\.org\/(allow-list|whitelist)$|^alb\.ingress\.kubernetes\.io\/inbound-cidrs$/, ALLOW_LIST],
  [/^alb\.ingress\.kubernetes\.io\/auth-type$/, () => ({ type: 'authentication', name: 'login' })],
];
const OPEN_VALUE = /^(none)?$|(^|[\s,])0\.0\.0\.0\/0/;
const TYPE_OF_MATCHER: Readonly<Record<string, Place['type']>> = { Path: 'Exact', PathRegexp: 'Pattern' };
const TYPE_OF_MATCH: Readonly<Record<string, Place['type']>> = { Exact: 'Exact', RegularExpression: 'Pattern' };
const SIMPLE_RULE = /^Host\([`"]([^`"]+)[`"]\)(?:\s*&&\s*(Path|PathPrefix)\([`"]([^`"]+)[`"]\))?$/;

function guardsByKey(body: KubeObject): [string, RouteGuard][] {
  return Object.entries(record(body.metadata?.annotations)).flatMap(([key, value]) =>
    ANNOTATED_GUARDS.filter(([name]) => name.test(key) && !OPEN_VALUE.test(text(value))).map(
      ([, guardOf]): [string, RouteGuard] => [key, guardOf(text(value))],
    ),
  );
}

function annotatedGuards(body: KubeObject): RouteGuard[] {
  const ofNginx = (name: string): string | undefined => annotationOf(body, `nginx.ingress.kubernetes.io/${name}`);
  const guards = guardsByKey(body).map(([, guard]) => guard);
  if (guards.length === 0) return guards;
  const [certificates, others] = [true, false].map((is) =>
    guards.filter((guard) => (guard === CLIENT_CERTIFICATE) === is),
  );
  const isEither = others.length > 1 && ofNginx('satisfy') === 'any';
  return [
    ...((ofNginx('auth-tls-verify-client') ?? 'on') === 'on' ? certificates : []),
    ...(isEither ? [{ type: 'authentication' as const, name: others.map(({ name }) => name).join(' or ') }] : others),
  ];
}

/** The annotations of an Ingress that are guards in themselves. */
export function guardAnnotationsOf(body: KubeObject): string[] {
  return guardsByKey(body).map(([key]) => key);
}

function typeInIngress(body: KubeObject, entry: Untyped): Place['type'] {
  if (entry?.pathType === 'Prefix' || entry?.pathType === 'Exact') return entry.pathType;
  const matcher = annotationOf(body, PATH_MATCHER);
  if (matcher) return TYPE_OF_MATCHER[matcher] ?? 'Prefix';
  return /[*($[{]/.test(text(entry?.path)) ? 'Pattern' : 'Prefix';
}

/** What the settings that a rule names do to its requests. */
function guardedBy(
  known: TraefikObjects,
  settings: readonly RouteSetting[],
  others: readonly RouteGuard[] = [],
): Pick<Path, 'guards' | 'middlewares'> {
  return {
    guards: [...others, ...settings.flatMap((setting) => known.guardsOf(setting))],
    middlewares: settings.flatMap(({ kind, id }) => (kind === 'Middleware' ? id : [])),
  };
}

function pathsOfIngress(body: KubeObject, known: TraefikObjects): Path[] {
  if (annotationOf(body, STARTUP_INGRESS) || annotationOf(body, CLAIMS)) return [];
  const entryPoints = listAnnotation(body, ENTRY_POINTS);
  const priority = Number(annotationOf(body, PRIORITY)) || undefined;
  const { guards, middlewares } = guardedBy(
    known,
    [...middlewaresOf(body), ...tlsOptionsOf(body)],
    annotatedGuards(body),
  );
  return list(body.spec?.rules).flatMap((rule) =>
    list(rule?.http?.paths).map((entry) => ({
      host: text(rule.host),
      path: text(entry?.path),
      type: typeInIngress(body, entry),
      holder: entry?.backend,
      guards,
      middlewares,
      entryPoints,
      priority,
    })),
  );
}

/** Whether an IngressRoute only closes paths, as those do that go with our guarded routes. */
export function holdsDenyRoutes({ spec }: KubeObject): boolean {
  const closes = (route: Untyped): boolean => list(route?.services)[0]?.name === NO_SERVICE && !route.middlewares;
  return list(spec?.routes).length > 0 && spec.routes.every(closes);
}

/** A rule that is more than a host and a path is one `Pattern`, with the rule as its path. */
function pathsOfIngressRoute(body: KubeObject, known: TraefikObjects): Path[] {
  if (holdsDenyRoutes(body)) return [];
  return list(body.spec?.routes).map((route) => {
    const match = text(route?.match);
    const [, host, matcher, path = ''] = SIMPLE_RULE.exec(match.trim()) ?? [];
    const place: Place = host
      ? { host, path, type: TYPE_OF_MATCHER[matcher] ?? 'Prefix' }
      : { host: '', path: match, type: 'Pattern' };
    return {
      ...place,
      holder: route,
      ...guardedBy(known, [...middlewaresOf(body, route), ...tlsOptionsOf(body)]),
      entryPoints: list(body.spec.entryPoints).map(text),
      priority: Number(route?.priority) || undefined,
      defaultPriority: match.length,
    };
  });
}

/** The last rule of a guarded HTTPRoute of ours, which repeats the matches of the others and leads nowhere. */
function isStandInRule(rule: Untyped, rules: readonly Untyped[]): boolean {
  if (rules.length < 2 || rule !== rules.at(-1) || rule?.backendRefs || rule?.filters) return false;
  return isDeepStrictEqual(list(rule?.matches)[0], list(rules[0]?.matches)[0]);
}

/** A match that also looks at the method, headers or query is a `Pattern`. */
export function pathsOfHttpRoute(
  body: KubeObject,
  known: TraefikObjects,
  matchesOf = (rule: Untyped): readonly Untyped[] => list(rule?.matches),
): Path[] {
  if (annotationOf(body, CLAIMS)) return [];
  const hosts = list(body.spec?.hostnames).map(text);
  const longest = hosts.reduce((found, host) => (host.length > found.length ? host : found), '');
  return list(body.spec?.rules).flatMap((rule, index, rules) => {
    if (isStandInRule(rule, rules)) return [];
    const asksAnother = list(rule?.filters).some((filter) => filter?.type === 'ExternalAuth');
    const { guards, middlewares } = guardedBy(known, middlewaresOf(body, rule), asksAnother ? [FORWARD_AUTH] : []);
    const matches = matchesOf(rule);
    return (matches.length > 0 ? matches : [{}]).flatMap((match) => {
      const path = text(match?.path?.value) || '/';
      const narrowed = match?.method || match?.headers || match?.queryParams;
      const type = narrowed ? 'Pattern' : (TYPE_OF_MATCH[match?.path?.type] ?? 'Prefix');
      const defaultPriority = gatewayPriority({ host: longest, path, type }) + rules.length - index - 1;
      const shared = { path, type, holder: rule, guards, middlewares, entryPoints: [], defaultPriority };
      return (hosts.length > 0 ? hosts : ['']).map((host) => ({ ...shared, host }));
    });
  });
}

/** The routes of an object of one of `ROUTE_KINDS`. */
export function pathsOf(body: KubeObject, known: TraefikObjects): Path[] {
  if (body.kind === 'Ingress') return pathsOfIngress(body, known);
  return body.kind === 'HTTPRoute' ? pathsOfHttpRoute(body, known) : pathsOfIngressRoute(body, known);
}

/** Where a route leads, each as `namespace/name`. One that leads nowhere only redirects. */
export function backendsOf(objects: ObjectIndex, { resource, holder }: Route): string[] {
  return references(objects, resource, 'backend')
    .concat(references(objects, resource, 'virtual-backend'))
    .filter((reference) => reference.holder === holder)
    .map(({ namespace, name }) => `${namespace}/${name}`);
}

type Listening = Pick<Path, 'entryPoints'>;

/** Whether two routes may be on one entry point. Nobody knows which the default ones are. */
export function sharesEntryPoint({ entryPoints: first }: Listening, { entryPoints: second }: Listening): boolean {
  return first.length === 0 || second.length === 0 || first.some((name) => second.includes(name));
}

/** By the names that Traefik's chart and our constructs give those, and the two that people use instead. */
export function isOnPublicEntryPoint(route: Listening): boolean {
  return sharesEntryPoint(route, { entryPoints: ['web', 'websecure', 'http', 'https'] });
}

/** The priority by which Traefik tries a route, the highest first. */
export function traefikPriority(path: Path, strict: boolean): number {
  return path.priority ?? path.defaultPriority ?? ruleLength(path, strict);
}

function routesIn(objects: ObjectIndex, resources: readonly Resource[]): Route[] {
  return resources.flatMap((resource) =>
    pathsOf(placedBodyOf(resource), objects.view(traefikObjects)).map((path) => Object.assign(path, { resource })),
  );
}

/** Every route of the cluster, external ones too. */
export function routesOf(objects: ObjectIndex): Route[] {
  return ROUTE_KINDS.flatMap(([group, kind]) => routesIn(objects, objects.ofKind(group, kind)));
}

/** At least the routes that share a host with another. Most have one to themselves, and are then not even read. */
export function neighbouringRoutes(objects: ObjectIndex): Route[] {
  const hasOtherKinds = ROUTE_KINDS.slice(1).some(([group, kind]) => objects.ofKind(group, kind).length > 0);
  if (hasOtherKinds || !objects.view(hostUse).arePlain) return objects.view(routesOf);
  return routesIn(objects, [...objects.view(hostUse).sharing]);
}

/** The Ingresses that have a host with several paths or rules, and whether all hosts are plain. */
function hostUse(objects: ObjectIndex): { sharing: ReadonlySet<Resource>; arePlain: boolean } {
  const first = new Map<string, Resource>();
  const sharing = new Set<Resource>();
  let arePlain = true;
  objects.ofKind(...ROUTE_KINDS[0]).forEach((ingress) => {
    list(ingress.body.spec?.rules).forEach((rule) => {
      const host = text(rule?.host);
      arePlain &&= isPlainHost(host);
      const other = first.get(host);
      if (!other) first.set(host, ingress);
      if (other || list(rule?.http?.paths).length > 1) sharing.add(other ?? ingress).add(ingress);
    });
  });
  return { sharing, arePlain };
}

/** The Ingresses that might have a route in common with another, in the order of the input. */
export function crowdedIngresses(objects: ObjectIndex): Resource[] {
  const { sharing } = objects.view(hostUse);
  return objects.ofKind(...ROUTE_KINDS[0]).filter((ingress) => sharing.has(ingress));
}
