import { listAnnotation } from '../../manifest/annotations';
import { KubeObject, list, record, text, Untyped } from '../../manifest/json';
import { Document, Resource } from '../../manifest/resource';
import { isApplied } from '../applied';
import { ObjectIndex } from '../object-index';

export const TRAEFIK_GROUP = 'traefik.io';
/** Traefik 2's group, which Traefik 3 does not read. */
export const OLD_TRAEFIK_GROUP = 'traefik.containo.us';
export const TRAEFIK_PREFIX = 'traefik.ingress.kubernetes.io/';
export const ENTRY_POINTS = `${TRAEFIK_PREFIX}router.entrypoints`;
export const MIDDLEWARES = `${TRAEFIK_PREFIX}router.middlewares`;
export const PATH_MATCHER = `${TRAEFIK_PREFIX}router.pathmatcher`;
export const PRIORITY = `${TRAEFIK_PREFIX}router.priority`;
export const RULE_SYNTAX = `${TRAEFIK_PREFIX}router.rulesyntax`;
export const RESOLVER = `${TRAEFIK_PREFIX}router.tls.certresolver`;
export const TLS_OPTIONS = `${TRAEFIK_PREFIX}router.tls.options`;
export const CRD_PROVIDER = '@kubernetescrd';
/** On an Ingress whose priority we worked out: the name of the Ingress that its rules come from. */
export const PRIORITY_FOR = 'cdk8s-waves/priority-for';
/** On an Ingress of ours that serves nothing, and only holds the paths of a guarded one. */
export const STARTUP_INGRESS = 'cdk8s-waves/stand-in';
/**
 * On a route of ours whose paths are generated patterns: for each, as JSON, the path that it stands for and those
 * that it leaves out.
 */
export const CLAIMS = 'cdk8s-waves/claims';
/** On an Ingress of ours that is kept to private entry points: the public ones on which its paths are refused. */
export const CLOSED_ON = 'cdk8s-waves/closed-on';
/** Traefik's own service that serves nothing. */
export const NO_SERVICE = 'noop@internal';

/** What stops a request on its way to a backend. */
export interface RouteGuard {
  /** `unknown` is a Middleware or TLSOption that cannot be seen into, and may be no guard at all. */
  readonly type: 'authentication' | 'allow-list' | 'client certificate' | 'private network' | 'unknown';
  /** As messages call it, such as `basic auth` or `Middleware ID`. */
  readonly name: string;
  /** The id of an unknown Middleware. */
  readonly middleware?: string;
  /** The addresses that an allow-list lets in. */
  readonly ranges?: readonly string[];
}

export const BASIC_AUTH: RouteGuard = { type: 'authentication', name: 'basic auth' };
export const FORWARD_AUTH: RouteGuard = { type: 'authentication', name: 'forward auth' };
export const CLIENT_CERTIFICATE: RouteGuard = { type: 'client certificate', name: 'client certificate' };

export function allowList(ranges: readonly unknown[]): RouteGuard {
  return { type: 'allow-list', name: 'allow-list', ranges: ranges.map(text) };
}

export function isCertain({ type }: RouteGuard): boolean {
  return type !== 'unknown';
}

/** The kinds of Middleware that turn requests away. A chain or a plugin may, so it counts. */
const GUARDS: Readonly<Record<string, (options: Untyped) => RouteGuard>> = {
  basicAuth: () => BASIC_AUTH,
  digestAuth: () => ({ type: 'authentication', name: 'digest auth' }),
  forwardAuth: () => FORWARD_AUTH,
  ipAllowList: (options) => allowList(list(options?.sourceRange)),
  ipWhiteList: (options) => allowList(list(options?.sourceRange)),
};
const UNKNOWABLE = ['chain', 'plugin'];

function guardsOfMiddleware(spec: Untyped): RouteGuard[] | undefined {
  const kinds = Object.keys(spec);
  if (kinds.some((kind) => UNKNOWABLE.includes(kind))) return undefined;
  return kinds.filter((kind) => Object.hasOwn(GUARDS, kind)).map((kind) => GUARDS[kind](spec[kind]));
}

function guardsOfTlsOption({ clientAuth }: Untyped): RouteGuard[] {
  return text(clientAuth?.clientAuthType).startsWith('Require') ? [CLIENT_CERTIFICATE] : [];
}

/** What a Middleware or TLSOption stops requests with. Undefined if it cannot be seen into. */
export function guardsOfSetting({ kind, spec }: KubeObject): RouteGuard[] | undefined {
  return (kind === 'Middleware' ? guardsOfMiddleware : guardsOfTlsOption)(record(spec));
}

/** How an annotation refers to a Middleware, a TLSOption or a ServersTransport. */
export function traefikId(namespace: string | undefined, name: string): string {
  return `${namespace}-${name}`.replace(/[^a-zA-Z0-9]+/g, '-') + CRD_PROVIDER;
}

/** The id of what a field of one of Traefik's own kinds refers to. */
function referredId(body: KubeObject, reference: Untyped): string {
  const name = text(reference?.name);
  return name.includes('@') ? name : traefikId(text(reference?.namespace) || text(body.metadata?.namespace), name);
}

/** A Middleware or TLSOption as a route names it. */
export interface RouteSetting {
  readonly kind: 'Middleware' | 'TLSOption';
  readonly id: string;
  readonly field: string;
  /** The map that names it, unless an annotation does. */
  readonly holder?: Untyped;
}

/** The Middlewares, in order, of an Ingress, of one rule of another route, or of a chain. */
export function middlewaresOf(body: KubeObject, rule?: Untyped): RouteSetting[] {
  const kind = 'Middleware';
  if (body.kind === 'Ingress') return listAnnotation(body, MIDDLEWARES).map((id) => ({ kind, id, field: MIDDLEWARES }));
  const isOwnKind = body.kind === 'IngressRoute' || body.kind === 'Middleware';
  const holders = isOwnKind
    ? list(rule?.middlewares)
    : list(rule?.filters).flatMap((filter) =>
        filter?.extensionRef?.group === TRAEFIK_GROUP ? filter.extensionRef : [],
      );
  const field = isOwnKind ? 'middlewares' : 'filters.extensionRef';
  return holders.flatMap((holder) => (text(holder?.name) ? { kind, id: referredId(body, holder), field, holder } : []));
}

/** The TLSOption of an Ingress or an IngressRoute, unless that is the default one. */
export function tlsOptionsOf(body: KubeObject): RouteSetting[] {
  const kind = 'TLSOption';
  const holder = body.spec?.tls?.options;
  const isNamed = (name: unknown): boolean => text(name) !== '' && name !== 'default';
  if (body.kind === 'Ingress')
    return listAnnotation(body, TLS_OPTIONS).flatMap((id) => (isNamed(id) ? { kind, id, field: TLS_OPTIONS } : []));
  return isNamed(holder?.name) ? [{ kind, id: referredId(body, holder), field: 'tls.options', holder }] : [];
}

type Setting = Pick<Document, 'body'> & { readonly namespace?: string };

function idOf({ body: { metadata }, namespace = text(metadata?.namespace) }: Setting): string {
  return traefikId(namespace, text(metadata?.name));
}

/** The Middlewares and TLSOptions at hand, by the id that routes know them by. */
export class TraefikObjects<T extends Setting = Setting> {
  private readonly byId = new Map<string, T>();

  /** @param settings of two with one id, the later wins */
  public constructor(settings: readonly T[]) {
    for (const setting of settings) {
      const { kind, metadata } = setting.body;
      this.byId.set(`${kind} ${idOf(setting)}`, setting);
      this.byId.set(`${kind} anywhere${traefikId('', text(metadata?.name))}`, setting);
    }
  }

  /** One with no namespace may land in any, and so may a route with none. */
  public find(kind: string, id: string): T | undefined {
    const endings = id.startsWith('-') ? [`anywhere${id}`] : [...id.matchAll(/-/g)].map(({ index }) => id.slice(index));
    return [id, ...endings].map((each) => this.byId.get(`${kind} ${each}`)).find(Boolean);
  }

  /** What it stops requests with. One that cannot be seen into is named by its id. */
  public guardsOf({ kind, id }: Pick<RouteSetting, 'kind' | 'id'>): RouteGuard[] {
    const found = this.find(kind, id);
    const guards = found && guardsOfSetting(found.body);
    if (guards && idOf(found) === id) return guards;
    // Where a namespace is left open, the route may mean another of that name, so its id counts as a guard too.
    return [
      ...(guards ?? []),
      { type: 'unknown', name: `${kind} ${id}`, middleware: kind === 'Middleware' ? id : undefined },
    ];
  }

  /** Whether a Middleware takes the start off a path. */
  public strips(id: string): boolean {
    const spec = this.find('Middleware', id)?.body.spec;
    return list(spec?.stripPrefix?.prefixes ?? spec?.stripPrefixRegex?.regex).length > 0;
  }
}

export function isTraefikSetting(group: string, kind: string): boolean {
  return (group === TRAEFIK_GROUP || group === OLD_TRAEFIK_GROUP) && (kind === 'Middleware' || kind === 'TLSOption');
}

/** Those of the current group come last, and so win where both have one. */
export function traefikObjects(objects: ObjectIndex): TraefikObjects<Resource> {
  return new TraefikObjects(
    [OLD_TRAEFIK_GROUP, TRAEFIK_GROUP]
      .flatMap((group) => [...objects.ofKind(group, 'Middleware'), ...objects.ofKind(group, 'TLSOption')])
      .filter((each) => isApplied(objects, each)),
  );
}
