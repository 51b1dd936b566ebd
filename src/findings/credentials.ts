// Finds the credentials that an object holds outside a Secret: in Helm values, variables, arguments and files.
import type * as Yaml from 'js-yaml';
import { isRecord, Keys, KubeObject, Untyped } from '../manifest/json';
import { isCrd } from '../manifest/resource';
import { isCredential, IsKnownName, Role, roleOf } from './credential-names';
import { joinSpans, Span, spansByName, spansByShape } from './credential-text';

/** A text or a number that is a credential, or holds some. */
export interface CredentialField {
  readonly keys: Keys;
  readonly value: string;
  readonly spans: readonly Span[];
}

/** In these, `secret` is a Secret's name by the API's definition. */
const REFERRING = /^(?:basicAuth|digestAuth|rootCAs|redis|tls)$/;
/** Beside one of these, `secretKey` is the name of a key. */
const KEY_HOLDERS = ['remoteRef', 'secretName', 'existingSecret', 'secretRef'];
const MAY_HAVE_NAME = /[=>]|:[\s"'\\\d]|--|["'], /;
const MAY_BE_YAML = /^\s*[{[]|:\s[^]*\n|\n[^]*:\s|: [{[]/;
/** Text in text, as a file in Helm values that are a string. */
const MAX_NESTING = 3;

function parsed(text: string): unknown[] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- most syntheses read no YAML, so it is loaded late
  const { loadAll } = require('js-yaml') as typeof Yaml;
  try {
    return loadAll(text, { json: true }).filter((value) => typeof value === 'object');
  } catch {
    return [];
  }
}

/** Where a value that was parsed out of a text stands in it, line by line. */
function occurrencesOf(value: string, text: string): Span[] {
  const spans: Span[] = [];
  // YAML folds a long line at its spaces.
  const partsOf = (line: string): string[] => (text.includes(line) ? [line] : [line, ...line.split(' ')]);
  const lines = value.split('\n').flatMap((line) => partsOf(line.trim()));
  const forms = lines.flatMap((line) => [line, JSON.stringify(line).slice(1, -1), line.replaceAll("'", "''")]);
  for (const form of new Set(forms.filter(Boolean))) {
    for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
      const end = at + form.length;
      const isKeyOrPart =
        /[\w.:/-]/.test(text[end] ?? '') || /(?<!\\)[\w./-]$/.test(text.slice(Math.max(0, at - 2), at));
      if (!isKeyOrPart) spans.push([at, end]);
    }
  }
  return spans;
}

/** The name that says what a field is. That of `value` is in the field beside it, as in a variable or a patch. */
function nameFor(map: Record<string, Untyped>, key: string): string {
  const name = key === 'value' || key === 'string' ? (map.name ?? map.key ?? map.path) : undefined;
  return typeof name === 'string' ? name : key;
}

class Finder {
  public readonly found: CredentialField[] = [];
  private readonly keys: (string | number)[] = [];
  /** YAML's aliases can make a small text an endless value. */
  private readonly seen = new Set<object>();

  public constructor(
    private readonly isKnownName: IsKnownName,
    private readonly nesting = 0,
  ) {}

  public visit(value: Untyped, role?: Role): void {
    if (typeof value === 'string' || typeof value === 'number') return this.scalar(String(value), role);
    if (typeof value !== 'object' || value === null) return;
    if (this.nesting > 0 && this.seen.size === this.seen.add(value).size) return;
    if (Array.isArray(value))
      return value.forEach((item, at) => this.inside(at, item, this.roleOfItem(value, at, role)));
    for (const key of Object.keys(value)) this.inside(key, value[key], this.roleOfField(value, key, role));
  }

  private inside(key: string | number, value: unknown, role: Role | undefined): void {
    this.keys.push(key);
    this.visit(value, role);
    this.keys.pop();
  }

  private roleOfItem(items: readonly unknown[], at: number, outer: Role | undefined): Role | undefined {
    const [flag, item] = [items[at - 1], items[at]];
    const followsFlag = typeof flag === 'string' && /^--?[\w.-]+$/.test(flag) && !String(item).startsWith('-');
    return followsFlag ? roleOf(flag) : outer === 'group' && typeof item === 'string' ? 'suspect' : outer;
  }

  private roleOfField(map: Record<string, Untyped>, key: string, outer: Role | undefined): Role | undefined {
    const own = roleOf(nameFor(map, key));
    if (own === 'either' && !isRecord(map[key])) {
      const parent = this.keys.findLast((each) => typeof each === 'string');
      if (key === 'secret' && REFERRING.test(String(parent))) return 'plain';
      if (key === 'secretKey' && KEY_HOLDERS.some((holder) => map[holder])) return 'plain';
    }
    if (own || !outer || ['plain', 'key', 'suspect'].includes(outer)) return own;
    // A map further down is more likely a part of the application that has such a name.
    return isRecord(map[key]) && key !== 'data' ? undefined : 'credential';
  }

  private scalar(value: string, role: Role | undefined): void {
    const spans: Span[] = isCredential(role, value, this.isKnownName) ? [[0, value.length]] : this.spansIn(value);
    if (spans.length > 0) this.found.push({ keys: [...this.keys], value, spans });
  }

  private spansIn(text: string): Span[] {
    const spans = spansByShape(text);
    if (!MAY_HAVE_NAME.test(text)) return joinSpans(spans);
    const named = joinSpans(spans.concat(spansByName(text, this.isKnownName)));
    if (this.nesting >= MAX_NESTING || !MAY_BE_YAML.test(text)) return named;
    const inner = new Finder(this.isKnownName, this.nesting + 1);
    parsed(text).forEach((document) => inner.visit(document));
    // Those that were found in place are hidden only there, since `postgres` may be the user's name as well.
    const missed = valuesIn(inner.found);
    const counts = new Map<string, number>();
    for (const span of named) counts.set(text.slice(...span), (counts.get(text.slice(...span)) ?? 0) + 1);
    const left = missed.filter((value) => counts.set(value, (counts.get(value) ?? 0) - 1).get(value)! < 0);
    return joinSpans(named.concat([...new Set(left)].flatMap((value) => occurrencesOf(value, text))));
  }
}

export function valuesIn(fields: readonly CredentialField[]): string[] {
  return fields.flatMap(({ value, spans }) => spans.map((span) => value.slice(...span)));
}

/**
 * The credentials in an object or in Helm values, by their names and their shapes.
 * @param isKnownName tells that `secret: NAME` is a reference
 */
export function credentialsIn(value: unknown, isKnownName: IsKnownName = () => false): CredentialField[] {
  // A CRD names credentials, and has none.
  if (isRecord(value) && typeof value.apiVersion === 'string' && isCrd({ body: value as KubeObject })) return [];
  const finder = new Finder(isKnownName);
  finder.visit(value);
  return finder.found;
}
