import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { reportWarning } from '../../chart/declarations';
import { PropChecker } from '../../common/prop-checker';
import { Syntax } from '../../manifest/syntax';
import { joinLists, LEGACY_CLASS } from '../annotations';
import {
  BackendProtocol,
  IIngressDialect,
  IngressFeature,
  IngressRefusal,
  IngressRequest,
  IngressTranslation,
} from '../dialect';
import type { TraefikDialectOptions } from '../ingress-dialect';
import { emitIngress } from '../ingress-object';
import { hostsOf } from '../rules';
import { prefixed, prefixOfOtherHost, redirects, undoneBy, wants, warnOfHiddenClients } from './shared';
import { addGuards, addMiddleware, addStripPrefix, addTransport, referenceTo } from './traefik-objects';

const PREFIX = 'traefik.ingress.kubernetes.io/';
const ENTRY_POINTS = `${PREFIX}router.entrypoints`;
const MIDDLEWARES = `${PREFIX}router.middlewares`;
/** The user's annotations that decide which requests an Ingress matches, and so belong on its plain-HTTP twin as well. */
const MATCHING = [LEGACY_CLASS, `${PREFIX}router.pathmatcher`, `${PREFIX}router.rulesyntax`];
const SCHEMES: Record<BackendProtocol, string> = { HTTP: 'http', HTTPS: 'https', GRPC: 'h2c', GRPCS: 'https' };
const ENTRY_POINT_NAME: Syntax = {
  expected: 'letters, digits, "-" and "_"',
  accepts: (value) => /^[\w-]+$/.test(value),
};
const {
  TLS_SECRET,
  TLS_RESOLVER,
  TLS_CONTROLLER,
  HTTPS_REDIRECT,
  PLAIN_HTTP,
  MAX_BODY_SIZE,
  TIMEOUT,
  BACKEND_PROTOCOL,
} = IngressFeature;
const { STRIP_PREFIX, STICKY_SESSIONS, ALLOWED_CIDRS, BASIC_AUTH } = IngressFeature;

export class TraefikDialect implements IIngressDialect {
  public readonly name = 'traefik';

  public constructor(private readonly options: TraefikDialectOptions) {}

  public translate(request: IngressRequest, scope: Construct): IngressTranslation {
    new PropChecker(scope).known('dialect', this.options, {
      seesClientAddress: true,
      controllerRedirects: true,
      httpEntryPoint: true,
      httpsEntryPoint: true,
      forwardedForDepth: true,
    });
    const {
      controllerRedirects,
      forwardedForDepth,
      httpEntryPoint = 'web',
      httpsEntryPoint = 'websecure',
    } = this.options;
    const check = new PropChecker(scope);
    check.name('httpEntryPoint', httpEntryPoint, ENTRY_POINT_NAME);
    check.name('httpsEntryPoint', httpsEntryPoint, ENTRY_POINT_NAME);
    check.wholeNumber('forwardedForDepth', forwardedForDepth, 1);
    if (forwardedForDepth === undefined) warnOfHiddenClients(scope, request, this.options);
    if (controllerRedirects && !request.tls) {
      const cause =
        'there is no tls, but this Traefik redirects all plain HTTP, so clients get its default certificate';
      reportWarning(scope, {
        id: 'default-certificate',
        cause,
        fix: 'set tls; use IngressTls.fromController() if the default certificate is the right one',
      });
    }

    const middlewares = [
      ...addGuards(scope, request, forwardedForDepth),
      ...(wants(request, STRIP_PREFIX) ? addStripPrefix(scope, request) : []),
    ];
    // Whoever picks their own entry points may mean to stay off the public one.
    const redirect =
      wants(request, HTTPS_REDIRECT) || (redirects(request) && request.annotations[ENTRY_POINTS] === undefined);
    if (!controllerRedirects && (redirect || wants(request, PLAIN_HTTP)))
      addPlainTwin(scope, request, httpEntryPoint, middlewares, redirect);
    const serviceAnnotations = serviceAnnotationsOf(scope, request);
    checkNamespace(scope, request);

    return {
      handled: [
        TLS_SECRET,
        TLS_RESOLVER,
        TLS_CONTROLLER,
        HTTPS_REDIRECT,
        PLAIN_HTTP,
        MAX_BODY_SIZE,
        TIMEOUT,
        BACKEND_PROTOCOL,
        STRIP_PREFIX,
        STICKY_SESSIONS,
        ALLOWED_CIDRS,
        BASIC_AUTH,
      ],
      refusals: this.refusalsOf(request),
      defaultAnnotations: { [ENTRY_POINTS]: request.tls || controllerRedirects ? httpsEntryPoint : httpEntryPoint },
      requiredAnnotations: prefixed(PREFIX, {
        ...tlsAnnotations(request),
        'router.middlewares': middlewares.map(referenceTo).join(',') || undefined,
      }),
      listAnnotations: [MIDDLEWARES],
      serviceAnnotations,
    };
  }

  private refusalsOf(request: IngressRequest): IngressRefusal[] {
    const refusals = undoneBy(
      request,
      TLS_SECRET,
      `${PREFIX}router.tls.certresolver`,
      'orders a second certificate for the same hosts',
    );
    if (this.options.controllerRedirects && wants(request, PLAIN_HTTP)) {
      refusals.push({
        feature: PLAIN_HTTP,
        cause: 'this Traefik redirects all plain HTTP',
        fix: 'turn off the redirect on the controller, or remove the prop',
      });
    }
    if (
      wants(request, MAX_BODY_SIZE) &&
      (request.backendProtocol === BackendProtocol.GRPC || request.backendProtocol === BackendProtocol.GRPCS)
    ) {
      refusals.push({
        feature: MAX_BODY_SIZE,
        cause: 'Traefik measures a body by buffering it, which breaks gRPC',
        fix: 'limit the size of messages in the backend',
      });
    }
    return wants(request, STRIP_PREFIX) ? [...refusals, ...prefixOfOtherHost(request.rules, request.rules)] : refusals;
  }
}

function checkNamespace(scope: Construct, { namespace }: IngressRequest): void {
  const kinds = new Set(
    scope.node.children
      .filter(ApiObject.isApiObject)
      .filter(({ apiGroup }) => apiGroup === 'traefik.io')
      .map(({ kind }) => kind),
  );
  if (namespace !== undefined || kinds.size === 0) return;
  const cause = `this Ingress needs a ${[...kinds].join(' and a ')}, which Traefik finds by namespace, and none is set`;
  new PropChecker(scope).refuse('namespace-required', cause, 'set namespace on the Ingress or on its chart');
}

function tlsAnnotations({
  tls,
  resolverName,
  rules,
  features,
}: IngressRequest): Record<string, string | false | undefined> {
  const hosts = hostsOf(rules);
  // Before 3.7 a wildcard host becomes a regular expression, from which the resolver reads no name.
  const domains = features.includes(TLS_RESOLVER) && hosts.some((host) => host.startsWith('*.')) ? hosts : [];
  return {
    // This also shuts out a resolver on the entry point, which would race the issuer of a Secret.
    'router.tls': tls && 'true',
    'router.tls.certresolver': resolverName,
    ...Object.fromEntries(domains.map((host, index) => [`router.tls.domains.${index}.main`, host])),
  };
}

/**
 * A router with TLS does not answer plain HTTP, so that takes a second Ingress. It keeps every Middleware even behind the
 * redirect, which lets through a request that a trusted proxy has marked as HTTPS. An HTTP-01 solver's longer rule outranks it.
 */
function addPlainTwin(
  scope: Construct,
  request: IngressRequest,
  entryPoint: string,
  middlewares: ApiObject[],
  redirect: boolean,
): void {
  const first = redirect
    ? [addMiddleware(scope, request, 'redirect', { redirectScheme: { scheme: 'https', permanent: true } })]
    : [];
  const annotations = {
    ...Object.fromEntries(Object.entries(request.annotations).filter(([key]) => MATCHING.includes(key))),
    ...prefixed('', {
      [ENTRY_POINTS]: entryPoint,
      [MIDDLEWARES]:
        joinLists([...first, ...middlewares].map(referenceTo).join(','), request.annotations[MIDDLEWARES] ?? '') ||
        undefined,
    }),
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
        prefixed(PREFIX, {
          'service.serversscheme': request.backendProtocol && SCHEMES[request.backendProtocol],
          'service.serverstransport': transport && referenceTo(transport),
          'service.sticky.cookie': sticky,
          'service.sticky.cookie.httponly': sticky,
        }),
      ];
    }),
  );
}
