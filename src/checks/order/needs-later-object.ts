import { errorAt, Finding, warningAt } from '../../manifest/finding';
import { phaseOf } from '../../model/hooks';
import { appendTo } from '../../manifest/json';
import { podTemplateOf } from '../../model/pods';
import { labelOf, Resource } from '../../manifest/resource';
import { Edge, isResource } from '../../plan/edge';
import { Install } from '../check';
import { Timeline } from './timeline';

type Need = Edge & { before: Resource; after: Resource; hazard: NonNullable<Edge['hazard']> };

function isNeed(edge: Edge): edge is Need {
  return edge.hazard !== undefined && isResource(edge.before) && isResource(edge.after);
}

function fixFor({ before, after, hazard }: Need): string {
  if (phaseOf(before.body) !== phaseOf(after.body)) {
    return `no wave number helps across phases: make ${labelOf(phaseOf(after.body) === 'Sync' ? before : after)} a Sync hook, or put both in one phase`;
  }
  if (hazard.id === 'claim-before-pod')
    return 'put the claim in the wave of its first pod, or waive this if its storage class binds at once';
  return `move ${labelOf(before)} to ${hazard.inSameWave ? 'an earlier wave' : 'the same wave or an earlier one'}, or remove the wave numbers and let split work them out`;
}

/** Each object whose wave comes before something that it cannot do without. */
export function needsLaterObject({ edges }: Install, timeline: Timeline): Finding[] {
  const broken = new Map<Resource, Need[]>();
  const boundInTime = new Set<Resource>();
  for (const edge of edges) {
    if (!isNeed(edge) || edge.after.external) continue;
    const lead = timeline.stepOf(edge.after) - timeline.stepOf(edge.before);
    if (lead < 0 || (lead === 0 && edge.hazard.inSameWave)) appendTo(broken, edge.after, edge);
    else if (edge.earliestOnly) boundInTime.add(edge.after);
  }

  return [...broken].flatMap(([resource, needs]): Finding[] => {
    const [need] = needs
      .filter(
        ({ earliestOnly, hazard }) =>
          !(earliestOnly && boundInTime.has(resource)) &&
          (hazard.outcome === 'rejected' || timeline.heldUpBy(resource)),
      )
      .sort(
        (a, b) =>
          (timeline.stepOf(b.before) - timeline.stepOf(a.before)) * (a.earliestOnly ? -1 : 1) ||
          a.before.key.length - b.before.key.length,
      );
    if (!need) return [];
    const outcome = need.hazard.outcome === 'rejected' ? 'would be rejected' : 'would not turn healthy';
    return [
      errorAt(
        resource,
        need.hazard.id,
        `${timeline.describe(resource)} ${outcome} without ${timeline.describe(need.before)}: ${need.reason}`,
        fixFor(need),
      ),
    ];
  });
}

/** An earlier chart is planned without sight of this one, so only here does it show that it waits for us. */
export function neededByEarlierChart({ objects, edges }: Install): Finding[] {
  if (objects.all.length === objects.own.length) return [];
  const needs = new Map<Resource, { after: Resource; reason: string }>();
  for (const need of edges.filter(isNeed))
    if (need.after.external && podTemplateOf(need.after.body)) needs.set(need.before, need);
  for (const after of objects.all.slice(objects.own.length)) {
    const [namespace, crd] = [
      objects.find('', 'Namespace', '', after.namespace),
      objects.crdOf(after.group, after.kind),
    ];
    if (namespace) needs.set(namespace, { after, reason: 'it is in that namespace' });
    if (crd) needs.set(crd, { after, reason: 'that defines its kind' });
  }
  return [...needs]
    .filter(([before]) => !before.external && !objects.alsoExternal.has(before))
    .map(([before, { after, reason }]) =>
      warningAt(
        before,
        'needed-by-earlier-chart',
        `${labelOf(after)}, in a chart that is installed first, needs ${labelOf(before)}: ${reason}`,
        'move this object into that chart or one before it; note that a nested chart comes before its parent',
      ),
    );
}
