import { text } from '../../manifest/json';
import { groupOf } from '../../manifest/resource';
import { Edge, HANGS_WITHOUT, ready, Rule } from '../edge';
import { mayAutoscale, scaleTargetOf } from '../../model/ends';

/** An autoscaler that cannot read its target's scale is Degraded, which fails the sync. */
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
    if (target) edges.push(ready(target, autoscaler, 'it scales that', HANGS_WITHOUT));
  }
  return edges;
};
