import { groupBy, isRecord, KubeObject, leavesOf, record, text, Untyped } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { escapeCodeUnit } from '../manifest/printable';
import { groupOf } from '../manifest/resource';
import { Finding } from './finding';

export const HIDDEN = '(hidden)';

/** Hiding a shorter value would garble any text. */
const SHORTEST = 4;
/** A shorter value, such as `test`, is part of many longer words by chance. */
const SHORTEST_INSIDE_WORD = 6;
/** The shorter lines of a file, such as `enabled: true`, are in many others too. */
const SHORTEST_LINE = 16;
const KEYWORDS = ['true', 'false', 'null'];

export function isSecret(value: unknown): value is KubeObject {
  return isRecord(value) && value.kind === 'Secret' && !!(value.data || value.stringData);
}

/** The Secrets that an object is or carries. */
function secretsIn(value: unknown, found: KubeObject[] = []): KubeObject[] {
  if (isSecret(value)) found.push(value);
  else if (typeof value === 'object' && value !== null)
    for (const inner of Object.values(value)) secretsIn(inner, found);
  return found;
}

/** Text put under `data` by mistake is a secret too, and so is a map where text belongs, whole and in its parts. */
function valuesOf({ data, stringData }: KubeObject): string[] {
  const decoded = leavesOf(data).map((value) => Buffer.from(value, 'base64').toString());
  const maps = Object.values(record(stringData)).filter((value) => typeof value === 'object' && value !== null);
  const values = [...leavesOf([data, stringData]), ...decoded, ...maps.map((value) => JSON.stringify(value))];
  return values.flatMap((value) => [value, value.trim()]);
}

/** The ways in which a program writes a value into other text. An indented file keeps only its lines. */
function formsOf(plain: string): string[] {
  const bytes = Buffer.from(plain);
  const lines = plain.split('\n').map((line) => line.trim());
  const inJson = JSON.stringify(plain).slice(1, -1);
  return [
    plain,
    inJson,
    // Go, and so Helm's toJson, escapes these as well.
    inJson.replace(/[<>&]/g, escapeCodeUnit),
    plain.replaceAll("'", "''"),
    // By way of bytes, since half a surrogate pair would make it throw.
    encodeURIComponent(bytes.toString()),
    new URLSearchParams({ '': plain }).toString().slice(1),
    bytes.toString('base64'),
    ...lines.filter(({ length }) => length >= SHORTEST_LINE),
  ];
}

/** An escape such as `\n` or `%3A` ends in a letter, and still starts a new word. */
function isInsideWord(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 3), start);
  return /[a-z\d]/i.test(text[end] ?? '') || (/[a-z\d]$/i.test(before) && !/(\\.|%..)$/.test(before));
}

/** Keeps the values of Secrets out of what is printed, also where a chart has copied one into another object. */
export class SecretMask {
  /** By their first characters, so that text is searched for all of them in one pass. */
  private values?: Map<string, string[]>;
  private readonly printedAnyway = new Set(KEYWORDS);

  /** The documents are not looked at until there is something to mask. */
  public constructor(public readonly documents: readonly { readonly body: KubeObject }[]) {}

  /**
   * For our own text, in which a match may be chance: an object's name, `true`, or a few letters of a longer word.
   * Those stay, because hiding them would tell the reader what the value is.
   */
  public text(value: string): string {
    const isChance = (secret: string, at: number): boolean =>
      this.printedAnyway.has(secret) ||
      (secret.length < SHORTEST_INSIDE_WORD && isInsideWord(value, at, at + secret.length));
    return this.hide(value, isChance);
  }

  public finding<F extends Finding>(finding: F): F {
    return { ...finding, cause: this.text(finding.cause), fix: this.text(finding.fix) };
  }

  /** For what the API server or a webhook says of these very objects. It quotes their values, so no match is chance. */
  public serverMessage(message: string): string {
    return this.hide(message, () => false);
  }

  /** For JSON, keys included. */
  public value(value: Untyped): Untyped {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') return this.text(`${value}`) === `${value}` ? value : HIDDEN;
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)]));
  }

  private hide(value: string, isChance: (secret: string, at: number) => boolean): string {
    if (value.length < SHORTEST) return value;
    const values = (this.values ??= this.collect());
    if (values.size === 0) return value;
    let [masked, from] = ['', 0];
    for (let at = 0; at + SHORTEST <= value.length; at++) {
      const candidates = values.get(value.slice(at, at + SHORTEST));
      const found = candidates?.find((secret) => value.startsWith(secret, at) && !isChance(secret, at));
      if (!found) continue;
      masked += value.slice(from, at) + HIDDEN;
      from = at + found.length;
      at = from - 1;
    }
    return masked + value.slice(from);
  }

  private collect(): Map<string, string[]> {
    // Only a custom resource has room for a whole object.
    const holders = this.documents.filter(
      ({ body }) => body.kind === 'Secret' || !isBuiltInGroup(groupOf(body.apiVersion)),
    );
    const plain = new Set(holders.flatMap(({ body }) => secretsIn(body)).flatMap(valuesOf));
    const forms = new Set([...plain].flatMap(formsOf).filter(({ length }) => length >= SHORTEST));
    for (const { body } of forms.size > 0 ? this.documents : []) {
      this.printedAnyway.add(text(body.metadata?.name)).add(text(body.metadata?.namespace));
    }
    const longestFirst = [...forms].sort((a, b) => b.length - a.length);
    return groupBy(longestFirst, (form) => form.slice(0, SHORTEST));
  }
}
