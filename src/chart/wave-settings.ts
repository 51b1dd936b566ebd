import { IConstruct } from 'constructs';
import { Facts } from '../model/facts';
import { IOrderingRule } from './ordering-rule';

/** What makes a chart a WaveChart. */
export interface WaveSettings {
  readonly name: string;
  readonly cluster?: string;
  readonly kubeVersion?: string;
  readonly argoCdOnly: boolean;
  readonly firstInstall?: boolean;
  readonly rules: IOrderingRule[];
  readonly facts: Facts[];
}

export const WAVE_SETTINGS = Symbol.for('cdk8s-waves.WaveChart');

export function settingsOf(chart: IConstruct): WaveSettings | undefined {
  return (chart as { [WAVE_SETTINGS]?: WaveSettings })[WAVE_SETTINGS];
}
