import { KubeObject, list, record, text, Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../object-index';

export const TRAEFIK_GROUP = 'traefik.io';
/** Traefik 2's group, which Traefik 3 does not read. */
export const OLD_TRAEFIK_GROUP = 'traefik.containo.us';
export const TRAEFIK_PREFIX = 'traefik.ingress.kubernetes.io/';
export const ENTRY_POINTS = `${TRAEFIK_PREFIX}router.entrypoints`;
export const MIDDLEWARES = `${TRAEFIK_PREFIX}router.middlewares`;
export const PATH_MATCHER = `${TRAEFIK_PREFIX}router.pathmatcher`;
export const PRIORITY = `${TRAEFIK_PREFIX}router.priority`;
export const RESOLVER = `${TRAEFIK_PREFIX}router.tls.certresolver`;
export const TLS_OPTIONS = `${TRAEFIK_PREFIX}router.tls.options`;
export const CRD_PROVIDER = '@kubernetescrd';
/** On an Ingress whose priority we worked out: the name of the Ingress that its rules come from. */
export const PRIORITY_FOR = 'cdk8s-waves/priority-for';
/** On an Ingress of ours that serves nothing, and only holds the paths of a guarded one. */
export const STARTUP_INGRESS = 'cdk8s-waves/stand-in';
/** Traefik's own service that serves nothing. */
export const NO_SERVICE = 'noop@internal';

/** What stops a request on its way to a backend. */
export interface RouteGuard {
  /** `unknown` is a Middleware or TLSOption that cannot be seen into, and may be no guard at all. */
  readonly type: 'authentication' | 'allow-list' | 'client certificate' | 'unknown';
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

/** How an annotation refers to a Middleware, a TLSOption or a ServersTransport. */
export function traefikId(namespace: string | undefined, name: string): string {
  return `${namespace}-${name}`.replace(/[^a-zA-Z0-9]+/g, '-') + CRD_PROVIDER;
}

/** The id of what a field of one of Traefik's own kinds refers to. */
export function referredId(body: KubeObject, reference: Untyped): string {
  const name = text(reference?.name);
  return name.includes('@') ? name : traefikId(text(reference?.namespace) || text(body.metadata?.namespace), name);
}

/** The Middlewares and TLSOptions. Those of the current group come last, and so win where both have one. */
export function routeSettings(objects: ObjectIndex): Resource[] {
  return [OLD_TRAEFIK_GROUP, TRAEFIK_GROUP].flatMap((group) => [
    ...objects.ofKind(group, 'Middleware'),
    ...objects.ofKind(group, 'TLSOption'),
  ]);
}

function byId(objects: ObjectIndex): Map<string, Resource> {
  const found = new Map<string, Resource>();
  for (const resource of routeSettings(objects)) {
    const { kind, namespace, name } = resource;
    for (const id of [traefikId(namespace, name), `anywhere${traefikId('', name)}`])
      found.set(`${kind} ${id}`, resource);
  }
  return found;
}

/** The Middleware or TLSOption of an id. One with no namespace may land in any, and so may a route with none. */
export function traefikObjectAt(objects: ObjectIndex, kind: string, id: string): Resource | undefined {
  const known = objects.view(byId);
  if (id.startsWith('-')) return known.get(`${kind} anywhere${id}`);
  const endings = [...id.matchAll(/-/g)].map(({ index }) => id.slice(index));
  return [id, ...endings].map((each) => known.get(`${kind} ${each}`)).find(Boolean);
}

/** The Middlewares and TLSOptions at hand, by the id that routes know them by. */
export class TraefikObjects {
  private readonly byId = new Map<string, KubeObject>();

  public constructor(bodies: readonly KubeObject[]) {
    for (const body of bodies) {
      const { namespace, name } = record(body.metadata);
      this.byId.set(`${body.kind} ${traefikId(text(namespace), text(name))}`, body);
    }
  }

  public find(kind: 'Middleware' | 'TLSOption', id: string): KubeObject | undefined {
    return this.byId.get(`${kind} ${id}`);
  }

  /** What a Middleware stops requests with. One that cannot be seen into is named by its id. */
  public guardsOf(id: string): RouteGuard[] {
    const middleware = this.find('Middleware', id);
    const kinds = Object.keys(record(middleware?.spec));
    if (!middleware || kinds.some((kind) => UNKNOWABLE.includes(kind)))
      return [{ type: 'unknown', name: `Middleware ${id}`, middleware: id }];
    return kinds.filter((kind) => Object.hasOwn(GUARDS, kind)).map((kind) => GUARDS[kind](middleware.spec[kind]));
  }

  /** The same for a TLSOption, which may ask for a client certificate. */
  public tlsGuardsOf(id: string | undefined): RouteGuard[] {
    if (!id || id === 'default') return [];
    const option = this.find('TLSOption', id);
    if (!option) return [{ type: 'unknown', name: `TLSOption ${id}` }];
    return text(option.spec?.clientAuth?.clientAuthType).startsWith('Require') ? [CLIENT_CERTIFICATE] : [];
  }

  /** Whether a Middleware takes the start off a path. */
  public strips(id: string): boolean {
    const spec = this.find('Middleware', id)?.spec;
    return list(spec?.stripPrefix?.prefixes ?? spec?.stripPrefixRegex?.regex).length > 0;
  }
}

export function traefikObjects(objects: ObjectIndex): TraefikObjects {
  return new TraefikObjects(routeSettings(objects).map(({ body }) => body));
}
