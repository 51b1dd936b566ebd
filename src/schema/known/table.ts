import { memoize, Untyped } from '../../manifest/json';
import { Schema } from '../kind-schema';

/** A file of schemas/. A type names the types within it by their places in `types`. */
interface Table {
  readonly kinds: Readonly<Record<string, Readonly<Record<string, number>>>>;
  readonly types: readonly Schema[];
}

/** The schemas of one kind, by version. */
export type Versions = ReadonlyMap<string, () => Schema>;

/** The kinds of a group that has a table. */
export function kindsInTable(group: string): ReadonlyMap<string, Versions> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- only the tables of the groups in use are read
  const { kinds, types } = require(`#schemas/${group}.json`) as Table;
  const typeAt: (place: Untyped) => Schema = memoize((place: number) => {
    const { properties, items, additionalProperties: values, ...rest } = types[place];
    const fields = Object.entries(properties ?? {}).map(([name, inner]) => [name, typeAt(inner)]);
    return {
      ...rest,
      ...(properties && { properties: Object.fromEntries(fields) }),
      ...(items !== undefined && { items: typeAt(items) }),
      ...(values !== undefined && { additionalProperties: typeAt(values) }),
    };
  });
  const versionsOf = (places: Readonly<Record<string, number>>): Versions =>
    new Map(Object.entries(places).map(([version, place]) => [version, () => typeAt(place)]));
  return new Map(Object.entries(kinds).map(([kind, places]) => [kind, versionsOf(places)]));
}
