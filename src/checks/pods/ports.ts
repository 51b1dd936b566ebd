// A policy sees a packet after the Service has rewritten it, so it must open the pod's port.
import { about, Finding, warningAt } from '../../findings/finding';
import { list, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import {
  ANY,
  containerPortsOf,
  isolated,
  networkPoliciesIn,
  isReached,
  podPortOf,
  PolicyGroup,
} from '../../model/network-policies';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { targetOf } from '../../model/resolve';
import { selectedBy, Workload } from '../../model/workloads';
import { isLikelyToTake, mayBeOpenedElsewhere } from './policies';

/** Where the API server, or the agent that carries its calls, may be a pod. */
const CONTROL_PLANE = ['kube-system', 'openshift-kube-apiserver', 'openshift-host-network'];

interface Closed {
  readonly workload: Workload;
  readonly port: number;
  readonly groups: readonly PolicyGroup[];
}

/** Undefined if any pod behind this port of a Service can be reached by a peer that counts. */
function closedBehind(
  objects: ObjectIndex,
  service: Resource,
  entry: Untyped,
  counts: (peer: Untyped) => boolean,
): Closed | undefined {
  const closed = selectedBy(objects, service).map((workload): Closed | undefined => {
    const [groups, port] = [isolated(objects, 'Ingress').get(workload), podPortOf(workload, entry)];
    if (!groups || !port || isReached(workload, groups, { port, protocol: entry.protocol }, counts)) return undefined;
    return mayBeOpenedElsewhere(objects, workload.resource, 'Ingress') ? undefined : { workload, port, groups };
  });
  return closed.every(Boolean) ? closed[0] : undefined;
}

function mayBeApiServer(objects: ObjectIndex, peer: Untyped, namespace: string): boolean {
  if (peer === ANY || peer.ipBlock) return true;
  const { namespaceSelector } = peer;
  return CONTROL_PLANE.some((home) =>
    namespaceSelector ? isLikelyToTake(objects, namespaceSelector, home) : home === namespace,
  );
}

/** The policy that names the Service's port, where the pod has no such port. */
function openingServicePort({ workload, groups }: Closed, { port: number }: Untyped): Resource | undefined {
  if (containerPortsOf(workload).some(({ containerPort }) => containerPort === number)) return undefined;
  return groups.map((group) => group.naming(number)[0]).find(Boolean)?.policy;
}

function cutWebhooks(objects: ObjectIndex, seen: Set<unknown>): Finding[] {
  return allReferences(objects, 'server').flatMap((reference) => {
    const service = targetOf(objects, reference);
    const entry = list(service?.body.spec?.ports).find((each) => each?.port === (reference.port ?? 443));
    if (!service || !entry || seen.has(entry)) return [];
    const closed = closedBehind(objects, service, entry, (peer) => mayBeApiServer(objects, peer, service.namespace));
    if (!closed) return [];
    seen.add(entry);
    const { workload, port, groups } = closed;
    const mistaken = port === entry.port ? undefined : openingServicePort(closed, entry);
    const policy = mistaken ?? groups[0].policies[0];
    const hint = mistaken ? `. It opens ${entry.port}, which is the Service's port and not the pod's` : '';
    const cause = `${labelOf(policy)} keeps the API server from port ${port} of ${labelOf(workload.resource)}, which serves ${labelOf(reference.from)}${hint}`;
    const fix = `allow ingress to port ${port} with no from, since the API server is no pod and its address may change`;
    return about(
      warningAt(policy.external ? reference.from : policy, 'policy-cuts-webhook', cause, fix),
      service.name,
      port,
    );
  });
}

function mistakenPorts(objects: ObjectIndex, seen: Set<unknown>): Finding[] {
  return objects.ofKind('', 'Service').flatMap((service) =>
    list(service.body.spec?.ports).flatMap((entry) => {
      const closed = entry?.targetPort && !seen.has(entry) && closedBehind(objects, service, entry, () => true);
      const policy = closed && closed.port !== entry.port && openingServicePort(closed, entry);
      // A policy for many workloads may mean that port of another.
      if (!policy || Object.keys(policy.body.spec.podSelector ?? {}).length === 0) return [];
      const cause = `${labelOf(policy)} opens port ${entry.port}, which is that of ${labelOf(service)}. The pods get its traffic on ${closed.port}, which no policy opens`;
      return about(
        warningAt(policy, 'policy-opens-service-port', cause, `open port ${closed.port} instead`),
        service.name,
        closed.port,
      );
    }),
  );
}

/** Policies that cut off a webhook or an APIService, or that open a Service's port in place of the pod's. */
export function policiesCutServers(objects: ObjectIndex): Finding[] {
  if (networkPoliciesIn(objects).length === 0) return [];
  const seen = new Set<unknown>();
  return [...cutWebhooks(objects, seen), ...mistakenPorts(objects, seen)];
}
