import { appendTo, isRecord, list, Untyped, withSortedKeys } from '../../manifest/json';
import { fieldIn } from '../../schema/kind-schema';
import { parseQuantity } from '../../schema/quantity';
import { Fields, keyOfItem, Shape, shapeOfField, valueOf } from '../../schema/shape';

/** One field that means something else than it did. */
export interface FieldChange {
  /** Such as `spec.containers[web].image`. */
  readonly path: string;
  /** The same with no item named, such as `spec.containers[].image`. */
  readonly pattern: string;
  /** Undefined if it was not there. */
  readonly before?: Untyped;
  /** Undefined if it is gone. */
  readonly after?: Untyped;
  /** The list has the same items in another order. */
  readonly reordered?: boolean;
}

type FieldPath = Pick<FieldChange, 'path' | 'pattern'>;

/** Whether two values are written alike, whatever the order of their keys. */
export function isSame(a: Untyped, b: Untyped): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) || Array.isArray(b))
    return Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((item, i) => isSame(item, b[i]));
  for (const key in a) if (!isSame(a[key], b[key])) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

export function fingerprint(value: unknown): string {
  return JSON.stringify(withSortedKeys(value)) ?? '';
}

function fieldOf({ path, pattern }: FieldPath, name: string): FieldPath {
  return { path: fieldIn(path, name), pattern: fieldIn(pattern, name) };
}

function itemOf({ path, pattern }: FieldPath, label: string | number): FieldPath {
  return { path: `${path}[${label}]`, pattern: `${pattern}[]` };
}

/** For each new item, the position of the old one that it continues. */
function matchItems(before: readonly Untyped[], after: readonly Untyped[], shape: Shape): (number | undefined)[] {
  const identify = (item: Untyped): string => keyOfItem(item, shape) ?? fingerprint(item);
  const unused = new Map<string, number[]>();
  for (let position = before.length - 1; position >= 0; position--)
    appendTo(unused, identify(before[position]), position);
  const matches = after.map((item) => unused.get(identify(item))?.pop());
  if (shape.key || before.length !== after.length) return matches;
  // With as many maps gone as new, they were most likely edited in place.
  const edited = [...unused.values()].flat().sort((a, b) => b - a);
  return edited.every((position) => isRecord(before[position]))
    ? matches.map((match) => match ?? edited.pop())
    : matches;
}

class FieldComparer {
  public readonly changes: FieldChange[] = [];

  public value(before: Untyped, after: Untyped, shape: Shape, place: FieldPath): void {
    if (isSame(before, after)) return;
    if (isRecord(before) && isRecord(after)) return this.map(before, after, shape, place);
    const isList = (value: unknown): boolean => Array.isArray(value) || (value === undefined && !shape.literal);
    if (isList(before) && isList(after)) return this.list(list(before), list(after), shape, place);
    const amount = shape.quantity ? parseQuantity(before) : undefined;
    if (amount === undefined || amount !== parseQuantity(after)) this.changes.push({ ...place, before, after });
  }

  private map(before: Fields, after: Fields, shape: Shape, place: FieldPath): void {
    for (const name of new Set([...Object.keys(after), ...Object.keys(before)])) {
      // Left out on both sides, a field keeps the value that it was given when the object was created.
      if (isSame(before[name] ?? undefined, after[name] ?? undefined)) continue;
      const [old, now] = [valueOf(before, name, shape), valueOf(after, name, shape)];
      this.value(old, now, shapeOfField(shape, name), fieldOf(place, name));
    }
  }

  private list(before: readonly Untyped[], after: readonly Untyped[], shape: Shape, place: FieldPath): void {
    const matches = matchItems(before, after, shape);
    const kept = matches.filter((match) => match !== undefined);
    const stays = new Set(kept);
    const placeOf = (item: Untyped, position: number): FieldPath => itemOf(place, keyOfItem(item, shape) || position);
    before.forEach((item, position) => {
      if (!stays.has(position)) this.changes.push({ ...placeOf(item, position), before: item });
    });
    after.forEach((item, position) => {
      const match = matches[position];
      if (match === undefined) this.changes.push({ ...placeOf(item, position), after: item });
      else this.value(before[match], item, shape, placeOf(item, position));
    });
    if (!shape.unordered && kept.some((match, i) => i > 0 && match < kept[i - 1]))
      this.changes.push({ ...place, reordered: true });
  }
}

/** The fields in which two values of a shape differ in meaning. */
export function differences(before: Untyped, after: Untyped, shape: Shape): FieldChange[] {
  const walk = new FieldComparer();
  walk.value(before, after, shape, { path: '', pattern: '' });
  return walk.changes;
}

/** Whether the change is to one of these fields, or inside one. */
export function isUnder({ pattern }: FieldChange, ...fields: readonly string[]): boolean {
  return fields.some((field) => pattern.startsWith(field) && '.['.includes(pattern.charAt(field.length)));
}
