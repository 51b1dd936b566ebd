import { suspensionOf } from '../../deployers/argo-cd/health';
import { errorAt, Finding, infoAt, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { compareText } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { mayGoToArgoCd } from '../../model/argo-cd-use';
import { bindsAtOnce } from '../../model/claims';
import { isSuspended, slowBecause, slowReasons } from '../../model/ends';
import { silentControllerOf } from '../../model/holding';
import { ObjectIndex } from '../../model/object-index';
import { Timeline } from './timeline';

const WAIVE = 'waive this if the cluster is sure to provide it';

/**
 * Slow objects in a final wave that is waited for only because it holds a hook. They have one cause, and one finding.
 */
function besideHook(timeline: Timeline, slow: readonly Resource[]): Finding {
  const [first, ...others] = slow.toSorted((a, b) => compareText(a.key, b.key));
  const [hook, needs] = [timeline.hookBeside(first)!, slowBecause(timeline.objects, first)];
  const alike =
    others.length > 0 ? `, and for ${others.length} more slow ${others.length > 1 ? 'objects' : 'object'}` : '';
  const cause =
    `because of the hook ${labelOf(hook)}, Argo CD does not finish the sync until ${timeline.describe(first)} has ` +
    `${needs}. It waits for that with no time limit${alike}`;
  return warningAt(first, 'slow-object-gates', cause, `${WAIVE}, or give the hook an earlier wave`);
}

/** A repository is that of a running cluster, whose controllers answer. A person or a pod may still not come. */
function isUsualWait({ platform }: ObjectIndex, resource: Resource): boolean {
  const mayNeverCome = resource.kind === 'PersistentVolumeClaim' || isSuspended(resource);
  const unit = platform.unitOf(resource);
  return !mayNeverCome && unit?.source !== undefined && unit.bundleName === undefined;
}

function usualWaits(timeline: Timeline, slow: readonly Resource[]): Finding {
  const sorted = slow.toSorted((a, b) => compareText(a.key, b.key));
  const cause = `the sync waits for ${someOf(sorted.map(labelOf))} to be healthy, with no time limit`;
  return infoAt(
    sorted[0],
    'slow-object-gates',
    cause,
    `nothing, if the cluster gives it ${slowBecause(timeline.objects, sorted[0])}`,
  );
}

/**
 * Whether a load balancer, a controller or an authority will ever answer cannot be told from manifests, so mostly this
 * warns.
 */
export function slowObjects(timeline: Timeline): Finding[] {
  const { objects } = timeline;
  const findings: Finding[] = [];
  const [beside, usual]: Resource[][] = [[], []];
  const reasons = objects.view(slowReasons);
  for (const resource of timeline.resources.filter((each) => reasons[each.position] && timeline.heldUpBy(each))) {
    const [needs, heldUp] = [reasons[resource.position], timeline.heldUpBy(resource)!];
    if (resource.kind === 'PersistentVolumeClaim' && bindsAtOnce(objects, resource)) continue;
    if (suspensionOf(resource.body) === 'may-wait') continue;
    const hook = timeline.hookBeside(resource);
    if (hook && !mayGoToArgoCd(objects, hook)) continue;
    const holdsUp = hook ? `the sync, because of the hook ${labelOf(hook)},` : timeline.describe(heldUp);
    const subject = timeline.describe(resource);
    const silent = silentControllerOf(objects, resource);
    if (silent) {
      const cause = `${holdsUp} waits for ${subject}, but ${labelOf(silent)} gives Ingresses no address`;
      const fix = 'give Traefik an address to publish, or put the Ingress in the last wave with no hook after it';
      findings.push(errorAt(resource, 'ingress-without-status', cause, fix));
    } else if (isUsualWait(objects, resource)) {
      usual.push(resource);
    } else if (hook && !isSuspended(resource)) {
      beside.push(resource);
    } else {
      const cause = `${subject} is not healthy until it has ${needs}, and ${holdsUp} waits for that with no time limit`;
      findings.push(warningAt(resource, 'slow-object-gates', cause, `${WAIVE}, or let nothing come after it`));
    }
  }
  if (beside.length > 0) findings.push(besideHook(timeline, beside));
  return usual.length > 0 ? [...findings, usualWaits(timeline, usual)] : findings;
}
