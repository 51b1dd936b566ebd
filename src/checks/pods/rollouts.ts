import { about, errorAt, Finding, warningAt } from '../../findings/finding';
import { list } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { isInForce } from '../../model/neighbourhood';
import { ObjectIndex } from '../../model/object-index';
import { heldClaimsOf, hostPortsOf, staysOnOneNode } from '../../model/placement';
import { quotasOn } from '../../model/quotas';
import { allReferences } from '../../model/references';
import { replicasOf, startsPods } from '../../model/replicas';
import { targetOf } from '../../model/resolve';
import { whyRollingStopsAll } from '../../model/rollouts';
import { needsNodeOrClaim, selectedBy, Workload, workloads } from '../../model/workloads';
import { describeStall, spreadOf, stallOf } from './stalls';

/** The long-running workloads whose pods may be in each other's way. Most inputs have few. */
export function contenders(objects: ObjectIndex): Workload[] {
  const hasQuotas = objects.ofKind('', 'ResourceQuota').length > 0;
  return objects
    .view(workloads)
    .filter((each) => each.life === 'service' && (hasQuotas || needsNodeOrClaim(each)) && startsPods(objects, each));
}

function crowding(objects: ObjectIndex, workload: Workload): Finding | undefined {
  const { resource } = workload;
  const { fewest, most } = replicasOf(objects, resource);
  if (resource.kind === 'DaemonSet' || !(most > 1)) return undefined;
  const report = (isCertain: boolean, why: string, fix: string, subject: string): Finding => {
    const cause = `${labelOf(resource)} has ${fewest > 1 ? fewest : `up to ${most}`} replicas, and ${why}`;
    return about((isCertain && fewest > 1 ? errorAt : warningAt)(resource, 'replicas-cannot-run', cause, fix), subject);
  };
  const claims = heldClaimsOf(objects, workload);
  const ofClaim = "keep one replica, use a ReadWriteMany claim, or give each its own by a StatefulSet's templates";
  const exclusive = claims.find(({ isForOnePod }) => isForOnePod)?.claim;
  if (exclusive) return report(true, `only one pod can use ${labelOf(exclusive)}`, ofClaim, exclusive.name);
  const spread = spreadOf({ objects, workload }, workload);
  if (spread && fewest > spread.places) {
    const why = `${spread.what} leaves room for ${spread.places} where its pods may go`;
    return report(spread.isCertain, why, 'lower the replicas, or allow more nodes', spread.what);
  }
  const staysPut = staysOnOneNode(workload) || claims.some(({ reach }) => reach === 'local');
  const attached = staysPut ? undefined : claims.find(({ reach }) => reach === 'attached')?.claim;
  return attached && report(false, `only those on one node can use ${labelOf(attached)}`, ofClaim, attached.name);
}

/** Replicas of which some can never start, and a second workload on a claim that is for one pod. */
export function crowdedReplicas(objects: ObjectIndex): Finding[] {
  const holders = new Map<Resource, Resource>();
  return objects.view(contenders).flatMap((workload) => {
    const { resource } = workload;
    const finding = crowding(objects, workload);
    if (finding || !(replicasOf(objects, resource).fewest > 0) || !isInForce(objects, resource)) return finding ?? [];
    return heldClaimsOf(objects, workload).flatMap(({ claim, isForOnePod }) => {
      const first = holders.get(claim) ?? resource;
      holders.set(claim, first);
      if (!isForOnePod || first === resource) return [];
      const cause = `${labelOf(resource)} and ${labelOf(first)} both mount ${labelOf(claim)}, which only one pod can use`;
      const report = first.unit === resource.unit ? errorAt : warningAt;
      return about(report(resource, 'replicas-cannot-run', cause, 'give each a claim of its own'), claim.name);
    });
  });
}

/** A first install works, so this is a warning until a change starts such a rollout. */
export function stalledRollouts(objects: ObjectIndex): Finding[] {
  const crowded = new Set(objects.view(crowdedReplicas).map(({ resource }) => resource));
  return objects.view(contenders).flatMap((workload) => {
    const { resource } = workload;
    const stall = crowded.has(resource) ? undefined : stallOf({ objects, workload });
    if (!stall) return [];
    const cause = `a rollout of ${labelOf(resource)} ${describeStall(stall)}`;
    return about(warningAt(resource, 'rollout-cannot-finish', cause, stall.fix), stall.subject);
  });
}

/** Whether the input shows a reason for which two of its pods should not run at once. */
function mayNeedToStopFirst(objects: ObjectIndex, workload: Workload): boolean {
  const { pod, containers } = workload;
  const hasDevice = ({ resources }: Workload['pod']): boolean =>
    Object.keys(resources?.limits ?? {})
      .join()
      .includes('/');
  return (
    pod.hostNetwork === true ||
    !!pod.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ||
    hostPortsOf(workload).length + quotasOn(objects, workload).length > 0 ||
    list(pod.volumes).some((volume) => volume?.persistentVolumeClaim ?? volume?.hostPath ?? volume?.nfs) ||
    containers.some(hasDevice)
  );
}

/** Why a rolling update stops every pod, where nothing shows that it has to. */
export function whyNeedlessOutage(objects: ObjectIndex, workload: Workload): string | undefined {
  const why = whyRollingStopsAll(objects, workload.resource);
  return why && !mayNeedToStopFirst(objects, workload) ? why : undefined;
}

export const START_FIRST =
  'set maxSurge to 1 and maxUnavailable to 0, or use the strategy Recreate if two must never run at once';

function routedWorkloads(objects: ObjectIndex): Set<Workload> {
  const services = new Set(allReferences(objects, 'backend').flatMap((each) => targetOf(objects, each) ?? []));
  return new Set([...services].flatMap((service) => selectedBy(objects, service)));
}

/** Recreate says that an outage is meant. A rolling update that has one, behind a route and for no reason, is a slip. */
export function needlessOutages(objects: ObjectIndex): Finding[] {
  const tuned = objects.view(workloads).filter(({ resource }) => resource.body.spec?.strategy?.rollingUpdate);
  return tuned.flatMap((workload) => {
    const { resource } = workload;
    const why = whyNeedlessOutage(objects, workload);
    if (!why || !objects.view(routedWorkloads).has(workload)) return [];
    const cause = `each rollout of ${labelOf(resource)} leaves its routes with no pod for a while, because ${why}`;
    return about(warningAt(resource, 'rollout-stops-traffic', cause, START_FIRST), 'strategy');
  });
}
