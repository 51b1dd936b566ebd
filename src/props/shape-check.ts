import { Finding } from '../findings/finding';
import { FindingId } from '../findings/ids';
import { isRecord, setField, Untyped } from '../manifest/json';
import { closestWord } from '../manifest/spelling';
import { CLOSED, EXPOSING, GUARDS, KNOWN_BY, Refusal, REFUSALS } from './exceptions';
import { Field, fieldsOf, PUBLIC_TYPES, PublicType, typesWithin } from './table';

export interface ShapeProblem extends Pick<Finding, 'id' | 'severity' | 'cause' | 'fix'> {
  /** For a name that is no prop: the name, and whether it is inside another prop. */
  readonly unknown?: { readonly name: string; readonly isNested: boolean };
}

/** A factory's call that was not in order. It is kept on the result until a construct is there to report it. */
export interface FaultyCall {
  readonly name: string;
  readonly given: readonly unknown[];
}

export const FAULTY_CALL = Symbol.for('cdk8s-waves.FaultyCall');

const AN_OBJECT: Refusal = { expected: 'an object', fix: 'give an object in curly brackets' };
const NOT_A_SWITCH: Refusal = {
  expected: 'an object',
  fix: 'give its options, or {} for the defaults, or leave it out',
};

function pathOf(outer: string, name: string): string {
  return outer ? `${outer}.${name}` : name;
}

/** Not a Buffer, a Map or a Promise, whose content would be lost without a word. `import * as` gives a Module. */
function isData(value: unknown): value is Record<string, unknown> {
  return ['[object Object]', '[object Module]'].includes(Object.prototype.toString.call(value));
}

/** What cdk8s resolves at synthesis: a `Lazy`, or an implicit token. */
function isToken(value: Untyped): boolean {
  return typeof value?.produce === 'function' || typeof value?.resolve === 'function';
}

/** By name, because an app may hold two copies of the library. */
function isMadeBy(value: unknown, className: string): boolean {
  const prototype = isRecord(value) ? Object.getPrototypeOf(value) : null;
  return prototype !== null && (prototype.constructor?.name === className || isMadeBy(prototype, className));
}

function meantProp(key: string, given: Record<string, unknown>, known: string[]): string | undefined {
  const lower = key.toLowerCase();
  const unset = known.filter((name) => given[name] === undefined);
  return (
    closestWord(key, known) ??
    unset.find((name) => name.toLowerCase() === lower.replace(/[_-]/g, '')) ??
    unset.find((name) => key.length > 4 && name.toLowerCase().startsWith(lower)) ??
    unset.find((name) => lower === `${name.toLowerCase()}name`)
  );
}

/** A placeholder for a required value that is missing or refused, so that a constructor can go on. */
function emptyValueOf(type: string): unknown {
  if (type.endsWith('[]')) return [];
  if (type.endsWith('{}')) return {};
  if (PUBLIC_TYPES[type]?.kind === 'struct') return new ShapeCheck().struct(type, {}, '');
  return type === 'string' ? '' : undefined;
}

/**
 * Compares values with the public types, for callers whose compiler does not: plain JavaScript, and tsx.
 * Each method gives back a value that is safe to read as its type, or undefined.
 */
export class ShapeCheck {
  public readonly problems: ShapeProblem[] = [];
  /** Whether a value was missing or has been dropped, so that what is made from the rest is not what was meant. */
  public incomplete = false;

  /** @param at the name of the object, or the empty string for a construct's own props */
  public struct(type: string, given: unknown, at: string): Record<string, unknown> | undefined {
    const fields = fieldsOf(type);
    if (!isData(given)) {
      const isSwitch = typeof given === 'boolean' && [...fields.values()].every(({ optional }) => optional);
      return this.refuse(at || 'props', REFUSALS[type] ?? (isSwitch ? NOT_A_SWITCH : AN_OBJECT));
    }
    for (const key of Object.keys(given)) {
      if (!fields.has(key) && given[key] !== undefined) this.unknownProp(type, key, given, at);
    }
    const props: Record<string, unknown> = {};
    for (const field of fields.values()) {
      const value = given[field.name];
      if (field.optional && value === undefined) continue;
      const checked = this.field(field, value, pathOf(at, field.name));
      if (checked !== undefined) props[field.name] = checked;
    }
    return props;
  }

  /**
   * The arguments of a method or a factory.
   *
   * @param at where a factory's result was given. Its options are then named as if they were the result's own.
   */
  public call(name: string, given: readonly unknown[], at?: string): unknown[] {
    const fields = [...fieldsOf(name).values()];
    // Only options count as one too many, since `list.map(factory)` also passes an index and the list.
    if (!fields.at(-1)?.variadic && isData(given[fields.length]))
      this.error('unknown-prop', `${name}() is given options that it does not take`, 'remove them');
    return fields.flatMap((field, index): unknown[] => {
      const isOptions = PUBLIC_TYPES[field.type]?.kind === 'struct' && isData(given[index] ?? {});
      const path = isOptions && at !== undefined ? at : pathOf(at ?? '', field.name);
      if (field.variadic) return this.field(field, given.slice(index), path) as unknown[];
      return [this.field(field, isOptions && !field.optional ? (given[index] ?? {}) : given[index], path)];
    });
  }

  private field(field: Field, given: unknown, at: string): unknown {
    const { type, optional } = field;
    if (given === null && GUARDS.includes(field.id))
      return this.error('invalid-value', `${at} is null`, 'give it a value, or leave it out');
    if (given == null && !optional) this.error('missing-prop', `${at} is not set`, `set ${at}`);
    if (given == null) return optional ? undefined : emptyValueOf(type);
    return this.value(type, given, at, field) ?? (optional ? undefined : emptyValueOf(type));
  }

  /** @param field the prop that holds the value, itself or in a list or a map */
  private value(type: string, given: Untyped, at: string, field: Field): unknown {
    if (type === 'any') return given;
    if (type === 'string') return this.text(given, at, field);
    if (type === 'number' || type === 'boolean') return this.scalar(type, given, at);
    if (type.endsWith('[]')) return this.list(type.slice(0, -2), given, at, field);
    if (type.endsWith('{}')) return this.map(type.slice(0, -2), given, at, field);
    const known = PUBLIC_TYPES[type];
    if (known?.kind === 'enum') return this.member(type, known.values, given, at);
    const value = known?.kind === 'struct' ? this.struct(type, given, at) : this.instance(type, known, given, at);
    const faulty: FaultyCall | undefined = value && given[FAULTY_CALL];
    if (faulty) this.call(faulty.name, faulty.given, at);
    return value;
  }

  private text(given: unknown, at: string, field: Field): unknown {
    // A WaveChart takes the place of a Chart, whose own props cdk8s resolves at synthesis.
    if (typeof given === 'string' || (isToken(given) && field.id.startsWith('ChartProps.'))) return given;
    const fix = Buffer.isBuffer(given) ? 'call toString() on the Buffer' : 'give a string in quotes';
    return this.refuse(at, { expected: 'a string', fix });
  }

  private scalar(type: string, given: unknown, at: string): unknown {
    if (typeof given === type && !Number.isNaN(given)) return given;
    const expected = type === 'number' ? 'a number' : 'true or false';
    const isText = typeof given === 'string';
    const fix = isText ? `use ${expected}, with no quotes` : `use ${expected}`;
    if (Object(given) === given) return this.refuse(at, { expected, fix });
    return this.error('invalid-value', `${at} is ${isText ? JSON.stringify(given) : String(given)}`, fix);
  }

  private list(itemType: string, given: unknown, at: string, field: Field): unknown[] | undefined {
    if (!Array.isArray(given)) return this.refuse(at, { expected: 'a list', fix: 'put it in square brackets' });
    const items = Array.from(given, (item, index) => this.value(itemType, item, `${at}[${index}]`, field));
    return items.filter((item) => item !== undefined);
  }

  private map(valueType: string, given: unknown, at: string, field: Field): object | undefined {
    if (!isData(given)) return this.refuse(at, AN_OBJECT);
    if (valueType === 'any') return given;
    const map: Record<string, unknown> = {};
    for (const [key, item] of Object.entries(given)) {
      const value = item == null ? undefined : this.value(valueType, item, `${at}.${key}`, field);
      if (value !== undefined) setField(map, key, value);
    }
    return map;
  }

  private member(type: string, members: Readonly<Record<string, unknown>>, given: unknown, at: string): unknown {
    if (Object.values(members).includes(given)) return given;
    const names = Object.keys(members);
    const bare = (name: string): string => name.replaceAll('_', '');
    const meant = typeof given === 'string' ? closestWord(bare(given), names.map(bare)) : undefined;
    const choices = names.filter((name) => !meant || bare(name) === meant).map((name) => `${type}.${name}`);
    const fix = meant ? `did you mean ${choices[0]}?` : `use one of ${choices.join(', ')}`;
    if (typeof given !== 'string') return this.refuse(at, { expected: `a member of ${type}`, fix });
    return this.error('invalid-value', `${at} is ${JSON.stringify(given)}`, fix);
  }

  private instance(type: string, known: PublicType | undefined, given: unknown, at: string): unknown {
    if (known?.kind === 'class') {
      const refusal = REFUSALS[type] ?? {
        expected: `made by ${type}`,
        fix: `use one of the static methods of ${type}`,
      };
      return isMadeBy(given, type) ? given : this.refuse(at, refusal);
    }
    const isConstruct = known?.kind === 'construct';
    const members = KNOWN_BY[type] ?? (known && 'members' in known ? known.members : []);
    const fits = isRecord(given) && members.every((member) => member in given) && (!isConstruct || 'node' in given);
    if (fits) return given;
    const fix = isConstruct ? `pass the ${type} itself, not its name` : `give an object that implements ${type}`;
    return this.refuse(at, REFUSALS[type] ?? { expected: `${isConstruct ? 'a construct ' : ''}of type ${type}`, fix });
  }

  /**
   * A likely typo is an error, and so is any name where it may stand for a guard. Others may have come with a spread.
   */
  private unknownProp(type: string, key: string, given: Record<string, unknown>, at: string): void {
    const known = [...fieldsOf(type).keys()];
    const meant = meantProp(key, given, known);
    this.problems.push({
      id: CLOSED[type] ?? 'unknown-prop',
      unknown: { name: key, isNested: at !== '' },
      severity: meant || CLOSED[type] || typesWithin(EXPOSING).has(type) ? 'error' : 'warning',
      cause: `${pathOf(at, key)} is not a prop, so it would be ignored`,
      fix: meant ? `did you mean ${meant}?` : `remove it, or use one of ${known.join(', ')}`,
    });
  }

  /** The value is not printed, since someone may have passed a secret where a reference to one belongs. */
  private refuse(at: string, { id = 'invalid-value', expected, fix }: Refusal): undefined {
    return this.error(id, `${at} is not ${expected}`, fix);
  }

  private error(id: FindingId, cause: string, fix: string): undefined {
    this.problems.push({ id, severity: 'error', cause, fix });
    this.incomplete = true;
    return undefined;
  }
}
