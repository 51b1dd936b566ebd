export const COMMANDS = [
  'crd-in-later-application',
  'encrypted-file',
  'incomplete-input',
  'input-in-output',
  'invalid-settings',
  'invalid-source',
  'missing-program',
  'missing-source',
  'namespace-in-later-application',
  'outside-repository',
  'partial-input',
  'render-failed',
] as const;
