import { appendTo } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { ObjectIndex } from '../manifest/object-index';
import { Resource } from '../manifest/resource';
import { CERT_MANAGER } from './certificates';
import { slowBecause } from './ends';
import { covers, holders, whoCan, WRITE_VERBS } from './rbac';
import { Workload } from './workloads';

/** A custom resource, and the long-running workloads whose RBAC writes its kind by name. */
export interface Operated {
  readonly resource: Resource;
  readonly operators: readonly Workload[];
  /** Those of them that write its status. */
  readonly reporters: readonly Workload[];
}

export function operated(objects: ObjectIndex): Operated[] {
  return objects.kinds.flatMap((resources): Operated[] => {
    const { group, kind } = resources[0];
    if (isBuiltInGroup(group)) return [];
    const plural = objects.pluralOf(group, kind);
    const onStatus = whoCan(objects, WRITE_VERBS, group, `${plural}/status`);
    const granted = [...onStatus, ...whoCan(objects, WRITE_VERBS, group, plural)];
    return granted.length === 0
      ? []
      : resources.map((resource) => {
          const [operators, reporters] = [granted, onStatus].map((some) =>
            holders(
              some.filter((may) => covers(may, resource)),
              'service',
            ),
          );
          return { resource, operators, reporters };
        });
  });
}

/** The custom resources that tell these operators what to set up. */
export function configurationOf(objects: ObjectIndex, providers: readonly Workload[]): Resource[] {
  return objects
    .view(operated)
    .filter(
      ({ resource, operators, reporters }) =>
        resource.group !== CERT_MANAGER &&
        !slowBecause(objects, resource) &&
        (reporters.length > 0 ? reporters : operators).some((operator) => providers.includes(operator)),
    )
    .map(({ resource }) => resource);
}

/** Custom resources by namespace and by the name that what they make probably has, or starts with. */
function customMakers(objects: ObjectIndex): Map<string, Resource[]> {
  const makers = new Map<string, Resource[]>();
  for (const resource of objects.own) {
    if (isBuiltInGroup(resource.group) || resource.group === CERT_MANAGER || slowBecause(objects, resource)) continue;
    const { spec } = resource.body;
    const target: unknown =
      resource.kind.includes('Secret') && (spec?.target?.name ?? spec?.destination?.name ?? spec?.secretName);
    appendTo(makers, `${resource.namespace}/${typeof target === 'string' ? target : resource.name}`, resource);
  }
  return makers;
}

/** The custom resources that stand for a Secret, ConfigMap or Service that is not in the input: named for it, or for the longest start of its name. */
export function customResourcesBehind(objects: ObjectIndex, namespace: string, missing: string): readonly Resource[] {
  const makers = objects.view(customMakers);
  for (let name = missing; name && makers.size > 0; name = name.slice(0, Math.max(0, name.lastIndexOf('-')))) {
    const found = makers.get(`${namespace}/${name}`) ?? (name === missing ? makers.get(`/${name}`) : undefined);
    if (found) return found;
  }
  return [];
}
