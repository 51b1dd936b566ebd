import { IConstruct } from 'constructs';
import { isRecord } from '../manifest/json';
import { closestWord } from '../manifest/spelling';
import { ShapeCheck, ShapeProblem } from '../props/shape-check';
import { fieldsOf, NameOf } from '../props/table';
import { declarationsOn } from './declarations';
import { reportError, reportIncomplete, reportWarning } from './problems';

/** A construct that hands a factory's result on to those inside it has already warned of it. */
function isRepeated(construct: IConstruct, { unknown }: ShapeProblem): boolean {
  if (!unknown?.isNested) return false;
  const outer = construct.node.scopes.slice(0, -1).flatMap((scope) => declarationsOn(scope)?.warnings ?? []);
  return outer.some((warning) => (warning as ShapeProblem).unknown?.name === unknown.name);
}

function report(construct: IConstruct, problems: readonly ShapeProblem[]): void {
  for (const problem of problems) {
    if (problem.severity === 'error') reportError(construct, problem);
    else if (!isRepeated(construct, problem)) reportWarning(construct, problem);
  }
}

function readProps<Props>(check: ShapeCheck, type: NameOf<'struct'>, given: unknown): Props {
  return (check.struct(type, given ?? {}, '') ?? new ShapeCheck().struct(type, {}, '')) as Props;
}

/**
 * A copy of a construct's props in which every value is of its declared type. What is wrong stops synthesis.
 *
 * Unknown props, nulls and optional props of the wrong type are left out. A required string, list, map or struct that
 * is missing or wrong is empty instead, and any other required prop is undefined.
 */
export function checkedProps<Props>(construct: IConstruct, type: NameOf<'struct'>, given: Props | undefined): Props {
  const check = new ShapeCheck();
  const props = readProps<Props>(check, type, given);
  report(construct, check.problems);
  const errors = check.problems.filter(({ severity }) => severity === 'error');
  if (check.incomplete) reportIncomplete(construct, errors);
  return props;
}

/**
 * A user's subclass of a chart usually passes all of its own props on, so only a misspelling is warned of. A name that
 * adds a word or a plural to one of ours (`clusterId`, `clusters`), or is only the start of one (`argoCd`), is theirs.
 */
export function checkedPropsOfSubclass<Props>(construct: IConstruct, type: NameOf<'struct'>, given: Props): Props {
  const check = new ShapeCheck();
  // Programs for EKS and the like often have a `cluster` of their own, which is a construct and not a name.
  const own = isRecord(given) && isRecord(given.cluster) ? { ...given, cluster: undefined } : given;
  const props = readProps<Props>(check, type, own);
  for (const problem of check.problems) {
    if (!problem.unknown) reportError(construct, problem);
    else if (isMisspelt(problem.unknown.name, [...fieldsOf(type).keys()])) reportWarning(construct, problem);
  }
  return props;
}

function isMisspelt(name: string, props: readonly string[]): boolean {
  const meant = closestWord(name, props);
  return meant !== undefined && !new RegExp(`^${meant}(s$|[^a-z])`).test(name);
}

/** `checkedProps` for the arguments of a method. Undefined if a required one is missing or wrong. */
export function checkedArguments<Arguments extends unknown[]>(
  construct: IConstruct,
  method: NameOf<'call'>,
  given: [...Arguments],
): Arguments | undefined {
  const check = new ShapeCheck();
  const checked = check.call(method, given) as Arguments;
  report(construct, check.problems);
  if (!check.incomplete) return checked;
  const required = [...fieldsOf(method).values()].map(({ optional }, index) => (optional ? undefined : given[index]));
  const again = new ShapeCheck();
  again.call(method, required);
  return again.incomplete ? undefined : checked;
}
