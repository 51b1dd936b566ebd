import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Document } from '../manifest/resource';
import { IOrderingRule } from './ordering-rule';

/** How an app of apps deploys a chart. It is worked out anew at each synthesis. */
export interface Handover {
  /** The app of apps. */
  readonly root: IConstruct;
  /** The charts that must be in place before the chart's Application can exist. */
  readonly after: readonly Chart[];
  /** Unset for Argo CD's own cluster. */
  readonly destination?: string;
}

/** What makes a chart a WaveChart. */
export interface WaveSettings {
  readonly name: string;
  readonly cluster?: string;
  readonly argoCdOnly: boolean;
  handover?: Handover;
  readonly rules: IOrderingRule[];
  readonly facts: Document[];
}

export const WAVE_SETTINGS = Symbol.for('cdk8s-waves.WaveChart');

export function settingsOf(chart: IConstruct): WaveSettings | undefined {
  return (chart as { [WAVE_SETTINGS]?: WaveSettings })[WAVE_SETTINGS];
}
