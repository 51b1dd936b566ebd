import { Resource } from '../../manifest/resource';

/** The kinds whose deletion takes data with it. Which custom resources do, only their facts can say. */
export type ProtectedKind = 'claims' | 'crds' | 'namespaces' | 'custom-resources';

export const PROTECTED_KINDS: readonly ProtectedKind[] = ['claims', 'crds', 'namespaces', 'custom-resources'];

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

/** A namespace or a CRD, whose deletion deletes other objects. */
export function isContainer(resource: Pick<Resource, 'group' | 'kind'>): boolean {
  const kind = protectedKindOf(resource);
  return kind === 'namespaces' || kind === 'crds';
}

export function flagFor(kind: ProtectedKind): string {
  return `--delete-${kind}`;
}
