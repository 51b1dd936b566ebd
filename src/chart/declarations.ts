import { IConstruct } from 'constructs';
import { Finding, formatProblem } from '../manifest/finding';

/** A finding before it is given a place. */
export type Problem = Pick<Finding, 'id' | 'cause' | 'fix'>;

export interface DeclaredDependency {
  readonly target: IConstruct;
  readonly strength: 'ready' | 'present';
  readonly reason: string;
}

/** What has been said about one construct and everything in it. */
export interface Declarations {
  pin?: number;
  /** Gives way to another object of the same identity, instead of being a duplicate. */
  fallback?: boolean;
  readonly dependencies: DeclaredDependency[];
  /** As `group/Kind`. */
  readonly provides: string[];
  readonly waivers: Map<string, string>;
  readonly warnings: Problem[];
  /** Each gives errors, and is asked anew at every synthesis. */
  readonly validations: (() => Problem[])[];
  /** The errors for which some of the construct's props were dropped. */
  incomplete?: readonly Problem[];
  /** While set, the errors are being read as data, so cdk8s's validation does not give them as text too. */
  muted?: boolean;
  /** Run once, before any chart is planned. They may add constructs. */
  readonly preparations: (() => void)[];
}

// A registered symbol, so that two copies of the library in one app still see each other's declarations.
const DECLARATIONS = Symbol.for('cdk8s-waves.Declarations');
type Declaring = IConstruct & { [DECLARATIONS]?: Declarations };

export function declarationsOn(construct: IConstruct): Declarations | undefined {
  return (construct as Declaring)[DECLARATIONS];
}

export function declareOn(construct: IConstruct): Declarations {
  return ((construct as Declaring)[DECLARATIONS] ??= {
    dependencies: [],
    provides: [],
    waivers: new Map(),
    warnings: [],
    validations: [],
    preparations: [],
  });
}

/** Stops synthesis later, together with every other problem. Constructors report bad props this way and never throw. */
export function reportError(construct: IConstruct, problem: Problem): void {
  validateLater(construct, () => [problem]);
}

/** For problems that can be judged only when the whole tree exists. */
export function validateLater(construct: IConstruct, findProblems: () => Problem[]): void {
  const declared = declareOn(construct);
  if (declared.validations.push(findProblems) > 1) return;
  // For an app with no WaveChart, which cdk8s synthesises itself.
  construct.node.addValidation({ validate: () => (declared.muted ? [] : errorsOf(construct).map(formatProblem)) });
}

/** Makes these the only errors of the construct and of all in it, since any other may merely follow from them. */
export function reportIncomplete(construct: IConstruct, errors: readonly Problem[]): void {
  const declared = declareOn(construct);
  declared.incomplete = [...(declared.incomplete ?? []), ...errors];
}

/** Whether the construct, or one around it, was built without some of the props that it was given. */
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
  declareOn(construct).warnings.push(problem);
}

/** Defers work until the user has finished building the app. */
export function beforeSynthesis(construct: IConstruct, prepare: () => void): void {
  declareOn(construct).preparations.push(prepare);
}
