import { TYPES } from './types.generated';

/**
 * Names, each with `?` after it if it is optional and `...` before it if it is variadic, and their types.
 * A type is `string`, `number`, `boolean`, `any` or a name, then `[]` for a list of it or `{}` for a map of it.
 */
type Fields = Readonly<Record<string, string>>;

/** One public type, or the parameters of a constructor (`Class.new`) or of a method (`Class.method`). */
export type PublicType =
  | { readonly kind: 'struct' | 'call'; readonly fields: Fields; readonly bases?: readonly string[] }
  | { readonly kind: 'enum'; readonly values: Readonly<Record<string, string | number>> }
  | { readonly kind: 'class'; readonly factories: readonly string[] }
  | { readonly kind: 'construct' | 'interface'; readonly members: readonly string[] };

type Table = typeof TYPES;

/** The names of the public types of one kind. */
export type NameOf<Kind> = { [Name in keyof Table]: Table[Name]['kind'] extends Kind ? Name : never }[keyof Table];

export const PUBLIC_TYPES: Readonly<Record<string, PublicType | undefined>> = TYPES;

export interface Field {
  readonly name: string;
  readonly type: string;
  readonly optional: boolean;
  readonly variadic: boolean;
  /** As `Struct.name`, by the struct or call that declares it. */
  readonly id: string;
}

const parsed = new Map<string, ReadonlyMap<string, Field>>();

/** The props of a struct, inherited ones too, or the parameters of a call in their order. */
export function fieldsOf(owner: string): ReadonlyMap<string, Field> {
  const known = parsed.get(owner);
  if (known) return known;
  const { fields, bases = [] } = PUBLIC_TYPES[owner] as Extract<PublicType, { fields: Fields }>;
  const all = new Map(bases.flatMap((base) => [...fieldsOf(base)]));
  for (const [key, type] of Object.entries(fields)) {
    const name = key.replace(/^\.\.\.|\?$/g, '');
    all.set(name, { name, type, optional: key !== name, variadic: key.startsWith('...'), id: `${owner}.${name}` });
  }
  parsed.set(owner, all);
  return all;
}

/** The types whose names match, and the structs that they hold at any depth. */
export function typesWithin(roots: RegExp): Set<string> {
  const hasFields = (name: string): boolean => 'fields' in (PUBLIC_TYPES[name] ?? {});
  const found = new Set(Object.keys(PUBLIC_TYPES).filter((name) => roots.test(name) && hasFields(name)));
  for (const owner of found) {
    const held = [...fieldsOf(owner).values()].map(({ type }) => type.replace(/\W+$/, ''));
    for (const type of held.filter(hasFields)) found.add(type);
  }
  return found;
}
