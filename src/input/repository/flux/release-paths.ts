// A `targetPath` and its value are read as by `helm --set`. Helm itself cannot do it for us, since it sets after all
// files, and Flux in the order of the list. See pkg/strvals in Helm.
import { isRecord, Keys, ownField, setField, Untyped } from '../../../manifest/json';

const MAX_INDEX = 65536;
/** A key, and a value that is a list in braces or runs to the next comma. */
const ASSIGNMENT = /((?:\\.|[^\\=,])+)=(?:\{((?:\\.|[^\\}])*)\},?|((?:\\.|[^\\,])*)\\?(?:,|$))/gsy;

function unescaped(written: string): string {
  return written.replace(/\\(.)/gs, '$1');
}

function typed(value: string): unknown {
  if (/^(true|false|null)$/i.test(value)) return JSON.parse(value.toLowerCase());
  return /^(0|[-+]\d{1,18}|[1-9]\d{0,17})$/.test(value) ? Number(value) : value;
}

function keysOf(path: string): Keys {
  const parts = [...path.matchAll(/\[(\d+)\]|((?:\\.|[^\\.[])+)/gs)];
  return parts.map(([, index, key]) => (index === undefined ? unescaped(key) : Number(index)));
}

/** False if something on the way is of another type. */
function put(holder: Untyped, [key, ...rest]: Keys, value: unknown): boolean {
  const fits = typeof key === 'number' ? Array.isArray(holder) && key <= MAX_INDEX : isRecord(holder);
  if (key === undefined || !fits) return false;
  const inner = rest.length === 0 ? value : (ownField(holder, String(key)) ?? (typeof rest[0] === 'number' ? [] : {}));
  if (typeof key === 'number') holder[key] = inner;
  else setField(holder, key, inner);
  return rest.length === 0 || put(inner, rest, value);
}

/** False where Helm would refuse. */
export function setLiteralAtPath(values: object, path: string, value: string): boolean {
  return put(values, keysOf(path), value);
}

/** The same, for a value that Helm parses. In quotes it stays text. */
export function setAtPath(values: object, path: string, value: string): boolean {
  const isQuoted = /^(['"]).*\1$/s.test(value);
  const line = `${path}=${isQuoted ? value.replace(/^['"]+|['"]+$/g, '') : value}`;
  const scalar = (written: string): unknown => (isQuoted ? unescaped(written) : typed(unescaped(written)));
  const assignments = [...line.matchAll(ASSIGNMENT)];
  return (
    assignments.map(([whole]) => whole).join('') === line &&
    assignments.every(([, key, items, single]) =>
      put(values, keysOf(key), items === undefined ? scalar(single) : items.split(/(?<!\\),/).map(scalar)),
    )
  );
}
