import { BUILT_IN_KINDS } from '../../manifest/api-table';

const IN_CORE_GROUP = new Set(BUILT_IN_KINDS.filter(({ group }) => !group).map(({ kind }) => kind));

export const hasWildcard = (pattern: string): boolean => /[*?[{]/.test(pattern);

/** How to mend a group with which a kind matches nothing. Argo CD reads no group as the core group, not as any. */
export function groupFix(group: string | undefined, kind: string): string | undefined {
  if (group === 'core') return 'leave group out, which means the core group';
  if (group || kind === '' || hasWildcard(kind) || IN_CORE_GROUP.has(kind)) return undefined;
  return `set its group, since the core group has no ${kind}`;
}
