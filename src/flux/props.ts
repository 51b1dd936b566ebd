import { Duration } from 'cdk8s';
import { WaveChart } from '../chart/wave-chart';

/** The kinds of source that a Kustomization can read. */
export enum FluxSourceKind {
  /** A Git repository. */
  GIT_REPOSITORY = 'GitRepository',
  /** An artifact in an OCI registry. */
  OCI_REPOSITORY = 'OCIRepository',
  /** A bucket of an object store. */
  BUCKET = 'Bucket',
}

/** The source that holds the app's output folder. */
export interface FluxSourceRef {
  /**
   * Its kind.
   * @default FluxSourceKind.GIT_REPOSITORY
   */
  readonly kind?: FluxSourceKind;
  /** Its name. */
  readonly name: string;
  /**
   * Its namespace.
   * @default - that of the Kustomizations
   */
  readonly namespace?: string;
}

/** How Flux decrypts the objects that SOPS has encrypted. */
export interface FluxDecryption {
  /**
   * The Secret with the keys, in the namespace of the Kustomizations.
   * @default - the controller's own keys or cloud identity
   */
  readonly secretName?: string;
}

/** How Flux applies a chart. */
export interface FluxSyncOptions {
  /**
   * How often Flux undoes changes in the cluster. A new revision is applied at once.
   * @default Duration.minutes(10)
   */
  readonly interval?: Duration;
  /**
   * How soon Flux tries again after a failure.
   * @default Duration.seconds(30)
   */
  readonly retryInterval?: Duration;
  /**
   * How long one attempt may take, with its health checks.
   * @default Duration.minutes(5)
   */
  readonly timeout?: Duration;
  /**
   * Whether Flux deletes an object that has left the app. What holds data stays all the same.
   * @default true
   */
  readonly prune?: boolean;
  /**
   * Turns on SOPS decryption.
   * @default - none
   */
  readonly decryption?: FluxDecryption;
  /**
   * The account whose rights Flux applies with, in the namespace of the Kustomizations.
   * @default - the controller's own
   */
  readonly serviceAccountName?: string;
}

/** One chart's Kustomizations, where they differ from the others. */
export interface FluxChartOptions extends FluxSyncOptions {
  /**
   * The name of its Kustomization. If it needs several, the others have `.1`, `.2` and so on after that.
   * @default - the root's name and the chart's, such as `root-shop`
   */
  readonly name?: string;
}

/** Where the app's output folder is in its source, and what becomes of each chart. */
export interface FluxSyncProps {
  /** The app's output folder, from the top of the source, such as `dist`. */
  readonly path: string;
  /**
   * What holds that folder.
   * @default - the GitRepository `flux-system` in `flux-system`, which `flux bootstrap` makes
   */
  readonly source?: FluxSourceRef;
  /**
   * The root Kustomization's name, after which the others are named.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
  /**
   * The namespace of all the Kustomizations.
   * @default 'flux-system'
   */
  readonly namespace?: string;
  /**
   * The charts that Flux deploys.
   * @default - every WaveChart in this construct's `WaveEnvironment`, or else in the app, except its own and those that
   * it depends on
   */
  readonly charts?: WaveChart[];
  /**
   * How the charts are applied. The root takes the times and the account from here.
   * @default - with pruning, and with the controller's own rights
   */
  readonly defaults?: FluxSyncOptions;
}
