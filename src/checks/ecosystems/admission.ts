import { Finding, warningAt } from '../../findings/finding';
import { compareText } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { judgesKind, parameterisedPolicies, selectsObject } from '../../model/admission-policies';
import { injectors } from '../../model/injectors';
import { Timeline } from '../order/timeline';

function inOrder(resources: readonly Resource[], timeline: Timeline): Resource[] {
  return [...resources].sort((a, b) => timeline.stepOf(a) - timeline.stepOf(b) || compareText(b.key, a.key));
}

export function sidecarNotInjected(timeline: Timeline): Finding[] {
  return timeline.objects.view(injectors).flatMap(({ name, parts, users }) => {
    const last = inOrder(parts, timeline).at(-1)!;
    const early = users.filter((user) => timeline.has(user) && timeline.stepOf(user) <= timeline.stepOf(last));
    return early.map((user) => {
      const cause =
        `the pods of ${timeline.describe(user)} ask the webhook ${name} to inject something, and ` +
        `start without it, unnoticed, until ${timeline.describe(last)} is ready`;
      return warningAt(user, 'sidecar-not-injected', cause, `move it to a wave after ${labelOf(last)}`);
    });
  });
}

/**
 * A policy's conditions may still let an object through, so this only warns, about the first that it judges too early.
 */
export function missingParameter(timeline: Timeline): Finding[] {
  const { objects } = timeline;
  return objects.view(parameterisedPolicies).flatMap((bound) => {
    const [parameter] = inOrder(bound.parameters, timeline);
    const from = Math.max(timeline.stepOf(bound.policy), timeline.stepOf(bound.binding));
    const until = timeline.stepOf(parameter);
    if (from >= until) return [];
    const isTooEarly = (resource: Resource): boolean =>
      timeline.stepOf(resource) > from && (timeline.stepOf(resource) < until || resource === parameter);
    const judged = objects.kinds.filter(([sample]) => judgesKind(objects, bound, sample)).flat();
    const refused = judged.filter((each) => isTooEarly(each) && !each.external && selectsObject(objects, bound, each));
    const [first] = inOrder(refused, timeline);
    if (!first) return [];
    const cause =
      `${timeline.describe(first)} may be refused by ${timeline.describe(bound.binding)}, which denies ` +
      `everything until its parameter ${timeline.describe(parameter)} exists`;
    const fix = `move ${labelOf(parameter)} to the wave of the binding or an earlier one`;
    return warningAt(first, 'needs-later-object', cause, fix);
  });
}
