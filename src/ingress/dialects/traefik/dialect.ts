import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { deriveLater } from '../../../chart/derived';
import { PropChecker } from '../../../common/prop-checker';
import { itemsOf } from '../../../manifest/annotations';
import { LEGACY_CLASS } from '../../../model/references/routes';
import {
  ENTRY_POINTS,
  MIDDLEWARES,
  PATH_MATCHER,
  RESOLVER,
  RULE_SYNTAX,
  TRAEFIK_GROUP,
  TRAEFIK_PREFIX,
  traefikId,
} from '../../../model/routes/traefik-references';
import {
  BackendProtocol,
  IIngressDialect,
  IngressFeature,
  IngressRefusal,
  IngressRequest,
  IngressTranslation,
} from '../../dialect';
import { TraefikDialectOptions } from '../../dialect-options';
import { emitIngress } from '../../ingress-object';
import { hostsOf } from '../../rules';
import { hasAllowList } from '../../steps';
import { Refusals } from '../refusals';
import { prefixed, refusePrefixOfOtherHost, speaksGrpc, wants, refuseHiddenClients, withGuardSteps } from '../shared';
import { denyRouteClasses } from './deny-routes';
import { Listeners, listenersOf } from './listeners';
import { addChain, addMiddleware, addStripPrefix, addTransport, idOf } from './objects';
import { rankRoutes } from './ranking';

/** The user's annotations that decide which requests match, and so belong on the plain-HTTP Ingress as well. */
const MATCHING = [LEGACY_CLASS, PATH_MATCHER, RULE_SYNTAX];
const SCHEMES: Record<BackendProtocol, string> = { HTTP: 'http', HTTPS: 'https', GRPC: 'h2c', GRPCS: 'https' };
const { TLS_SECRET, TLS_RESOLVER, TLS_CONTROLLER, HTTPS_REDIRECT, PLAIN_HTTP, MAX_BODY_SIZE, TIMEOUT } = IngressFeature;
const { BACKEND_PROTOCOL, STRIP_PREFIX, STICKY_SESSIONS, ALLOWED_CIDRS, BASIC_AUTH, FORWARD_AUTH } = IngressFeature;
const { REDIRECT, HEADERS, EXISTING_MIDDLEWARE, EXCLUSIVE } = IngressFeature;
const HANDLED = [
  ...[TLS_SECRET, TLS_RESOLVER, TLS_CONTROLLER, HTTPS_REDIRECT, PLAIN_HTTP, IngressFeature.ENTRY_POINTS, EXCLUSIVE],
  ...[MAX_BODY_SIZE, TIMEOUT, BACKEND_PROTOCOL, STRIP_PREFIX, STICKY_SESSIONS],
  ...[ALLOWED_CIDRS, BASIC_AUTH, FORWARD_AUTH, REDIRECT, HEADERS, EXISTING_MIDDLEWARE],
];

export class TraefikDialect implements IIngressDialect {
  public readonly name = 'traefik';

  /** @param allowListed is told the entry points on which a route has an allow-list */
  public constructor(
    private readonly options: TraefikDialectOptions,
    private readonly allowListed?: Set<string>,
  ) {}

  public translate(given: IngressRequest, scope: Construct): IngressTranslation {
    const request = withGuardSteps(given);
    const { forwardedForDepth, strictPrefixMatching, crdIngressClass } = this.options;
    new PropChecker(scope).wholeNumber('forwardedForDepth', forwardedForDepth, 1);
    const listeners = listenersOf(scope, request, this.options);
    if (forwardedForDepth === undefined) refuseHiddenClients(scope, request.middlewares, listeners);
    if (hasAllowList(request.middlewares)) for (const name of listeners.all) this.allowListed?.add(name);

    const { before, body, after } = addChain(scope, request, forwardedForDepth);
    const rewrites = [...body, ...(wants(request, STRIP_PREFIX) ? addStripPrefix(scope, request) : [])];
    const annotated = itemsOf(request.annotations[MIDDLEWARES]);
    const chain = [...new Set([...before.map(idOf), ...annotated, ...[...rewrites, ...after].map(idOf)])];
    if (listeners.plainHttp) addPlainHttpIngress(scope, request, listeners.plainHttp, chain);
    const serviceAnnotations = serviceAnnotationsOf(scope, request);
    checkNamespace(scope, request);
    deriveLater(scope, rankRoutes, {
      owner: request,
      exclusive: wants(request, EXCLUSIVE) || request.exclusive,
      strict: strictPrefixMatching,
      nonGuards: [...before, ...after].filter(({ guard }) => guard === false).map(idOf),
      beforeRewrite: rewrites.length > 0 ? annotated : [],
      denyOn: listeners.denyOn,
      keptOff: listeners.keptOff,
      allowsEmptyServices: this.options.allowEmptyServices ?? false,
      classes: denyRouteClasses(request, crdIngressClass),
    });

    const entryPoints = { [ENTRY_POINTS]: listeners.main.join(',') };
    return {
      handled: HANDLED,
      refusals: [...listeners.refusals, ...refusalsOf(request)],
      defaultAnnotations: request.entryPoints ? {} : entryPoints,
      requiredAnnotations: {
        ...(request.entryPoints && entryPoints),
        ...prefixed(TRAEFIK_PREFIX, { ...tlsAnnotations(request), 'router.middlewares': chain.join(',') || undefined }),
      },
      listAnnotations: [MIDDLEWARES],
      serviceAnnotations,
    };
  }
}

function refusalsOf(request: IngressRequest): IngressRefusal[] {
  const refusals = new Refusals(request);
  refusals.ifAnnotated([TLS_SECRET], RESOLVER, 'orders a second certificate for the same hosts');
  refusals.ifAnnotated([EXCLUSIVE], `${TRAEFIK_PREFIX}router.priority`, 'would take its place');
  if (speaksGrpc(request)) {
    const cause = 'Traefik measures a body by buffering it, which breaks gRPC';
    refusals.ifAsked([MAX_BODY_SIZE], cause, 'limit the size of messages in the backend');
  }
  if (wants(request, STRIP_PREFIX)) refusePrefixOfOtherHost(refusals, request.rules, request.rules);
  return refusals.all;
}

function checkNamespace(scope: Construct, { namespace, middlewares = [] }: IngressRequest): void {
  if (namespace !== undefined) return;
  const objects = scope.node.children.filter(ApiObject.isApiObject) as ApiObject[];
  const kinds = new Set(objects.filter(({ apiGroup }) => apiGroup === TRAEFIK_GROUP).map(({ kind }) => kind));
  if (middlewares.some(({ existing }) => existing && !existing.namespace && !existing.provider))
    kinds.add('Middleware');
  if (kinds.size === 0) return;
  const cause = `this Ingress needs a ${[...kinds].join(' and a ')}, which Traefik finds by namespace, and none is set`;
  new PropChecker(scope).refuse('namespace-required', cause, 'set namespace on the Ingress or on its chart');
}

function tlsAnnotations(request: IngressRequest): Record<string, string | false | undefined> {
  const hosts = hostsOf(request.rules);
  // Before 3.7 a wildcard host becomes a regular expression, from which the resolver reads no name.
  const domains = wants(request, TLS_RESOLVER) && hosts.some((host) => host.startsWith('*.')) ? hosts : [];
  return {
    // This also shuts out a resolver on the entry point, which would race the issuer of a Secret.
    'router.tls': request.tls && 'true',
    'router.tls.certresolver': request.resolverName,
    ...Object.fromEntries(domains.map((host, index) => [`router.tls.domains.${index}.main`, host])),
  };
}

/**
 * A router with TLS does not answer plain HTTP, so that takes a second Ingress. It keeps every Middleware even behind
 * the redirect, which lets through a request that a trusted proxy has marked as HTTPS.
 */
function addPlainHttpIngress(
  scope: Construct,
  request: IngressRequest,
  { entryPoints, redirects }: NonNullable<Listeners['plainHttp']>,
  chain: readonly string[],
): void {
  const redirect = { redirectScheme: { scheme: 'https', permanent: true } };
  const first = redirects ? [idOf(addMiddleware(scope, request, 'redirect', redirect))] : [];
  const annotations = {
    ...Object.fromEntries(Object.entries(request.annotations).filter(([key]) => MATCHING.includes(key))),
    ...prefixed('', { [ENTRY_POINTS]: entryPoints.join(','), [MIDDLEWARES]: [...first, ...chain].join(',') || false }),
  };
  emitIngress(scope, 'http', { ...request, name: `${request.name}-http`, tls: false, annotations });
}

function serviceAnnotationsOf(scope: Construct, request: IngressRequest): Record<string, Record<string, string>> {
  if (![TIMEOUT, BACKEND_PROTOCOL, STICKY_SESSIONS].some((feature) => wants(request, feature))) return {};
  const sticky = wants(request, STICKY_SESSIONS) && 'true';
  return Object.fromEntries(
    [...new Set(request.rules.map(({ serviceName }) => serviceName))].map((service) => {
      const transport = addTransport(scope, request, service);
      return [
        service,
        prefixed(TRAEFIK_PREFIX, {
          'service.serversscheme': request.backendProtocol && SCHEMES[request.backendProtocol],
          'service.serverstransport': transport && traefikId(request.namespace, transport.name),
          'service.sticky.cookie': sticky,
          'service.sticky.cookie.httponly': sticky,
        }),
      ];
    }),
  );
}
