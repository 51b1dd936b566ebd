/** What shows while a Flux Kustomization is built. */
export const FLUX_READING_IDS = [
  'missing-decryption',
  'missing-variable-source',
  'renamed-namespace',
  'substitution-failed',
  'undefined-variable',
] as const;
