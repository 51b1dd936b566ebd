/** What only a live cluster shows. */
export const CLUSTER_IDS = [
  'absent-chart',
  'adoption-drops-keys',
  'chart-still-needed',
  'class-taken',
  'missing-crd',
  'missing-ingress-class',
  'missing-namespace',
  'missing-storage-class',
  'not-adopted',
  'rival-definitions',
  'shared-chart-name',
  'unchecked-namespace',
  'unknown-history',
  'unsendable-character',
  'wrong-cluster',
] as const;
