// NetworkPolicies add up, so a change to one is judged by what all of them together let reach each pod.
import { errorAt, Finding } from '../../findings/finding';
import { appendTo, groupBy, list, memoize, record, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { LabelIndex } from '../../model/label-index';
import {
  ANY,
  Direction,
  networkPoliciesIn,
  Opening,
  PolicyGroup,
  restricts,
  selectsPods,
  Traffic,
} from '../../model/network-policies';
import { ObjectIndex } from '../../model/object-index';
import { workloadOf, workloads } from '../../model/workloads';
import { ChangeSet, HarmRule } from '../change';
import { counterpart, Sides } from '../sides';
import { fingerprint } from '../meaning/differences';
import { brief, firstOf } from '../wording';
import { beyondRanges } from './ranges';

type Labels = Readonly<Record<string, unknown>>;

/** Pods that are there on both sides, by their labels. */
interface Pods extends Sides<Labels> {
  /** Absent for those that no manifest here shows. */
  readonly workload?: Resource;
  /** Their workload leaves the files, and goes on running. */
  readonly areLeftBehind?: boolean;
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

const selectorOf = ({ body }: Resource): Untyped => record(body.spec?.podSelector);
const bySelector = (policies: readonly Resource[]): Map<string, Resource[]> =>
  groupBy(policies, (policy) => fingerprint(selectorOf(policy)));

function notOpenedBy(old: readonly PolicyGroup[], openings: readonly Opening[]): Opening[] {
  return openings.filter(({ peer, port }) => !old.some((group) => group.opens(port, (each) => coversPeer(each, peer))));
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
function podsUnder(
  policies: readonly Resource[],
  running: readonly Resource[],
  { before, after, fates }: ChangeSet,
): Pods[] {
  const labelsIn = (side: ObjectIndex, resource?: Resource): Labels | undefined =>
    resource && workloadOf(side, resource)?.podLabels;
  const staying = running.flatMap((old): Pods[] => {
    const workload = counterpart(old, after);
    const labels = labelsIn(after, workload);
    return labels ? [{ before: labelsIn(before, old)!, after: labels, workload }] : [];
  });
  const seen = new LabelIndex(
    running,
    () => '',
    (old) => labelsIn(before, old)!,
  );
  const isForOthers = (policy: Resource): boolean =>
    seen.matching('', selectorOf(policy)).length === 0 || (staying.length > 0 && selectsPods(policy, {}));
  const unseen = [...bySelector(policies).values()]
    .map(([first]) => first)
    .filter(isForOthers)
    .map(labelsSelectedBy);
  const left = running
    .filter((old) => !counterpart(old, after) && !fates.mayGo(old))
    .map((old): Pods => ({
      before: labelsIn(before, old)!,
      after: labelsIn(before, old)!,
      workload: old,
      areLeftBehind: true,
    }));
  return [...staying, ...unseen.map((labels) => ({ before: labels, after: labels })), ...left];
}

/** The policies on one side. */
interface Cover {
  /** By their selector. */
  readonly groups: ReadonlyMap<string, PolicyGroup>;
  /** Those that match some pods. */
  readonly selectors: ReadonlyMap<Pods, string[]>;
}

function coverOf(
  all: readonly Pods[],
  policies: readonly Resource[],
  when: keyof Sides<unknown>,
  direction: Direction,
): Cover {
  const index = new LabelIndex(
    all,
    () => '',
    (pods) => pods[when],
  );
  const [groups, selectors] = [new Map<string, PolicyGroup>(), new Map<Pods, string[]>()];
  bySelector(policies.filter((policy) => restricts(policy, direction))).forEach((some, key) => {
    groups.set(key, new PolicyGroup(some, direction));
    for (const pods of index.matching('', selectorOf(some[0]))) appendTo(selectors, pods, key);
  });
  return { groups, selectors };
}

/** What became of the policies of pods that now have none. */
function uncovered(
  pods: Pods,
  old: readonly PolicyGroup[],
  direction: Direction,
  side: ObjectIndex,
): [Resource, string][] {
  if (old.some((group) => group.opens(ANY, (peer) => peer === ANY))) return [];
  return old
    .flatMap(({ policies }) => policies)
    .map((policy) => {
      const kept = counterpart(policy, side);
      if (!kept) return [policy, 'is removed, so what it refused may now pass'];
      if (selectsPods(kept, pods.after)) return [kept, `now also allows all ${direction.toLowerCase()}`];
      return [
        kept,
        pods.workload ? `no longer covers the pods of ${labelOf(pods.workload)}` : 'may no longer cover the same pods',
      ];
    });
}

/** Gives each object through which more reaches or leaves some of these pods, and how. */
function openingsAmong(
  all: readonly Pods[],
  policies: Sides<readonly Resource[]>,
  direction: Direction,
  side: ObjectIndex,
): (pods: Pods) => [Resource, string][] {
  const [before, after] = (['before', 'after'] as const).map((when) => coverOf(all, policies[when], when, direction));
  /** What the policies with a selector allow, and those with that selector did not. */
  const gainedBy = memoize((key: string): Opening[] => {
    const [old, now] = [before.groups.get(key)!, after.groups.get(key)!];
    const specs = new Set(old.policies.map(({ body }) => fingerprint(body.spec)));
    const changed = new Set(now.policies.filter(({ body }) => !specs.has(fingerprint(body.spec))));
    return notOpenedBy(
      [old],
      now.openings.filter(({ policy }) => changed.has(policy)),
    );
  });
  const judged = new Set<string>();
  return (pods) => {
    const [oldKeys, newKeys] = [before, after].map(({ selectors }) => selectors.get(pods) ?? []);
    // Pods that are under the same policies as others bring nothing new.
    if (oldKeys.length === 0 || judged.size === judged.add(JSON.stringify([oldKeys, newKeys])).size) return [];
    const old = oldKeys.map((key) => before.groups.get(key)!);
    if (newKeys.length === 0) return uncovered(pods, old, direction, side);
    const gained = newKeys.flatMap((key) => (oldKeys.includes(key) ? gainedBy(key) : after.groups.get(key)!.openings));
    return [...groupBy(notOpenedBy(old, gained), ({ policy }) => policy)].map(([policy, opened]) => [
      policy,
      `now also allows ${firstOf(
        opened.map((traffic) => describeTraffic(traffic, direction)),
        2,
      )}`,
    ]);
  };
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
    const all = podsUnder(before, running.get(namespace) ?? [], changes);
    const directions = (['Ingress', 'Egress'] as const).map((each) =>
      openingsAmong(all, { before, after }, each, changes.after),
    );
    for (const pods of all)
      for (const openingsOf of directions)
        for (const [policy, what] of openingsOf(pods)) {
          const fix = 'keep it as it was, unless something else now does its work';
          // Pods and a policy that are left behind together are as they were.
          if (!found.has(policy) && (!pods.areLeftBehind || changes.fates.mayGo(policy)))
            found.set(policy, errorAt(policy, 'guard-removed', `${labelOf(policy)} ${what}`, fix));
        }
  }
  return [...found.values()];
};
