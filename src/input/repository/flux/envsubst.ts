// The variables of postBuild. They look like a shell's, but only braces count, and each of := :- :+ :? gives a default.
import { MIB } from '../../files/limits';

/** Stands for the value of a variable that has one, which we do not know or must not print. */
export const HIDDEN = Symbol('hidden');

/** Undefined for a variable that is not set. */
export type Lookup = (name: string) => string | typeof HIDDEN | undefined;

export class BadSubstitution extends Error {
  /** @param start how the expression begins, up to the end of its name */
  public constructor(
    message: string,
    public readonly start: string,
  ) {
    super(message);
  }
}

export interface Substituted {
  readonly text: string;
  /** The variables that are not set, and had no default where they were used. */
  readonly unset: ReadonlySet<string>;
}

/** The server takes no object near this size. */
const MAX_GROWTH = 8 * MIB;
const MAX_NESTING = 100;

const NAME = /[\p{L}\p{Nd}_]+/uy;
const DEFAULT = /=|:[-=?+]/y;
/** Each argument is a run of such text, or one nested expression. */
const UNTIL_BRACE = /(?:[^$}]|\$(?!\{))+/y;
const UNTIL_COLON = /(?:[^$}:]|\$(?!\{))+/y;
const ESCAPED_UNTIL_SLASH = /(?:\$\$|\\[/\\]|[^$/]|\$(?!\{))+/y;
const ESCAPED_UNTIL_BRACE = /(?:\$\$|\\[/\\]|[^$}]|\$(?!\{))+/y;
const GLOB_PART = /\[(\^?)((?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+)\]|\\.|./gsu;

function matchesPart([part, negation, ranges]: RegExpMatchArray, character: string): boolean {
  if (ranges === undefined) return part === '?' || (!/^[[\\]$/.test(part) && part.replace(/^\\/, '') === character);
  const isIn = [...ranges.matchAll(/\\?(.)(?:-\\?(.))?/gsu)].some(
    ([, low, high = low]) => low <= character && character <= high,
  );
  return isIn !== !!negation;
}

/** What is left of the characters without the shortest or longest start that the pattern matches. */
function withoutStart(characters: readonly string[], pattern: string, isLongest: boolean): string[] {
  let matches = [true, ...characters.map(() => false)];
  for (const part of pattern.matchAll(GLOB_PART)) {
    const [before, first] = [matches, matches.indexOf(true)];
    matches = before.map((_, length) =>
      part[0] === '*'
        ? first >= 0 && length >= first
        : length > 0 && before[length - 1] && matchesPart(part, characters[length - 1]),
    );
  }
  return characters.slice(Math.max(0, isLongest ? matches.lastIndexOf(true) : matches.indexOf(true, 1)));
}

/** By bytes. Undefined for a negative length, on which Flux crashes. */
function substring(value: string, args: readonly string[]): string | undefined {
  if (!args.every((each) => /^[-+]?\d{1,18}$/.test(each))) return value;
  const bytes = Buffer.from(value);
  const [position, length = bytes.length] = args.map(Number);
  const start = position < 0 ? Math.max(0, bytes.length + position) : position;
  return length < 0 && start + length < bytes.length ? undefined : bytes.subarray(start, start + length).toString();
}

function operate(operator: string, value: string, args: readonly string[]): string | undefined {
  const [pattern, replacement] = args;
  const characters = [...value];
  switch (operator) {
    case ',':
      return value.replace(/^./u, (first) => first.toLowerCase());
    case '^':
      return value.replace(/^./u, (first) => first.toUpperCase());
    case ',,':
      return value.toLowerCase();
    case '^^':
      return value.toUpperCase();
    case 'length':
      return String(Buffer.byteLength(value));
    case ':':
      return substring(value, args);
    case '#':
    case '##':
      return withoutStart(characters, pattern, operator === '##').join('');
    case '%':
    case '%%':
      // Flux turns the pattern round too, so a class in it never matches.
      return withoutStart(characters.reverse(), [...pattern].reverse().join(''), operator === '%%')
        .reverse()
        .join('');
    case '/':
      return value.replace(pattern, () => replacement ?? '');
    case '//':
      if (value.split(pattern).length * (replacement?.length ?? 0) > MAX_GROWTH) return undefined;
      return value.replaceAll(pattern, () => replacement ?? '');
    case '/#':
      return args.length === 2 && value.startsWith(pattern) ? replacement + value.slice(pattern.length) : value;
    case '/%':
      return args.length === 2 && value.endsWith(pattern)
        ? value.slice(0, value.length - pattern.length) + replacement
        : value;
    default:
      return value;
  }
}

/** What a part of the text comes to. */
interface Value {
  readonly text: string;
  readonly unset: readonly string[];
  /** It holds an expression whose value is not known, so nothing can be worked out from it. */
  readonly isUnknown?: boolean;
}

const UNKNOWN = { unset: [], isUnknown: true };

class Substitution {
  private at = 0;
  private depth = 0;
  private start = 0;
  private growth = 0;

  public constructor(
    private readonly source: string,
    private readonly lookup: Lookup,
    private readonly mayBeSet: boolean,
  ) {}

  public run(): Substituted {
    const [parts, unset] = [[] as string[], new Set<string>()];
    const special = /\$[${]/g;
    for (let match = special.exec(this.source); match; match = special.exec(this.source)) {
      parts.push(this.source.slice(this.at, match.index));
      this.at = special.lastIndex;
      this.start = match.index;
      const value = match[0] === '$$' ? { text: '$', unset: [] } : this.expression();
      parts.push(value.text);
      value.unset.forEach((name) => unset.add(name));
      special.lastIndex = this.at;
    }
    return { text: parts.join('') + this.source.slice(this.at), unset };
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const [found] = pattern.exec(this.source) ?? [];
    this.at += found?.length ?? 0;
    return found;
  }

  private fail(reason = 'is no expression that Flux knows'): never {
    throw new BadSubstitution(reason, /^\$\{#?\w*/.exec(this.source.slice(this.start, this.start + 60))![0]);
  }

  private argument(pattern: RegExp, hasEscapes = false): Value {
    if (this.take(/\$\{/y)) return this.expression();
    const text = this.take(pattern) ?? this.fail();
    return { text: hasEscapes ? text.replace(/\$(\$)|\\([/\\])/g, '$1$2') : text, unset: [] };
  }

  private get isAtEnd(): boolean {
    return this.source[this.at] === '}';
  }

  private operation(): { operator: string; args: Value[] } {
    const args: Value[] = [];
    if (this.take(DEFAULT)) {
      while (!this.isAtEnd) args.push(this.argument(UNTIL_BRACE));
      return { operator: 'default', args };
    }
    const operator = this.take(/:|##?|%%?|\/[/#%]?|[,^]{1,2}/y) ?? '';
    if (operator === ':') {
      args.push(this.argument(UNTIL_COLON));
      if (this.take(/:+/y)) args.push(this.argument(UNTIL_BRACE));
    } else if (operator.startsWith('/')) {
      args.push(this.argument(ESCAPED_UNTIL_SLASH, true));
      if (!this.take(/\/+/y)) this.fail();
      if (!this.isAtEnd) args.push(this.argument(ESCAPED_UNTIL_BRACE, true));
    } else if (/^[#%]/.test(operator)) args.push(this.argument(UNTIL_BRACE));
    return { operator, args };
  }

  /** From after its opening brace. */
  private expression(): Value {
    const from = this.at - 2;
    if (++this.depth > MAX_NESTING) this.fail(`is nested over ${MAX_NESTING} deep`);
    const isLength = !!this.take(/#/y);
    const name = this.take(NAME) ?? this.fail();
    const { operator, args } = isLength ? { operator: 'length', args: [] } : this.operation();
    if (!this.take(/\}/y)) this.fail();
    this.depth--;
    const value = this.evaluate(name, operator, args) ?? { ...UNKNOWN, text: this.source.slice(from, this.at) };
    if ((this.growth += value.text.length) > MAX_GROWTH) this.fail('makes the object too large');
    return value;
  }

  /** Undefined if the value is not known. */
  private evaluate(name: string, operator: string, args: readonly Value[]): Value | undefined {
    const found = this.lookup(name);
    const [texts, unset] = [args.map(({ text }) => text), args.flatMap((each) => each.unset)];
    // What the parent could not replace reaches its child as the value of a variable.
    const isUnknown = typeof found === 'string' && found.includes('${');
    const hasUnknown = args.some((each) => each.isUnknown);
    if (operator === 'default') {
      if (found === HIDDEN) return { ...UNKNOWN, text: `\${${name}}` };
      return found ? { text: found, unset: [], isUnknown } : { text: texts.join(''), unset, isUnknown: hasUnknown };
    }
    if (found === HIDDEN || (found === undefined && this.mayBeSet)) return undefined;
    const value = found ?? '';
    if (operator !== '' && (isUnknown || hasUnknown)) return undefined;
    const text = operate(operator, value, texts) ?? this.fail('has a length that is negative or too large');
    return { text, unset: found === undefined ? [name, ...unset] : unset, isUnknown };
  }
}

/**
 * The text with its variables replaced, and with `$` for `$$`. Throws a `BadSubstitution`.
 * @param mayBeSet something that was not read may set a variable, so one that has no default stays as it is written
 */
export function substitute(text: string, lookup: Lookup, mayBeSet = false): Substituted {
  return new Substitution(text, lookup, mayBeSet).run();
}

/** The variables that a text names, other than behind `$$`. */
export function namesUsedIn(text: string): string[] {
  return [...text.matchAll(/(?<!\$)\$\{(\w+)/g)].map(([, name]) => name);
}
