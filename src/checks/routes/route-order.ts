import { errorAt, Finding, formatOrigin, warningAt } from '../../findings/finding';
import { ObjectIndex } from '../../model/object-index';
import { annotationOf, Document, labelOf, Resource } from '../../manifest/resource';
import { NETWORKING } from '../../model/references/routes';
import { backendsOf, Route, routesOf } from '../../model/routes/routes';
import { isCertain, PRIORITY, PRIORITY_FOR } from '../../model/routes/traefik-references';
import { Check } from '../check';
import { ALB } from './alb-groups';
import { Outranked, outrankedRoutes } from './outranked';

export function describeRoute({ host, path, resource }: Route): string {
  return `${JSON.stringify(host + path)} of ${labelOf(resource)}`;
}

function fixFor({ controller, loser, winner, needed }: Outranked): string {
  if (controller === 'nginx') return 'move the Ingress that rewrites paths, or has stripPrefix, to a host of its own';
  if (controller !== 'Traefik') {
    return loser.resource === winner.resource
      ? 'put the rule with the narrower host first'
      : `give ${labelOf(loser.resource)} the lower ${ALB}group.order`;
  }
  if (loser.resource.kind === 'HTTPRoute') return 'give its host a rule for that path too, or make both Ingresses';
  if (annotationOf(loser.resource.body, PRIORITY_FOR))
    return 'set exclusive: true on the ConfigurableIngress that loses, or define both in one app';
  return loser.resource.kind === 'Ingress'
    ? `annotate ${labelOf(loser.resource)} with ${PRIORITY}: "${needed}", or make it a ConfigurableIngress`
    : `give that route of ${labelOf(loser.resource)} the priority ${needed}`;
}

/** Whether a guard that the loser is sure to have, or with `maybe` might have, is missing from the winner. */
function losesGuard({ loser, winner }: Outranked, maybe = false): boolean {
  return winner.guards.length === 0 && loser.guards.some((guard) => maybe || isCertain(guard));
}

function findingOf(outranked: Outranked, isError: boolean): Finding {
  const { controller, loser, winner, certain } = outranked;
  const [blamed, other] = loser.resource.external ? [winner, loser] : [loser, winner];
  const where = other.resource === blamed.resource ? '' : ` (${formatOrigin(other.resource.origin)})`;
  const taken =
    `${controller} ${certain ? 'gives' : 'may give'} requests for ${describeRoute(loser)} to ` +
    `${describeRoute(winner)}${where}`;
  const fix = fixFor(outranked);
  if (!losesGuard(outranked, true))
    return warningAt(blamed.resource, 'route-order', `${taken}, which matches less closely`, fix);
  const report = isError ? errorAt : warningAt;
  return report(blamed.resource, 'guard-outranked', `${taken}, past its ${loser.guards[0].name}`, fix);
}

/** The gravest finding of each object. */
function onePerObject(findings: readonly Finding[]): Finding[] {
  const weightOf = ({ severity, id }: Finding): number => (severity === 'error' ? 2 : Number(id !== 'route-order'));
  const gravest = new Map<Resource | undefined, Finding>();
  for (const finding of findings) {
    const known = gravest.get(finding.resource);
    if (!finding.resource?.external && (!known || weightOf(known) < weightOf(finding)))
      gravest.set(finding.resource, finding);
  }
  return [...gravest.values()];
}

function sharesBackend(objects: ObjectIndex, { loser, winner }: Outranked): boolean {
  return backendsOf(objects, loser).some((backend) => backendsOf(objects, winner).includes(backend));
}

function matters(objects: ObjectIndex, outranked: Outranked): boolean {
  const { loser, winner, certain, deliberate } = outranked;
  if (losesGuard(outranked, !deliberate)) return true;
  const outcomeOf = (route: Route): string => `${backendsOf(objects, route).sort()} ${route.middlewares}`;
  const isHarmless = outcomeOf(loser) === outcomeOf(winner);
  // An IngressRoute is not bound by the Ingress specification.
  return certain && !deliberate && !isHarmless && loser.resource.kind !== 'IngressRoute';
}

/** Controllers have orders of their own. It is an error where a guarded backend is sure to be open to all. */
export const routeOrder: Check = ({ objects }) =>
  onePerObject(
    outrankedRoutes(objects)
      .filter((each) => matters(objects, each))
      .map((each) =>
        findingOf(each, each.certain && !each.deliberate && losesGuard(each) && sharesBackend(objects, each)),
      ),
  );

/** The Ingresses that went with one of ours and no longer do, and that lack its guards. */
function openLeftovers(objects: ObjectIndex): Finding[] {
  const guardsOf = new Map(objects.view(routesOf).map(({ resource, guards }) => [resource, guards]));
  return objects.ofKind(NETWORKING, 'Ingress').flatMap((leftover) => {
    const name = leftover.name.replace(/(-http)?(-rank-\d+)?$/, '');
    const main = objects.find(NETWORKING, 'Ingress', leftover.namespace, name);
    if (!leftover.external || !main || main.external || guardsOf.get(leftover)?.length !== 0) return [];
    const [guard] = guardsOf.get(main) ?? [];
    // The deny route covers a plain-HTTP Ingress that has no priority.
    if (!guard || !annotationOf(leftover.body, PRIORITY_FOR)) return [];
    const cause = `${labelOf(leftover)} is left over, and serves routes of ${labelOf(main)} without its ${guard.name}`;
    return [errorAt(main, 'guard-outranked', cause, 'delete it, or apply with --prune')];
  });
}

/**
 * The guards that would be passed by once `ours` are applied, because of routes that only the cluster has.
 *
 * @param live the cluster's Ingresses, IngressClasses, IngressRoutes, HTTPRoutes and Middlewares
 */
export function outrankedGuards(ours: readonly Document[], live: readonly Document[]): Finding[] {
  const objects = new ObjectIndex(ours, live);
  const across = outrankedRoutes(objects).filter(
    (each) => each.loser.resource.external !== each.winner.resource.external && losesGuard(each, true),
  );
  return onePerObject([
    ...openLeftovers(objects),
    ...across.map((each) => findingOf(each, each.certain && losesGuard(each))),
  ]);
}
