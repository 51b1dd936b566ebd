// What must not serve before its guard is there. In one line of waves these go together or in this order anyway.
import { appendTo, groupBy } from '../manifest/json';
import { isKind, Resource } from '../manifest/resource';
import { ObjectIndex } from '../model/object-index';
import { allReferences } from '../model/references';
import { targetOf } from '../model/resolve';
import { originalOf } from '../model/routes/claims';
import { isAtOrBelow, isPlainHost, Place, placesIn, wildcardOf } from '../model/routes/route-order';
import { routesOf } from '../model/routes/routes';
import { matchesSelector } from '../model/selectors';
import { Workload, workloads } from '../model/workloads';

export interface Guarding {
  readonly guard: Resource;
  readonly after: Resource;
  readonly reason: string;
}

type Counts = (resource: Resource) => unknown;

/** The kinds that keep requests from pods, each with the field that selects those. Calico's is not a label selector. */
const POD_POLICIES: readonly (readonly [group: string, kind: string, selector?: string])[] = [
  ['networking.k8s.io', 'NetworkPolicy', 'podSelector'],
  ['cilium.io', 'CiliumNetworkPolicy', 'endpointSelector'],
  ['cilium.io', 'CiliumClusterwideNetworkPolicy', 'endpointSelector'],
  ['security.istio.io', 'AuthorizationPolicy', 'selector'],
  ['security.istio.io', 'PeerAuthentication', 'selector'],
  ['projectcalico.org', 'NetworkPolicy'],
  ['projectcalico.org', 'GlobalNetworkPolicy'],
];

/** Whether it is a policy that may keep requests from the workload's pods. */
export function guardsPodsOf(policy: Resource, { resource, podLabels }: Workload): boolean {
  const known = POD_POLICIES.find(([group, kind]) => isKind(policy, group, kind));
  const isInReach = policy.clusterScoped || policy.namespace === resource.namespace;
  return known !== undefined && isInReach && matchesSelector(known[2] && policy.body.spec?.[known[2]], podLabels);
}

export function policiesOfPods(objects: ObjectIndex, counts: Counts): Guarding[] {
  const counted = objects.view(workloads).filter(({ resource }) => counts(resource));
  const byNamespace = groupBy(counted, ({ resource }) => resource.namespace);
  const policies = POD_POLICIES.flatMap(([group, kind]) => objects.ofKind(group, kind)).filter(counts);
  return policies.flatMap((guard) =>
    (guard.clusterScoped ? counted : (byNamespace.get(guard.namespace) ?? []))
      .filter((workload) => guardsPodsOf(guard, workload))
      .map(({ resource: after }) => ({ guard, after, reason: 'its pods must not serve without that policy' })),
  );
}

/** While a guarded route is missing, a wider one takes its requests. */
export function guardedRoutesOfWider(objects: ObjectIndex, counts: Counts): Guarding[] {
  const routes = objects.view(routesOf).filter(({ resource }) => counts(resource));
  const guarded = new Map<string, { place: Place; guard: Resource }[]>();
  for (const route of routes.filter(({ guards }) => guards.length > 0)) {
    for (const place of placesIn(route))
      for (const host of new Set([place.host, ...(isPlainHost(place.host) ? [wildcardOf(place.host)] : []), '']))
        appendTo(guarded, host, { place, guard: route.resource });
  }
  return (guarded.size > 0 ? routes : []).flatMap((route) => {
    const after = route.resource;
    const below = placesIn(route).flatMap((outer) =>
      (guarded.get(outer.host) ?? []).filter(({ place, guard }) => guard !== after && isAtOrBelow(place, outer)),
    );
    return below.map(({ guard }) => ({ guard, after, reason: 'it would take the requests that are guarded there' }));
  });
}

/** A route is closed while its Middleware is missing, but would serve with the former version of one. */
export function settingsOfRoutes(objects: ObjectIndex, counts: Counts): Guarding[] {
  return allReferences(objects, 'route-setting').flatMap((reference) => {
    const [guard, after] = [targetOf(objects, reference), reference.from];
    const reason = 'it must not serve with the former version of that';
    return guard && counts(guard) && counts(after) ? { guard, after, reason } : [];
  });
}

/** A route's deny routes, copies and stand-ins are part of its guard. */
export function derivedOfRoutes(objects: ObjectIndex, counts: Counts): Guarding[] {
  const counted = objects.all.filter(counts);
  const routes = groupBy(
    counted.filter(({ kind }) => kind === 'Ingress' || kind === 'HTTPRoute'),
    ({ namespace, name }) => `${namespace}/${name}`,
  );
  return counted.flatMap((guard) => {
    const name = originalOf(guard.body);
    const originals = (name && routes.get(`${guard.namespace}/${name}`)) || [];
    return originals.map((after) => ({ guard, after, reason: 'that is part of its guard' }));
  });
}
