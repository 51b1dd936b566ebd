import { Check } from '../check';
import { childApplications } from './child-applications';
import { neededByEarlierChart, needsLaterObject } from './needs-later-object';
import { slowObjects } from './slow-objects';
import { Timeline } from './timeline';
import { webhookNotReady } from './webhook-not-ready';

/**
 * What would hang or be rejected if Argo CD followed these waves. It is more lenient than the planner, which also
 * orders for tidiness.
 */
export const brokenOrder: Check = (install) => {
  if (install.unordered) return [];
  const timeline = new Timeline(install);
  return [needsLaterObject, webhookNotReady, slowObjects, childApplications, neededByEarlierChart].flatMap((check) =>
    check(install, timeline),
  );
};
