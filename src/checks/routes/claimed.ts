import { groupBy } from '../../manifest/json';
import { ObjectIndex } from '../../model/object-index';
import { classNameOf } from '../../model/references/routes';
import { claimsOf, originalOf, StatedClaim } from '../../model/routes/claims';
import { ACME_CHALLENGES, isAtOrBelow, keyOfPlace } from '../../model/routes/route-order';
import { Route, routesOf, sharesEntryPoint, traefikPriority } from '../../model/routes/routes';
import { routeClassOf } from '../../model/routes/traefik-installs';

/** A route whose requests a guard of another app keeps for itself. */
export interface Taken {
  readonly loser: Route;
  readonly claim: StatedClaim;
}

function claimsByPlace(objects: ObjectIndex): Map<string, StatedClaim[]> {
  return groupBy(objects.view(claimsOf), keyOfPlace);
}

/** Whether a route's requests are kept from those of this priority. */
export function isClaimedAbove(objects: ObjectIndex, route: Route, priority: number): boolean {
  return (objects.view(claimsByPlace).get(keyOfPlace(route)) ?? []).some(
    (claim) =>
      claim.priority > priority &&
      claim.resource.namespace === route.resource.namespace &&
      sharesEntryPoint(claim, route),
  );
}

function mayMeet(objects: ObjectIndex, { resource }: StatedClaim, { resource: other }: Route): boolean {
  // An IngressRoute's class and a Gateway do not say which Ingresses their Traefik serves.
  if (resource.kind !== 'Ingress' || other.kind !== 'Ingress' || !classNameOf(other)) return true;
  return routeClassOf(objects, resource) === routeClassOf(objects, other);
}

function takes(objects: ObjectIndex, claim: StatedClaim, route: Route): boolean {
  const isLeftOut = (path: string): boolean => isAtOrBelow(route, { ...claim, path, type: 'Prefix' });
  return (
    route.type !== 'Pattern' &&
    !originalOf(route.resource.body) &&
    isAtOrBelow(route, claim) &&
    keyOfPlace(route) !== keyOfPlace(claim) &&
    ![...claim.except, ACME_CHALLENGES].some(isLeftOut) &&
    traefikPriority(route, true) < claim.priority &&
    sharesEntryPoint(claim, route) &&
    mayMeet(objects, claim, route) &&
    !isClaimedAbove(objects, route, claim.priority)
  );
}

export function takenRoutes(objects: ObjectIndex): Taken[] {
  if (objects.view(claimsOf).length === 0) return [];
  const byHost = groupBy(objects.view(claimsOf), ({ host }) => host);
  return objects.view(routesOf).flatMap((loser) => {
    const claims = (byHost.get(loser.host) ?? []).filter((claim) => takes(objects, claim, loser));
    return claims.map((claim) => ({ loser, claim }));
  });
}
