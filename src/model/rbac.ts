import { phaseOf } from './hooks';
import { appendTo, list, record, text, Untyped } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { labelsOf, Resource } from '../manifest/resource';
import { matchesSelector } from './selectors';
import { Workload, workloads } from './workloads';

const RBAC = 'rbac.authorization.k8s.io';
export const WRITE_VERBS = ['create', 'update', 'patch', 'delete'];

/** A binding, and the roles in the input that it grants. */
export interface Grant {
  readonly binding: Resource;
  readonly roles: readonly Resource[];
}

/** A workload's right to one resource that a role names outright, not through `*`. */
export interface Permission {
  readonly workload: Workload;
  readonly verbs: readonly string[];
  /** Empty when it covers every object. */
  readonly names: readonly string[];
  /** Empty when it holds in every namespace. */
  readonly namespace: string;
}

export function serviceAccountOf({ pod }: Workload): string {
  return text(pod.serviceAccountName) || text(pod.serviceAccount) || 'default';
}

export function roleOf(objects: ObjectIndex, binding: Resource): Resource | undefined {
  const { kind, name } = record(binding.body.roleRef);
  return objects.find(RBAC, text(kind), kind === 'Role' ? binding.namespace : '', name);
}

export function bindings(objects: ObjectIndex): Resource[] {
  return [...objects.ofKind(RBAC, 'RoleBinding'), ...objects.ofKind(RBAC, 'ClusterRoleBinding')].filter(({ body }) =>
    phaseOf(body),
  );
}

function withAggregated(objects: ObjectIndex, role: Resource): Resource[] {
  const selectors = list(role.body.aggregationRule?.clusterRoleSelectors);
  if (selectors.length === 0) return [role];
  return [
    role,
    ...objects
      .ofKind(RBAC, 'ClusterRole')
      .filter((part) => selectors.some((selector) => matchesSelector(selector, labelsOf(part.body)))),
  ];
}

function grantsByAccount(objects: ObjectIndex): Map<string, Grant[]> {
  const byAccount = new Map<string, Grant[]>();
  for (const binding of bindings(objects)) {
    const role = roleOf(objects, binding);
    const grant = { binding, roles: role ? withAggregated(objects, role) : [] };
    for (const subject of list(binding.body.subjects)) {
      if (subject?.kind !== 'ServiceAccount') continue;
      const namespace = text(subject.namespace) || binding.namespace;
      appendTo(byAccount, `${namespace}/${subject.name}`, grant);
      // An install written with no namespace still has to name one in its cluster-wide bindings.
      if (namespace && objects.find('', 'ServiceAccount', namespace, subject.name)?.namespace === '')
        appendTo(byAccount, `/${subject.name}`, grant);
    }
  }
  return byAccount;
}

export function grantsOf(objects: ObjectIndex, workload: Workload): readonly Grant[] {
  const byAccount = objects.view(grantsByAccount);
  return (byAccount.size > 0 && byAccount.get(`${workload.resource.namespace}/${serviceAccountOf(workload)}`)) || [];
}

/** Keyed by `group/resource`, where the resource may have a subresource. */
export function permissions(objects: ObjectIndex): Map<string, Permission[]> {
  const byResource = new Map<string, Permission[]>();
  for (const workload of objects.view(workloads)) {
    for (const { binding, roles } of grantsOf(objects, workload)) {
      for (const rule of roles.flatMap((role): readonly Untyped[] => list(role.body.rules)).map(record)) {
        const permission = {
          workload,
          verbs: list(rule.verbs),
          names: list(rule.resourceNames),
          namespace: binding.namespace,
        };
        for (const group of list(rule.apiGroups)) {
          for (const resource of list(rule.resources)) appendTo(byResource, `${group}/${resource}`, permission);
        }
      }
    }
  }
  return byResource;
}

/** The permissions that name this resource, with any of these verbs if some are given. */
export function whoCan(objects: ObjectIndex, verbs: readonly string[], group: string, resource: string): Permission[] {
  const named = objects.view(permissions).get(`${group}/${resource}`) ?? [];
  return named.filter(
    (permission) => verbs.length === 0 || permission.verbs.some((verb) => verb === '*' || verbs.includes(verb)),
  );
}

export function covers(permission: Permission, { namespace, name }: Pick<Resource, 'namespace' | 'name'>): boolean {
  return (
    (!permission.namespace || permission.namespace === namespace) &&
    (permission.names.length === 0 || permission.names.includes(name))
  );
}

/** Each holder once, optionally only those of one kind of life. */
export function holders(granted: readonly Permission[], life?: Workload['life']): Workload[] {
  return [...new Set(granted.map(({ workload }) => workload))].filter((workload) => !life || workload.life === life);
}
