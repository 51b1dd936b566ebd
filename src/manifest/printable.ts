/** As JSON and YAML write a code unit that must not stand for itself. */
export function escapeCodeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/**
 * Users' text that can steer neither a terminal nor a CI runner. A line break stays only before a finding's indent.
 * Runners take `::` at the start of a line for a command, even after spaces, and `##[` or `##vso[` anywhere.
 */
export function printable(text: string): string {
  if (!/[^ -~]|::|##/.test(text)) return text;
  return text
    .replace(/(?!\n {4})[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, escapeCodeUnit)
    .replace(/^([^\S\n]*):(?=:)/gm, `$1${escapeCodeUnit(':')}`)
    .replace(/#(?=#(vso)?\[)/g, escapeCodeUnit);
}
