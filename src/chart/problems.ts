import { IConstruct } from 'constructs';
import { Finding, formatProblem } from '../findings/finding';
import { SecretMask } from '../findings/secret-mask';
import { applyWaivers } from '../findings/waivers';
import { Declarations, declarationsOn, declareOn, Problem } from './declarations';
import { warn } from './warn';

/** A finding about a construct, whose waivers are those over it. Those about objects have met theirs in the plan. */
export interface ConstructFinding extends Finding {
  readonly construct?: IConstruct;
}

/** A construct's error is seldom waivable: most stand for a prop that could not be honoured. */
export function findingOn(reporter: IConstruct, severity: Finding['severity'], problem: Problem): ConstructFinding {
  const { id, cause, fix, about: construct = reporter } = problem;
  return {
    id,
    severity,
    origin: { path: construct.node.path },
    cause,
    fix,
    construct,
    unwaivable: severity === 'error' && !problem.isWaivable,
  };
}

/** For findings that quote no object: those about files, and those of validations, which run before any is written. */
export const NO_SECRETS = new SecretMask([]);

/** For charts that cdk8s synthesises itself. Its validations know only errors, so this one prints the warnings. */
function declareProblemsOn(construct: IConstruct): Declarations {
  const declared = declareOn(construct);
  const isFirst = declared.validations.length + declared.warnings.length + declared.advice.length === 0;
  if (!isFirst) return declared;
  const validate = (): string[] => {
    if (declared.muted) return [];
    const errors = unwaivedErrorsOf(construct);
    if (errors.length === 0) warn(construct, waive(warningsOf(construct), NO_SECRETS));
    return errors.map(formatProblem);
  };
  construct.node.addValidation({ validate });
  return declared;
}

/** Stops synthesis later, together with every other problem. Constructors report bad props this way and never throw. */
export function reportError(construct: IConstruct, problem: Problem): void {
  validateLater(construct, () => [problem]);
}

/** For problems that can be judged only when the whole tree exists. */
export function validateLater(construct: IConstruct, findProblems: () => Problem[]): void {
  declareProblemsOn(construct).validations.push(findProblems);
}

/** Makes these the only errors of the construct and of all in it, since any other may merely follow from them. */
export function reportIncomplete(construct: IConstruct, errors: readonly Problem[]): void {
  const declared = declareOn(construct);
  declared.incomplete = [...(declared.incomplete ?? []), ...errors];
  validateLater(construct, () => []);
}

/** Whether the construct, or one around it, was built without some of what it was given. */
export function isIncomplete(construct: IConstruct | undefined): boolean {
  return (
    construct !== undefined &&
    (declarationsOn(construct)?.incomplete !== undefined || isIncomplete(construct.node.scope))
  );
}

/** The errors that have been reported on this very construct. */
export function errorsOf(construct: IConstruct): readonly Problem[] {
  const declared = declarationsOn(construct);
  if (!declared?.validations.length || isIncomplete(construct.node.scope)) return [];
  return declared.incomplete ?? declared.validations.flatMap((findProblems) => findProblems());
}

export function unwaivedErrorsOf(construct: IConstruct): Finding[] {
  return waive(
    errorsOf(construct).map((problem) => findingOn(construct, 'error', problem)),
    NO_SECRETS,
  );
}

/** What the validations that users and other libraries added to the construct say. */
export function foreignErrorsOf(construct: IConstruct): string[] {
  const declared = declarationsOn(construct);
  if (!declared) return construct.node.validate();
  declared.muted = true;
  try {
    return construct.node.validate();
  } finally {
    declared.muted = false;
  }
}

/** Printed at synthesis unless it is waived. */
export function reportWarning(construct: IConstruct, problem: Problem): void {
  declareProblemsOn(construct).warnings.push(problem);
}

/** For warnings that can be judged only when the whole tree exists. */
export function warnLater(construct: IConstruct, findProblems: () => Problem[]): void {
  declareProblemsOn(construct).advice.push(findProblems);
}

/** The warnings that have been reported on this very construct, waived ones too. */
export function warningsOf(construct: IConstruct): ConstructFinding[] {
  const { warnings = [], advice = [] } = declarationsOn(construct) ?? {};
  const late = advice.length === 0 || isIncomplete(construct) ? [] : advice.flatMap((findProblems) => findProblems());
  return warnings.concat(late).map((problem) => findingOn(construct, 'warning', problem));
}

/** The innermost waiver of this id over a construct. */
export function waiverOver(construct: IConstruct | undefined, id: string): string | undefined {
  return construct && (declarationsOn(construct)?.waivers.get(id) ?? waiverOver(construct.node.scope, id));
}

export function waive(findings: readonly ConstructFinding[], secrets: SecretMask): Finding[] {
  return applyWaivers(findings, { reasonInCode: ({ construct, id }) => waiverOver(construct, id), secrets }).reported;
}
