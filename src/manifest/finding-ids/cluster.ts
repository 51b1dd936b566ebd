export const CLUSTER = [
  'missing-crd',
  'missing-ingress-class',
  'missing-namespace',
  'missing-storage-class',
  'rival-definitions',
  'unchecked-namespace',
  'unsendable-character',
] as const;
