import { ApiObject } from 'cdk8s';
import { DerivedObject } from '../../../chart/derived';
import { digest } from '../../../common/digest';
import { unlessEmpty } from '../../../common/emit';
import { isArgoCdAnnotation } from '../../../deployers/argo-cd';
import { appendTo, groupBy, KubeObject, list, record } from '../../../manifest/json';
import { LEGACY_CLASS } from '../../../model/references/routes';
import {
  CLAIMS,
  MIDDLEWARES,
  PATH_MATCHER,
  PRIORITY,
  PRIORITY_FOR,
  RULE_SYNTAX,
  STARTUP_INGRESS,
  TRAEFIK_PREFIX,
} from '../../../model/routes/traefik-references';
import { Claim, claimsAnnotation } from './claims';
import { Denied } from './deny-routes';
import { Owner } from './objects';

/** The annotations that a copy needs. Others would order a second certificate, or list the site twice. */
const COPIED = [TRAEFIK_PREFIX, LEGACY_CLASS, 'external-dns.'];

/** For each path of an Ingress, the priority of the copy that gets it. Undefined leaves the path out. */
type Levels = readonly (number | undefined)[];

/** One Ingress for each priority, the lowest first, with the rules that have it. */
export function copiesOf(body: KubeObject, levels: Levels): KubeObject[] {
  const rules = list(body.spec.rules).flatMap((rule) =>
    list(rule?.http?.paths).map((entry) => ({ host: rule.host, http: { paths: [entry] } })),
  );
  const byLevel = new Map<number, object[]>();
  levels.forEach((level, index) => level !== undefined && appendTo(byLevel, level, rules[index]));
  return ingressesLike(body, byLevel);
}

function ingressesLike(body: KubeObject, byLevel: ReadonlyMap<number, object[]>): KubeObject[] {
  const { name, namespace, labels, annotations } = body.metadata;
  const copied = Object.entries(record(annotations)).filter(
    ([key]) => isArgoCdAnnotation(key) || COPIED.some((start) => key.startsWith(start)),
  );
  return [...byLevel]
    .sort(([a], [b]) => a - b)
    .map(([level, own]) => {
      const marks = { [PRIORITY]: String(level), [PRIORITY_FOR]: name };
      return {
        ...body,
        metadata: { namespace, labels, annotations: { ...Object.fromEntries(copied), ...marks } },
        spec: { ingressClassName: body.spec.ingressClassName, rules: own },
      };
    });
}

/** A Service with no endpoints, for which Traefik answers 503. */
export function emptyService({ name, namespace, labels }: Owner): DerivedObject {
  const body = {
    apiVersion: 'v1',
    kind: 'Service',
    // An Ingress's name need not be a valid one for a Service.
    metadata: { name: `closed-${digest(name, 10)}`, namespace, labels: unlessEmpty(labels) },
    spec: { clusterIP: 'None', ports: [{ port: 80 }] },
  };
  return { id: 'closed-service', body };
}

/** A rule whose path is a regular expression. */
export interface PatternRule extends Denied, Partial<Pick<Claim, 'path' | 'type' | 'except'>> {
  readonly backend?: object;
}

/** The same as `copiesOf`, with these rules in place of the Ingress's own. */
export function patternCopiesOf(body: KubeObject, rules: readonly PatternRule[]): KubeObject[] {
  // Traefik takes 0 for no priority.
  return [...groupBy(rules, ({ priority }) => priority || -1)]
    .sort(([a], [b]) => a - b)
    .map(([level, own]) => {
      const written = own.map(({ host, pattern, backend }) => ({
        host: host || undefined,
        // The API server wants a slash first, so this has one that is repeated no times.
        http: { paths: [{ path: `/{0}${pattern}`, pathType: 'ImplementationSpecific', backend }] },
      }));
      const [copy] = ingressesLike(body, new Map([[level, written]]));
      const { annotations } = copy.metadata;
      delete annotations[RULE_SYNTAX];
      Object.assign(annotations, { [PATH_MATCHER]: 'PathRegexp', [CLAIMS]: claimsAnnotation(own) });
      return copy;
    });
}

/** Names the copies of a route: the first ends in `-<purpose>`, the second in `-<purpose>-2`. */
export function named(ingress: ApiObject, purpose: string, copies: readonly KubeObject[]): DerivedObject[] {
  return copies.map((copy, index) => {
    const suffix = `-${purpose}${index === 0 ? '' : `-${index + 1}`}`;
    const metadata = { ...copy.metadata, name: ingress.name + suffix };
    return { id: ingress.node.id + suffix, body: { ...copy, metadata } };
  });
}

/**
 * A Traefik that has just started may have read its Ingresses and not yet its own kinds. It then has the open routes,
 * but neither the guards' Middlewares nor their deny routes. A copy that needs neither holds the paths in the meantime.
 */
export function asStandIn(copy: KubeObject, service: string): KubeObject {
  const backend = { service: { name: service, port: { number: 80 } } };
  const annotations = { ...copy.metadata.annotations, [STARTUP_INGRESS]: 'true' };
  delete annotations[MIDDLEWARES];
  const rules = list(copy.spec.rules).map(({ host, http }) => ({
    host,
    http: { paths: [{ ...http.paths[0], backend }] },
  }));
  return { ...copy, metadata: { ...copy.metadata, annotations }, spec: { ...copy.spec, rules } };
}
