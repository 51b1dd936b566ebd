import { getOrInsert, groupBy, isRecord, KubeObject, leavesOf, record } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { escapeCodeUnit } from '../manifest/printable';
import { groupOf } from '../manifest/resource';
import { joinSpans, Span, spansByShape } from './credential-text';
import { CredentialField, credentialsIn, valuesIn } from './credentials';
import { Finding } from './finding';
import { PrintedNames } from './printed-names';

export const HIDDEN = '(hidden)';

/** Hiding a shorter value would garble any text. */
const SHORTEST = 4;
/** A shorter value, such as `test`, is part of many longer words by chance. */
const SHORTEST_INSIDE_WORD = 6;
/** The shorter lines of a file, such as `enabled: true`, are in many others too. */
const SHORTEST_LINE = 16;
/** How a message ends a value that is too long to quote. */
const CUT = '...';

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

/** Where a value that starts at `at` ends, if it is there whole or was cut short. */
function endOfValue(text: string, at: number, value: string): number | undefined {
  if (text.startsWith(value, at)) return at + value.length;
  let shared = 0;
  while (text[at + shared] === value[shared]) shared++;
  return shared >= SHORTEST_INSIDE_WORD && text.startsWith(CUT, at + shared) ? at + shared : undefined;
}

type IsChance = (text: string, span: Span) => boolean;

/** Values to look for, in all the forms in which they may be written. */
export class KnownValues {
  /** By their first characters, so that text is searched for all of them in one pass. */
  private readonly forms: Map<string, string[]>;

  public constructor(values: readonly string[]) {
    const forms = new Set([...new Set(values)].flatMap(formsOf).filter(({ length }) => length >= SHORTEST));
    const longestFirst = [...forms].sort((a, b) => b.length - a.length);
    this.forms = groupBy(longestFirst, (form) => form.slice(0, SHORTEST));
  }

  public spansIn(text: string, isChance: IsChance = () => false): Span[] {
    const spans: Span[] = [];
    for (let at = 0; this.forms.size > 0 && at + SHORTEST <= text.length; at++) {
      for (const form of this.forms.get(text.slice(at, at + SHORTEST)) ?? []) {
        const end = endOfValue(text, at, form);
        if (end === undefined || isChance(text, [at, end])) continue;
        spans.push([at, end]);
        at = end - 1;
        break;
      }
    }
    return spans;
  }
}

/** @param shown what stands in for each span */
export function hide(text: string, spans: readonly Span[], shown: (span: Span) => string = () => HIDDEN): string {
  let [masked, from] = ['', 0];
  for (const span of joinSpans(spans)) {
    masked += text.slice(from, span[0]) + shown(span);
    from = span[1];
  }
  return masked + text.slice(from);
}

/**
 * Keeps the values of Secrets out of what is printed, also where a chart has copied one into another object, and
 * whatever else has the name or the shape of a credential.
 */
export class SecretMask {
  private known?: { ofSecrets: KnownValues; ofSettings: KnownValues };
  private readonly ofObjects = new Map<KubeObject, KnownValues>();
  private readonly names: PrintedNames;

  /** The documents are not looked at until there is something to mask. */
  public constructor(public readonly documents: readonly { readonly body: KubeObject }[]) {
    this.names = new PrintedNames(documents);
  }

  /** The fields of an object that hold a credential. */
  public credentialsIn(body: KubeObject): CredentialField[] {
    return credentialsIn(body, (name) => this.names.has(name));
  }

  /**
   * What to hide in our own text, in which a match may be chance: a part of an object's name, `true`, or a few letters
   * of a longer word. Those stay, because hiding them would tell the reader what the value is.
   * @param quoted objects whose credentials the text may quote
   */
  public spansIn(text: string, quoted: readonly KubeObject[] = []): Span[] {
    if (text.length < SHORTEST) return [];
    const { ofSecrets, ofSettings } = (this.known ??= this.collect());
    const sources = [ofSecrets, ofSettings, ...quoted.map((body) => this.valuesOfObject(body))];
    return sources.flatMap((values) => values.spansIn(text, this.isChance)).concat(spansByShape(text));
  }

  public text(value: string, quoted?: readonly KubeObject[]): string {
    return hide(value, this.spansIn(value, quoted));
  }

  public finding<F extends Finding>(finding: F): F {
    const quoted = finding.resource ? [finding.resource.body] : [];
    return { ...finding, cause: this.text(finding.cause, quoted), fix: this.text(finding.fix, quoted) };
  }

  /**
   * For what the API server or a webhook says of these very objects. It quotes their values, so a Secret's is no chance
   * unless it is part of a longer name.
   */
  public serverMessage(message: string): string {
    if (message === '') return message;
    const { ofSecrets } = (this.known ??= this.collect());
    const quoted = this.documents.map(({ body }) => body);
    const certain = ofSecrets.spansIn(message, (text, span) => this.names.isInLongerName(text, span));
    return hide(message, certain.concat(this.spansIn(message, quoted)));
  }

  private readonly isChance: IsChance = (text, [start, end]) => {
    const found = text.slice(start, end);
    const isCommon = found.length < SHORTEST_INSIDE_WORD || /^[a-z]{0,12}$/.test(found);
    return (isCommon && isInsideWord(text, start, end)) || this.names.givesAway(found);
  };

  private valuesOfObject(body: KubeObject): KnownValues {
    return getOrInsert(this.ofObjects, body, () => new KnownValues(valuesIn(this.credentialsIn(body))));
  }

  private collect(): NonNullable<SecretMask['known']> {
    const bodies = this.documents.map(({ body }) => body);
    // Only a custom resource has room for a whole object, or for values that a chart copies into others.
    const custom = bodies.filter(({ apiVersion }) => !isBuiltInGroup(groupOf(apiVersion)));
    const secrets = bodies.filter(isSecret).concat(custom.flatMap((body) => secretsIn(body)));
    return {
      ofSecrets: new KnownValues(secrets.flatMap(valuesOf)),
      ofSettings: new KnownValues(custom.flatMap((body) => valuesIn(this.credentialsIn(body)))),
    };
  }
}
