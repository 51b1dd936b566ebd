import { appendTo, list, record, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { bindings, withAggregated } from '../../model/rbac';
import { references } from '../../model/references';
import { targetBy } from '../../model/resolve';
import { firstOf } from '../wording';

/** Kubernetes' own roles, each of which holds the rights of those before it. */
const STOCK_ROLES = ['view', 'edit', 'admin', 'cluster-admin'];
/** Stands in for the verb where a role that the input lacks counts as one right. */
const WHOLE_ROLE = 'all rights of';

/** Verb, group, resource and name, one to a line. */
export type Right = string;

function wholeRole(kind: string, name: string): Right {
  return `${WHOLE_ROLE}\n\n${kind}/${name}\n`;
}

function rightsInRule({ apiGroups, resources, resourceNames, nonResourceURLs, verbs }: Untyped): Right[] {
  const names = list(resourceNames).length > 0 ? list(resourceNames) : [''];
  const kinds = list(apiGroups).flatMap((group) => list(resources).map((resource) => `${group}\n${resource}`));
  const objects = kinds.flatMap((kind) => names.map((name) => `${kind}\n${name}`));
  const targets = [...objects, ...list(nonResourceURLs).map((url) => `\n${url}\n`)];
  return targets.flatMap((target) => list(verbs).map((verb) => `${verb}\n${target}`));
}

export function isHeld(right: Right, held: ReadonlySet<Right>): boolean {
  if (held.size === 0) return false;
  if ([right, '*\n*\n*\n', wholeRole('ClusterRole', 'cluster-admin')].some((one) => held.has(one))) return true;
  const [verb, group, resource, name] = right.split('\n');
  if (verb === WHOLE_ROLE) {
    const stock = STOCK_ROLES.map((role) => wholeRole('ClusterRole', role));
    return stock.includes(right) && stock.slice(stock.indexOf(right)).some((wider) => held.has(wider));
  }
  const resources = [resource, '*', resource.replace(/^[^/]+\//, '*/')];
  const targets = resources.flatMap((one) => [`${one}\n${name}`, `${one}\n`]);
  const prefixes = [verb, '*'].flatMap((one) => [`${one}\n${group}\n`, `${one}\n*\n`]);
  return prefixes.some((prefix) => targets.some((target) => held.has(prefix + target)));
}

const PERILOUS_VERB = /^(all rights of|\*|escalate|bind|impersonate)\n/;
const PERILOUS_RESOURCE = /\n(\*|secrets|pods\/exec|nodes\/proxy|serviceaccounts\/token)\n[^\n]*$/;

/** Such as `get/list secrets and create pods/exec`, with the most perilous first. */
export function describeRights(rights: ReadonlySet<Right>): string {
  const peril = (right: Right): number => Number(PERILOUS_VERB.test(right)) + Number(PERILOUS_RESOURCE.test(right));
  const verbs = new Map<string, string[]>();
  for (const right of [...rights].sort((a, b) => peril(b) - peril(a))) {
    const [verb, group, resource, name] = right.split('\n');
    appendTo(verbs, `${resource}${group && `.${group}`}${name && ` named ${name}`}`, verb);
  }
  return firstOf([...verbs].map(([target, all]) => `${all.join('/')} ${target}`));
}

export function subjectsOf(objects: ObjectIndex, binding: Resource): string[] {
  return references(objects, binding, 'subject').map(({ kind, namespace, name }) =>
    labelOf({ kind, name, namespace: kind === 'ServiceAccount' ? namespace : '' }),
  );
}

export const rightsOfRole = keyedView((objects, role: Resource): ReadonlySet<Right> => {
  // The rules that an aggregated role has of its own are overwritten.
  const [, ...taken] = withAggregated(objects, role);
  const parts = list(role.body.aggregationRule?.clusterRoleSelectors).length > 0 ? taken : [role];
  return new Set(parts.flatMap(({ body }) => list(body.rules).map(record).flatMap(rightsInRule)));
});

export function rightsOfBinding(objects: ObjectIndex, binding: Resource): ReadonlySet<Right> {
  const role = targetBy(objects, binding, 'role');
  const [{ kind, name } = { kind: '', name: '' }] = references(objects, binding, 'role');
  return role ? rightsOfRole(objects, role) : new Set([wholeRole(kind, name)]);
}

function bindingsBySubject(objects: ObjectIndex): Map<string, Resource[]> {
  const bySubject = new Map<string, Resource[]>();
  for (const binding of bindings(objects)) {
    const scope = binding.clusterScoped ? '*' : binding.namespace;
    for (const subject of subjectsOf(objects, binding)) appendTo(bySubject, `${scope} ${subject}`, binding);
  }
  return bySubject;
}

/** By `scope subject`, where the scope is a namespace, or `*` for what holds in all. */
export const rightsOfSubject = keyedView((objects, key: string): ReadonlySet<Right> => {
  const bound = objects.view(bindingsBySubject).get(key);
  const granted = [...new Set(bound?.map((binding) => rightsOfBinding(objects, binding)))];
  return granted.length === 1 ? granted[0] : new Set(granted.flatMap((rights) => [...rights]));
});
