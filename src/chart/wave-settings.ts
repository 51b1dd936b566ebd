import { IConstruct } from 'constructs';
import { Document } from '../manifest/resource';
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
  readonly crds: readonly Document[];
}

export const WAVE_SETTINGS = Symbol.for('cdk8s-waves.WaveChart');

export function settingsOf(chart: IConstruct): WaveSettings | undefined {
  return (chart as { [WAVE_SETTINGS]?: WaveSettings })[WAVE_SETTINGS];
}
