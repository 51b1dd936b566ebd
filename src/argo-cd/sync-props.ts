import { Duration } from 'cdk8s';
import { ArgoCdIgnoredFields } from './ignored-fields';

/** How a failed automatic sync is tried again. */
export interface ArgoCdRetry {
  /**
   * How often, or -1 for no end.
   * @default 5
   */
  readonly limit?: number;
  /**
   * The first pause, in whole seconds.
   * @default - 5 seconds
   */
  readonly backoff?: Duration;
  /**
   * By what each pause is multiplied, a whole number.
   * @default 2
   */
  readonly factor?: number;
  /**
   * The longest pause, in whole seconds.
   * @default - 3 minutes
   */
  readonly maxBackoff?: Duration;
  /**
   * Whether a retry takes the newest commit, so that a fix need not wait for the retries to end. Needs Argo CD 3.2.
   * @default false
   */
  readonly refresh?: boolean;
}

/** What happens to the objects that a pruned object owns. */
export enum ArgoCdPrunePropagation {
  /** They go first. */
  FOREGROUND = 'foreground',
  /** They go afterwards. */
  BACKGROUND = 'background',
  /** They stay. */
  ORPHAN = 'orphan',
}

/** Argo CD's sync options, which it would ignore without a word if they were misspelt. */
export interface ArgoCdSyncOptions {
  /**
   * Whether to create the destination namespace if it is missing.
   * @default - true, unless the Application's project forbids Namespaces
   */
  readonly createNamespace?: boolean;
  /**
   * Whether to apply on the server, which objects above 256 KiB need.
   * @default false
   */
  readonly serverSideApply?: boolean;
  /**
   * Whether a server-side apply takes over the fields of an earlier `kubectl apply`, and so deletes those that the
   * source lacks.
   * @default - true, but false in an app of apps for a chart with an `ArgoCdRepository`, whose credentials are such
   * fields
   */
  readonly clientSideApplyMigration?: boolean;
  /**
   * Whether to replace objects instead of patching them.
   * @default false
   */
  readonly replace?: boolean;
  /**
   * Whether kubectl validates objects against their schemas.
   * @default true
   */
  readonly validate?: boolean;
  /**
   * Whether to accept kinds that do not exist when the sync starts. Needs Argo CD 3.1.
   * @default false
   */
  readonly skipDryRunOnMissingResource?: boolean;
  /**
   * Whether to apply only the objects that differ.
   * @default false
   */
  readonly applyOutOfSyncOnly?: boolean;
  /**
   * Whether to fail on an object that belongs to another Application.
   * @default false
   */
  readonly failOnSharedResource?: boolean;
  /**
   * Whether a sync leaves the fields of `ignoreDifferences` as they are in the cluster.
   * @default - true if there are any
   */
  readonly respectIgnoreDifferences?: boolean;
  /**
   * Whether to prune only after everything else is healthy.
   * @default false
   */
  readonly pruneLast?: boolean;
  /**
   * Whether each prune waits for someone's confirmation. Needs Argo CD 3.4.
   * @default false
   */
  readonly confirmPrune?: boolean;
  /**
   * What happens to the objects that a pruned object owns.
   * @default ArgoCdPrunePropagation.FOREGROUND
   */
  readonly prunePropagation?: ArgoCdPrunePropagation;
}

/** What Argo CD keeps on the namespace that it creates for an Application. */
export interface ArgoCdNamespaceMetadata {
  /**
   * The namespace's labels, such as those of Pod Security admission.
   * @default - none
   */
  readonly labels?: Record<string, string>;
  /**
   * The namespace's annotations.
   * @default - none
   */
  readonly annotations?: Record<string, string>;
}

/** When and how Argo CD syncs an Application, and what it is marked with. */
export interface ArgoCdSyncProps {
  /**
   * Whether a new commit is synced without someone asking.
   * @default - false, but true in an app of apps
   */
  readonly autoSync?: boolean;
  /**
   * Whether an automatic sync deletes the objects that have left the source.
   * @default false
   */
  readonly prune?: boolean;
  /**
   * Whether changes made in the cluster are undone automatically.
   * @default false
   */
  readonly selfHeal?: boolean;
  /**
   * How a failed automatic sync is tried again.
   * @default - five times, but without end in an app of apps
   */
  readonly retry?: ArgoCdRetry;
  /**
   * How objects are applied and pruned.
   * @default - each option's own default
   */
  readonly syncOptions?: ArgoCdSyncOptions;
  /**
   * Fields that something in the cluster writes.
   * @default - none
   */
  readonly ignoreDifferences?: ArgoCdIgnoredFields[];
  /**
   * Whether deleting or renaming the Application deletes its objects, claims too unless they are marked to be kept, as in bundles.
   * @default false
   */
  readonly cascadeDelete?: boolean;
  /**
   * Labels of the Application itself.
   * @default - none
   */
  readonly labels?: Record<string, string>;
  /**
   * Annotations of the Application itself, such as subscriptions to Argo CD's notifications.
   * @default - none
   */
  readonly annotations?: Record<string, string>;
  /**
   * Labels and annotations for the destination namespace. A Namespace among the Application's objects overrides them.
   * @default - Argo CD does not change the namespace once it exists
   */
  readonly managedNamespaceMetadata?: ArgoCdNamespaceMetadata;
  /**
   * How many earlier syncs are kept for rolling back.
   * @default 10
   */
  readonly revisionHistoryLimit?: number;
}
