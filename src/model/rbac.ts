import { appendTo, getOrInsert, list, memoize, Untyped } from '../manifest/json';
import { labelsOf, namespaceOrDefault, Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { ObjectIndex } from './object-index';
import { allReferences } from './references';
import { RBAC } from './references/others';
import { Reference } from './references/reference';
import { targetOf } from './resolve';
import { matchesSelector } from './selectors';
import { Life, serviceAccountOf, Workload, workloads } from './workloads';

export const WRITE_VERBS = ['create', 'update', 'patch', 'delete'];

/** A binding, and the roles in the input that it grants. */
export interface Grant {
  readonly binding: Resource;
  readonly roleName?: string;
  readonly roles: readonly Resource[];
}

/** What the rules of one account allow on one resource with the same verbs. */
interface Right {
  readonly verbs: readonly string[];
  /** Empty when it covers every object. */
  readonly names: string[];
  /** Where it holds, as `namespace/name`. Either half is empty for all. */
  readonly reach: Set<string>;
}

/** A workload's right to a resource, as a role spells it: `*` is a resource like any other. */
export interface Permission extends Right {
  readonly workload: Workload;
}

export function bindings(objects: ObjectIndex): Resource[] {
  return [...objects.ofKind(RBAC, 'RoleBinding'), ...objects.ofKind(RBAC, 'ClusterRoleBinding')].filter((binding) =>
    isApplied(objects, binding),
  );
}

/** The role, and those that it takes in by their labels. */
export function withAggregated(objects: ObjectIndex, role: Resource): Resource[] {
  const selectors = list(role.body.aggregationRule?.clusterRoleSelectors);
  if (selectors.length === 0) return [role];
  return [
    role,
    ...objects
      .ofKind(RBAC, 'ClusterRole')
      .filter((part) => selectors.some((selector) => matchesSelector(selector, labelsOf(part.body)))),
  ];
}

/** A ServiceAccount, whether or not the input has it, with what it is granted and who runs as it. */
export interface Account {
  readonly key: string;
  readonly grants: Grant[];
  readonly workloads: Workload[];
}

/** The accounts that are both bound and used. */
export function accounts(objects: ObjectIndex): Account[] {
  const byKey = new Map<string, Account>();
  const rolesIn = memoize((role: Resource) => withAggregated(objects, role));
  const add = (key: string, grant: Grant): unknown =>
    getOrInsert(byKey, key, () => ({ key, grants: [], workloads: [] })).grants.push(grant);
  const keyOf = (namespace: string, name: string): string => {
    const declared = targetOf(objects, { group: '', kind: 'ServiceAccount', namespace, name });
    return `${namespaceOrDefault(declared?.namespace ?? namespace)}/${name}`;
  };
  const roles = new Map<Resource, Reference>();
  allReferences(objects, 'role').forEach((each) => roles.set(each.from, each));
  let grant: Grant | undefined;
  allReferences(objects, 'subject').forEach(({ from: binding, kind, namespace, name }) => {
    if (kind !== 'ServiceAccount' || !isApplied(objects, binding)) return;
    const named = roles.get(binding);
    const role = named && targetOf(objects, named);
    if (grant?.binding !== binding) grant = { binding, roleName: named?.name, roles: role ? rolesIn(role) : [] };
    add(keyOf(namespace, name), grant);
  });
  for (const workload of byKey.size > 0 ? objects.view(workloads) : [])
    byKey.get(keyOf(workload.resource.namespace, serviceAccountOf(workload)))?.workloads.push(workload);
  return [...byKey.values()].filter((account) => account.workloads.length > 0);
}

function grantsByWorkload(objects: ObjectIndex): Map<Workload, Grant[]> {
  return new Map(objects.view(accounts).flatMap(({ grants, workloads: users }) => users.map((user) => [user, grants])));
}

export function grantsOf(objects: ObjectIndex, workload: Workload): readonly Grant[] {
  return objects.view(grantsByWorkload).get(workload) ?? [];
}

const EVERYTHING = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];

function rulesOf({ roleName, roles }: Grant): readonly Untyped[] {
  if (roles.length === 1) return list(roles[0].body.rules);
  return roles.length === 0 && roleName === 'cluster-admin'
    ? EVERYTHING
    : roles.flatMap(({ body }) => list(body.rules));
}

type Rights = Map<string, Right & { resource: string }>;

function addRule(rights: Rights, { namespace }: Resource, rule: Untyped): void {
  const groups = list(rule?.apiGroups);
  const resources = list(rule?.resources);
  const verbs = list(rule?.verbs);
  const names = list(rule?.resourceNames);
  for (let group = 0; group < groups.length; group++) {
    for (let each = 0; each < resources.length; each++) {
      const resource = `${groups[group]}/${resources[each]}`;
      const key = `${resource} ${verbs} ${names.length > 0}`;
      let right = rights.get(key);
      if (!right) rights.set(key, (right = { resource, verbs, names: [], reach: new Set() }));
      if (names.length === 0) right.reach.add(`${namespace}/`);
      for (let name = 0; name < names.length; name++) {
        right.names.push(names[name]);
        right.reach.add(`${namespace}/${names[name]}`);
      }
    }
  }
}

/** Rules that differ only in where they hold are merged, so that many workloads on one account cost no product. */
function rightsOf({ grants }: Account): Rights {
  const rights: Rights = new Map();
  grants.forEach((grant) => rulesOf(grant).forEach((rule) => addRule(rights, grant.binding, rule)));
  return rights;
}

/** Keyed by `group/resource`, where the resource may have a subresource. */
export function permissions(objects: ObjectIndex): Map<string, Permission[]> {
  const byResource = new Map<string, Permission[]>();
  objects
    .view(accounts)
    .forEach((account) =>
      rightsOf(account).forEach(({ resource, verbs, names, reach }) =>
        account.workloads.forEach((workload) => appendTo(byResource, resource, { workload, verbs, names, reach })),
      ),
    );
  return byResource;
}

/** The permissions that name this resource, with any of these verbs if some are given. */
export function whoCan(objects: ObjectIndex, verbs: readonly string[], group: string, resource: string): Permission[] {
  const named = objects.view(permissions).get(`${group}/${resource}`) ?? [];
  return named.filter(
    (permission) => verbs.length === 0 || permission.verbs.some((verb) => verb === '*' || verbs.includes(verb)),
  );
}

/** As `whoCan`, with the permissions that cover the resource through `*`. */
export function whoCanAtAll(objects: ObjectIndex, verbs: string[], group: string, resource: string): Permission[] {
  return [group, '*'].flatMap((inGroup) => [resource, '*'].flatMap((name) => whoCan(objects, verbs, inGroup, name)));
}

/** The entries of a permission's `reach` of which any covers this object. */
export function placesOf({ namespace, name }: Pick<Resource, 'namespace' | 'name'>): string[] {
  return ['/', `/${name}`, ...(namespace ? [`${namespace}/`, `${namespace}/${name}`] : [])];
}

export function covers({ reach }: Permission, object: Pick<Resource, 'namespace' | 'name'>): boolean {
  return placesOf(object).some((place) => reach.has(place));
}

/** Each holder once, optionally only those of one kind of life. */
export function holders(granted: readonly Permission[], life?: Life): Workload[] {
  return [...new Set(granted.map(({ workload }) => workload))].filter((workload) => !life || workload.life === life);
}

function lives(objects: ObjectIndex): Set<Life> {
  const found = new Set<Life>();
  objects.view(workloads).forEach(({ life }) => found.add(life));
  return found;
}

/** The workloads of one kind of life that are given a right. With none of that kind, no role is read. */
export function workloadsThatCan(
  objects: ObjectIndex,
  life: Life,
  verbs: string[],
  group: string,
  resource: string,
): Workload[] {
  return objects.view(lives).has(life) ? holders(whoCan(objects, verbs, group, resource), life) : [];
}

/** The workloads that are given the right to create Secrets, and not just every right. */
export function secretCreators(objects: ObjectIndex, life: Life): Workload[] {
  return workloadsThatCan(objects, life, ['create'], '', 'secrets');
}
