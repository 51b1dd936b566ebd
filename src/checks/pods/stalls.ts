// A rollout that starts a new pod before it stops an old one never ends if the new pod needs what the old one holds.
import { isDeepStrictEqual } from 'node:util';
import { labelOf } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import {
  heldClaimsOf,
  HOSTNAME,
  hostPortsOf,
  placesFor,
  portsClash,
  staysOnOneNode,
  topologiesOf,
} from '../../model/placement';
import { formatAmount } from '../../model/pod-resources';
import { covers, hardLimitsOf, podUsage, quotasOn, steadyUsage } from '../../model/quotas';
import { replicasOf } from '../../model/replicas';
import { fewestRunning, startsBeforeItStops } from '../../model/rollouts';
import { Workload } from '../../model/workloads';
import { mayBeAbsent } from './admission';

/** A workload, in the state of the cluster that has it. */
export interface Revision {
  readonly objects: ObjectIndex;
  readonly workload: Workload;
}

export interface Stall {
  /** What the new pod waits for, as a clause. */
  readonly why: string;
  readonly fix: string;
  /** It holds on any cluster, whatever its nodes and its storage. */
  readonly isCertain: boolean;
  readonly subject: unknown;
}

function stopFirst({ resource: { kind } }: Workload): string {
  if (kind === 'DaemonSet') return 'set maxSurge to 0 and maxUnavailable to 1';
  // Unlike Recreate, a server-side apply can change to this from the default strategy.
  return 'set maxSurge to 0 and maxUnavailable to 1, or use the strategy Recreate';
}

function isPlacedAlike(...revisions: Revision[]): boolean {
  const [now, old] = revisions.map(({ workload: { pod } }) => [
    pod.nodeName,
    pod.nodeSelector,
    pod.affinity?.nodeAffinity,
  ]);
  return isDeepStrictEqual(now, old);
}

function forClaim(now: Revision, old: Revision): Stall | undefined {
  const { objects, workload } = now;
  const held = new Set(heldClaimsOf(old.objects, old.workload).map(({ claim }) => claim.name));
  const claims = heldClaimsOf(objects, workload);
  const shared = claims.filter(({ claim }) => held.has(claim.name));
  const exclusive = shared.find(({ isForOnePod }) => isForOnePod)?.claim;
  const fix = stopFirst(workload);
  if (exclusive) {
    const why = `the old pod holds ${labelOf(exclusive)}, which is ReadWriteOncePod`;
    return { why, fix, isCertain: true, subject: exclusive.name };
  }
  const staysPut =
    workload.resource.kind === 'DaemonSet' ||
    claims.some(({ reach }) => reach === 'local') ||
    (staysOnOneNode(workload) && isPlacedAlike(now, old));
  const attached = staysPut ? undefined : shared.find(({ reach }) => reach === 'attached')?.claim;
  if (!attached) return undefined;
  const why = `on another node the new one cannot mount ${labelOf(attached)}, which is ReadWriteOnce`;
  return { why, fix, isCertain: false, subject: attached.name };
}

interface Spread {
  readonly what: string;
  readonly places: number;
  readonly isCertain: boolean;
}

/** What keeps a workload's pods apart from those of `other`, and how many can then run. */
export function spreadOf({ objects, workload }: Revision, other: Workload): Spread | undefined {
  const taken = hostPortsOf(other);
  const port = hostPortsOf(workload).find((each) => taken.some((one) => portsClash(one, each)))?.port;
  const rules = [
    ...(port ? [{ key: HOSTNAME, what: `the host port ${port}` }] : []),
    ...topologiesOf(workload, other).map((key) => ({ key, what: `the anti-affinity by ${key}` })),
  ];
  if (rules.length === 0) return undefined;
  const isOnLocalDisk = heldClaimsOf(objects, workload).some(({ reach }) => reach === 'local');
  const bounded = rules.map(({ key, what }) => {
    const places = workload.resource.kind === 'DaemonSet' ? 1 : placesFor(workload, key);
    // That a volume is local may be a guess from its name.
    return { what, places: isOnLocalDisk ? 1 : places, isCertain: !isOnLocalDisk || places === 1 };
  });
  return bounded.sort((a, b) => a.places - b.places)[0];
}

function forPlace(now: Revision, old: Revision): Stall | undefined {
  const { objects, workload } = now;
  const spread = spreadOf(now, old.workload);
  if (!spread || !(spread.places <= fewestRunning(objects, workload.resource))) return undefined;
  if (workload.resource.kind !== 'DaemonSet' && !isPlacedAlike(now, old)) return undefined;
  const why = `wherever the new one may go, an old one keeps it out by ${spread.what}`;
  return { why, fix: stopFirst(workload), isCertain: spread.isCertain, subject: spread.what };
}

function forQuota({ objects, workload }: Revision, old: Revision): Stall | undefined {
  const { resource } = workload;
  // How many pods a DaemonSet has depends on the nodes.
  if (resource.kind === 'DaemonSet') return undefined;
  const replicas = fewestRunning(objects, resource);
  for (const quota of quotasOn(objects, workload).filter((each) => covers(old.objects, each, old.workload))) {
    const oldQuota = old.objects.at(quota.group, quota.kind, quota.namespace, quota.name);
    for (const [key, hard] of hardLimitsOf(objects, quota)) {
      const { total, byObject, byUnit } = steadyUsage(objects, quota).get(key)!;
      const [needed, own] = [podUsage(objects, workload, key), byObject.get(resource) ?? 0];
      const ofOldPods = podUsage(old.objects, old.workload, key) * replicas;
      const isFull = (others: number): boolean => others + ofOldPods + needed > hard;
      const others = total - own;
      // A quota that is too small even without a rollout has a finding of its own.
      if (needed === 0 || total > hard || !isFull(others)) continue;
      // Old pods that the quota had no room for were never made.
      const oldHard = (oldQuota && hardLimitsOf(old.objects, oldQuota).get(key)) ?? Infinity;
      if (ofOldPods / replicas > oldHard) continue;
      const wereAllMade = oldHard === Infinity || steadyUsage(old.objects, oldQuota!).get(key)!.total <= oldHard;
      const [allowed, taken, wanted] = [hard, others + ofOldPods, needed].map((amount) => formatAmount(key, amount));
      const why = `${labelOf(quota)} allows ${allowed} of ${key}, of which ${taken} is taken, while the new one needs ${wanted}`;
      const fix = 'raise the quota by one pod, or set maxUnavailable to 1';
      // Other units may not all be deployed.
      const isCertain =
        wereAllMade && isFull((byUnit.get(resource.unit) ?? 0) - own) && !mayBeAbsent(objects, quota, resource);
      return { why, fix, isCertain, subject: quota.name };
    }
  }
  return undefined;
}

/** @param old what runs when the rollout starts. By default it is alike */
export function stallOf(now: Revision, old = now): Stall | undefined {
  const { resource } = now.workload;
  if (!startsBeforeItStops(now.objects, resource)) return undefined;
  const stalls = [forClaim(now, old), forPlace(now, old), forQuota(now, old)];
  const stall = stalls.find((each) => each?.isCertain) ?? stalls.find(Boolean);
  // With more replicas than the fewest, some may be down.
  const { fewest, most, autoscaler } = replicasOf(now.objects, resource);
  return stall && autoscaler && most > fewest ? { ...stall, isCertain: false } : stall;
}

export function describeStall({ why, isCertain }: Stall): string {
  return `${isCertain ? 'can never' : 'may never'} finish. No old pod stops until a new one is ready, and ${why}`;
}
