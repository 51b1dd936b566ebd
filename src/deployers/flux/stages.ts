// The order within one Kustomization. See ApplyAllStaged and sort.go in fluxcd/pkg's ssa.
import { compareText } from '../../manifest/json';
import { isCrd, isKind, isNamespace, Resource } from '../../manifest/resource';

/** Whether Flux applies it, and waits for it, before it even dry-runs the rest. */
export function isStaged(resource: Resource): boolean {
  const isClusterRole = isKind(resource, 'rbac.authorization.k8s.io', 'ClusterRole');
  return isCrd(resource) || isNamespace(resource) || isClusterRole || resource.kind.endsWith('Class');
}

/** For kinds that have no rank of their own, such as routes and their policies. Flux stops at the first that fails. */
export function isSentBefore(a: Resource, b: Resource): boolean {
  const fields = ['group', 'kind', 'namespace', 'name'] as const;
  return fields.reduce((order, field) => order || compareText(a[field], b[field]), 0) < 0;
}
