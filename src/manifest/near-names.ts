import { appendTo, getOrInsert } from './json';
import { closestName } from './spelling';

const SEPARATORS = /[-._]+/;
const KIND_WORD =
  /^(secret|cred|credential|token|tls|cert|certificate|config|conf|configmap|cm|env|pvc|claim|data|storage|svc|service|sa|account)s?$/;
/** Names that share a key beyond these are a series, in which nothing is a slip. */
const MAX_PER_KEY = 8;

function lettersOf(name: string): string {
  return name.toLowerCase().split(SEPARATORS).join('');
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

  /** The one whose name is a slip of the hand away, or differs in case or separators alone. */
  public slipFor(name: string): T | undefined {
    const near = this.sharingKey(name, keysByLetter);
    const meant = closestName(
      name,
      near.map((item) => item.name),
    );
    return near.find((item) => item.name === meant) ?? near.find((item) => lettersOf(item.name) === lettersOf(name));
  }

  /** Those whose names have a word more or less, or another word for their kind at the end. */
  public aWordFrom(name: string): T[] {
    const words = name.split(SEPARATORS);
    const isNear = (others: readonly string[]): boolean =>
      others.length !== words.length ||
      (words.slice(0, -1).join() === others.slice(0, -1).join() &&
        [words, others].every((each) => KIND_WORD.test(each.at(-1)!)));
    return this.sharingKey(name, keysByWord).filter((item) => isNear(item.name.split(SEPARATORS)));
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
