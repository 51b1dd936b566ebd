import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { ExactObject } from '../../../chart/exact-object';
import { digest } from '../../../common/digest';
import { emitFallback, unlessEmpty } from '../../../common/emit';
import { LEGACY_CLASS } from '../../../model/references/routes';
import { stemOf } from '../../../model/routes/route-order';
import { STOCK_CLASS } from '../../../model/routes/traefik-installs';
import { TRAEFIK_GROUP, traefikId } from '../../../model/routes/traefik-references';
import { IngressRequest } from '../../dialect';
import { ExistingMiddleware, IngressStep } from '../../middleware';
import { isGuard } from '../../steps';
import { escapeRegex, prefixesOf, speaksTls } from '../shared';

export const TRAEFIK_API = `${TRAEFIK_GROUP}/v1alpha1`;

/** What further objects are named after. */
export type Owner = Pick<IngressRequest, 'name' | 'namespace' | 'labels'>;

/** A login server's answer is held in memory, and Traefik sets no limit of its own. */
const MAX_LOGIN_ANSWER = 1024 * 1024;

/**
 * Traefik knows an object as `<namespace>-<name>`, with each run of other characters turned into one "-", and of two
 * with the same id keeps one. The digest keeps `shop` in `team-a` from getting the allow-list of `a-shop` in `team`.
 */
function uniqueName(namespace: string | undefined, owner: string, purpose: string): string {
  return `${owner}-${purpose}-${digest(`${namespace ?? ''}/${owner}/${purpose}`, 8)}`;
}

/** How an annotation refers to a Middleware. */
export function idOf({ name, namespace, provider }: ExistingMiddleware): string {
  return provider === undefined ? traefikId(namespace, name) : `${name}@${provider}`;
}

export function addMiddleware(scope: Construct, owner: Owner, purpose: string, spec: object): ExistingMiddleware {
  const { namespace, labels } = owner;
  const name = uniqueName(namespace, owner.name, purpose);
  const metadata = { name, namespace, labels: unlessEmpty(labels) };
  new ExactObject(scope, purpose, { apiVersion: TRAEFIK_API, kind: 'Middleware', metadata, spec });
  return { name, namespace };
}

/**
 * Backends in the CGI tradition read `X_User` and `X.User` as `X-User`. Traefik removes from the request what matches
 * this, so that only the login server's value arrives.
 */
function aliasesOf(headers: readonly string[] = []): string | undefined {
  const patterns = headers.filter((name) => /[-_]/.test(name)).map((name) => name.replace(/[-_]/g, '[^a-z0-9]'));
  return patterns.length > 0 ? `(?i)^(${patterns.join('|')})$` : undefined;
}

/** What a step's Middleware is called after, and its spec. */
function specOf(step: IngressStep, depth: number | undefined): [string, object] {
  const { allowedCidrs, basicAuthSecretName, forwardAuth, redirect, headers } = step;
  if (allowedCidrs) {
    const ipStrategy = depth === undefined ? undefined : { depth };
    return ['allow-list', { ipAllowList: { sourceRange: allowedCidrs, ipStrategy } }];
  }
  if (forwardAuth) {
    const spec = {
      address: forwardAuth.url,
      authResponseHeaders: forwardAuth.responseHeaders,
      authResponseHeadersRegex: aliasesOf(forwardAuth.responseHeaders),
      authSigninURL: forwardAuth.signInUrl,
      trustForwardHeader: forwardAuth.trustForwardedHeaders ?? false,
      maxResponseBodySize: MAX_LOGIN_ANSWER,
    };
    return ['forward-auth', { forwardAuth: spec }];
  }
  if (redirect) {
    const target = redirect.url.replaceAll('$', () => '$$');
    const replacement = redirect.keepPath === false ? target : `${stemOf(target)}\${1}`;
    const permanent = redirect.permanent ?? false;
    return ['redirect-to', { redirectRegex: { regex: '^https?://[^/]*(.*)$', replacement, permanent } }];
  }
  if (headers)
    return ['headers', { headers: { customRequestHeaders: headers.request, customResponseHeaders: headers.response } }];
  return ['basic-auth', { basicAuth: { secret: basicAuthSecretName } }];
}

/** One Middleware for each step, in order. */
export function addSteps(
  scope: Construct,
  owner: Owner,
  steps: readonly IngressStep[],
  forwardedForDepth?: number,
): ExistingMiddleware[] {
  const counts = new Map<string, number>();
  return steps.map((step) => {
    const { existing } = step;
    if (existing) return existing.provider === undefined ? { namespace: owner.namespace, ...existing } : existing;
    const [purpose, spec] = specOf(step, forwardedForDepth);
    const count = (counts.get(purpose) ?? 0) + 1;
    counts.set(purpose, count);
    return addMiddleware(scope, owner, count === 1 ? purpose : `${purpose}-${count}`, spec);
  });
}

/** The Middlewares of a request, in the order in which they run. The path is rewritten between `body` and `after`. */
export interface Chain {
  /**
   * Up to the last guard or redirect. They see the path that the client sent, and no body is read until they pass it.
   */
  readonly before: ExistingMiddleware[];
  readonly body: ExistingMiddleware[];
  readonly after: ExistingMiddleware[];
}

export function addChain(scope: Construct, request: IngressRequest, forwardedForDepth?: number): Chain {
  const { middlewares: steps = [], maxBodyBytes: maxRequestBodyBytes } = request;
  const all = addSteps(scope, request, steps, forwardedForDepth);
  const early = steps.findLastIndex((step) => isGuard(step) || step.redirect !== undefined) + 1;
  return {
    before: all.slice(0, early),
    body: maxRequestBodyBytes
      ? [addMiddleware(scope, request, 'body-size', { buffering: { maxRequestBodyBytes } })]
      : [],
    after: all.slice(early),
  };
}

export function addStripPrefix(scope: Construct, request: IngressRequest): ExistingMiddleware[] {
  const prefixes = prefixesOf(request.rules);
  if (prefixes.length === 0) return [];
  // stripPrefix compares characters, so beside a rule for "/" it would turn /api-docs into /-docs.
  const spec =
    new Set(request.rules.map(({ path }) => path)).size === 1
      ? { stripPrefix: { prefixes } }
      : { stripPrefixRegex: { regex: prefixes.map((prefix) => `^${escapeRegex(prefix)}(/|$)`) } };
  return [addMiddleware(scope, request, 'strip-prefix', spec)];
}

/**
 * The ServersTransport that a Service needs, if any. It is named after the Service and its settings, so Ingresses that
 * agree share one, and Ingresses that differ ask for different annotations on the Service, which is an error.
 */
export function addTransport(scope: Construct, request: IngressRequest, service: string): ApiObject | undefined {
  const { namespace, timeoutSeconds } = request;
  const secure = speaksTls(request);
  const purpose = [secure && 'tls', timeoutSeconds && `timeout-${timeoutSeconds}s`].filter(Boolean).join('-');
  if (!purpose) return undefined;
  return emitFallback(scope, `transport-${service}`, {
    apiVersion: TRAEFIK_API,
    kind: 'ServersTransport',
    metadata: { name: uniqueName(namespace, service, purpose), namespace },
    spec: {
      // Traefik dials a pod's address, which no certificate names. nginx and ALB do not verify a backend either.
      insecureSkipVerify: secure || undefined,
      forwardingTimeouts: timeoutSeconds === undefined ? undefined : { responseHeaderTimeout: `${timeoutSeconds}s` },
    },
  });
}

/** How an IngressRoute names its class. CRDs from before Traefik 3.7, such as k3s may have, refuse the field for it. */
export function routeClassAnnotations(className: string): Record<string, string> | undefined {
  return className === STOCK_CLASS ? undefined : { [LEGACY_CLASS]: className };
}
