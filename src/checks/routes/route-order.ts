import { errorAt, Finding, formatOrigin, warningAt } from '../../findings/finding';
import { ObjectIndex } from '../../model/object-index';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { originalOf } from '../../model/routes/claims';
import { backendsOf, Route } from '../../model/routes/routes';
import { isCertain, PRIORITY, PRIORITY_FOR } from '../../model/routes/traefik-references';
import { Check } from '../check';
import { ALB } from './alb-groups';
import { Taken, takenRoutes } from './claimed';
import { describeRoute } from './describe';
import { Outranked, outrankedRoutes } from './outranked';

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
export function losesGuard({ loser, winner }: Outranked, maybe = false): boolean {
  return winner.guards.length === 0 && loser.guards.some((guard) => maybe || isCertain(guard));
}

export function findingOf(objects: ObjectIndex, outranked: Outranked): Finding {
  const { controller, loser, winner, certain } = outranked;
  const [blamed, other] = loser.resource.external ? [winner, loser] : [loser, winner];
  const where = other.resource === blamed.resource ? '' : ` (${formatOrigin(other.resource.origin)})`;
  const taken =
    `${controller} ${certain ? 'gives' : 'may give'} requests for ${describeRoute(loser)} to ` +
    `${describeRoute(winner)}${where}`;
  const fix = fixFor(outranked);
  if (!losesGuard(outranked, true))
    return warningAt(blamed.resource, 'route-order', `${taken}, which matches less closely`, fix);
  const report = losesGuard(outranked) && (certain || sharesBackend(objects, outranked)) ? errorAt : warningAt;
  return report(blamed.resource, 'guard-outranked', `${taken}, past its ${loser.guards[0].name}`, fix);
}

/** @param isNew whether the loser is still served */
export function findingOfTaken(objects: ObjectIndex, { loser, claim }: Taken, isNew: boolean): Finding {
  const { group, kind, namespace, body } = claim.resource;
  const original = objects.find(group, kind, namespace, originalOf(body)) ?? claim.resource;
  const blamed = original.external ? loser.resource : original;
  const cause =
    `${describeRoute({ ...claim, resource: original })} outranks the routes of other apps, ` +
    `and so takes the requests for ${describeRoute(loser)}`;
  const fix = 'define both in one app, or set exclusive: false on the ConfigurableIngress that wins';
  const guard = loser.guards.find(isCertain);
  if (guard) return errorAt(blamed, 'guard-outranked', `${cause}, past its ${guard.name}`, fix);
  return (isNew ? errorAt : warningAt)(blamed, 'route-order', cause, fix);
}

/** The gravest finding of each object. */
export function onePerObject(findings: readonly Finding[]): Finding[] {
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

/** Controllers have orders of their own. It is an error where that takes a guard's requests past it. */
export const routeOrder: Check = ({ objects }) =>
  onePerObject([
    ...outrankedRoutes(objects)
      .filter((each) => matters(objects, each))
      .map((each) => findingOf(objects, each)),
    ...takenRoutes(objects).map((each) => findingOfTaken(objects, each, false)),
  ]);
