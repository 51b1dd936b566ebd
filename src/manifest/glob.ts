import { appendTo, memoize } from './json';

const literal = (char: string): string => `\\u{${char.codePointAt(0)!.toString(16)}}`;

/** Escapes, `**`, a bracket expression (one range, or a list), or any one character. */
const TOKEN = /\\[^]?|\*\*|\[!?(?:[^]-[^]|(?![^]-)(?:\\[^]|[^\\\]])+)\]|[^]/gu;

function characterClass(token: string): string | undefined {
  const negated = token.startsWith('[!');
  const chars = [...token.slice(negated ? 2 : 1, -1)];
  if (chars.length === 0) return undefined;
  const isRange = chars[1] === '-';
  if (isRange && (chars.length !== 3 || chars[0].codePointAt(0)! > chars[2].codePointAt(0)!)) return undefined;
  const members = isRange
    ? `${literal(chars[0])}-${literal(chars[2])}`
    : [...chars.join('').replace(/\\([^])/gu, '$1')].map(literal).join('');
  return `[${negated ? '^' : ''}${members}]`;
}

/**
 * Reads a glob in the grammar of Argo CD's library, gobwas/glob, which differs from the shell's and from every npm
 * package's:
 * `*` and `?` stop only at `separator`, and brackets hold one range or a list. Undefined where Argo CD cannot compile
 * it.
 */
export function compileGlob(pattern: string, separator = ''): RegExp | undefined {
  const one = `[^${separator && literal(separator)}]`;
  let source = '';
  let depth = 0;
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token === '[') return undefined;
    if (token.startsWith('[')) {
      const members = characterClass(token);
      if (!members) return undefined;
      source += members;
    } else if (token.startsWith('\\')) source += token.length > 1 ? literal(token.slice(1)) : '';
    else if (token === '**') source += '[^]*';
    else if (token === '*') source += `${one}*`;
    else if (token === '?') source += one;
    else if (token === ',' && depth > 0) source += '|';
    else if (token === '{' || (token === '}' && depth > 0)) {
      source += token === '{' ? '(?:' : ')';
      depth += token === '{' ? 1 : -1;
    } else source += literal(token);
  }
  return new RegExp(`^${source}${')'.repeat(depth)}$`, 'u');
}

const compiled = memoize((separator: string) => memoize((pattern: string) => compileGlob(pattern, separator)));

export function matchesGlob(pattern: string, value: string, separator = ''): boolean {
  return compiled(separator)(pattern)?.test(value) ?? false;
}

/** Argo CD takes one glob where we take several. */
export function anyOfGlobs(patterns: readonly string[] = []): string | undefined {
  return patterns.length > 1 ? `{${patterns.join(',')}}` : patterns[0];
}

/** Finds the items whose glob may match a value, by the plain text with which each glob starts. */
export class GlobIndex<T> {
  private readonly literal = new Map<string, T[]>();
  private readonly byPrefix = new Map<string, T[]>();
  private readonly lengths = new Set<number>();

  public constructor(items: readonly T[], patternOf: (item: T) => string) {
    for (const item of items) {
      const pattern = patternOf(item);
      const length = pattern.search(/[*?[{\\]/);
      if (length < 0) appendTo(this.literal, pattern, item);
      else appendTo(this.byPrefix, pattern.slice(0, length), item);
      this.lengths.add(length);
    }
  }

  /** In several lists, which are shared and may be long. */
  public candidates(value: string): (readonly T[])[] {
    const lengths = [...this.lengths].filter((length) => length >= 0 && length <= value.length);
    const found = [this.literal.get(value), ...lengths.map((length) => this.byPrefix.get(value.slice(0, length)))];
    return found.filter((items) => items !== undefined);
  }
}
