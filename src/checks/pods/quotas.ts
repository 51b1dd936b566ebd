import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { groupBy } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { isInForce } from '../../model/neighbourhood';
import { ObjectIndex } from '../../model/object-index';
import { containerDemands, formatAmount } from '../../model/pod-resources';
import { demandCountedBy, hardLimitsOf, podUsage, quotasOn, steadyUsage, totalOf, Use } from '../../model/quotas';
import { Workload } from '../../model/workloads';
import { admitted, refusalBy, unlessFilledIn } from './admission';

const MAKE_ROOM = 'ask for less, or raise the quota';

/** A quota on CPU or memory takes no container that leaves its amount open. */
function unstatedAmounts(objects: ObjectIndex, workload: Workload, quota: Resource): Finding[] {
  const { resource, pod } = workload;
  const missing = [...hardLimitsOf(objects, quota).keys()].flatMap((key) => {
    const [side, name] = demandCountedBy(key) ?? [];
    if (!side || (name !== 'cpu' && name !== 'memory') || pod.resources) return [];
    const lacking = containerDemands(objects, workload).filter((demand) => !demand[side].has(name));
    return lacking.map((container) => ({ field: `${side}.${name}`, container: container.name }));
  });
  if (missing.length === 0) return [];
  const faults = [...groupBy(missing, ({ container }) => container)].map(
    ([container, fields]) => `the container ${container} sets no ${fields.map(({ field }) => field).join(' or ')}`,
  );
  const cause = `${labelOf(quota)} refuses the pods of ${labelOf(resource)}: ${someOf(faults)}`;
  const fix = 'set that in its resources, or give the namespace a LimitRange with defaults';
  return unlessFilledIn(
    objects,
    workload,
    'resources',
    about(errorAt(resource, 'refused-by-quota', cause, fix), faults),
  );
}

function oversizedPod(objects: ObjectIndex, workload: Workload, quota: Resource): Finding[] {
  const { resource, life } = workload;
  const findings = [...hardLimitsOf(objects, quota)].flatMap(([key, hard]) => {
    const [needed, { total }] = [podUsage(objects, workload, key), steadyUsage(objects, quota).get(key)!];
    const allows = `${labelOf(quota)} allows ${formatAmount(key, hard)} of ${key}`;
    const needs = `a pod of ${labelOf(resource)} needs ${formatAmount(key, needed)}`;
    if (needed > hard) return about(errorAt(resource, 'refused-by-quota', `${allows}, and ${needs}`, MAKE_ROOM), key);
    if (life === 'service' || !isApplied(objects, resource) || total > hard || !(total + needed > hard)) return [];
    // It may have run before the others were there.
    const cause = `${allows}, of which the long-running pods take ${formatAmount(key, total)}, and ${needs}`;
    return about(warningAt(resource, 'refused-by-quota', cause, MAKE_ROOM), key);
  });
  return findings.sort((a, b) => a.severity.localeCompare(b.severity)).slice(0, 1);
}

/** The pods of which a quota takes not even one. */
export function podsBeyondQuota(objects: ObjectIndex): Finding[] {
  if (objects.ofKind('', 'ResourceQuota').length === 0) return [];
  return objects
    .view(admitted)
    .flatMap((workload) =>
      quotasOn(objects, workload).flatMap((quota) =>
        [...unstatedAmounts(objects, workload, quota), ...oversizedPod(objects, workload, quota)].map((finding) =>
          refusalBy(objects, quota, finding),
        ),
      ),
    );
}

function overdrawn(objects: ObjectIndex, quota: Resource, key: string, uses: readonly Use[]): Finding {
  const hard = hardLimitsOf(objects, quota).get(key)!;
  const ofOneUnit = [...groupBy(uses, ({ resource }) => resource.unit).values()].find((some) => totalOf(some) > hard);
  const largest = (ofOneUnit ?? uses).toSorted((a, b) => b.amount - a.amount);
  const counted = largest[0].amount > hard ? [largest[0]] : largest;
  const names = someOf(counted.map(({ resource }) => labelOf(resource)));
  const need = `${names} need${counted.length > 1 ? '' : 's'} ${formatAmount(key, totalOf(counted))}`;
  const cause = `${labelOf(quota)} allows ${formatAmount(key, hard)} of ${key}, and ${need}`;
  const place = counted.length > 1 && !quota.external ? quota : counted[0].resource;
  // Several units may not all be deployed.
  const finding = (ofOneUnit ? errorAt : warningAt)(place, 'refused-by-quota', cause, MAKE_ROOM);
  return refusalBy(objects, quota, about(finding, key, quota.name));
}

/** The quotas that cannot hold all the replicas, claims and objects of their namespace. */
export function fullQuotas(objects: ObjectIndex): Finding[] {
  const quotas = objects.ofKind('', 'ResourceQuota').filter((quota) => isInForce(objects, quota));
  if (quotas.length === 0) return [];
  const refused = new Set(objects.view(podsBeyondQuota).map(({ resource, subject }) => `${resource!.key} ${subject}`));
  return quotas.flatMap((quota) =>
    [...steadyUsage(objects, quota)].flatMap(([key, all]) => {
      const uses = [...all.byObject]
        .map(([resource, amount]) => ({ resource, amount }))
        .filter(({ resource }) => !refused.has(`${resource.key} ${key}`));
      return totalOf(uses) > hardLimitsOf(objects, quota).get(key)! ? overdrawn(objects, quota, key, uses) : [];
    }),
  );
}
