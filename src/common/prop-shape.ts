import { Construct } from 'constructs';
import { Placement, Toleration } from '../chart/placement';
import { PropNames } from '../chart/prop-names';
import { isRecord, Untyped } from '../manifest/json';
import { PropChecker } from './prop-checker';
import { ComputeResources } from './props';

/** Gives back a value that is safe to read, or refuses it and gives undefined. */
export type Rule = (check: PropChecker, prop: string, value: Untyped) => unknown;

/** Every prop of a struct, each with its rule, or with `true` if the construct checks it. */
export type Shape<Props> = Readonly<Record<keyof Props, Rule | true>>;

/**
 * The props without what is unknown or of the wrong sort, all of which is reported. Missing props count as empty ones.
 *
 * @param prop the name of the object, or the empty string for the construct's own props
 */
export function shaped<Props>(check: PropChecker, prop: string, given: Props | undefined, shape: Shape<Props>): Props {
  const props = OBJECT(check, prop || 'props', given) as Props | undefined;
  check.known(prop, props, shape as PropNames<Props>);
  return Object.fromEntries(
    Object.entries<Rule | true>(shape).flatMap(([name, rule]) => {
      const value = props?.[name as keyof Props];
      const kept = rule === true || value === undefined ? value : rule(check, prop ? `${prop}.${name}` : name, value);
      return kept === undefined ? [] : [[name, kept]];
    }),
  ) as Props;
}

export const LIST: Rule = (check, prop, value) => check.list(prop, value);

export const OBJECT: Rule = (check, prop, value) => {
  if (value === undefined || isRecord(value)) return value;
  check.refuse('invalid-value', `${prop} is not an object`, 'give an object in curly brackets, or leave it out');
  return undefined;
};

export const CONSTRUCT: Rule = (check, prop, value) => {
  if (Construct.isConstruct(value)) return value;
  check.refuse('invalid-value', `${prop} is not a construct`, 'pass the construct itself, not its name');
  return undefined;
};

export function madeBy(type: { readonly name: string; readonly prototype: unknown }): Rule {
  return (check, prop, value) => check.made(prop, value, type);
}

export function struct<Props>(shape: Shape<Props>): Rule {
  return (check, prop, value) => OBJECT(check, prop, value) && shaped(check, prop, value, shape);
}

export function listOf(rule: Rule): Rule {
  return (check, prop, value) =>
    check
      .list(prop, value)
      ?.map((item, index) => rule(check, `${prop}[${index}]`, item ?? null))
      .filter(Boolean);
}

export const RESOURCES = struct<ComputeResources>({ requests: OBJECT, limits: OBJECT });

export const PLACEMENT = struct<Placement>({
  nodeSelector: OBJECT,
  tolerations: listOf(
    struct<Toleration>({ key: true, operator: true, value: true, effect: true, tolerationSeconds: true }),
  ),
  affinity: OBJECT,
  priorityClassName: true,
});
