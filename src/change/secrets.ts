import { appendTo, isRecord, KubeObject, leavesOf, text, Untyped } from '../manifest/json';
import { isBuiltInGroup } from '../manifest/kinds';
import { escapeCodeUnit } from '../manifest/printable';
import { Document, groupOf } from '../manifest/resource';
import { FieldChange, isUnder } from './meaning/differences';
import { secretData } from './meaning/stored-form';

export const HIDDEN = '(hidden)';

/** A shorter value, such as `true` or `5432`, occurs everywhere by chance. */
const SHORTEST = 6;
/** The shorter lines of a file, such as `enabled: true`, are in many others too. */
const SHORTEST_LINE = 16;
const EMBEDDED_SECRET = /\bkind\\?["']?\s*:\s*\\?["']?Secret\b/;
const VALUE_FIELDS = /(^|\.)(data|stringData)($|[.[])/;

function isSecret(value: unknown): value is KubeObject {
  return isRecord(value) && value.kind === 'Secret' && !!(value.data || value.stringData);
}

/** Whether another object carries a Secret inside it, as Helm values and templates do. */
function holdsSecret(value: unknown): boolean {
  if (typeof value === 'string') return EMBEDDED_SECRET.test(value) && /\b(data|stringData)\b/.test(value);
  return typeof value === 'object' && value !== null && (isSecret(value) || Object.values(value).some(holdsSecret));
}

/** The Secrets that an object is or carries. */
function secretsIn(value: unknown, found: KubeObject[] = []): KubeObject[] {
  if (isSecret(value)) found.push(value);
  else if (typeof value === 'object' && value !== null)
    for (const inner of Object.values(value)) secretsIn(inner, found);
  return found;
}

/** The ways in which a program writes a value into other text. An indented file keeps only its lines. */
export function formsOf(plain: string): string[] {
  const lines = plain.split('\n').map((line) => line.trim());
  const inJson = JSON.stringify(plain).slice(1, -1);
  const query = new URLSearchParams({ '': plain }).toString().slice(1);
  return [
    plain,
    inJson,
    // Go, and so Helm's toJson, escapes these as well.
    inJson.replace(/[<>&]/g, escapeCodeUnit),
    plain.replaceAll("'", "''"),
    encodeURIComponent(plain),
    query,
    Buffer.from(plain).toString('base64'),
    ...lines.filter(({ length }) => length >= SHORTEST_LINE),
  ];
}

/** Keeps the values of Secrets out of what is printed, also where a chart has copied one into another object. */
export class SecretMask {
  /** By their first characters, so that text is searched for all of them in one pass. */
  private values?: Map<string, string[]>;

  public constructor(private readonly documents: readonly Document[]) {}

  public text(value: string): string {
    const values = (this.values ??= this.collect());
    if (values.size === 0) return value;
    let [masked, from] = ['', 0];
    for (let at = 0; at + SHORTEST <= value.length; at++) {
      const found = values.get(value.slice(at, at + SHORTEST))?.find((secret) => value.startsWith(secret, at));
      if (!found) continue;
      masked += value.slice(from, at) + HIDDEN;
      from = at + found.length;
      at = from - 1;
    }
    return masked + value.slice(from);
  }

  /** The changes to an object, fit to be printed. */
  public fields(fields: readonly FieldChange[], before: KubeObject, after: KubeObject): FieldChange[] {
    const carries =
      fields.some(({ pattern }) => VALUE_FIELDS.test(pattern)) && (holdsSecret(before) || holdsSecret(after));
    return fields.map((field) => {
      const hidden =
        after.kind === 'Secret'
          ? !isUnder(field, 'type', 'immutable', 'metadata.labels')
          : (carries && VALUE_FIELDS.test(field.pattern)) || holdsSecret(field.before) || holdsSecret(field.after);
      const mask = (value: Untyped): Untyped => (hidden && value !== undefined ? HIDDEN : this.value(value));
      return { ...field, path: this.text(field.path), before: mask(field.before), after: mask(field.after) };
    });
  }

  private value(value: Untyped): Untyped {
    if (typeof value === 'string') return this.text(value);
    if (typeof value === 'number') return this.text(`${value}`) === `${value}` ? value : HIDDEN;
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.text(key), this.value(item)]));
  }

  private collect(): Map<string, string[]> {
    const secrets = new Set<string>();
    // Only a custom resource has room for a whole object.
    const holders = this.documents.filter(
      ({ body }) => body.kind === 'Secret' || !isBuiltInGroup(groupOf(body.apiVersion)),
    );
    for (const body of holders.flatMap((holder) => secretsIn(holder.body))) {
      for (const encoded of Object.values(secretData(body))) {
        const plain = Buffer.from(encoded, 'base64').toString().trim();
        for (const form of [encoded, ...formsOf(plain)]) secrets.add(form);
      }
      // Text put under `data` by mistake is a secret too, as are the values in a map where text belongs.
      for (const written of leavesOf([body.data, body.stringData])) secrets.add(written.trim());
    }
    // A user name that is also an object's name is printed anyway, and hiding it would only point it out.
    for (const { body } of secrets.size > 0 ? this.documents : []) {
      secrets.delete(text(body.metadata?.name));
      secrets.delete(text(body.metadata?.namespace));
    }
    const values = new Map<string, string[]>();
    const longestFirst = [...secrets].filter(({ length }) => length >= SHORTEST).sort((a, b) => b.length - a.length);
    for (const secret of longestFirst) appendTo(values, secret.slice(0, SHORTEST), secret);
    return values;
  }
}
