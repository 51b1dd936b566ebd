import { isDeepStrictEqual } from 'node:util';
import { isRecord, KubeObject, list, memoize, record, Untyped } from '../manifest/json';
import { suggest } from '../manifest/spelling';
import { apiSchemaOf } from './built-in/api-schema';
import { decode } from './built-in/decoder';
import { brokenRules } from './cel/rules';
import { show, showType } from './field-report';
import { FORMATS } from './formats';
import { fieldIn, KindSchema, Schema, Verdict, Violation } from './kind-schema';
import { compileGoPattern } from './pattern';
import { prune, schemaOfField } from './prune';
import { VALUE_TYPES } from './value-types';

const INT_OR_STRING = {
  name: 'a whole number or a string',
  has: (value: unknown) => typeof value === 'string' || Number.isInteger(value),
};

const compiled = memoize(compileGoPattern);

/**
 * Walks a value and its schema together. A schema compiler such as ajv takes longer to start than a small synthesis
 * takes in all (see docs/checks.md), and a CRD's schema has no references, so there is little to interpret.
 */
class Validator {
  /** How many rules were passed unread. Under `not` and `oneOf`, such a pass must not count against the value. */
  private unread = 0;

  /** Takes the value as `prune` returns it. */
  public validate(value: Untyped, schema: Schema, field: string, out: Violation[]): void {
    const expect = (expected: string, fix = `use ${expected}`, more?: Partial<Violation>): void =>
      void out.push({ field, problem: `is ${show(value)}`, fix, value, ...more });
    const type = schema['x-kubernetes-int-or-string'] ? INT_OR_STRING : VALUE_TYPES.get(schema.type);
    if (value === null && (schema.nullable || !type)) return;
    if (type && !type.has(value))
      return expect(type.name, schema.type === 'string' && typeof value !== 'object' ? 'put it in quotes' : undefined, {
        isWrongType: true,
        ...(typeof value === 'object' && value !== null && { problem: `is ${showType(value)}` }),
      });
    const allowed = list(schema.enum);
    if (allowed.length > 0 && !allowed.some((each) => isDeepStrictEqual(each, value))) {
      return expect(
        '',
        suggest(
          typeof value === 'string' ? value : show(value),
          allowed.map((each) => (typeof each === 'string' && each ? each : show(each))),
        ),
        { allowed },
      );
    }
    if (typeof value === 'string') this.validateString(value, schema, expect);
    else if (typeof value === 'number') validateNumber(value, schema, expect);
    else if (Array.isArray(value)) this.validateList(value, schema, field, out);
    else if (isRecord(value)) this.validateMap(value, schema, field, out);
    if (schema.allOf || schema.anyOf || schema.oneOf || schema.not)
      this.validateAlternatives(value, schema, field, out);
  }

  private validateString(value: string, schema: Schema, expect: (expected: string) => void): void {
    if (schema.minLength !== undefined || schema.maxLength !== undefined) {
      const bound = brokenBound([...value].length, schema.minLength, schema.maxLength);
      if (bound) expect(`${bound} characters`);
    }
    const format = FORMATS.get(schema.format);
    if (format && !format.accepts(value)) expect(format.expected);
    else if (schema.format) this.unread++;
    if (typeof schema.pattern !== 'string') return;
    const matches = compiled(schema.pattern);
    if (!matches) this.unread++;
    else if (!matches(value)) expect(`a value that matches ${schema.pattern}`);
  }

  private validateList(items: Untyped[], schema: Schema, field: string, out: Violation[]): void {
    const bound = brokenBound(items.length, schema.minItems, schema.maxItems);
    if (bound) out.push({ field, problem: `has ${items.length} items`, fix: `give it ${bound}` });
    items.forEach((item, i) => this.validate(item, record(schema.items), `${field}[${i}]`, out));

    const listType = schema['x-kubernetes-list-type'];
    if (items.length < 2 || (listType !== 'set' && listType !== 'map')) return;
    const keys = list(schema['x-kubernetes-list-map-keys']).filter((key) => typeof key === 'string');
    const seen = new Set<string>();
    items.forEach((item, i) => {
      const identity = JSON.stringify(
        listType === 'set' ? item : Object.fromEntries(keys.map((key) => [key, item?.[key]])),
      );
      if (seen.has(identity))
        out.push({ field: `${field}[${i}]`, problem: `repeats ${identity}`, fix: 'change or remove it' });
      seen.add(identity);
    });
  }

  private validateMap(map: Record<string, Untyped>, schema: Schema, field: string, out: Violation[]): void {
    const keys = Object.keys(map);
    const bound = brokenBound(keys.length, schema.minProperties, schema.maxProperties);
    if (bound) out.push({ field, problem: `has ${keys.length} fields`, fix: `give it ${bound}` });
    for (const key of list(schema.required)) {
      if (typeof key === 'string' && !Object.hasOwn(map, key))
        out.push({
          field: fieldIn(field, key),
          problem: 'is missing',
          fix: 'set it: its CRD requires it',
          isMissing: true,
        });
    }
    for (const key of keys) {
      const inner = schemaOfField(schema, key);
      if (inner) this.validate(map[key], inner, fieldIn(field, key), out);
    }
  }

  private validateAlternatives(value: Untyped, schema: Schema, field: string, out: Violation[]): void {
    const attempt = (alternative: unknown): { violations: Violation[]; surelyFits: boolean } => {
      const [violations, unread] = [[] as Violation[], this.unread];
      this.validate(value, record(alternative), field, violations);
      return { violations, surelyFits: violations.length === 0 && this.unread === unread };
    };
    for (const part of list(schema.allOf)) this.validate(value, record(part), field, out);
    for (const keyword of ['anyOf', 'oneOf']) {
      const attempts = list(schema[keyword]).map(attempt);
      if (attempts.length > 0 && attempts.every(({ violations }) => violations.length > 0)) {
        const reasons = new Set(
          attempts.map(({ violations: [first] }) => `${first.field} ${first.problem}: ${first.fix}`),
        );
        out.push({
          field,
          problem: 'has none of the forms that its CRD allows',
          fix: `correct one of these: ${[...reasons].join('; ')}`,
          value: attempts.map(({ violations: [first] }) => first.value),
        });
      } else if (keyword === 'oneOf' && attempts.filter(({ surelyFits }) => surelyFits).length > 1) {
        out.push({
          field,
          problem: 'mixes forms of which its CRD allows only one',
          fix: `keep one of ${show(schema.oneOf)}`,
        });
      }
    }
    if (schema.not && attempt(schema.not).surelyFits)
      out.push({ field, problem: 'has a form that its CRD forbids', fix: `avoid ${show(schema.not)}` });
  }
}

function brokenBound(size: number, min: unknown, max: unknown): string | undefined {
  if (typeof min === 'number' && size < min) return `at least ${min}`;
  return typeof max === 'number' && size > max ? `at most ${max}` : undefined;
}

function validateNumber(value: number, schema: Schema, expect: (expected: string) => void): void {
  const bound = brokenBound(value, schema.minimum, schema.maximum);
  if (bound) expect(`a number that is ${bound}`);
  if (schema.exclusiveMinimum && value === schema.minimum) expect(`a number above ${value}`);
  if (schema.exclusiveMaximum && value === schema.maximum) expect(`a number below ${value}`);
  if (Number.isInteger(schema.multipleOf) && value % schema.multipleOf !== 0)
    expect(`a multiple of ${schema.multipleOf}`);
}

/**
 * What the API server has against an object of any kind that has a schema.
 * @param minor the cluster's version of Kubernetes, if it is known
 */
export function validate(body: KubeObject, schema: KindSchema, minor?: number): Verdict {
  if (schema.type) return decode(body, apiSchemaOf(schema.type, minor), minor);
  const [unknown, invalid]: Violation[][] = [[], []];
  if (schema.openApi) {
    const written = schema.hasStatusSubresource ? { ...body, status: undefined } : body;
    const stored = prune(written, schema.openApi, '', unknown);
    new Validator().validate(stored, schema.openApi, '', invalid);
    if (invalid.length === 0) invalid.push(...brokenRules(stored, schema.openApi));
  }
  return { unknown, invalid, repeated: [] };
}
