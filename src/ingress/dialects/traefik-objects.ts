import { createHash } from 'node:crypto';
import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { Middleware, MiddlewareSpec, ServersTransport } from '../../../imports/traefik.io';
import { ExactObject } from '../../chart/exact-object';
import { emitFallback } from '../../common/emit';
import { BackendProtocol, IngressRequest } from '../dialect';
import { nonEmpty } from '../ingress-object';
import { escapeRegex, prefixesOf } from './shared';

/**
 * Traefik knows an object as `<namespace>-<name>`, with each run of other characters turned into one "-", and of two with
 * the same id keeps one. The digest keeps `shop` in `team-a` from getting the allow-list of `a-shop` in `team`.
 */
function uniqueName(namespace: string | undefined, owner: string, purpose: string): string {
  return `${owner}-${purpose}-${createHash('sha256')
    .update(`${namespace ?? ''}/${owner}/${purpose}`)
    .digest('hex')
    .slice(0, 8)}`;
}

/** How an annotation refers to a Middleware or a ServersTransport. */
export function referenceTo({ metadata, name }: ApiObject): string {
  return `${`${metadata.namespace}-${name}`.replace(/[^a-z0-9]+/g, '-')}@kubernetescrd`;
}

export function addMiddleware(
  scope: Construct,
  { name, namespace, labels }: IngressRequest,
  purpose: string,
  spec: MiddlewareSpec,
): ApiObject {
  const metadata = { name: uniqueName(namespace, name, purpose), namespace, ...nonEmpty({ labels }) };
  return new ExactObject(scope, purpose, Middleware.manifest({ metadata, spec }));
}

/** The Middlewares that turn requests away, cheapest first: a stranger never gets to try a password or upload a body. */
export function addGuards(scope: Construct, request: IngressRequest, depth?: number): ApiObject[] {
  const { allowedCidrs, basicAuthSecretName, maxBodyBytes } = request;
  const specs: [string, MiddlewareSpec | undefined][] = [
    [
      'allow-list',
      allowedCidrs && {
        ipAllowList: { sourceRange: allowedCidrs, ipStrategy: depth === undefined ? undefined : { depth } },
      },
    ],
    ['basic-auth', basicAuthSecretName === undefined ? undefined : { basicAuth: { secret: basicAuthSecretName } }],
    ['body-size', maxBodyBytes === undefined ? undefined : { buffering: { maxRequestBodyBytes: maxBodyBytes } }],
  ];
  return specs.flatMap(([purpose, spec]) => (spec ? [addMiddleware(scope, request, purpose, spec)] : []));
}

export function addStripPrefix(scope: Construct, request: IngressRequest): ApiObject[] {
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
 * The ServersTransport that a Service needs, if any. It is named after the Service and its settings, so Ingresses that agree
 * share one, and Ingresses that differ ask for different annotations on the Service, which is an error.
 */
export function addTransport(
  scope: Construct,
  { namespace, timeoutSeconds, backendProtocol }: IngressRequest,
  service: string,
): ApiObject | undefined {
  const secure = backendProtocol === BackendProtocol.HTTPS || backendProtocol === BackendProtocol.GRPCS;
  const purpose = [secure && 'tls', timeoutSeconds && `timeout-${timeoutSeconds}s`].filter(Boolean).join('-');
  if (!purpose) return undefined;
  return emitFallback(
    scope,
    `transport-${service}`,
    ServersTransport.manifest({
      metadata: { name: uniqueName(namespace, service, purpose), namespace },
      spec: {
        // Traefik dials a pod's address, which no certificate names. nginx and ALB do not verify a backend either.
        insecureSkipVerify: secure || undefined,
        forwardingTimeouts: timeoutSeconds === undefined ? undefined : { responseHeaderTimeout: `${timeoutSeconds}s` },
      },
    }),
  );
}
