import { appendTo } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { namesUsedBy, Workload } from '../workloads';

/** For each resource, the operators that hold its name in an argument or a variable, and so may read it as they start. */
export function operatorsNaming(operators: readonly Workload[]): (resource: Resource) => Resource[] {
  const byName = new Map<string, Resource[]>();
  for (const operator of operators) {
    const { resource } = operator;
    for (const word of new Set(namesUsedBy(operator))) {
      appendTo(byName, `${resource.namespace}/${word}`, resource);
      if (resource.namespace) appendTo(byName, `/${word}`, resource);
    }
  }
  return ({ namespace, name }) => byName.get(`${namespace}/${name}`) ?? [];
}
