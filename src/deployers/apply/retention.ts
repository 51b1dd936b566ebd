import { Resource } from '../../manifest/resource';

/** The kinds whose deletion takes data with it. */
export type ProtectedKind = 'claims' | 'crds' | 'namespaces';

export const PROTECTED_KINDS: readonly ProtectedKind[] = ['claims', 'crds', 'namespaces'];

const KINDS = new Map<string, ProtectedKind>([
  ['/PersistentVolumeClaim', 'claims'],
  ['/PersistentVolume', 'claims'],
  ['/Namespace', 'namespaces'],
  ['project.openshift.io/Project', 'namespaces'],
  ['apiextensions.k8s.io/CustomResourceDefinition', 'crds'],
]);

export function protectedKindOf({ group, kind }: Pick<Resource, 'group' | 'kind'>): ProtectedKind | undefined {
  return KINDS.get(`${group}/${kind}`);
}
