// The words in which we write the schemas of CRDs.

/** An OpenAPI schema. */
export type Schema = Readonly<Record<string, unknown>>;
export type Fields = Readonly<Record<string, Schema>>;

export const STRING: Schema = { type: 'string' };
export const BOOLEAN: Schema = { type: 'boolean' };
export const INTEGER: Schema = { type: 'integer' };
export const INT32: Schema = { format: 'int32', type: 'integer' };
export const INT64: Schema = { format: 'int64', type: 'integer' };
export const BASE64: Schema = { format: 'byte', type: 'string' };
export const TIME: Schema = { format: 'date-time', type: 'string' };
export const INT_OR_STRING: Schema = { 'x-kubernetes-int-or-string': true };
/** Any JSON, stored as it is. */
export const ANYTHING: Schema = { 'x-kubernetes-preserve-unknown-fields': true };
export const STRINGS = arrayOf(STRING);
export const STRING_MAP = mapOf(STRING);

export function arrayOf(items: Schema): Schema {
  return { items, type: 'array' };
}

/** A list in which no two items have the same `key`, and which an apply merges by it. */
export function keyedBy(key: string, items: Schema): Schema {
  return { ...arrayOf(items), 'x-kubernetes-list-map-keys': [key], 'x-kubernetes-list-type': 'map' };
}

export function mapOf(values: Schema): Schema {
  return { additionalProperties: values, type: 'object' };
}

export function oneOf(...values: string[]): Schema {
  return { enum: values, type: 'string' };
}

export function between(minimum: number, maximum: number, number = INTEGER): Schema {
  return { ...number, maximum, minimum };
}

export function atLeast(minimum: number, number = INTEGER): Schema {
  return { ...number, minimum };
}

/** Fields of one schema, from their names with spaces between them. */
export function each(schema: Schema, names: string): Fields {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, schema]));
}

/** An object with these fields and no others. */
export function object(optional: Fields, required?: Fields): Schema {
  const properties = { ...required, ...optional };
  return required ? { properties, required: Object.keys(required), type: 'object' } : { properties, type: 'object' };
}

/** An object that an apply replaces whole, where it would otherwise merge the fields. */
export function atomic(schema: Schema): Schema {
  return { ...schema, 'x-kubernetes-map-type': 'atomic' };
}

/** @param rule in CEL */
export function withRule(schema: Schema, rule: string, message: string): Schema {
  return { ...schema, 'x-kubernetes-validations': [{ message, rule }] };
}

/** An object that has these fields among others. */
export function open(properties?: Fields, required?: string[]): Schema {
  return { type: 'object', properties, required, ...ANYTHING };
}
