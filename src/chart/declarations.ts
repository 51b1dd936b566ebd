import { IConstruct } from 'constructs';
import { Finding } from '../findings/finding';

/** A finding before it is given a place. */
export interface Problem extends Pick<Finding, 'id' | 'cause' | 'fix'> {
  /** The construct to name, if not the one that reports it. */
  readonly about?: IConstruct;
  /** As an error it rests on what the app shows of the cluster, which the user may know better. */
  readonly isWaivable?: boolean;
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
  /** The charts whose constructs it was given. */
  readonly uses: IConstruct[];
  /** Those of a chart's dependencies that we have added for cdk8s, and that the user never declared. */
  impliedDependencies?: Set<IConstruct>;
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
  /** While set, the problems are being read as data, so cdk8s's validation does not give them as text too. */
  muted?: boolean;
  /** On the app: run at the start of every synthesis. They may add constructs, and must be safe to repeat. */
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
    uses: [],
    provides: [],
    waivers: new Map(),
    warnings: [],
    validations: [],
    advice: [],
    preparations: [],
  });
}
