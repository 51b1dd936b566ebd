/** Names, keys, ports and selectors that lead nowhere. */
export const REFERENCE_IDS = [
  'dangling-reference',
  'missing-key',
  'reference-not-granted',
  'route-not-attached',
  'selects-nothing',
  'unknown-port',
  'unmounted-claim',
] as const;
