// Random values for a CRD's schema, and ways to break them.
import fc from 'fast-check';

/** Among these, each pattern, format and rule of the schemas has some that fit and some that do not. */
const TEXTS = ['', 'web', '/web', 'Web', 'a.b', '-', '10s', '1.5h', '10 s', '404', '500-599', '99', '64Mi', 'aGk='];
const TIMES = ['2030-01-02T03:04:05Z'];
const WRONG = [...TEXTS, '100', 'x'.repeat(64), 'x'.repeat(254), -2, -1, 0, 3, 1.5, 600, 65536, 2 ** 31, true, [], {}];

function texts({ enum: allowed, format, pattern = '', minLength = 0 }: any): string[] {
  if (allowed) return allowed;
  if (format) return format === 'byte' ? ['aGk='] : TIMES;
  return TEXTS.filter((text) => text.length >= minLength && new RegExp(pattern).test(text));
}

/** Values that fit the schema, but for its CEL rules. */
export function fitting(schema: any): fc.Arbitrary<unknown> {
  const { type, properties, additionalProperties, items, minimum = -1, maximum = 700, required = [] } = schema;
  if (schema['x-kubernetes-int-or-string']) return fc.constantFrom<unknown>(30, ...texts(schema));
  if (type === 'string') return fc.constantFrom(...texts(schema));
  if (type === 'integer') return fc.integer({ min: minimum, max: Math.min(maximum, 2 ** 31 - 1) });
  if (type === 'boolean') return fc.boolean();
  if (items) return fc.array(fitting(items), { minLength: 1, maxLength: 2 });
  if (additionalProperties) return fc.record({ one: fitting(additionalProperties) });
  if (!properties) return fc.constant({ any: ['thing'] });
  const names = Object.keys(properties);
  const fields = Object.fromEntries(names.map((name) => [name, fitting(properties[name])]));
  return fc
    .subarray(names, { maxLength: Math.min(names.length, 5) })
    .chain((some) => fc.record(Object.fromEntries([...some, ...required].map((name) => [name, fields[name]]))));
}

/** Each place in a value: its holder and its key there. */
function placesIn(holder: any): [any, string][] {
  if (typeof holder !== 'object' || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key] as [any, string], ...placesIn(holder[key])]);
}

const FAULTS: ((holder: any, key: string, wrong: unknown) => unknown)[] = [
  (holder, key, wrong) => (holder[key] = wrong),
  (holder, key) => (holder[key] = JSON.stringify(holder[key])),
  (holder, key) => (holder[key] = [holder[key]]),
  (holder, key) => (holder[key] = null),
  (holder, key) => (Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key]),
  (holder, key) => (Array.isArray(holder) ? holder.push(holder[Number(key)]) : (holder[`${key}s`] = holder[key])),
];

/** `{ [field]: value }`, as it fits the schema or with one fault at any depth. */
export function fittingOrBroken(field: string, schema: any): fc.Arbitrary<object> {
  const fault = fc.record({
    make: fc.constantFrom(FAULTS[0], FAULTS[0], ...FAULTS),
    at: fc.nat(),
    wrong: fc.constantFrom<unknown>(...WRONG),
  });
  return fc.tuple(fitting(schema), fc.option(fault, { freq: 4 })).map(([value, chosen]) => {
    const whole = JSON.parse(JSON.stringify({ [field]: value }));
    const places = placesIn(whole);
    chosen?.make(...places[chosen.at % places.length], structuredClone(chosen.wrong));
    return whole;
  });
}
