import { text } from '../../manifest/json';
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

/** What is deleted along with an object of a protected kind. */
export function protectedContentsOf(resource: Resource): string | undefined {
  const kind = protectedKindOf(resource);
  if (kind === 'crds') return `every ${text(resource.body.spec?.names?.kind)} in the cluster`;
  return kind && (kind === 'claims' ? 'the data in its volume' : 'everything in it');
}
