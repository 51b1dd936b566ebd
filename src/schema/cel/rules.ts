import { isRecord, list, record, text, Untyped } from '../../manifest/json';
import { fieldIn, Schema, Violation } from '../kind-schema';
import { schemaOfField } from '../prune';
import { evaluate, evaluateRule } from './evaluate';

const oneLine = (words: string): string => words.trim().replace(/\s+/g, ' ').replace(/\.$/, '');

/** One that compares with the old value is for `diff`. The server fills in a generated name, and drops a status. */
function canBeJudged(rule: string, value: Untyped, field: string): boolean {
  if (/\boldSelf\b/.test(rule)) return false;
  return field !== '' || (!/\bself\.\??status\b/.test(rule) && Boolean(value.metadata?.name));
}

function collect(value: Untyped, schema: Schema, field: string, out: Violation[]): void {
  if (value === null || value === undefined) return;
  for (const validation of list(schema['x-kubernetes-validations']).map(record)) {
    const rule = text(validation.rule);
    if (!canBeJudged(rule, value, field) || evaluateRule(rule, schema, value) !== false) continue;
    const computed = validation.messageExpression && evaluate(text(validation.messageExpression), schema, value);
    const message = oneLine(text(computed) || text(validation.message));
    out.push({
      field: (field + text(validation.fieldPath)).replace(/^\./, ''),
      problem: `breaks a rule of its CRD${message && `: ${message}`}`,
      fix: message ? 'change it as the rule says' : `make this true: ${oneLine(rule)}`,
      value,
    });
  }
  if (Array.isArray(value)) {
    value.forEach((item, i) => collect(item, record(schema.items), `${field}[${i}]`, out));
  } else if (isRecord(value)) {
    for (const key of Object.keys(value)) {
      const inner = schemaOfField(schema, key);
      if (inner) collect(value[key], inner, fieldIn(field, key), out);
    }
  }
}

/**
 * The `x-kubernetes-validations` that an object breaks. It must be as `prune` returns it and otherwise valid, since
 * rules rely on the types, and on the limits for their cost.
 */
export function brokenRules(stored: Untyped, schema: Schema): Violation[] {
  const broken: Violation[] = [];
  collect(stored, schema, '', broken);
  return broken;
}
