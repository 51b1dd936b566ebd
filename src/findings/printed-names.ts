import { KubeObject, memoize, record, text } from '../manifest/json';
import { nameOf } from '../manifest/resource';
import { Span } from './credential-text';

const KEYWORDS = ['true', 'false', 'null'];
/** Such as `postgres`, `admin` or `shop-db`, which a Secret has as a user's, a host's or a database's name. */
const WORDS = /^[a-z]{1,16}(?:[-._][a-z]{1,16})*$/;
const NAMING_FIELD = /^(?:name|namespace|image|kind)$|Name$/;

function addWords(value: unknown, words: Set<string>): void {
  if (typeof value !== 'object' || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    words.add(key);
    if (typeof inner === 'string' && NAMING_FIELD.test(key)) words.add(inner);
    else addWords(inner, words);
  }
}

/** The names that a report prints whatever is hidden. Each list is made when it is first needed. */
export class PrintedNames {
  private ofObjects?: Set<string>;
  private joined?: string;
  private words?: string;

  public constructor(private readonly documents: readonly { readonly body: KubeObject }[]) {}

  /** Whether an object, a namespace or a key of a Secret has this name. */
  public has(name: string): boolean {
    return this.names().has(name);
  }

  /** Whether hiding a value would only garble names, from which it could then be read. */
  public readonly givesAway = memoize((value: string): boolean => {
    this.joined ??= [...this.names()].join('\0');
    if (KEYWORDS.includes(value) || this.joined.includes(value)) return true;
    if (!WORDS.test(value)) return false;
    if (this.words === undefined) {
      const words = new Set<string>();
      for (const { body } of this.documents) addWords(body, words);
      this.words = [...words].join('\0');
    }
    return new RegExp(`(?<![a-z])${value.replaceAll('.', '\\.')}(?![a-z])`).test(this.words);
  });

  public isInLongerName(message: string, [start, end]: Span): boolean {
    const before = /[a-z\d.-]*$/.exec(message.slice(Math.max(0, start - 253), start))![0];
    const after = /^[a-z\d.-]*/.exec(message.slice(end, end + 253))![0];
    return before + after !== '' && this.has(before + message.slice(start, end) + after);
  }

  private names(): Set<string> {
    return (this.ofObjects ??= new Set(
      this.documents.flatMap(({ body }) => [
        nameOf(body),
        text(body.metadata?.namespace),
        ...(body.kind === 'Secret' ? Object.keys({ ...record(body.data), ...record(body.stringData) }) : []),
      ]),
    ));
  }
}
