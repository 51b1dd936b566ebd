// Changes that know nothing of any kind, or of our rules, made to valid objects at random places.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadAll } from 'js-yaml';

export const VALID_OBJECTS = loadAll(
  readFileSync(join(__dirname, '../../fixtures/valid-objects.yaml'), 'utf8'),
) as any[];

/** A schema alone finds the first sort. The second needs the server's rules. */
export type Sort = 'field or type' | 'value';

export interface Mutant {
  readonly sort: Sort;
  readonly title: string;
  readonly original: any;
  readonly body: any;
}

type Keys = (string | number)[];
type Pick = <T>(choices: readonly T[]) => T;

/** A field or an item, in a copy of the object. */
interface Site {
  readonly body: any;
  readonly parent: any;
  readonly key: any;
  readonly value: any;
  readonly pick: Pick;
}

interface Mutation {
  readonly sort: Sort;
  readonly name: string;
  fits(value: unknown, key: string | number): boolean;
  apply(site: Site): void;
}

const isMap = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);
const isField = (_: unknown, key: unknown) => typeof key === 'string';
const isText = (value: unknown) => typeof value === 'string';
const anywhere = () => true;
const valueAt = (body: any, keys: Keys) => keys.reduce((inner, key) => inner[key], body);

/** The kind and its version choose the address that the object is sent to, so they stay. */
function placesIn(value: any, keys: Keys = []): Keys[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value)
    .filter((key) => keys.length > 0 || (key !== 'apiVersion' && key !== 'kind'))
    .map((key) => [...keys, Array.isArray(value) ? Number(key) : key])
    .flatMap((place) => [place, ...placesIn(value[place.at(-1)!], place)]);
}

function misspelt(word: string, pick: Pick): string {
  const at = pick([...(word || ' ')].map((_, i) => i));
  return pick([
    word.slice(0, at) + word.slice(at + 1),
    word.slice(0, at + 1) + word.slice(at),
    word === word.toLowerCase() ? word.replace(/[a-z]/, (letter) => letter.toUpperCase()) : word.toLowerCase(),
    `${word}s`,
  ]);
}

function replacing(sort: Sort, name: string, fits: Mutation['fits'], by: (site: Site) => unknown): Mutation {
  return { sort, name, fits, apply: (site) => (site.parent[site.key] = by(site)) };
}

function drop({ parent, key }: Site): void {
  if (Array.isArray(parent)) parent.splice(key, 1);
  else delete parent[key];
}

const ODD_TEXTS = [
  'Not Valid',
  'UPPER',
  'a_b',
  'a.b',
  'a/b',
  '-a',
  'a-',
  '..',
  '../a',
  '/a',
  '*',
  '0',
  '50%',
  'a:b',
  ' a',
  'é',
];

const MUTATIONS: readonly Mutation[] = [
  {
    sort: 'field or type',
    name: 'misspell the field',
    fits: isField,
    apply: (site) => {
      drop(site);
      site.parent[misspelt(site.key, site.pick)] = site.value;
    },
  },
  {
    sort: 'field or type',
    name: 'move',
    fits: isField,
    apply: (site) => {
      drop(site);
      const maps = [[], ...placesIn(site.body)].map((keys) => valueAt(site.body, keys)).filter(isMap);
      site.pick(maps.filter((map) => map !== site.body || !(site.key in map)))[site.key] = site.value;
    },
  },
  replacing('field or type', 'give another type to', anywhere, ({ value, pick }) =>
    pick([7, 1.5, true, 'text', String(value), [value], { key: value }, Array.isArray(value) ? value[0] : []]),
  ),
  { sort: 'value', name: 'drop', fits: anywhere, apply: drop },
  replacing('value', 'empty', anywhere, ({ value, pick }) =>
    pick([
      null,
      Array.isArray(value) ? [] : isMap(value) ? {} : isText(value) ? '' : typeof value === 'number' ? 0 : !value,
    ]),
  ),
  replacing('value', 'misspell the value of', isText, ({ value, pick }) => misspelt(value, pick)),
  replacing('value', 'give an odd text to', isText, ({ value, pick }) =>
    pick([...ODD_TEXTS, `${value} `, `${value}!`, 'a'.repeat(64), 'a'.repeat(254)]),
  ),
  replacing('value', 'give another text of the object to', isText, ({ body, pick }) =>
    pick(
      placesIn(body)
        .map((keys) => valueAt(body, keys))
        .filter(isText),
    ),
  ),
  replacing(
    'value',
    'give an odd number to',
    (value) => typeof value === 'number',
    ({ value, pick }) => pick([-1, -value, 0, 1, value + 1, value * 100, 65536, 2 ** 31 - 1]),
  ),
  {
    sort: 'value',
    name: 'repeat',
    fits: (_, key) => typeof key === 'number',
    apply: ({ parent, value }) => parent.push(value),
  },
];

/** For each object, some mutants for each of its fields, and so more of the larger kinds. */
export function mutantsOf(objects: readonly any[], seed: number, perField: number): Mutant[] {
  return objects.flatMap((original, index) => {
    const places = placesIn(original);
    const dice = fc.array(fc.noBias(fc.nat()), { minLength: 5, maxLength: 5 });
    return fc.sample(dice, { seed: seed + index, numRuns: Math.ceil(places.length * perField) }).map((rolls) => {
      const pick: Pick = (choices) => choices[rolls.pop()! % choices.length];
      const fitting = ({ fits }: Mutation) => places.filter((keys) => fits(valueAt(original, keys), keys.at(-1)!));
      const mutation = pick(MUTATIONS.filter((each) => fitting(each).length > 0));
      const keys = pick(fitting(mutation));
      const body = structuredClone(original);
      const [parent, key] = [valueAt(body, keys.slice(0, -1)), keys.at(-1)!];
      mutation.apply({ body, parent, key, value: parent[key], pick });
      const title = `${original.kind}/${original.metadata.name}: ${mutation.name} ${keys.join('.')}`;
      return { sort: mutation.sort, title, original, body };
    });
  });
}
