/** The resources of operators. The rules that constructs share have their ids there. */
export const CUSTOM_IDS = [
  'always-out-of-sync',
  'ignored-backend-protocol',
  'invalid-destination',
  'invalid-middleware',
  'invalid-rule',
  'old-rule-syntax',
] as const;
