import { IConstruct } from 'constructs';
import { Finding, formatProblem } from '../manifest/finding';

/** A finding before it is given a place. */
export interface Problem extends Pick<Finding, 'id' | 'cause' | 'fix'> {
  /** The construct to name, if not the one that reports it. */
  readonly about?: IConstruct;
}

export interface DeclaredDependency {
  readonly target: IConstruct;
  readonly strength: 'ready' | 'present';
  readonly reason: string;
}

/** What has been said about one construct and everything in it. */
export interface Declarations {
  pin?: number;
  /** Set if its workloads restart when their ConfigMaps or Secrets change. */
  checksumSalt?: string;
  /** Gives way to another object of the same identity, instead of being a duplicate. */
  fallback?: boolean;
  readonly dependencies: DeclaredDependency[];
  /** As `group/Kind`. */
  readonly provides: string[];
  readonly waivers: Map<string, string>;
  readonly warnings: Problem[];
  /** Each gives errors, and is asked anew at every synthesis. */
  readonly validations: (() => Problem[])[];
  /** The same for warnings. */
  readonly advice: (() => Problem[])[];
  /** The errors for which the construct was built without some of what it was given. */
  incomplete?: readonly Problem[];
  /** While set, the errors are being read as data, so cdk8s's validation does not give them as text too. */
  muted?: boolean;
  /** Run at the start of every synthesis. They may add constructs. */
  readonly preparations: (() => void)[];
  /** Run after all of those, each function once for the whole app. */
  readonly appPreparations: ((app: IConstruct) => void)[];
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
    advice: [],
    preparations: [],
    appPreparations: [],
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

/** For warnings that can be judged only when the whole tree exists. */
export function warnLater(construct: IConstruct, findProblems: () => Problem[]): void {
  declareOn(construct).advice.push(findProblems);
}

/** The warnings that have been reported on this very construct, waived ones too. */
export function warningsOf(construct: IConstruct): readonly Problem[] {
  const { warnings = [], advice = [] } = declarationsOn(construct) ?? {};
  if (advice.length === 0 || isIncomplete(construct)) return warnings;
  return [...warnings, ...advice.flatMap((findProblems) => findProblems())];
}

/** Defers work until the user has built the app. It runs again at each synthesis, so it must be safe to repeat. */
export function beforeSynthesis(construct: IConstruct, prepare: () => void): void {
  declareOn(construct).preparations.push(prepare);
}

/** The same for work on the whole app. It runs last, and once however many constructs ask for that function. */
export function oncePerSynthesis(construct: IConstruct, prepare: (app: IConstruct) => void): void {
  declareOn(construct).appPreparations.push(prepare);
}
