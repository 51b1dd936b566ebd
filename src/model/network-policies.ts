// What NetworkPolicies let through. They add up: a pod that any selects gets what one of them allows, and no more.
import { appendTo, groupBy, list, record, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { isApplied } from './applied';
import { selectionOf, workloadsBeside } from './neighbourhood';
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

/** What a policy lets through. */
export interface Opening extends Traffic {
  readonly policy: Resource;
}

/** The policies of a namespace that have one selector. There may be as many as pods, so each group is judged once. */
export class PolicyGroup {
  public readonly openings: readonly Opening[];
  /** By the port's number or name. Those of a range, or of every port, are under undefined. */
  private readonly byPort: Map<unknown, Opening[]>;

  public constructor(
    public readonly policies: readonly Resource[],
    direction: Direction,
  ) {
    this.openings = policies.flatMap((policy) =>
      allowedTrafficOf(policy, direction).map((each) => ({ ...each, policy })),
    );
    this.byPort = groupBy(this.openings, ({ port }) => (port.endPort == null ? (port.port ?? undefined) : undefined));
  }

  /** Those that name this port and no other. */
  public naming(port: number | string): readonly Opening[] {
    return this.byPort.get(port) ?? [];
  }

  /** Whether it opens all of a port, or of a range, to a peer that counts. */
  public opens(wanted: Untyped, counts: (peer: Untyped) => boolean): boolean {
    const lets = ({ port, peer }: Opening): boolean => coversPort(port, wanted) && counts(peer);
    return [wanted.port, undefined].some((key) => this.byPort.get(key)?.some(lets));
  }
}

/** For each workload that is cut off in a direction, the policies that say what it still gets. */
export const isolated = keyedView((objects, direction: Direction): Map<Workload, PolicyGroup[]> => {
  const found = new Map<Workload, PolicyGroup[]>();
  const selectorOf = ({ body }: Resource): Untyped => record(body.spec?.podSelector);
  const inForce = networkPoliciesIn(objects).filter((each) => restricts(each, direction) && isApplied(objects, each));
  for (const policies of groupBy(inForce, (each) => selectionOf(each, selectorOf(each))).values()) {
    const group = new PolicyGroup(policies, direction);
    // Most networks take such a pod for its node.
    for (const workload of workloadsBeside(objects, policies[0], selectorOf(policies[0])))
      if (workload.pod.hostNetwork !== true) appendTo(found, workload, group);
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

/** Whether these policies let a peer that counts reach one of a pod's ports, be that given by number or by name. */
export function isReached(
  workload: Workload,
  groups: readonly PolicyGroup[],
  { port, protocol = 'TCP' }: { port: number; protocol?: string },
  counts: (peer: Untyped) => boolean,
): boolean {
  const names = containerPortsOf(workload).flatMap(({ name, containerPort }) => (containerPort === port && name) || []);
  return groups.some((group) => [port, ...names].some((each) => group.opens({ port: each, protocol }, counts)));
}
