import { isRecord } from '../manifest/json';
import { QUANTITY } from '../manifest/syntax';
import { parseQuantity } from './quantity';

/** What a value must be for the server to read it at all. */
export interface ValueType {
  /** Completes "use ...". */
  readonly name: string;
  has(value: unknown): boolean;
}

const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;

const TIME =
  /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(Z|[+-]\d\d:\d\d)$/;

/** Go passes over line breaks, insists on padding, and also takes the bytes as a list of numbers. */
function isBase64(value: unknown): boolean {
  if (Array.isArray(value)) return value.every((byte) => byte === null || (byte & 255) === byte);
  if (typeof value !== 'string') return false;
  const joined = value.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
}

/** By their names in OpenAPI, and by those in our table. */
export const VALUE_TYPES: ReadonlyMap<unknown, ValueType> = new Map<unknown, ValueType>([
  ['object', { name: 'a map', has: isRecord }],
  ['array', { name: 'a list', has: Array.isArray }],
  ['string', { name: 'a string', has: (value) => typeof value === 'string' }],
  ['boolean', { name: 'true or false', has: (value) => typeof value === 'boolean' }],
  ['integer', { name: 'a whole number', has: Number.isInteger }],
  ['number', { name: 'a number', has: (value) => typeof value === 'number' }],
  ['int32', { name: 'a whole number of at most 2147483647', has: isInt32 }],
  [
    'int64',
    { name: 'a whole number', has: (value) => Number.isInteger(value) && Math.abs(value as number) <= 2 ** 63 },
  ],
  ['intOrString', { name: 'a whole number or a string', has: (value) => typeof value === 'string' || isInt32(value) }],
  ['quantity', { name: QUANTITY.expected, has: (value) => parseQuantity(value) !== undefined }],
  ['bytes', { name: 'base64', has: isBase64 }],
  [
    'time',
    { name: 'a time such as 2030-01-31T12:00:00Z', has: (value) => typeof value === 'string' && TIME.test(value) },
  ],
]);
