/** A value from a user's manifest. Nothing about its shape is known, so read it through `list`, `record` and `text`. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Untyped = any;

/** A Kubernetes object as JSON. */
export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata?: Untyped;
  [field: string]: Untyped;
}

const NO_ITEMS: readonly Untyped[] = [];
const NO_FIELDS: Readonly<Record<string, Untyped>> = {};

export function isRecord(value: unknown): value is Record<string, Untyped> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value if it is a list, otherwise an empty one. Items may still be null. */
export function list(value: unknown): readonly Untyped[] {
  return Array.isArray(value) ? value : NO_ITEMS;
}

/** The value if it is a map, otherwise an empty one. */
export function record(value: unknown): Readonly<Record<string, Untyped>> {
  return isRecord(value) ? value : NO_FIELDS;
}

/** The value if it is a string, otherwise the empty string. */
export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

/** A field of a map or a list, but not one that every object inherits, such as `constructor`. */
export function ownField(map: Untyped, key: string): Untyped {
  return typeof map === 'object' && map !== null && Object.hasOwn(map, key) ? map[key] : undefined;
}

/**
 * Assigns a field of any name. With one named `toString`, a map would throw wherever it is taken for a text, before a
 * check could report it, so it is given another way to convert as other maps do.
 */
export function setField(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key === '__proto__')
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  else target[key] = value;
  if (key === 'toString') Object.defineProperty(target, Symbol.toPrimitive, { value: mapAsText });
}

function mapAsText(): string {
  return String({});
}

/** Does the same for every map in data that was made without `setField`, and returns the data. */
export function withConvertibleMaps<T>(data: T): T {
  if (typeof data !== 'object' || data === null) return data;
  if (Object.hasOwn(data, 'toString')) Object.defineProperty(data, Symbol.toPrimitive, { value: mapAsText });
  Object.values(data).forEach(withConvertibleMaps);
  return data;
}

/**
 * V8 gives a spread copy a hidden class of its own once a field is added, and every later read of it is then a cache
 * miss.
 */
export function shallowCopy(map: unknown): Record<string, Untyped> {
  const fields = record(map);
  // `assign` would take that key for the prototype.
  return Object.hasOwn(fields, '__proto__') ? { ...fields } : Object.assign({}, fields);
}

/** Orders by code unit, so that output does not depend on the locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** For a map that the user gave, whose order may change from run to run, as that of Java's `Map.of` does. */
export function sortedEntries<V>(map: Readonly<Record<string, V>> = {}): [string, V][] {
  return Object.entries(map).sort(([a], [b]) => compareText(a, b));
}

/** A copy of plain data with the keys of every map sorted. */
export function withSortedKeys(value: Untyped): Untyped {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const isMap = Object.prototype.toString.call(value) === '[object Object]';
  if (!isMap) return value;
  const sorted = {};
  for (const [key, item] of sortedEntries(value)) setField(sorted, key, withSortedKeys(item));
  return sorted;
}

/** The characters in the value's JSON, or a few more, without building it. */
export function roughLength(value: Untyped): number {
  if (typeof value === 'string') return value.length + 3;
  if (typeof value !== 'object' || value === null) return 8;
  let length = 3;
  if (Array.isArray(value)) for (let index = 0; index < value.length; index++) length += roughLength(value[index]);
  else for (const key in value) length += key.length + 3 + roughLength(value[key]);
  return length;
}

export function appendTo<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** As `flat`, which is many times slower on long lists. */
export function concatenated<T>(lists: readonly (readonly T[])[]): T[] {
  return ([] as T[]).concat(...lists);
}

/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<K, V>(values: Iterable<V>, keyOf: (value: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const value of values) appendTo(groups, keyOf(value), value);
  return groups;
}

/** As `Map.getOrInsertComputed`, which Node 20 lacks. */
export function getOrInsert<K, V>(map: Map<K, V>, key: K, compute: (key: K) => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) map.set(key, (value = compute(key)));
  return value as V;
}

/** Computes the result for each argument once. */
export function memoize<K, V>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => getOrInsert(known, key, compute);
}

/** The way into a value: the key of a map, or the number of an item. */
export type Keys = readonly (string | number)[];

export function valueAt(value: Untyped, keys: Keys): Untyped {
  return keys.reduce((inner, key) => inner?.[key], value);
}

/** Every scalar in a value, at any depth, as text. */
export function leavesOf(value: unknown): string[] {
  if (value == null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
}
