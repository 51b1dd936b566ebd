// NetworkPolicies add up, so a change to one is judged by what all of them together let reach each pod.
import { errorAt, Finding } from '../../findings/finding';
import { groupBy, list, record, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import {
  allowedTrafficOf,
  ANY,
  coversPort,
  Direction,
  networkPoliciesIn,
  restricts,
  selectsPods,
  Traffic,
} from '../../model/network-policies';
import { ObjectIndex } from '../../model/object-index';
import { workloadOf, workloads } from '../../model/workloads';
import { ChangeSet, counterpart, HarmRule, Sides } from '../change';
import { fingerprint, isSame } from '../meaning/differences';
import { brief, firstOf } from '../wording';
import { beyondRanges } from './ranges';

type Labels = Readonly<Record<string, unknown>>;

/** Pods that are there on both sides, by their labels. */
interface Pods extends Sides<Labels> {
  /** Absent for those that no manifest here shows. */
  readonly workload?: Resource;
}

/** A selector that asks for all that another does, and maybe more, matches no more. */
function coversSelector(old: Untyped, now: Untyped): boolean {
  const termsOf = (selector: Untyped): string[] =>
    [...Object.entries(record(selector?.matchLabels)), ...list(selector?.matchExpressions)].map(fingerprint);
  return termsOf(old).every((term) => termsOf(now).includes(term));
}

function coversPeer(old: Untyped, now: Untyped): boolean {
  if (old === ANY || now === ANY) return old === ANY;
  if (old.ipBlock || now.ipBlock) {
    const keepsExceptions = list(old.ipBlock?.except).every((cidr) => list(now.ipBlock?.except).includes(cidr));
    return (
      !!old.ipBlock &&
      !!now.ipBlock &&
      keepsExceptions &&
      beyondRanges([now.ipBlock.cidr], [old.ipBlock.cidr]).length === 0
    );
  }
  // With no selector of namespaces, it is the policy's own.
  const isInNamespace = old.namespaceSelector
    ? coversSelector(old.namespaceSelector, now.namespaceSelector)
    : !now.namespaceSelector;
  return isInNamespace && coversSelector(old.podSelector, now.podSelector);
}

function describeTraffic({ peer, port }: Traffic, direction: Direction): string {
  const { port: first = ANY, endPort, protocol = 'TCP' } = port;
  const ports = port === ANY ? 'any port' : `port ${first}${endPort ? `-${endPort}` : ''}/${protocol}`;
  return `${ports} ${direction === 'Ingress' ? 'from' : 'to'} ${peer === ANY ? 'anywhere' : brief(peer)}`;
}

function newlyAllowedTraffic(old: readonly Resource[], policy: Resource, direction: Direction): string[] {
  if (old.some(({ body }) => isSame(body.spec, policy.body.spec))) return [];
  const earlier = old.flatMap((each) => allowedTrafficOf(each, direction));
  return allowedTrafficOf(policy, direction)
    .filter(({ peer, port }) => !earlier.some((each) => coversPort(each.port, port) && coversPeer(each.peer, peer)))
    .map((traffic) => describeTraffic(traffic, direction));
}

/** The fewest labels with which a pod is selected. */
function labelsSelectedBy({ body }: Resource): Labels {
  const { matchLabels, matchExpressions } = record(body.spec?.podSelector);
  const asked = list(matchExpressions).filter((term) => ['In', 'Exists'].includes(term?.operator));
  return {
    ...Object.fromEntries(asked.map(({ key, values }) => [key, list(values)[0] ?? ''])),
    ...record(matchLabels),
  };
}

/** Those of the workloads, and those that a policy must be meant for. A policy whose pods go with it guards nothing. */
function podsUnder(policies: readonly Resource[], running: readonly Resource[], { before, after }: ChangeSet): Pods[] {
  const labelsIn = (side: ObjectIndex, resource?: Resource): Labels | undefined =>
    resource && workloadOf(side, resource)?.podLabels;
  const staying = running.flatMap((old): Pods[] => {
    const workload = counterpart(old, after);
    const labels = labelsIn(after, workload);
    return labels ? [{ before: labelsIn(before, old)!, after: labels, workload }] : [];
  });
  const isForOthers = (policy: Resource): boolean =>
    !running.some((old) => selectsPods(policy, labelsIn(before, old)!)) ||
    (staying.length > 0 && selectsPods(policy, {}));
  const unseen = policies.filter(isForOthers).map(labelsSelectedBy);
  return [...staying, ...unseen.map((labels) => ({ before: labels, after: labels }))];
}

/** Each object through which more reaches or leaves these pods, and how. */
function openings(
  pods: Pods,
  policies: Sides<readonly Resource[]>,
  direction: Direction,
  side: ObjectIndex,
): [Resource, string][] {
  const [old, now] = (['before', 'after'] as const).map((when) =>
    policies[when].filter((policy) => selectsPods(policy, pods[when]) && restricts(policy, direction)),
  );
  if (now.length > 0) {
    return (old.length > 0 ? now : []).flatMap((policy): [Resource, string][] => {
      const opened = newlyAllowedTraffic(old, policy, direction);
      return opened.length > 0 ? [[policy, `now also allows ${firstOf(opened, 2)}`]] : [];
    });
  }
  const traffic = old.flatMap((each) => allowedTrafficOf(each, direction));
  if (traffic.some(({ peer, port }) => peer === ANY && port === ANY)) return [];
  return old.map((policy) => {
    const kept = counterpart(policy, side);
    if (!kept) return [policy, 'is removed, so what it refused may now pass'];
    if (selectsPods(kept, pods.after)) return [kept, `now also allows all ${direction.toLowerCase()}`];
    return [
      kept,
      pods.workload ? `no longer covers the pods of ${labelOf(pods.workload)}` : 'may no longer cover the same pods',
    ];
  });
}

export const loosenedNetworkPolicies: HarmRule = (changes) => {
  const policiesIn = (side: ObjectIndex): Map<string, Resource[]> =>
    groupBy(networkPoliciesIn(side), ({ namespace }) => namespace);
  const [old, now] = [policiesIn(changes.before), policiesIn(changes.after)];
  if (old.size === 0) return [];
  const changed = new Set(
    [...changes.added, ...changes.removed, ...changes.updates.keys()].map(({ namespace }) => namespace),
  );
  const running = groupBy(
    changes.before.view(workloads).map(({ resource }) => resource),
    ({ namespace }) => namespace,
  );
  const found = new Map<Resource, Finding>();
  for (const [namespace, before] of [...old].filter(([each]) => changed.has(each))) {
    // A unit's destination may give them a namespace on one side alone.
    const kept = before.flatMap((policy) => counterpart(policy, changes.after) ?? []);
    const after = [...new Set([...(now.get(namespace) ?? []), ...kept])];
    for (const pods of podsUnder(before, running.get(namespace) ?? [], changes))
      for (const direction of ['Ingress', 'Egress'] as const)
        for (const [policy, what] of openings(pods, { before, after }, direction, changes.after)) {
          const fix = 'keep it as it was, unless something else now does its work';
          if (!found.has(policy))
            found.set(policy, errorAt(policy, 'guard-removed', `${labelOf(policy)} ${what}`, fix));
        }
  }
  return [...found.values()];
};
