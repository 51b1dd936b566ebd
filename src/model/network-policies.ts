// What NetworkPolicies let through. They add up: a pod that any selects gets what one of them allows, and no more.
import { appendTo, list, record, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { workloadsBeside } from './neighbourhood';
import { keyedView, ObjectIndex } from './object-index';
import { matchesSelector } from './selectors';
import { Workload } from './workloads';

export type Direction = 'Ingress' | 'Egress';

export function networkPoliciesIn(objects: ObjectIndex): readonly Resource[] {
  return objects.ofKind('networking.k8s.io', 'NetworkPolicy');
}

export function restricts({ body: { spec } }: Resource, direction: Direction): boolean {
  if (list(spec?.policyTypes).length > 0) return spec.policyTypes.includes(direction);
  return direction === 'Ingress' || list(spec?.egress).length > 0;
}

export function selectsPods({ body }: Resource, labels: Workload['podLabels']): boolean {
  return matchesSelector(record(body.spec?.podSelector), labels);
}

export const ANY = 'any';

function orAny(items: readonly Untyped[]): readonly Untyped[] {
  return items.length > 0 ? items : [ANY];
}

/** A peer and a port that a NetworkPolicy lets through. Either may be `ANY`. */
export interface Traffic {
  readonly peer: Untyped;
  readonly port: Untyped;
}

export function allowedTrafficOf({ body: { spec } }: Resource, direction: Direction): Traffic[] {
  return list(spec?.[direction.toLowerCase()]).flatMap((rule) => {
    const ports = orAny(list(rule?.ports).map(record));
    return orAny(list(rule?.from ?? rule?.to).map(record)).flatMap((peer) => ports.map((port) => ({ peer, port })));
  });
}

/** Whether the first port, or range of them, takes in all of the second. */
export function coversPort(allowed: Untyped, wanted: Untyped): boolean {
  if (allowed === ANY || wanted === ANY) return allowed === ANY;
  if ((allowed.protocol ?? 'TCP') !== (wanted.protocol ?? 'TCP')) return false;
  const isWithin = wanted.port >= allowed.port && (wanted.endPort ?? wanted.port) <= (allowed.endPort ?? allowed.port);
  return allowed.port == null || isWithin;
}

/** For each workload that is cut off in a direction, the policies that say what it still gets. */
export const isolated = keyedView((objects, direction: Direction): Map<Workload, Resource[]> => {
  const found = new Map<Workload, Resource[]>();
  for (const policy of networkPoliciesIn(objects)) {
    if (!restricts(policy, direction) || !isApplied(objects, policy)) continue;
    // Most networks take such a pod for its node.
    for (const workload of workloadsBeside(objects, policy, record(policy.body.spec?.podSelector)))
      if (workload.pod.hostNetwork !== true) appendTo(found, workload, policy);
  }
  return found;
});

/** The ports that its containers list. */
export function containerPortsOf({ containers }: Workload): Untyped[] {
  return containers.flatMap(({ ports }) => list(ports).map(record));
}

/** The number at which a pod gets what is sent to a Service's port. Undefined if it has no port of that name. */
export function podPortOf(workload: Workload, { port, targetPort }: Untyped): number | undefined {
  const target = targetPort || port;
  const number = containerPortsOf(workload).find(({ name }) => name === target)?.containerPort ?? target;
  return typeof number === 'number' ? number : undefined;
}

/** The peers from which these policies let traffic reach one of a pod's ports, be that given by number or by name. */
export function peersReaching(
  workload: Workload,
  policies: readonly Resource[],
  port: number,
  protocol = 'TCP',
): Untyped[] {
  const names = containerPortsOf(workload).flatMap(({ name, containerPort }) => (containerPort === port && name) || []);
  return policies
    .flatMap((policy) => allowedTrafficOf(policy, 'Ingress'))
    .filter((allowed) => [port, ...names].some((each) => coversPort(allowed.port, { port: each, protocol })))
    .map(({ peer }) => peer);
}
