import { HANGS_WITHOUT, present, ready } from '../edge';
import { alongReferences, SILENT } from './connect';

/** An autoscaler that cannot read its target's scale is Degraded, which fails a sync that waits for it. */
export const targetBeforeAutoscaler = alongReferences(['scale-target'], (target, { from }) => [
  // A vertical one only waits.
  present(target, from, 'it scales that', from.kind === 'VerticalPodAutoscaler' ? undefined : HANGS_WITHOUT),
  ready(target, from, 'it scales that', { ...SILENT, yieldsInLastWave: true }),
]);
