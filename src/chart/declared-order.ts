import { IConstruct } from 'constructs';
import { appendTo } from '../manifest/json';
import { ObjectIndex } from '../model/object-index';
import { isKind, Resource } from '../manifest/resource';
import { Dependency, dependencyEdges, Group } from '../plan/dependencies';
import { Edge } from '../plan/edge';
import { isFoundation } from '../model/ends';
import { ChartContents, chartOf, isWithin, SourcedDependency } from './app-tree';
import { objectOf } from './collect';
import { declarationsOn } from './declarations';

/** The innermost pin over a construct, and the construct that has it. */
export function pinOver(construct: IConstruct | undefined): { pin: number; scope: IConstruct } | undefined {
  for (let scope = construct; scope; scope = scope.node.scope) {
    const pin = declarationsOn(scope)?.pin;
    if (pin !== undefined) return { pin, scope };
  }
  return undefined;
}

/** Namespaces, CRDs and classes follow only a pin of their own. */
export function pinOf(resource: Resource): number | undefined {
  const object = objectOf(resource);
  const found = pinOver(object);
  if (!found) return undefined;
  const { pin, scope } = found;
  return !isFoundation(resource) || scope === object || scope.node.defaultChild === object ? pin : undefined;
}

/**
 * Whenever cdk8s synthesises a chart of its own, it adds a dependency per pair of objects across the whole app. Those
 * say nothing new.
 */
function withoutImplied(dependencies: readonly SourcedDependency[]): SourcedDependency[] {
  const targets = new Map<IConstruct, Set<IConstruct>>();
  for (const { source, target, reason } of dependencies)
    if (!reason) targets.set(source, (targets.get(source) ?? new Set()).add(target));
  return dependencies.filter(
    ({ source, target, reason }) =>
      reason ||
      !source.node.scopes.some(
        (outer) =>
          targets.has(outer) &&
          target.node.scopes.some((wider) => (outer !== source || wider !== target) && targets.get(outer)!.has(wider)),
      ),
  );
}

/** cdk8s-plus makes a StatefulSet depend on its Service, but no pod needs the address of a load balancer. */
function isLoadBalancerOf(set: Resource, service: Resource): boolean {
  const isOwn = isKind(set, 'apps', 'StatefulSet') && set.body.spec?.serviceName === service.name;
  return isOwn && isKind(service, '', 'Service') && service.body.spec?.type === 'LoadBalancer';
}

/** The edges of `addDependency` and `waitFor` within one chart. */
export function declaredEdges(
  { chart, dependencies }: ChartContents,
  objects: ObjectIndex,
  own: readonly Resource[],
): Edge[] {
  const local = withoutImplied(
    dependencies.filter(({ source, target }) => source !== target && chartOf(target) === chart),
  );
  if (local.length === 0) return [];

  const named = new Set(local.flatMap(({ source, target }) => [source, target]));
  const members = new Map<IConstruct, Resource[]>();
  for (const resource of own) {
    for (let scope: IConstruct | undefined = objectOf(resource); scope; scope = scope.node.scope)
      if (named.has(scope)) appendTo(members, scope, resource);
  }

  const groupOf = (construct: IConstruct, other: IConstruct, waits: boolean): Group => {
    let group = { key: construct.node.path, members: members.get(construct) ?? [] };
    if (isWithin(other, construct)) {
      const excluded = new Set(members.get(other));
      group = {
        key: `${group.key} without ${other.node.path}`,
        members: group.members.filter((member) => !excluded.has(member)),
      };
    }
    // A group's Namespaces, CRDs and classes still come first, since other groups may need them too.
    const movable = waits ? group.members.filter((member) => !isFoundation(member)) : [];
    return movable.length > 0 ? { key: group.key, members: movable } : group;
  };

  const isOwnLoadBalancer = ({ source, target, reason }: SourcedDependency): boolean => {
    const [[set], services] = [members.get(source) ?? [], members.get(target) ?? []];
    return !reason && services.length === 1 && set !== undefined && isLoadBalancerOf(set, services[0]);
  };

  return dependencyEdges(
    objects,
    local
      .filter((each) => !isOwnLoadBalancer(each))
      .map(({ source, target, strength, reason }): Dependency => ({
        before: groupOf(target, source, false),
        after: groupOf(source, target, true),
        strength,
        reason: reason ?? `${source.node.path} depends on ${target.node.path}`,
      })),
  );
}
