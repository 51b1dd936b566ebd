import { text } from '../../manifest/json';
import { groupOf } from '../../manifest/resource';
import { Edge, HANGS_WITHOUT, Preference, present, ready, Rule } from '../edge';
import { mayAutoscale, scaleTargetOf } from '../../model/ends';

/** An autoscaler that cannot read its target's scale is Degraded, which fails a sync that waits for it. */
export const targetBeforeAutoscaler: Rule = (objects) => {
  const edges: Edge[] = [];
  for (const autoscaler of objects.kinds.filter(([first]) => mayAutoscale(first)).flat()) {
    const reference = scaleTargetOf(autoscaler);
    const target =
      reference &&
      objects.find(
        groupOf(text(reference.apiVersion) || 'apps/v1'),
        text(reference.kind) || 'Deployment',
        autoscaler.namespace,
        reference.name,
      );
    if (!target) continue;
    edges.push(
      present(target, autoscaler, 'it scales that', HANGS_WITHOUT),
      ready(target, autoscaler, 'it scales that', { preference: Preference.SILENT, yieldsInLastWave: true }),
    );
  }
  return edges;
};
