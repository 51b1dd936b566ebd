import type * as Cel from '@marcbachmann/cel-js';
import { compareText, isRecord, memoize, record, Untyped } from '../../manifest/json';
import { Schema } from '../kind-schema';
import { schemaOfField } from '../prune';
import { judgeable } from './judgeable';
import { addKubernetesLibrary, CannotTell, withOwnFunctions } from './library';

const RESERVED =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const ESCAPES: Readonly<Record<string, string>> = { __: 'underscores', '.': 'dot', '-': 'dash', '/': 'slash' };

/** What a rule calls a field whose name is no identifier of CEL. */
function escaped(name: string): string {
  return RESERVED.test(name) ? `__${name}__` : name.replace(/__|[./-]/g, (part) => `__${ESCAPES[part]}__`);
}

let loaded: { cel: typeof Cel; environment: Cel.Environment } | undefined;

function engine(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- few objects meet a rule, so it is loaded late
  const cel = require('@marcbachmann/cel-js') as typeof Cel;
  const environment = new cel.Environment({
    unlistedVariablesAreDyn: true,
    enableOptionalTypes: true,
    homogeneousAggregateLiterals: false,
  });
  addKubernetesLibrary(environment);
  return (loaded = { cel, environment });
}

/** Undefined where the engine lacks what the expression uses, or fails on these values. */
function attempt<T>(run: () => T): T | undefined {
  const { cel } = engine();
  try {
    return run();
  } catch (error) {
    if ([cel.ParseError, cel.EvaluationError, cel.TypeError, CannotTell].some((type) => error instanceof type))
      return undefined;
    throw error;
  }
}

const programOf = memoize((expression: string) =>
  attempt(() => engine().environment.parse(withOwnFunctions(expression))),
);

const testOf = memoize((program: Cel.ParseResult) => judgeable(program.ast));

function fromText(text: string, format: unknown): unknown {
  if (format === 'byte') return new Uint8Array(Buffer.from(text, 'base64'));
  if (format === 'duration') return programOf('duration(text)')!({ text });
  if (format !== 'date-time' && format !== 'date') return text;
  // A Date ends at milliseconds.
  if (Number.isNaN(Date.parse(text)) || /\.\d{3}0*[1-9]/.test(text)) throw new CannotTell();
  return new Date(text);
}

function inAnyOrder(items: readonly Untyped[]): Untyped[] {
  const byKey = (_: string, value: unknown): unknown =>
    isRecord(value) ? Object.entries(value).sort(([a], [b]) => compareText(a, b)) : value;
  const keyed = items.map((item) => [JSON.stringify(item, byKey), item]);
  return keyed.sort(([a], [b]) => compareText(a, b)).map(([, item]) => item);
}

/** A value with the types that the API server gives it in a rule. */
function toCelValue(value: Untyped, schema: Schema, sortsSets: boolean): unknown {
  if (typeof value === 'number') return Number.isInteger(value) && schema.type !== 'number' ? BigInt(value) : value;
  if (typeof value === 'string') return fromText(value, schema.format);
  if (Array.isArray(value)) {
    const isSet = ['set', 'map'].includes(schema['x-kubernetes-list-type']);
    const items = sortsSets && isSet ? inAnyOrder(value) : value;
    return items.map((item) => toCelValue(item, record(schema.items), sortsSets));
  }
  if (!isRecord(value)) return value;
  const map = new Map<string, unknown>();
  for (const [key, item] of Object.entries(value)) {
    const isField = Object.hasOwn(record(schema.properties), key);
    if (item === undefined || (isField && item === null)) continue;
    map.set(key, toCelValue(item, schemaOfField(schema, key) ?? {}, sortsSets));
    if (isField) map.set(escaped(key), map.get(key));
  }
  return map;
}

/** The value that a rule's field had before an update. */
export interface OldSelf {
  readonly value: Untyped;
  /** The rule has `optionalOldSelf`. */
  readonly optional: boolean;
}

/** What an expression of a CRD gives for a value. Undefined if that cannot be told here. */
export function evaluate(
  expression: string,
  schema: Schema,
  value: Untyped,
  old?: OldSelf,
  sortsSets = false,
): unknown {
  const program = programOf(expression);
  if (!program || !testOf(program)([value, old?.value])) return undefined;
  return attempt(() => {
    const oldSelf = old && toCelValue(old.value, schema, sortsSets);
    return program({
      self: toCelValue(value, schema, sortsSets),
      oldSelf: old?.optional ? engine().cel.Optional.of(oldSelf) : oldSelf,
    });
  });
}

/** Whether a CRD's rule holds. Undefined if that cannot be told here. */
export function evaluateRule(rule: string, schema: Schema, value: Untyped, old?: OldSelf): boolean | undefined {
  // The server compares sets without regard to order, and keeps their order for all else. An index needs the order.
  const asWritten = evaluate(rule, schema, value, old);
  const comparesSets = asWritten === false && /==|\bin\b/.test(rule) && !/\[\s*\d/.test(rule);
  const result = comparesSets ? evaluate(rule, schema, value, old, true) : asWritten;
  return typeof result === 'boolean' ? result : undefined;
}
