// The words in which the API server's own rules are written: those that its OpenAPI does not hold.
import { FindingId } from '../../../findings/ids';
import { Keys, KubeObject, Untyped } from '../../../manifest/json';
import { suggest } from '../../../manifest/spelling';
import { Syntax } from '../../../manifest/syntax';
import { show } from '../../field-report';

/** Below the value that a rule was given: nothing, a field, a dotted path, or keys. */
export type Below = string | Keys;

/** Where a rule is applied. */
export interface Place {
  readonly body: KubeObject;
  /** The cluster's minor version, or the newest of the table. */
  readonly minor: number;
  /** The value has a field that we do not know, and that a newer Kubernetes may. */
  readonly hasNewerField: boolean;
  /**
   * @param problem completes "the field ..."
   * @param quoted the values that the verdict rests on
   */
  refuse(below: Below, problem: string, fix: string, quoted?: unknown): void;
  /** Refuses a value that is wrong or missing. */
  refuseValue(below: Below, value: unknown, fix: string): void;
  /** Refuses a field that another excludes. Kubernetes now and then lifts such a rule. */
  exclude(below: Below, problem: string, quoted: unknown): void;
  /** For a rule that a version after the table has lifted. It is in doubt if the cluster's version is not known. */
  before(since: number, refuse: () => void): void;
  /** Whether the server drops the field, unless someone has turned its feature gate on. */
  isGated(below: Below): boolean;
  /** Applies a rule further down, if there is a value. */
  apply(below: Below, value: unknown, rule: Rule): void;
}

/**
 * It is given only values of the right type, all the way down, and never null. Any field of them may be null. That of a
 * scalar field must not look at `body`, since its verdict is remembered.
 */
export type Rule = (value: Untyped, at: Place) => void;

/** Lists of fields are names with spaces between. */
export interface TypeRules {
  /** Neither missing nor empty. */
  readonly required?: string;
  /** Exactly one of these is set. */
  readonly oneOf?: string;
  /** Kubernetes adds to those choices, so a field that we do not know may be one. */
  readonly grows?: boolean;
  readonly atMostOneOf?: string;
  /** Elsewhere Go reads an empty string as a field that is left out, and so no rule sees it. */
  readonly pointers?: string;
  /** Read, but held to no rule or choice, as a status is. */
  readonly unchecked?: string;
  readonly fields?: Readonly<Record<string, Rule>>;
  /** The fields whose faults, at any depth, have an id of their own. */
  readonly ids?: Readonly<Partial<Record<FindingId, string>>>;
  /** What concerns several fields. */
  readonly check?: Rule;
}

/** By the type's name in the table. Each is made when its type is first met. */
export type RulesByType = Readonly<Record<string, () => TypeRules>>;

/** Whether Go would take it for a field that is left out. */
export function isEmpty(value: Untyped): boolean {
  return value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);
}

export function must(expected: string, accepts: (value: Untyped) => boolean): Rule {
  return (value, at) => accepts(value) || at.refuseValue('', value, `use ${expected}`);
}

export function matching({ expected, accepts }: Syntax): Rule {
  return must(expected, accepts);
}

export function range(min: number, max = Infinity): Rule {
  const expected = max === Infinity ? `a number that is at least ${min}` : `a number from ${min} to ${max}`;
  return must(expected, (value) => value >= min && value <= max);
}

export function among(choices: string): Rule {
  const words = choices.split(' ');
  return (value, at) => words.includes(value) || at.refuseValue('', value, suggest(String(value), words));
}

export function atMost(length: number): Rule {
  return (value, at) => {
    const unit = typeof value === 'string' ? 'characters' : 'items';
    if (value.length > length) at.refuse('', `has ${value.length} ${unit}`, `give it at most ${length}`);
  };
}

export function all(...rules: Rule[]): Rule {
  return (value, at) => {
    for (let index = 0; index < rules.length; index++) rules[index](value, at);
  };
}

/** For each item of a list. Go reads null among strings as an empty one. */
export function each(rule: Rule): Rule {
  return (items: Untyped[], at) => items.forEach((item, i) => at.apply([i], item ?? '', rule));
}

/** For each key of a map. */
export function keys({ expected, accepts }: Syntax): Rule {
  return (map, at) => {
    for (const key in map) if (!accepts(key)) at.refuse('', `has the key ${show(key)}`, `use ${expected}`, key);
  };
}

/** For each value of a map. */
export function values(rule: Rule): Rule {
  return (map, at) => {
    for (const key in map) at.apply([key], map[key], rule);
  };
}

/** No two items of a list are the same, or agree in this field. */
export function unique(field?: string): Rule {
  return (items: Untyped[], at) => {
    if (items.length < 2) return;
    const seen = new Set<unknown>();
    items.forEach((item, i) => {
      const value = field ? item[field] : item;
      if (isEmpty(value) || seen.size < seen.add(value).size) return;
      at.refuse([i], `repeats ${field ? `the ${field} ` : ''}${show(value)}`, 'change or remove it', value);
    });
  };
}

/** A rule that these minor versions have. */
export function during(since: number, until: number, rule: Rule): Rule {
  return (value, at) => at.minor >= since && at.minor <= until && rule(value, at);
}

export function need(at: Place, below: Below, value: unknown, because: string): void {
  if (isEmpty(value)) at.refuseValue(below, value, `set it, since ${because}`);
}

export function forbid(at: Place, below: Below, value: unknown, because: string): void {
  if (!isEmpty(value)) at.exclude(below, `is set, though ${because}`, value);
}

/** The field is set exactly when something else holds. */
export function onlyAndAlways(at: Place, map: Untyped, field: string, isWanted: boolean, because: string): void {
  (isWanted ? need : forbid)(at, field, map[field], because);
}

/** One rule for several fields. */
export function alike(names: string, rule: Rule): Record<string, Rule> {
  return Object.fromEntries(names.split(' ').map((name) => [name, rule]));
}
