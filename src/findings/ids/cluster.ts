/** What only a live cluster shows. */
export const CLUSTER_IDS = [
  'absent-chart',
  'adoption-drops-keys',
  'chart-still-needed',
  'claim-has-grown',
  'class-taken',
  'foreign-object',
  'left-over',
  'missing-crd',
  'missing-ingress-class',
  'missing-namespace',
  'missing-storage-class',
  'not-adopted',
  'rival-definitions',
  'shared-chart-name',
  'unchecked-namespace',
  'unfinished-run',
  'unknown-history',
  'unsendable-character',
  'wrong-cluster',
] as const;

/** Those of them that lose data, or take an object from its owner. */
export const CLUSTER_HARM = ['adoption-drops-keys', 'foreign-object'] as const;
