import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { deriveLater } from '../../chart/derived';
import { ExactObject } from '../../chart/exact-object';
import { unlessEmpty } from '../../common/emit';
import { PropChecker } from '../../common/prop-checker';
import { groupBy } from '../../manifest/json';
import { DNS_LABEL } from '../../manifest/syntax';
import { GATEWAY_API } from '../../model/ecosystems/gateways';
import { isPlainHost } from '../../model/routes/route-order';
import {
  IIngressDialect,
  IngressFeature,
  IngressPathType,
  IngressRefusal,
  IngressRequest,
  IngressRule,
  IngressTranslation,
} from '../dialect';
import { GatewayDialectOptions } from '../dialect-options';
import { ExistingMiddleware, RedirectOptions } from '../middleware';
import { isGuard } from '../steps';
import { filtersOf, stripFiltersOf } from './gateway-filters';
import { Refusals } from './refusals';
import { literalPaths, redirects, stepsWith, wants, refuseHiddenClients, withGuardSteps } from './shared';
import { denyRouteClasses } from './traefik/deny-routes';
import { closeHttpRoutes, withStandInRule } from './traefik/http-routes';

/** An HTTPRoute holds at most this many hostnames, and this many rules. */
const LIMIT = 16;
const ROUTE_PATH = /^(?:[-\w/.~!$&'()*+,;=:@]|%[\da-f]{2}){1,1024}$/i;
const MATCH_TYPES: Record<IngressPathType, string> = {
  Prefix: 'PathPrefix',
  Exact: 'Exact',
  ImplementationSpecific: 'RegularExpression',
};
const { TLS_SECRET, TLS_RESOLVER, TLS_CONTROLLER, HTTPS_REDIRECT, PLAIN_HTTP } = IngressFeature;
const { MAX_BODY_SIZE, TIMEOUT, STRIP_PREFIX, ALLOWED_CIDRS, BASIC_AUTH } = IngressFeature;
const { FORWARD_AUTH, REDIRECT, HEADERS, EXISTING_MIDDLEWARE } = IngressFeature;
const BY_MIDDLEWARE = [ALLOWED_CIDRS, BASIC_AUTH, FORWARD_AUTH, EXISTING_MIDDLEWARE, MAX_BODY_SIZE];

/** Undefined stands for all of a Gateway's listeners. */
type Listener = string | undefined;

interface Route {
  readonly hostnames: string[];
  readonly rules: IngressRule[];
}

/**
 * Writes out every default that the API server would fill into a list, which Argo CD would otherwise report as drift.
 */
export class GatewayDialect implements IIngressDialect {
  public readonly name = 'gateway';

  public constructor(private readonly options: GatewayDialectOptions) {}

  public translate(given: IngressRequest, scope: Construct): IngressTranslation {
    const request = withGuardSteps(given);
    const { httpListener, httpsListener, servedByTraefik } = this.options;
    this.checkInput(new PropChecker(scope), request.rules);
    if (servedByTraefik) refuseHiddenClients(scope, request.middlewares, this.options);
    const filters = filtersOf(scope, request, servedByTraefik ?? false);
    const listeners = !request.tls
      ? [httpListener]
      : wants(request, PLAIN_HTTP)
        ? [httpsListener, httpListener]
        : [httpsListener];

    const guarded = servedByTraefik === true && (request.middlewares ?? []).some(isGuard);
    routesOf(request.rules, guarded ? LIMIT - 1 : LIMIT).forEach((route, index) => {
      const suffix = index === 0 ? '' : `-part-${index + 1}`;
      const served = route.rules.map((rule) => forward(rule, request, filters(rule)));
      const rules = guarded ? withStandInRule(served) : served;
      const main = this.addRoute(scope, request, suffix, listeners, route.hostnames, rules);
      if (index === 0) scope.node.defaultChild = main;
      if (redirects(request) && httpListener !== undefined) {
        const toHttps = [{ type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 301 } }];
        this.addRoute(scope, { ...request, annotations: {} }, `${suffix}-http`, [httpListener], route.hostnames, [
          { matches: route.rules.map(matchOf), filters: toHttps },
        ]);
      }
    });
    if (guarded) this.closeLater(scope, request);
    return {
      handled: [
        TLS_CONTROLLER,
        HTTPS_REDIRECT,
        PLAIN_HTTP,
        STRIP_PREFIX,
        REDIRECT,
        HEADERS,
        ...(servedByTraefik ? BY_MIDDLEWARE : [TIMEOUT]),
      ],
      refusals: this.refusalsOf(request),
      replacesIngress: true,
    };
  }

  private closeLater(scope: Construct, request: IngressRequest): void {
    const exclusive = request.exclusive !== false;
    const copied = request.rules.filter(({ host = '' }) => exclusive && isPlainHost(host));
    deriveLater(scope, closeHttpRoutes, {
      owner: request,
      classes: denyRouteClasses(request, this.options.crdIngressClass),
      exclusive,
      strips: stripFiltersOf(scope, request, copied),
    });
  }

  private addRoute(
    scope: Construct,
    request: IngressRequest,
    suffix: string,
    listeners: Listener[],
    hostnames: string[],
    rules: object[],
  ): ApiObject {
    const { name, namespace, labels, annotations } = request;
    return new ExactObject(scope, `route${suffix}`, {
      apiVersion: `${GATEWAY_API}/v1`,
      kind: 'HTTPRoute',
      metadata: { name: name + suffix, namespace, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) },
      spec: {
        parentRefs: listeners.map((sectionName) => ({
          group: GATEWAY_API,
          kind: 'Gateway',
          name: this.options.name,
          namespace: this.options.namespace,
          sectionName,
        })),
        hostnames: unlessEmpty(hostnames),
        rules,
      },
    });
  }

  private checkInput(check: PropChecker, rules: readonly IngressRule[]): void {
    const { name, namespace, httpListener, httpsListener } = this.options;
    check.name("the Gateway's name", name);
    check.name("the Gateway's namespace", namespace, DNS_LABEL);
    check.name('httpListener', httpListener);
    check.name('httpsListener', httpsListener);
    if (httpListener !== undefined && httpListener === httpsListener)
      check.refuse('invalid-name', `httpListener and httpsListener are both ${httpListener}`, 'name two listeners');
    const byPortName = rules.filter(({ servicePort }) => servicePort === undefined);
    for (const service of new Set(byPortName.map(({ serviceName }) => serviceName))) {
      const cause = `an HTTPRoute cannot take the servicePortName of Service ${service}`;
      check.refuse('invalid-backend', cause, 'set servicePort instead, or pass the Service as `service`');
    }
    for (const path of literalPaths(rules).filter((each) => !ROUTE_PATH.test(each))) {
      const cause = `an HTTPRoute cannot match the path ${JSON.stringify(path)}`;
      check.refuse('invalid-path', cause, 'percent-encode it, and keep it to 1024 characters');
    }
  }

  private refusalsOf(request: IngressRequest): IngressRefusal[] {
    const { httpListener, httpsListener, servedByTraefik } = this.options;
    const refusals = new Refusals(request);
    refusals.ifAsked(
      [TLS_SECRET, TLS_RESOLVER],
      'a route has no certificate of its own',
      "put it on the Gateway's listener and use IngressTls.fromController()",
    );
    if (httpsListener === undefined)
      refusals.ifAsked([TLS_CONTROLLER], 'the listener for HTTPS is not known', 'set httpsListener on the dialect');
    if (httpListener === undefined)
      refusals.ifAsked(
        [HTTPS_REDIRECT, PLAIN_HTTP],
        'the listener for plain HTTP is not known',
        'set httpListener on the dialect',
      );
    if (servedByTraefik) refuseOnTraefik(refusals, request);
    else refuseBeyondStandard(refusals, request);
    return refusals.all;
  }
}

function refuseOnTraefik(refusals: Refusals, request: IngressRequest): void {
  refusals.ifAsked(
    [TIMEOUT],
    'Traefik ignores the timeouts of a route',
    'use IngressDialect.traefik(), or remove the prop',
  );
  const isForeign = ({ namespace = request.namespace, provider }: ExistingMiddleware): boolean =>
    provider !== undefined || namespace !== request.namespace;
  if (!stepsWith(request, 'existing').some(isForeign)) return;
  const cause = 'an HTTPRoute refers only to Middleware objects of its own namespace';
  refusals.ifAsked([EXISTING_MIDDLEWARE], cause, 'put the Middleware there, or use IngressDialect.traefik()');
}

function refuseBeyondStandard(refusals: Refusals, request: IngressRequest): void {
  refusals.ifAsked(
    BY_MIDDLEWARE,
    'Gateway API has no standard filter for it',
    "set servedByTraefik on the dialect if the Gateway is Traefik's, " +
      "or use a policy of the Gateway's own controller in place of the prop",
  );
  const addsToPath = ({ url, keepPath = true }: RedirectOptions): boolean => keepPath && /\/\/[^/]+\/./.test(url);
  if (!stepsWith(request, 'redirect').some(addsToPath)) return;
  const cause = "a route cannot add the request's path to another";
  refusals.ifAsked([REDIRECT], cause, 'leave the path out of url, or set keepPath: false');
}

/** All rules of a route apply to all its hostnames, so only hosts with the same paths can share one. */
function routesOf(all: readonly IngressRule[], maxRules: number): Route[] {
  const groups = new Map<string, Route>();
  for (const [host, rules] of groupBy(all, (rule) => rule.host)) {
    const key = JSON.stringify([host === undefined, rules.map((rule) => ({ ...rule, host: undefined }))]);
    const group = groups.get(key) ?? { hostnames: [], rules };
    if (host !== undefined) group.hostnames.push(host);
    groups.set(key, group);
  }
  return [...groups.values()].flatMap((group) =>
    chunks(group.hostnames, LIMIT).flatMap((hostnames) =>
      chunks(group.rules, maxRules).map((rules) => ({ hostnames, rules })),
    ),
  );
}

/** At least one chunk, even of nothing. */
function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) || 1 }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

function matchOf({ path, pathType }: IngressRule): object {
  return { path: { type: MATCH_TYPES[pathType], value: path } };
}

function forward(rule: IngressRule, request: IngressRequest, filters: readonly object[]): object {
  const backend = { group: '', kind: 'Service', name: rule.serviceName, port: rule.servicePort, weight: 1 };
  return {
    matches: [matchOf(rule)],
    filters: unlessEmpty(filters),
    // The API server refuses a rule that has both.
    backendRefs: filters.some((filter) => 'requestRedirect' in filter) ? undefined : [backend],
    timeouts: request.timeoutSeconds === undefined ? undefined : { request: `${request.timeoutSeconds}s` },
  };
}
