import { joinSpans, Span } from '../findings/credential-text';
import { HIDDEN, hide, isSecret, SecretMask } from '../findings/secret-mask';
import { isRecord, KubeObject, Untyped } from '../manifest/json';
import { fieldIn } from '../schema/kind-schema';
import { FieldChange, isUnder } from './meaning/differences';

const CHANGED = '(hidden, changed)';
/** A hidden part is known on both sides by this much of the text before it. */
const LEAD = 16;
const EMBEDDED_SECRET = /\bkind\\?["']?\s*:\s*\\?["']?Secret\b/;
const VALUE_FIELDS = /(^|\.)(data|stringData)($|[.[])/;

/** Whether another object carries a Secret inside it, as Helm values and templates do. */
function holdsSecret(value: unknown): boolean {
  if (typeof value === 'string') return EMBEDDED_SECRET.test(value) && /\b(data|stringData)\b/.test(value);
  return typeof value === 'object' && value !== null && (isSecret(value) || Object.values(value).some(holdsSecret));
}

/** Hides the credentials in the values of one object's changed fields. */
class FieldMask {
  /** By a field's pattern and value. A change has lost what stood around it, such as the name beside a `value`. */
  private readonly credentials = new Map<string, readonly Span[]>();

  public constructor(
    bodies: readonly KubeObject[],
    private readonly secrets: SecretMask,
  ) {
    for (const { keys, value, spans } of bodies.flatMap((body) => secrets.credentialsIn(body))) {
      const pattern = keys.reduce<string>((at, key) => (typeof key === 'number' ? `${at}[]` : fieldIn(at, key)), '');
      this.credentials.set(`${pattern} ${value}`, spans);
    }
  }

  public sides({ pattern, before, after }: FieldChange): Pick<FieldChange, 'before' | 'after'> {
    const areTexts = typeof before === 'string' && typeof after === 'string';
    const shown = { before: this.value(before, pattern), after: this.value(after, pattern) };
    return areTexts && shown.after !== HIDDEN ? { ...shown, after: this.marked(before, after, pattern) } : shown;
  }

  private spansIn(text: string, pattern: string): Span[] {
    return this.secrets.spansIn(text).concat(this.credentials.get(`${pattern} ${text}`) ?? []);
  }

  private value(value: Untyped, pattern: string): Untyped {
    if (typeof value === 'string') return hide(value, this.spansIn(value, pattern));
    if (typeof value === 'number') return this.spansIn(`${value}`, pattern).length > 0 ? HIDDEN : value;
    if (Array.isArray(value)) return value.map((item) => this.value(item, `${pattern}[]`));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.secrets.text(key), this.value(item, fieldIn(pattern, key))]),
    );
  }

  /** A hidden part of a text says that it changed, since the rest may show another change or none. */
  private marked(before: string, after: string, pattern: string): string {
    const leadOf = (text: string, [start]: Span): string =>
      text
        .slice(Math.max(0, start - LEAD), start)
        .split('\n')
        .at(-1)!;
    const old = joinSpans(this.spansIn(before, pattern));
    const leads = new Set(old.map((span) => leadOf(before, span)));
    const lines = new Set(old.map((span) => leadOf(before, span) + before.slice(...span)));
    return hide(after, this.spansIn(after, pattern), (span) => {
      const lead = leadOf(after, span);
      return leads.has(lead) && !lines.has(lead + after.slice(...span)) ? CHANGED : HIDDEN;
    });
  }
}

/** The changes to an object, fit to be printed. A Secret's own fields are hidden whole, however short they are. */
export function maskFields(
  fields: readonly FieldChange[],
  before: KubeObject,
  after: KubeObject,
  secrets: SecretMask,
): FieldChange[] {
  const carries =
    fields.some(({ pattern }) => VALUE_FIELDS.test(pattern)) && (holdsSecret(before) || holdsSecret(after));
  // The commonest change has no credential's name, and is not worth a search of both objects.
  const isOfImages = fields.every(({ pattern }) => pattern.endsWith('containers[].image'));
  const mask = new FieldMask(isOfImages ? [] : [before, after], secrets);
  return fields.map((field) => {
    const hidden =
      after.kind === 'Secret'
        ? !isUnder(field, 'type', 'immutable', 'metadata.labels')
        : (carries && VALUE_FIELDS.test(field.pattern)) || holdsSecret(field.before) || holdsSecret(field.after);
    const whole = (value: unknown): string | undefined => (value === undefined ? undefined : HIDDEN);
    const sides = hidden ? { before: whole(field.before), after: whole(field.after) } : mask.sides(field);
    return { ...field, path: secrets.text(field.path), ...sides };
  });
}
