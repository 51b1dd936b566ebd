import { appendTo, getOrInsert } from './json';
import { closestName } from './spelling';

const SEPARATORS = /[-._]+/;
const KIND_WORD =
  /^(secret|cred|credential|token|tls|cert|certificate|config|conf|configmap|cm|env|pvc|claim|data|storage|svc|service|sa|account|deploy|deployment|pdb|policy|monitor|route)s?$/;
/** Names that share a key beyond these are a series, in which nothing is a slip. */
const MAX_PER_KEY = 8;

function lettersOf(name: string): string {
  return name.toLowerCase().split(SEPARATORS).join('');
}

/** A last word of two letters tells apart the members of a set, as in db-ro and db-rw. */
function stemOf(name: string): string {
  return name.replace(/-[a-z]{2}$/, '-');
}

/** One is short for the other, or both only say what kind of thing it is. */
function meanTheSame(a: string, b: string): boolean {
  const isShort = Math.min(a.length, b.length) > 2 && (a.startsWith(b) || b.startsWith(a)) && !/\d/.test(a + b);
  return isShort || (KIND_WORD.test(a) && KIND_WORD.test(b));
}

/** A name less a last word that only says what kind of thing it is, as `web` for `web-service`. */
export function withoutKindWord(name: string): string {
  const last = name.lastIndexOf('-');
  return last > 0 && KIND_WORD.test(name.slice(last + 1)) ? name.slice(0, last) : name;
}

/** The text itself, and what is left of it without each one of its parts. */
function lessOne(parts: readonly string[], glue: string): string[] {
  const rests = parts.length > 1 ? parts.map((_, dropped) => parts.toSpliced(dropped, 1).join(glue)) : [];
  return [parts.join(glue), ...rests];
}

/** Two names that are one letter or one word apart share a key, so a look-up costs the same however many there are. */
export class NearNames<T extends { readonly name: string }> {
  private readonly indexes = new Map<unknown, Map<string, T[]>>();

  public constructor(private readonly items: readonly T[]) {}

  /** The one whose name is a slip of the hand away, or differs only in case, separators or the order of its words. */
  public slipFor(name: string): T | undefined {
    const near = this.sharingKey(name, keysByLetter).filter((item) => stemOf(item.name) !== stemOf(name));
    const meant = closestName(
      name,
      near.map((item) => item.name),
    );
    return (
      near.find((item) => item.name === meant) ??
      near.find((item) => lettersOf(item.name) === lettersOf(name)) ??
      this.sharingKey(name, keyInAnyOrder)[0]
    );
  }

  /** Those whose names have a word more or less, or one word written otherwise. */
  public aWordFrom(name: string): T[] {
    const words = name.split(SEPARATORS);
    return this.sharingKey(name, keysByWord).filter((item) => {
      const others = item.name.split(SEPARATORS);
      const [[mine], [theirs]] = [
        words.filter((word) => !others.includes(word)),
        others.filter((word) => !words.includes(word)),
      ];
      return others.length !== words.length || !mine || !theirs || meanTheSame(mine, theirs);
    });
  }

  private sharingKey(name: string, keysOf: (name: string) => string[]): T[] {
    const index = getOrInsert(this.indexes, keysOf, () => {
      const byKey = new Map<string, T[]>();
      for (const item of this.items)
        for (const key of keysOf(item.name))
          if ((byKey.get(key)?.length ?? 0) < MAX_PER_KEY) appendTo(byKey, key, item);
      return byKey;
    });
    const near = index.size > 0 ? keysOf(name).flatMap((key) => index.get(key) ?? []) : [];
    return [...new Set(near)].filter((item) => item.name !== name);
  }
}

/** No object has a longer name. */
const MAX_LENGTH = 253;

function keysByLetter(name: string): string[] {
  return name.length > MAX_LENGTH ? [] : lessOne([...lettersOf(name)], '');
}

function keysByWord(name: string): string[] {
  return name.length > MAX_LENGTH ? [] : lessOne(name.split(SEPARATORS), '-');
}

/** The order of numbers and single letters is what tells the members of a series apart. */
function keyInAnyOrder(name: string): string[] {
  const words = name.split(SEPARATORS);
  return words.every((word) => /^[a-z]{2}/.test(word)) && !words.includes('to') ? [words.sort().join()] : [];
}
