/** Repositories, and the input of commands. */
export const REPOSITORY_IDS = [
  'crd-in-later-application',
  'empty-source',
  'encrypted-file',
  'incomplete-input',
  'input-in-output',
  'invalid-settings',
  'invalid-source',
  'missing-program',
  'missing-source',
  'namespace-in-later-application',
  'only-applications',
  'outside-repository',
  'partial-input',
  'render-failed',
  'uncompared-change',
  'unreadable-revision',
] as const;
