import { BUILT_IN_KINDS } from './api-table';

/** The cluster-scoped kinds that the table lacks: one that is gone, and those of the projects that we document. */
const CLUSTER_SCOPED: Readonly<Record<string, string>> = {
  policy: 'PodSecurityPolicy',
  'cert-manager.io': 'ClusterIssuer',
  'external-secrets.io': 'ClusterExternalSecret ClusterPushSecret ClusterSecretStore',
  'gateway.networking.k8s.io': 'GatewayClass',
  'karpenter.k8s.aws': 'EC2NodeClass',
  'karpenter.sh': 'NodePool',
  'project.openshift.io': 'Project ProjectRequest',
  'trust.cert-manager.io': 'Bundle',
  'snapshot.storage.k8s.io': 'VolumeSnapshotClass VolumeSnapshotContent',
};

const CLUSTER_SCOPED_KINDS = new Set([
  ...BUILT_IN_KINDS.filter(({ clusterScoped }) => clusterScoped).map(({ group, kind }) => `${group}/${kind}`),
  ...Object.entries(CLUSTER_SCOPED).flatMap(([group, kinds]) => kinds.split(' ').map((kind) => `${group}/${kind}`)),
]);

const BUILT_IN_GROUPS = new Set(['extensions', ...BUILT_IN_KINDS.map(({ group }) => group)]);

/** Whether every cluster has this namespace. */
export function isBuiltInNamespace(name: string): boolean {
  return ['default', 'kube-system', 'kube-public', 'kube-node-lease'].includes(name);
}

export function isKnownClusterScoped(group: string, kind: string): boolean {
  return CLUSTER_SCOPED_KINDS.has(`${group}/${kind}`);
}

/** Whether every API server serves this group with no CRD. */
export function isBuiltInGroup(group: string): boolean {
  return BUILT_IN_GROUPS.has(group);
}

/** The resource name of a kind whose CRD is not at hand, by Kubernetes' own convention. */
export function guessPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (name === 'endpoints') return name;
  if (/(s|x|ch|sh)$/.test(name)) return `${name}es`;
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : `${name}s`;
}

const MAX_GENERATED_NAME = 63;

/** The name that the API server gives an object with a `generateName`: it shortens the prefix to make room. */
export function generatedName(prefix: string, suffix: string): string {
  return prefix.slice(0, MAX_GENERATED_NAME - suffix.length) + suffix;
}

export function isFluxGroup(group: string): boolean {
  return group.endsWith('.toolkit.fluxcd.io');
}
