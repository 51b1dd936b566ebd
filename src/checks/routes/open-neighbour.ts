// An open route that covers a guarded or private path, and leads to the same Service, where no ranking can help.
import { errorAt, Finding } from '../../findings/finding';
import { listAnnotation } from '../../manifest/annotations';
import { groupBy, text } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { references } from '../../model/references';
import { Reference } from '../../model/references/reference';
import { classNameOf } from '../../model/references/routes';
import { targetBy, targetOf } from '../../model/resolve';
import { originalOf } from '../../model/routes/claims';
import { isAtOrBelow, keyOfPlace, placesIn, wildcardOf } from '../../model/routes/route-order';
import {
  backendsOf,
  isOnPublicEntryPoint,
  neighbouringRoutes,
  Route,
  sharesEntryPoint,
} from '../../model/routes/routes';
import { traefikClasses } from '../../model/routes/traefik-installs';
import { CLOSED_ON, isCertain, PRIORITY_FOR } from '../../model/routes/traefik-references';
import { Check } from '../check';
import { describeRoute } from './describe';

/** By host and Service. */
function routesByDestination(objects: ObjectIndex): Map<string, { route: Route }[]> {
  const pairs = objects
    .view(neighbouringRoutes)
    .flatMap((route) => backendsOf(objects, route).map((backend) => ({ route, key: `${route.host} ${backend}` })));
  return groupBy(pairs, ({ key }) => key);
}

function routesByResource(objects: ObjectIndex): Map<Resource, Route[]> {
  return groupBy(objects.view(neighbouringRoutes), ({ resource }) => resource);
}

/** The routes that match the requests of this one and have its Service, itself among them. */
function coversOf(objects: ObjectIndex, route: Route): Route[] {
  const [place] = route.host || route.type !== 'Pattern' ? placesIn(route) : [];
  const keys = [...new Set([route.host, wildcardOf(route.host), ''])].flatMap((host) =>
    backendsOf(objects, route).map((backend) => `${host} ${backend}`),
  );
  return (place ? keys : [])
    .flatMap((key) => objects.view(routesByDestination).get(key) ?? [])
    .map((each) => each.route)
    .filter((other) => other.type !== 'Pattern' && isAtOrBelow(place, other));
}

function isGuarded({ guards }: Route): boolean {
  return guards.some(isCertain);
}

/** Without its GatewayClass in the input, a Gateway is told by its name or its class's. */
function isTraefiksGateway(objects: ObjectIndex, reference: Reference): boolean {
  const gateway = targetOf(objects, reference);
  const gatewayClass = gateway && targetBy(objects, gateway, 'route-class');
  const name = gatewayClass?.body.spec?.controllerName ?? gateway?.body.spec?.gatewayClassName ?? reference.name;
  return text(name).includes('traefik');
}

function isReadByTraefik(objects: ObjectIndex, { resource, middlewares }: Route): boolean {
  if (resource.kind === 'HTTPRoute')
    return (
      middlewares.length > 0 ||
      references(objects, resource, 'gateway').some((each) => isTraefiksGateway(objects, each))
    );
  if (resource.kind !== 'Ingress' || annotationOf(resource.body, PRIORITY_FOR)) return true;
  return objects.view(traefikClasses).has(classNameOf(resource));
}

/** Those that it names, where plain HTTP counts only for a route that cannot be a redirect. */
function servingEntryPointsOf({ entryPoints, middlewares }: Route): string[] {
  if (entryPoints.length === 0) return ['websecure'];
  return entryPoints.filter(
    (name) => !['web', 'http'].includes(name) || (entryPoints.length === 1 && middlewares.length === 0),
  );
}

/** Where the library has written a deny route for it. */
function closedOn(route: Route): readonly string[] {
  const { body } = route.resource;
  if (route.guards.length > 0 && annotationOf(body, PRIORITY_FOR)) return ['web', 'websecure'];
  return route.type === 'Pattern' ? [] : listAnnotation(body, CLOSED_ON);
}

function onFurtherEntryPoint(objects: ObjectIndex, route: Route): [Route, string, string] | undefined {
  if (route.entryPoints.length === 0 || !isReadByTraefik(objects, route)) return undefined;
  if (!isGuarded(route) && (route.guards.length > 0 || isOnPublicEntryPoint(route))) return undefined;
  const covers = coversOf(objects, route);
  // Whoever routes the same path on an entry point means it to be served there.
  const twins = covers.filter((other) => keyOfPlace(other) === keyOfPlace(route));
  const meant = [...route.entryPoints, ...twins.flatMap((twin) => [...servingEntryPointsOf(twin), ...closedOn(twin)])];
  for (const wider of covers.filter(({ guards }) => guards.length === 0)) {
    const further = servingEntryPointsOf(wider).find((name) => ![...meant, ...closedOn(route)].includes(name));
    // A route that is only on a private entry point may well be open there on purpose.
    if (!further || !(isOnPublicEntryPoint(wider) || (isGuarded(route) && sharesEntryPoint(route, wider)))) continue;
    const how = isGuarded(route) ? ` without its ${route.guards[0].name}` : '';
    return [
      wider,
      `${describeRoute(route)} is not on the entry point ${further}, where ${describeRoute(wider)} serves it${how}`,
      isGuarded(route)
        ? 'give the guarded route that entry point too'
        : 'make it a ConfigurableIngress with a plain path and a guard, or list that entry point if it may be served there',
    ];
  }
  return undefined;
}

/** Traefik reads Ingresses and HTTPRoutes apart, and serves those that it has read first. */
function ofAnotherProvider(objects: ObjectIndex, route: Route): [Route, string, string] | undefined {
  const { kind } = route.resource;
  if (kind === 'IngressRoute' || !isGuarded(route) || route.middlewares.length === 0) return undefined;
  const otherKind = kind === 'Ingress' ? 'HTTPRoute' : 'Ingress';
  const open = coversOf(objects, route).find(
    (other) => other.resource.kind === otherKind && other.guards.length === 0 && isReadByTraefik(objects, other),
  );
  if (!open) return undefined;
  const cause =
    `a Traefik that has just started may have read ${describeRoute(open)} and not yet ${describeRoute(route)}, ` +
    `and then serves that without its ${route.guards[0].name}`;
  return [open, cause, 'make both Ingresses, or both HTTPRoutes'];
}

/** An open route that gets this object's requests for the same Service when Traefik drops it. Ours have deny routes. */
export function fallbackOf(objects: ObjectIndex, resource: Resource): Route | undefined {
  if (annotationOf(resource.body, PRIORITY_FOR)) return undefined;
  return (objects.view(routesByResource).get(resource) ?? [])
    .filter(({ guards }) => guards.length > 0)
    .flatMap((route) => coversOf(objects, route).filter((other) => sharesEntryPoint(route, other)))
    .find(({ guards }) => guards.length === 0);
}

/** With the other route that each finding is about. */
export function openNeighbours(objects: ObjectIndex): { finding: Finding; routes: Route[] }[] {
  const found = new Map<Resource, { finding: Finding; routes: Route[] }>();
  for (const route of objects.view(neighbouringRoutes)) {
    // A copy has the faults of its original.
    if (originalOf(route.resource.body)) continue;
    const [open, cause, fix] = onFurtherEntryPoint(objects, route) ?? ofAnotherProvider(objects, route) ?? [];
    const blamed = open && [route, open].find(({ resource }) => !resource.external)?.resource;
    if (blamed) found.set(blamed, { finding: errorAt(blamed, 'guard-undone', cause!, fix!), routes: [route, open] });
  }
  return [...found.values()];
}

export const openNeighbour: Check = ({ objects }) => openNeighbours(objects).map(({ finding }) => finding);
