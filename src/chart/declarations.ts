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
    preparations: [],
  });
}

/** Stops synthesis later, together with every other problem. Constructors report bad props this way and never throw. */
export function reportError(construct: IConstruct, problem: Problem): void {
  validateLater(construct, () => [problem]);
}

/** For problems that can be judged only when the whole tree exists. */
export function validateLater(construct: IConstruct, findProblems: () => Problem[]): void {
  construct.node.addValidation({ validate: () => findProblems().map(formatProblem) });
}

/** Printed at synthesis unless it is waived. */
export function reportWarning(construct: IConstruct, problem: Problem): void {
  declareOn(construct).warnings.push(problem);
}

/** Defers work until the user has finished building the app. */
export function beforeSynthesis(construct: IConstruct, prepare: () => void): void {
  declareOn(construct).preparations.push(prepare);
}
