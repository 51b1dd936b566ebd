import { prune, schemaOfField } from '../../schema/prune';
import { fieldIn, Schema } from '../../schema/kind-schema';
import { isRecord, list, record, text, Untyped } from '../../manifest/json';
import { schemaOf } from '../../schema';
import { fingerprint, isSame } from '../meaning/differences';
import { brief } from '../wording';
import { evaluateRule } from '../../schema/cel/evaluate';
import { Rejection, UpdateRule } from './rejection';

function checkRule(old: Untyped, now: Untyped, schema: Schema, field: string): Rejection[] {
  return list(schema['x-kubernetes-validations']).flatMap((validation): Rejection[] => {
    const rule = text(validation?.rule).trim();
    const optional = validation?.optionalOldSelf === true;
    if (!/\boldSelf\b/.test(rule) || (old === undefined && !optional)) return [];
    const outcome = evaluateRule(rule, schema, now, { value: old, optional });
    const subject = field || 'the object';
    if (outcome === false)
      return [{ reason: `${subject} breaks a rule of its CRD: ${brief(validation.message ?? rule, 200)}` }];
    if (outcome || isSame(old, now)) return [];
    const unless = `it keeps its CRD's rule ${brief(rule, 200)}, which cannot be judged without the cluster`;
    return [{ reason: `${subject} changes`, unless }];
  });
}

/** The server knows an item's old value only in a list that has keys. */
function rejectionsInList(old: Untyped, now: readonly Untyped[], schema: Schema, field: string): Rejection[] {
  if (schema['x-kubernetes-list-type'] !== 'map') return [];
  const keyOf = (item: Untyped): string =>
    fingerprint(list(schema['x-kubernetes-list-map-keys']).map((name) => item?.[name]));
  const earlier = new Map(list(old).map((item) => [keyOf(item), item]));
  return now.flatMap((item, i) => rejectionsIn(earlier.get(keyOf(item)), item, record(schema.items), `${field}[${i}]`));
}

function rejectionsIn(old: Untyped, now: Untyped, schema: Schema, field: string): Rejection[] {
  if (now === null) return [];
  const own = checkRule(old ?? undefined, now, schema, field);
  if (Array.isArray(now)) return [...own, ...rejectionsInList(old, now, schema, field)];
  const inner = Object.keys(isRecord(now) ? now : {}).flatMap((name) => {
    const innerSchema = schemaOfField(schema, name);
    return innerSchema ? rejectionsIn(record(old)[name], now[name], innerSchema, fieldIn(field, name)) : [];
  });
  return [...own, ...inner];
}

/** The rules of a CRD that compare a value with the one before, through `oldSelf`. */
export const transitionRules: UpdateRule = ({ before, after, fields }, objects) => {
  const kind = schemaOf(after.body, objects);
  const schema = kind?.source === 'crd' && kind.openApi;
  if (!schema) return [];
  const [old, now] = [before, after].map(({ body }) => prune({ ...body, status: undefined }, schema, '', []));
  const rejections = rejectionsIn(old, now, schema, '');
  if (!fields.some(({ path }) => path === 'apiVersion')) return rejections;
  return rejections.map((rejection) => ({
    unless: 'the conversion between the two versions makes up for it',
    ...rejection,
  }));
};
