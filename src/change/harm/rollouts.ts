// What goes wrong when a change makes pods start or stop, though the setting at fault may be old.
import { allowingForPlaceholders } from '../../checks/placeholders';
import { refusals } from '../../checks/pods/all';
import { describeStall, stallOf } from '../../checks/pods/stalls';
import { asWarning, errorAt, Finding, isError, warningAt } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { keepsReplicas, replicasOf } from '../../model/replicas';
import { Workload, workloadOf } from '../../model/workloads';
import { ChangeSet, HarmRule } from '../change';
import { counterpart } from '../sides';
import { isSame } from '../meaning/differences';

function refusalByWorkload(objects: ObjectIndex): Map<Resource | undefined, Finding> {
  const ofPods = objects
    .view(refusals)
    .flatMap((finding) => allowingForPlaceholders(finding, objects.platform.unitOf(finding.resource!)))
    .filter(isError);
  return new Map(ofPods.map((finding) => [finding.resource, finding]));
}

/** Why the rollout that a change starts does not end, if it does not. */
export function stalledRollout(changes: ChangeSet, workload: Workload): Finding | undefined {
  const { before, after, alsoDelete } = changes;
  const { resource } = workload;
  const earlier = counterpart(resource, before);
  const old = earlier && workloadOf(before, earlier);
  if (!old) return undefined;
  const starts = `the change starts a rollout of ${labelOf(resource)} that`;
  const refusal = after.view(refusalByWorkload).get(resource);
  // The old pods may run from before the namespace had its rules. A refusal that is new is reported as such.
  if (refusal && isSame(before.view(refusalByWorkload).get(earlier)?.subject, refusal.subject)) {
    const finding = { ...refusal, cause: `${starts} can never finish. ${refusal.cause}` };
    // A cluster that has the workload may also have what lets its pods in.
    return alsoDelete ? asWarning(finding) : finding;
  }
  const found = stallOf({ objects: after, workload }, { objects: before, workload: old });
  if (!found) return undefined;
  // The pods that run may then be of an earlier revision, or none. A revert to that one ends at once.
  const oldMayNotRun = changes.isSettled?.(resource) === false || before.view(refusalByWorkload).has(earlier);
  const stall = { ...found, isCertain: found.isCertain && !oldMayNotRun };
  const report = stall.isCertain ? errorAt : warningAt;
  return report(resource, 'rollout-cannot-finish', `${starts} ${describeStall(stall)}`, stall.fix);
}

/** An apply removes the field that it no longer sets, and the server then fills in 1. */
export const resetReplicas: HarmRule = ({ before: earlier, after: objects, updates }) =>
  [...updates.values()].flatMap(({ before, after, applyMethod = 'server-side' }) => {
    const replicas = before.body.spec?.replicas;
    if (!(replicas > 1) || after.body.spec?.replicas != null) return [];
    if (!workloadOf(objects, after) || keepsReplicas(objects, after)) return [];
    const { autoscaler } = replicasOf(objects, after);
    const until = autoscaler ? ` until ${labelOf(autoscaler)} scales it up again` : '';
    const mayOwnIt = applyMethod === 'server-side' && replicasOf(earlier, before).autoscaler;
    const unless = mayOwnIt ? '. A server-side apply spares it if the autoscaler has set the number since' : '';
    const cause = `${labelOf(after)} no longer sets replicas, so it drops from ${replicas} pods to 1${until}${unless}`;
    const fix = autoscaler
      ? 'deploy it with cdk8s-waves apply, which keeps the number. With Argo CD or kubectl, remove it only after the autoscaler has scaled the workload, and for a client-side apply first run kubectl apply edit-last-applied'
      : 'keep replicas, or set it to 1 if that is meant';
    return warningAt(after, 'replicas-reset', cause, fix);
  });
