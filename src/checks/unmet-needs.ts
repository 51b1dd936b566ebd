import { Finding, warningAt } from '../findings/finding';
import { labelOf } from '../manifest/resource';
import { Need } from '../plan/needs';

const BETWEEN_CHARTS =
  'remove the dependency between the charts, or move this object into the earlier one, which a nested chart is';

/** Within one line of waves, what an earlier chart needs is moved ahead. Between two syncs it cannot be. */
export function unmetNeeds(unmet: readonly Need[], fix = BETWEEN_CHARTS): Finding[] {
  const byObject = new Map(unmet.map((need) => [need.before.key, need]));
  return [...byObject.values()].map(({ before, after, reason }) =>
    warningAt(
      before,
      'needed-by-earlier-chart',
      `${labelOf(after)}, in a chart that is installed first, needs ${labelOf(before)}: ${reason}`,
      fix,
    ),
  );
}
