import { isRecord, Untyped } from '../manifest/json';

export type Fields = Readonly<Record<string, Untyped>>;

/** How the API server reads a value. That of a list also describes its items. */
export interface Shape {
  /** What the fields that are left out mean. A map is listed as `{}` where an empty one is the same as none. */
  readonly defaults?: Fields | ((written: Fields) => Fields);
  readonly fields?: Readonly<Record<string, Shape>>;
  /** For a map whose keys are the user's: the shape of every value. */
  readonly values?: Shape;
  /** The shape of a field that neither of those two has. */
  readonly ofField?: (name: string) => Shape;
  /** The fields that tell the items of a list apart. */
  readonly key?: readonly string[];
  /** The order of the list's items means nothing. */
  readonly unordered?: boolean;
  readonly quantity?: boolean;
  /** Stored as written, down to its leaves. Elsewhere an empty string or list is the same as none. */
  readonly literal?: boolean;
}

export const PLAIN: Shape = {};
export const LITERAL: Shape = { literal: true };
export const SET: Shape = { unordered: true };
const STRINGS: Shape = { values: LITERAL };
export const TCP: Shape = { defaults: { protocol: 'TCP' } };

export const METADATA: Shape = {
  defaults: { labels: {}, annotations: {} },
  fields: { labels: STRINGS, annotations: STRINGS, finalizers: SET },
};

export const SELECTOR: Shape = { defaults: { matchLabels: {} } };

export const RESOURCES: Shape = { defaults: { limits: {}, requests: {} } };

export function shapeOfField(shape: Shape, name: string): Shape {
  if (shape.fields && Object.hasOwn(shape.fields, name)) return shape.fields[name];
  return shape.values ?? shape.ofField?.(name) ?? (shape.literal ? LITERAL : PLAIN);
}

/** The value of a field as the server reads it: as written, else its default, else undefined. */
export function valueOf(map: Fields, name: string, shape: Shape): Untyped {
  const written = Object.hasOwn(map, name) ? map[name] : undefined;
  const empty = written === '' || (Array.isArray(written) && written.length === 0);
  if (written !== undefined && written !== null && (!empty || shapeOfField(shape, name).literal)) return written;
  const defaults = typeof shape.defaults === 'function' ? shape.defaults(map) : shape.defaults;
  return defaults && Object.hasOwn(defaults, name) ? defaults[name] : undefined;
}

/** What tells an item of a list from the others, if the list has a key. */
export function keyOfItem(item: Untyped, shape: Shape): string | undefined {
  if (!shape.key || !isRecord(item)) return undefined;
  const parts = shape.key.map((name) => valueOf(item, name, shape));
  return parts.filter((part) => part !== undefined).join('/');
}
