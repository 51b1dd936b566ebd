import { ApiObject, Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { Derived, DerivedObject } from '../../../chart/derived';
import { itemsOf } from '../../../manifest/annotations';
import { KubeObject } from '../../../manifest/json';
import { ruleLength } from '../../../model/routes/route-order';
import { Path, pathsOf } from '../../../model/routes/routes';
import { MIDDLEWARES, PRIORITY, PRIORITY_FOR, TraefikObjects } from '../../../model/routes/traefik-references';
import { Neighbours } from './claims';
import { closingOf, ClosingOptions, RankedIngress } from './closing';
import { copiesOf } from './ingress-copies';
import { PrioritiesByPath, prioritise } from './priorities';
import { isRoute, rivalRoutes, settingsAround } from './neighbourhood';

/** What ranking must know of a construct that holds an Ingress as `ingress`, and one for plain HTTP as `http`. */
export interface RankOptions extends ClosingOptions {
  readonly strict: boolean | undefined;
  /** The ids of the Middlewares that the user has declared with `guard: false`. */
  readonly nonGuards: readonly string[];
  /** The ids from the user's annotation that were put before the path rewrite, in case they are guards. */
  readonly beforeRewrite: readonly string[];
}

/** One of our Ingresses, as the user's patches leave it. */
interface OwnIngress extends RankedIngress {
  /** Its Middlewares annotation, if their order has changed. */
  readonly reordered: Record<string, string>;
}

/** The priorities of our Ingresses among the routes of their cluster, and the objects that make guards fail closed. */
export function rankRoutes(
  constructs: ReadonlyMap<Construct, RankOptions>,
  defined: readonly ApiObject[],
  clustersOfApp: () => readonly (readonly Chart[])[],
): Map<Construct, Derived> {
  const clusters = clustersOfApp();
  const knownTo = settingsAround(defined, clusters);
  return new Map(rivalRoutes(defined.filter(isRoute), clusters).flatMap((routes) => rank(constructs, routes, knownTo)));
}

function rank(
  constructs: ReadonlyMap<Construct, RankOptions>,
  routes: readonly ApiObject[],
  knownTo: (chart: Chart) => TraefikObjects,
): [Construct, Derived][] {
  const charts = new Set(routes.map(({ chart }) => chart));
  const own = [...constructs]
    .filter(([scope]) => charts.has(Chart.of(scope)))
    .map(([scope, options]) => ({ scope, options, ingresses: ingressesOf(scope, options, knownTo(Chart.of(scope))) }));
  const ourIngresses = own.flatMap(({ ingresses }) => ingresses);
  const ours = new Set(ourIngresses.map(({ object }) => object));
  const ourPaths = ourIngresses.flatMap(({ paths }) => paths);
  const pathsIn = (objects: readonly ApiObject[]): Path[] =>
    objects.flatMap((object) => pathsOf(object.toJson(), knownTo(object.chart)));
  // An HTTPRoute's priority is on a scale of its own, which no Ingress is ranked against.
  const httpRoutes = routes.filter(({ kind }) => kind === 'HTTPRoute');
  const others = pathsIn(routes.filter((object) => !ours.has(object) && object.kind !== 'HTTPRoute'));
  const priorities = prioritise(
    ourPaths.filter(({ priority }) => priority === undefined),
    [...others, ...ourPaths.filter(({ priority }) => priority !== undefined)],
  );
  const neighbours = new Neighbours(() => [...others, ...ourPaths, ...pathsIn(httpRoutes)]);
  return own.map(({ scope, options, ingresses }) => [scope, derivedFrom(options, ingresses, priorities, neighbours)]);
}

function derivedFrom(
  options: RankOptions,
  ingresses: readonly OwnIngress[],
  priorities: PrioritiesByPath,
  neighbours: Neighbours,
): Derived {
  const ranked = ingresses.map((ingress) => ({ ...ingress, ...withPriorities(ingress, priorities) }));
  const { serving, refusing, service, marks } = closingOf(options, ingresses, priorities, neighbours);
  const copies = [...ranked.flatMap((each) => each.copies), ...serving];
  // Until the routes have their priorities, what should only catch their requests could outrank them.
  const ids = [...ingresses.map(({ object }) => object.node.id), ...copies.map(({ id }) => id)];
  const after = { ids, reason: 'it answers when that route cannot' };
  return {
    annotations: new Map(
      ranked.map(({ object, reordered, annotations }, index) => [
        object,
        { ...reordered, ...annotations, ...(index === 0 && marks) },
      ]),
    ),
    objects: [...copies, ...service, ...refusing.map((object) => ({ ...object, after }))],
  };
}

function ingressesOf(scope: Construct, options: RankOptions, known: TraefikObjects): OwnIngress[] {
  const { exclusive = false, keptOff, strict, nonGuards } = options;
  const objects = ['ingress', 'http'].map((id) => scope.node.tryFindChild(id)).filter(ApiObject.isApiObject);
  return (objects as ApiObject[]).map((object) => {
    const given = object.toJson();
    const reordered = reorderedMiddlewares(object, given, options, known);
    const annotations = { ...given.metadata.annotations, ...reordered };
    const body = { ...given, metadata: { ...given.metadata, annotations } };
    const paths = pathsOf(body, known).map((path) => {
      const guards = path.guards.filter(({ middleware }) => !middleware || !nonGuards.includes(middleware));
      return { ...path, guards, exclusive, isPrivate: keptOff !== undefined, strict };
    });
    return { object, body, paths, reordered };
  });
}

/** The user's Middlewares that follow their last guard expect the rewritten path, so they move to the end. */
function reorderedMiddlewares(
  object: ApiObject,
  body: KubeObject,
  { beforeRewrite }: RankOptions,
  known: TraefikObjects,
): Record<string, string> {
  const late = beforeRewrite.slice(
    beforeRewrite.findLastIndex((id) => known.guardsOf({ kind: 'Middleware', id }).length > 0) + 1,
  );
  const written = late.length > 0 && object.metadata.toJson()?.annotations?.[MIDDLEWARES];
  // An order that a patch has set stays.
  if (!written || written !== body.metadata.annotations?.[MIDDLEWARES]) return {};
  const chain = itemsOf(written);
  const reordered = [...chain.filter((id) => !late.includes(id)), ...chain.filter((id) => late.includes(id))];
  return { [MIDDLEWARES]: reordered.join(',') };
}

/**
 * An Ingress has one priority for all its rules. It keeps every rule, at the lowest priority that any needs, and those
 * that need a higher one are copied into further Ingresses.
 */
function withPriorities(
  { object, body, paths }: OwnIngress,
  priorities: PrioritiesByPath,
): { annotations: Record<string, string>; copies: DerivedObject[] } {
  const chosen = paths.map((path) => priorities.get(path)?.route);
  if (chosen.every((priority) => priority === undefined)) return { annotations: {}, copies: [] };
  const own = paths.map((path) => ruleLength(path, path.strict ?? true));
  const keepsDefault = chosen.includes(undefined) && chosen.every((each, index) => (each ?? Infinity) >= own[index]);
  const final = keepsDefault ? chosen : chosen.map((priority, index) => priority ?? own[index]);
  const lowest = keepsDefault ? undefined : final.reduce((a, b) => Math.min(a!, b!));
  const higher = final.map((level) => (level === lowest ? undefined : level));
  return {
    annotations: keepsDefault ? {} : { [PRIORITY]: String(lowest), [PRIORITY_FOR]: object.name },
    copies: copiesOf(body, higher).map((copy, index) => {
      const suffix = `-rank-${index + 1}`;
      const metadata = { ...copy.metadata, name: object.name + suffix };
      return { id: object.node.id + suffix, body: { ...copy, metadata } };
    }),
  };
}
