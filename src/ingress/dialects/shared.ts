import { IConstruct } from 'constructs';
import { reportError } from '../../chart/problems';
import { groupBy } from '../../manifest/json';
import { stemOf } from '../../model/routes/route-order';
import { BackendProtocol, IngressFeature, IngressPathType, IngressRequest, IngressRule } from '../dialect';
import { ClientAddressOptions } from '../dialect-options';
import { IngressStep } from '../middleware';
import { hasAllowList } from '../steps';
import { Refusals } from './refusals';

export function wants(request: IngressRequest, feature: IngressFeature): boolean {
  return request.features.includes(feature);
}

/** Whether a redirect is asked for, or comes with the defaults. */
export function redirects(request: IngressRequest): boolean {
  return (
    wants(request, IngressFeature.HTTPS_REDIRECT) ||
    (request.tls && request.useDefaults && !wants(request, IngressFeature.PLAIN_HTTP))
  );
}

export function speaksGrpc({ backendProtocol }: IngressRequest): boolean {
  return backendProtocol === BackendProtocol.GRPC || backendProtocol === BackendProtocol.GRPCS;
}

export function speaksTls({ backendProtocol }: IngressRequest): boolean {
  return backendProtocol === BackendProtocol.HTTPS || backendProtocol === BackendProtocol.GRPCS;
}

/** The paths that are no regular expressions, each once. */
export function literalPaths(rules: readonly IngressRule[]): string[] {
  const literal = rules.filter(({ pathType }) => pathType !== IngressPathType.IMPLEMENTATION_SPECIFIC);
  return [...new Set(literal.map(({ path }) => path))];
}

/** The middlewares of one kind, in order. */
export function stepsWith<Member extends keyof IngressStep>(
  { middlewares = [] }: IngressRequest,
  member: Member,
): NonNullable<IngressStep[Member]>[] {
  return middlewares.map((step) => step[member]).filter((value) => value != null);
}

/**
 * Puts `allowedCidrs` and `basicAuthSecretName` among the middlewares. A dialect that wraps ours may set only those.
 */
export function withGuardSteps(request: IngressRequest): IngressRequest {
  let middlewares = request.middlewares ?? [];
  for (const member of ['basicAuthSecretName', 'allowedCidrs'] as const) {
    if (request[member] === undefined) continue;
    const step: IngressStep = { [member]: request[member] };
    const index = middlewares.findIndex((each) => each[member] !== undefined);
    middlewares = index < 0 ? [step, ...middlewares] : middlewares.with(index, step);
  }
  return { ...request, middlewares };
}

/** The entries that have a value, as annotations under a controller's prefix. */
export function prefixed(
  prefix: string,
  entries: Record<string, string | number | false | undefined>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(entries).flatMap(([key, value]) =>
      value === undefined || value === false ? [] : [[prefix + key, String(value)]],
    ),
  );
}

/** The prefixes to strip, longest first so that the first match is the rule's own. */
export function prefixesOf(rules: readonly IngressRule[]): string[] {
  return [...new Set(rules.map(({ path }) => stemOf(path)))].filter(Boolean).sort((a, b) => b.length - a.length);
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/**
 * For controllers that apply one list of prefixes to every host: a host must not lose a prefix that only another host
 * has.
 */
export function refusePrefixOfOtherHost(
  refusals: Refusals,
  stripped: readonly IngressRule[],
  all: readonly IngressRule[],
): void {
  const byHost = groupBy(all, ({ host }) => host);
  for (const rule of stripped) {
    const own = (byHost.get(rule.host) ?? []).map(({ path }) => stemOf(path));
    const foreign = prefixesOf(stripped).find(
      (prefix) => prefix.startsWith(`${stemOf(rule.path)}/`) && !own.includes(prefix),
    );
    if (!foreign) continue;
    const cause = `${foreign} would be stripped on ${rule.host ?? 'other hosts'} too`;
    return refusals.add(IngressFeature.STRIP_PREFIX, cause, 'give each host an Ingress of its own');
  }
}

export function refuseHiddenClients(
  scope: IConstruct,
  steps: readonly IngressStep[] | undefined,
  options: ClientAddressOptions,
): void {
  if (!hasAllowList(steps) || options.seesClientAddress) return;
  reportError(scope, {
    id: 'client-address-not-preserved',
    cause:
      'allowedCidrs may be compared with the address of a node or load balancer, ' +
      'which locks everyone out or lets everyone in',
    fix:
      'on a Traefik construct, set preserveClientAddress, or have its load balancer speak the PROXY protocol; ' +
      'for a controller installed elsewhere, make it get the address and set seesClientAddress on the dialect',
    isWaivable: true,
  });
}
