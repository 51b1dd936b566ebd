import { WaveChart } from '../chart/wave-chart';
import { ArgoCdDestinationOptions, ArgoCdProjectOptions } from './app';
import { ArgoCdMemberProps } from './argo-cd';
import { ArgoCdGitSourceProps } from './source-props';
import { ArgoCdSyncProps } from './sync-props';

/**
 * Where the app's output folder is in Git, and what becomes of each chart.
 *
 * The project is the root's, and its children's unless they have their own. The destination is only the children's.
 */
export interface ArgoCdAppOfAppsProps
  extends ArgoCdGitSourceProps, ArgoCdMemberProps, ArgoCdProjectOptions, ArgoCdDestinationOptions {
  /**
   * The root Application's name. Each child is named after it and its chart, such as `root-shop`.
   * @default - the construct's id, in lower case
   */
  readonly name?: string;
  /**
   * The charts that become Applications.
   * @default - every WaveChart in this construct's `WaveEnvironment`, or else in the app, except its own and those that
   * it depends on
   */
  readonly charts?: WaveChart[];
  /**
   * How the children are synced and labelled. The root takes only `retry` from here.
   * @default - automatically, retrying without end, and deleting nothing
   */
  readonly defaults?: ArgoCdSyncProps;
}

/** One chart's Application, where it differs from the others. */
export interface ArgoCdChartOptions extends ArgoCdSyncProps, ArgoCdProjectOptions, ArgoCdDestinationOptions {
  /**
   * The Application's name. Give that of an existing Application to take it over.
   * @default - the root's name and the chart's, such as `root-shop`
   */
  readonly name?: string;
  /**
   * The namespace of the objects that name none, which Argo CD creates if it is missing.
   * @default - the chart's namespace, or else `default`
   */
  readonly destinationNamespace?: string;
}
