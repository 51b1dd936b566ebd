export const CLUSTER = [
  'absent-chart',
  'class-taken',
  'missing-crd',
  'missing-ingress-class',
  'missing-namespace',
  'missing-storage-class',
  'not-adopted',
  'rival-definitions',
  'unchecked-namespace',
  'unknown-history',
  'unsendable-character',
  'wrong-cluster',
] as const;
