// The cluster's CRD may be newer than a known schema. What tells a mistake from a field that was added since?
import { isRecord, record, Untyped } from '../../manifest/json';
import { closestName, closestWord } from '../../manifest/spelling';
import { fieldIn, Schema } from '../kind-schema';
import { schemaOfField } from '../prune';

/** A field that the schema lacks. */
export interface Stray {
  readonly field: string;
  /** What was probably meant: another name, or the whole path of another place. */
  readonly meant?: string;
  readonly isMisplaced?: boolean;
  /** No later version would add it. */
  readonly isMistake: boolean;
}

/** The word of which this one is a slip. A new name is often an old one with an "s" at its end, so that is none. */
export function slipOf(word: string, vocabulary: readonly string[]): string | undefined {
  const plain = (each: string): string => each.toLowerCase().replace(/[-_]/g, '');
  const meant = closestName(plain(word), vocabulary.map(plain));
  if (meant === undefined || plain(word) === `${meant}s`) return undefined;
  return vocabulary.find((each) => plain(each) === meant);
}

/** A map of the object, or one that its schema would allow. */
interface Place {
  readonly field: string;
  readonly map: Untyped;
  readonly schema: Schema;
  readonly parent?: Place;
}

const fieldsOf = (schema: Schema): string[] => Object.keys(record(schema.properties));

function placesIn({ field, map, schema }: Place): Place[] {
  return fieldsOf(schema)
    .filter((key) => schema.properties[key].properties)
    .map((key) => ({ field: fieldIn(field, key), map: map?.[key], schema: schema.properties[key] }));
}

/** Whether it is a block with fields of that schema. Simple values, such as a name, recur at many levels. */
function isBlockOf(value: Untyped, schema: Schema): boolean {
  if (Array.isArray(value)) return isRecord(schema.items) && isBlockOf(value[0], schema.items);
  const keys = Object.keys(record(value));
  return keys.length > 0 && keys.every((key) => fieldsOf(schema).includes(key));
}

function strayAt(place: Place, key: string): Stray {
  const { map, schema, parent } = place;
  const field = fieldIn(place.field, key);
  const unset = fieldsOf(schema).filter((name) => map[name] === undefined);
  const slip = slipOf(key, unset);
  if (slip) return { field, meant: slip, isMistake: true };
  // The maps beside this one that are not written are often its alternatives, which share fields.
  const beside = parent ? placesIn(parent).filter((other) => other.map !== undefined) : [];
  const near = [...(parent ? [parent] : []), ...placesIn(place), ...beside];
  const home = near.find((other) => fieldsOf(other.schema).includes(key) && other.map?.[key] === undefined);
  if (!home) return { field, meant: closestWord(key, unset), isMistake: false };
  const isLacked = (home.map !== undefined && home.schema.required?.includes(key)) === true;
  const isMistake = isLacked || isBlockOf(map[key], home.schema.properties[key]);
  return { field, meant: fieldIn(home.field, key), isMisplaced: true, isMistake };
}

/** No kind gains a field beside its spec. Other strays at the top are judged as for any kind. */
function outdented({ schema }: Place, key: string): Stray[] {
  const isOfSpec = fieldsOf(record(schema.properties.spec)).includes(key);
  return isOfSpec ? [{ field: fieldIn('', key), meant: fieldIn('spec', key), isMisplaced: true, isMistake: true }] : [];
}

function collect(value: Untyped, schema: Schema, field: string, parent: Place | undefined, out: Stray[]): void {
  if (Array.isArray(value) && isRecord(schema.items))
    value.forEach((item, i) => collect(item, schema.items, `${field}[${i}]`, parent, out));
  if (!isRecord(value) || schema.type !== 'object' || schema['x-kubernetes-preserve-unknown-fields']) return;
  const place = { field, map: value, schema, parent };
  for (const [key, item] of Object.entries(value)) {
    if (item === undefined || item === null || (!parent && key === 'metadata')) continue;
    const inner = schemaOfField(schema, key);
    if (inner) collect(item, inner, fieldIn(field, key), place, out);
    else if (parent) out.push(strayAt(place, key));
    else out.push(...outdented(place, key));
  }
}

/** The fields that a known schema lacks. */
export function straysIn(body: Untyped, schema: Schema): Stray[] {
  const strays: Stray[] = [];
  collect(body, schema, '', undefined, strays);
  return strays;
}
