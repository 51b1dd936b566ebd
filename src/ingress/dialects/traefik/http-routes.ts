// What keeps the requests of a guarded HTTPRoute from every other route on Traefik.
import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { Problem } from '../../../chart/declarations';
import { Derived, DerivedObject } from '../../../chart/derived';
import { groupBy, KubeObject, list, Untyped } from '../../../manifest/json';
import { gatewayPriority, isPlainHost, Place, stemOf } from '../../../model/routes/route-order';
import { Path, pathsOf } from '../../../model/routes/routes';
import { CLAIMS } from '../../../model/routes/traefik-references';
import { Claim, claimsAnnotation, Neighbours } from './claims';
import { denyRoutes, onHostsOf } from './deny-routes';
import { named } from './ingress-copies';
import { isRoute, rivalRoutes, settingsAround } from './neighbourhood';
import { Owner } from './objects';
import { anySpelling, HIDDEN_DOT_SEGMENT } from './path-patterns';

/**
 * An HTTPRoute has no priority, but Traefik ranks a regular expression by its length. From the first of these it beats
 * every exact path, and the second is the API's limit.
 */
const [SHORTEST, LONGEST] = [905, 1024];
const PADDING = '(){0}';

export interface GuardedHttpRoutes {
  readonly owner: Owner;
  readonly classes: readonly string[];
  readonly exclusive: boolean;
  /** By prefix, a filter that strips it. The API's own works only on a match of that prefix. */
  readonly strips: ReadonlyMap<string, object>;
}

function matching(value: string): object {
  return { path: { type: 'RegularExpression', value } };
}

/**
 * Adds a last rule that matches the same and leads nowhere. Traefik drops a rule whose Middleware it has not read, as
 * just after it starts. It reads this one together with the open routes, which the deny route does not promise.
 */
export function withStandInRule(rules: readonly Untyped[]): object[] {
  return [...rules, { matches: [...rules.flatMap(({ matches }) => matches), matching(HIDDEN_DOT_SEGMENT)] }];
}

/** Longer for a narrower path, so that the copies of several apps keep the order of the specification. */
function lengthFor({ path, type }: Place): number {
  return type === 'Exact' ? LONGEST : Math.min(SHORTEST + stemOf(path).length, LONGEST - 1);
}

function padded(claim: Claim): string {
  return `${claim.pattern}(${'-'.repeat(lengthFor(claim) - Buffer.byteLength(claim.pattern) - PADDING.length)}){0}`;
}

function fits(claim: Claim): boolean {
  return Buffer.byteLength(claim.pattern) + PADDING.length <= lengthFor(claim);
}

function tooManyGaps({ host, path, except }: Claim): Problem {
  return {
    id: 'unsupported-feature',
    cause:
      `an HTTPRoute cannot keep ${host}${path} from the wildcard routes of other apps ` +
      `and leave out the ${except.length} routes below it`,
    fix: 'use IngressDialect.traefik(), or set exclusive: false if no such wildcard route can exist',
  };
}

type Served = Claim & { readonly rule: Untyped };

/** Hosts with the same rules share a copy. */
function exclusiveCopies(
  { metadata, ...body }: KubeObject,
  served: Served[],
  strips: GuardedHttpRoutes['strips'],
): KubeObject[] {
  const ruleOf = (claim: Served): object => ({
    ...claim.rule,
    matches: [matching(padded(claim))],
    filters: list(claim.rule.filters).map((each) => (each.type === 'URLRewrite' && strips.get(claim.path)) || each),
  });
  const hosts = [...groupBy(served, ({ host }) => host)].map(([host, own]) => ({ host, own, rules: own.map(ruleOf) }));
  return [...groupBy(hosts, ({ rules }) => JSON.stringify(rules)).values()].map((alike): KubeObject => {
    const [{ own, rules }] = alike;
    const annotations = { ...metadata.annotations, [CLAIMS]: claimsAnnotation(own) };
    const hostnames = alike.map(({ host }) => host);
    return {
      ...body,
      metadata: { ...metadata, annotations },
      spec: { ...body.spec, hostnames, rules: withStandInRule(rules) },
    };
  });
}

function closingOf(
  { owner, classes, exclusive, strips }: GuardedHttpRoutes,
  routes: readonly { object: ApiObject; body: KubeObject; paths: Path[] }[],
  neighbours: Neighbours,
): Derived {
  const all = routes.flatMap(({ paths }) => paths);
  const isClaimed = ({ host, type }: Place): boolean => exclusive && isPlainHost(host) && type !== 'Pattern';
  // The routes that only redirect are the construct's own too, and must not be outranked either.
  const served = routes.map(({ paths }) =>
    paths
      .filter(isClaimed)
      .flatMap((path) => neighbours.served(path, 0).map((each) => ({ ...each, rule: path.holder }))),
  );
  const unfit = served.flat().find((claim) => !fits(claim));
  if (unfit) return { objects: [], errors: [tooManyGaps(unfit)] };
  const copies = routes.flatMap(({ object, body }, index) =>
    named(object, 'exclusive', exclusiveCopies(body, served[index], strips)),
  );

  const own = new Set(all);
  const belowCopies = gatewayPriority({ host: '', path: '-'.repeat(SHORTEST), type: 'Pattern' }) - 1;
  const denied = [
    ...all.map((path) => ({ host: path.host, pattern: anySpelling(path), priority: gatewayPriority(path) - 1 })),
    ...all.filter(isClaimed).flatMap((path) => neighbours.closed(path, belowCopies, [], own)),
    ...onHostsOf(all, HIDDEN_DOT_SEGMENT),
  ];
  const after = { ids: copies.map(({ id }) => id), reason: 'it answers when that route cannot' };
  const refusing = [true, false].flatMap((tls): DerivedObject[] =>
    denyRoutes(owner, { id: tls ? 'closed' : 'closed-http', denied, tls, entryPoints: [], classes, wildcard: '.+' }),
  );
  return { objects: [...copies, ...refusing.map((object) => ({ ...object, after }))] };
}

/** The deny routes of constructs that hold guarded HTTPRoutes, and copies that outrank the routes of other apps. */
export function closeHttpRoutes(
  constructs: ReadonlyMap<Construct, GuardedHttpRoutes>,
  defined: readonly ApiObject[],
  clustersOfApp: () => readonly (readonly Chart[])[],
): Map<Construct, Derived> {
  const clusters = clustersOfApp();
  const knownTo = settingsAround(defined, clusters);
  const results = new Map<Construct, Derived>();
  for (const objects of rivalRoutes(defined.filter(isRoute), clusters)) {
    const routes = objects.map((object) => {
      const body = object.toJson();
      return { object, body, paths: pathsOf(body, knownTo(object.chart)) };
    });
    const neighbours = new Neighbours(() => routes.flatMap(({ paths }) => paths));
    for (const [scope, own] of groupBy(routes, ({ object }) => object.node.scope as Construct)) {
      if (constructs.has(scope)) results.set(scope, closingOf(constructs.get(scope)!, own, neighbours));
    }
  }
  return results;
}
