const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: '0-9A-Za-z',
    alpha: 'A-Za-z',
    ascii: '\\x00-\\x7f',
    blank: '\\t ',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-\\/:-@\\[-`\\{-~',
    space: '\\t\\n\\v\\f\\r ',
    upper: 'A-Z',
    word: '\\w',
    xdigit: '0-9A-Fa-f',
  }),
);

const ESCAPES = new Map([
  ['\\A', '^'],
  ['\\z', '$'],
  ['\\a', '\\x07'],
]);

function translateEscape(escape: string): string {
  if (/^\\[pP][A-Z]$/.test(escape)) return `${escape.slice(0, 2)}{${escape[2]}}`;
  if (escape.startsWith('\\x{')) return `\\u${escape.slice(2)}`;
  // Go lets any punctuation be escaped, and JavaScript's Unicode mode only some.
  return (
    ESCAPES.get(escape) ?? (/^\\[ -/:-@[-`{-~]$/.test(escape) ? `\\x${escape.charCodeAt(1).toString(16)}` : escape)
  );
}

const ESCAPE = String.raw`\\(?:[pPx]\{[^}]*\}|[pP][A-Z]|[^])`;
const CLASS_PART = new RegExp(String.raw`\[:(\w+):\]|\\[dsw]-|${ESCAPE}|\]`, 'gu');
const PART = new RegExp(
  String.raw`\[\^?\]?(?:\[:\w+:\]|\\[^]|[^\]\\])*\]|${ESCAPE}|\(\?P<|\{\d+(?:,\d*)?\}|[{}\].]`,
  'gu',
);

function translateClass(set: string): string {
  const inner = set.slice(1, -1).replace(CLASS_PART, (part, posix?: string) => {
    if (posix) return POSIX_CLASSES.get(posix) ?? '\\p{unknown}';
    if (part === ']') return '\\]';
    return /^\\[dsw]-$/.test(part) ? `${part.slice(0, 2)}\\-` : translateEscape(part);
  });
  return `[${inner}]`;
}

function translatePart(part: string, flags: string): string {
  if (part === '.') return flags.includes('s') ? '.' : '[^\\n]';
  if (part.length === 1) return `\\${part}`;
  if (part === '(?P<') return '(?<';
  if (part.startsWith('[')) return translateClass(part);
  return part.startsWith('\\') ? translateEscape(part) : part;
}

/**
 * Go matches in linear time, so real CRDs have patterns like `^([0-9]+(s|m)?)+$`, on which a backtracking engine can take years.
 * This lets V8 switch to its linear engine when a match runs away. It changes no result, and does not work in Unicode mode.
 */
function guardAgainstBacktracking(): void {
  process
    .getBuiltinModule?.('node:v8')
    .setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
}

/** A test for a regular expression in Go's syntax. Undefined for the few that have no translation, such as flags in mid-pattern. */
export function compileGoPattern(pattern: string): ((value: string) => boolean) | undefined {
  const [opening = '', anchor = '', flags = ''] = /^(\^?)\(\?([is]+)\)/.exec(pattern) ?? [];
  const source = anchor + pattern.slice(opening.length).replace(PART, (part) => translatePart(part, flags));
  if (/[*+}].*\)[*+{]/.test(source)) guardAgainstBacktracking();
  try {
    const unicode = new RegExp(source, `u${flags}`);
    const plain = /\\[pPu]|[\u{10000}-\u{10ffff}]/u.test(source) ? unicode : new RegExp(source, flags);
    return (value) => (/\P{ASCII}/u.test(value) ? unicode : plain).test(value);
  } catch {
    return undefined;
  }
}
