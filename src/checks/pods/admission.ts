// What the checks of a pod's admission share.
import { asWarning, Finding } from '../../findings/finding';
import { Resource } from '../../manifest/resource';
import { isFilledIn, mutatorOf, PodPart } from '../../model/mutators';
import { ObjectIndex } from '../../model/object-index';
import { startsPods } from '../../model/replicas';
import { resolve } from '../../model/resolve';
import { lateHooks, Workload, workloads } from '../../model/workloads';

/** The workloads whose pods come before the API server. One that lacks an image is a patch, and only part of a pod. */
export function admitted(objects: ObjectIndex): Workload[] {
  return objects
    .view(workloads)
    .concat(objects.view(lateHooks))
    .filter((one) => !one.resource.external && one.containers.every(({ image }) => image) && startsPods(objects, one));
}

/** A finding that rests on a field being left out is only as sure as it is that nothing fills the field in. */
export function unlessFilledIn(objects: ObjectIndex, workload: Workload, part: PodPart, finding: Finding): Finding[] {
  if (isFilledIn(objects, part)) return [];
  const ranges = { group: '', kind: 'LimitRange', namespace: workload.resource.namespace, name: '' };
  const isUnread = part === 'resources' && resolve(objects, ranges).unread.length > 0;
  const filler = mutatorOf(objects, workload, part) ?? (isUnread && 'a LimitRange in what was not read');
  return [filler ? asWarning({ ...finding, cause: `${finding.cause}, unless ${filler} fills that in` }) : finding];
}

/** Whether a Namespace, quota or LimitRange is in a folder that nothing deploys, unlike the object that it would judge. */
export function mayBeAbsent({ platform }: ObjectIndex, rule: Resource | undefined, judged: Resource): boolean {
  return !!rule && rule.unit !== judged.unit && platform.unitOf(rule)?.spare === true;
}

/** A refusal by such a rule. */
export function refusalBy(objects: ObjectIndex, rule: Resource | undefined, finding: Finding): Finding {
  return mayBeAbsent(objects, rule, finding.resource!) ? asWarning(finding) : finding;
}
