import { appendTo, getOrInsert } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { CERT_MANAGER } from './ecosystems/cert-manager';
import { slowBecause } from './ends';
import { customKinds, knowledge } from './knowledge';
import { ObjectIndex } from './object-index';
import { isWellKnown } from './provided-kinds';
import { holders, Permission, permissions, placesOf, whoCan, whoCanAtAll, WRITE_VERBS } from './rbac';
import { Workload } from './workloads';

/** Custom resources of one kind, and the long-running workloads that act on them all. */
export interface Operated {
  readonly key: string;
  readonly resources: readonly Resource[];
  readonly operators: readonly Workload[];
  /** Whether the operators are known by their right to write the status, and not just the object. */
  readonly reports: boolean;
}

export function crdCreators(objects: ObjectIndex): Set<Workload> {
  const granted = whoCanAtAll(objects, ['create'], 'apiextensions.k8s.io', 'customresourcedefinitions');
  return new Set(holders(granted.filter(({ reach }) => reach.has('/'))));
}

/** For each API group, the workloads that write the status of any of its kinds. */
function reportersByGroup(objects: ObjectIndex): Map<string, Set<Workload>> {
  const byGroup = new Map<string, Set<Workload>>();
  for (const key of objects.view(permissions).keys()) {
    const [group, plural, subresource] = key.split('/');
    if (subresource !== 'status') continue;
    const reporters = getOrInsert(byGroup, group, () => new Set());
    for (const { workload } of whoCan(objects, WRITE_VERBS, group, `${plural}/status`)) reporters.add(workload);
  }
  return byGroup;
}

/** The permissions that mark the operators of a kind: the best evidence that any workload offers. */
function operatorRights(objects: ObjectIndex, group: string, kind: string): { rights: Permission[]; reports: boolean } {
  const writing = (resource: string): Permission[] =>
    whoCan(objects, WRITE_VERBS, group, resource).filter(({ workload }) => workload.life === 'service');
  const plural = objects.pluralOf(group, kind);
  const onStatus = [...writing(`${plural}/status`), ...writing('*/status')];
  if (onStatus.length > 0) return { rights: onStatus, reports: true };

  // Many programs make a Certificate or a ServiceMonitor for themselves, and leave it to another to act on.
  const hasCrd = objects.definitionOf(group, kind) !== undefined;
  const wellKnown = isWellKnown(objects.view(knowledge), group, kind);
  const isForeign = !hasCrd || wellKnown;
  const reporters = objects.view(reportersByGroup).get(group);
  const makers = new Set(holders(whoCan(objects, ['create'], group, plural)));
  const isClient = (workload: Workload): boolean => isForeign && makers.has(workload) && !reporters?.has(workload);
  const named = writing(plural).filter(({ workload }) => !isClient(workload));
  const wildcard = writing('*').filter(
    ({ workload }) => hasCrd || (!wellKnown && objects.view(crdCreators).has(workload)),
  );
  return { rights: [...named, ...wildcard], reports: false };
}

/** A resource appears once for each scope in which it has operators: the cluster, its namespace, its name. */
export function operated(objects: ObjectIndex): Operated[] {
  if (objects.view(customKinds).length === 0 || objects.view(permissions).size === 0) return [];
  return objects.view(customKinds).flatMap((resources): Operated[] => {
    const { group, kind } = resources[0];
    const { rights, reports } = operatorRights(objects, group, kind);
    const [byPlace, covered] = [new Map<string, Permission[]>(), new Map<string, Resource[]>()];
    for (const right of rights) for (const place of right.reach) appendTo(byPlace, place, right);
    // A chart may give its operator a namespace and its resource none, which then lands in the same one.
    const onlyPlace = byPlace.size === 1 ? [...byPlace.keys()].filter((place) => place.endsWith('/')) : [];
    for (const resource of rights.length > 0 ? resources : []) {
      const isUnplaced = !resource.namespace && !resource.clusterScoped && onlyPlace.length > 0;
      for (const place of isUnplaced ? onlyPlace : placesOf(resource))
        if (byPlace.has(place)) appendTo(covered, place, resource);
    }
    return [...covered].map(([place, inPlace]) => ({
      key: `${group}/${kind}/${place}`,
      resources: inPlace,
      operators: holders(byPlace.get(place)!),
      reports,
    }));
  });
}

/** The custom resources that tell these operators what to set up. */
export function configurationOf(objects: ObjectIndex, providers: readonly Workload[]): Resource[] {
  const isProvider = new Set(providers);
  return objects
    .view(operated)
    .filter(({ operators }) => operators.some((operator) => isProvider.has(operator)))
    .flatMap(({ resources }) => resources)
    .filter((resource) => resource.group !== CERT_MANAGER && !slowBecause(objects, resource));
}
