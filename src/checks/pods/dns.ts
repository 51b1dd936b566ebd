import { about, Finding, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { appendTo, groupBy, list, text, Untyped } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { callsOf, wordsOf } from '../../model/guesses/calls';
import { isClusterDns } from '../../model/guesses/infrastructure';
import { homeOf } from '../../model/neighbourhood';
import {
  allowedTrafficOf,
  ANY,
  containerPortsOf,
  coversPort,
  isolated,
  networkPoliciesIn,
  PolicyGroup,
  restricts,
  selectsPods,
  Traffic,
} from '../../model/network-policies';
import { keyedView, ObjectIndex } from '../../model/object-index';
import { startsPods } from '../../model/replicas';
import { matchesSelector } from '../../model/selectors';
import { Workload, workloads } from '../../model/workloads';
import { isLikelyToTake, mayBeOpenedElsewhere, mayTake } from './policies';

/** A policy sees the port of the DNS pod, which on OpenShift, Gardener and some others is not 53. */
const DNS_PORTS = [53, 1053, 5353, 8053];
const PRIVATE_RANGES = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'];
/** Such a range is for some machines outside, since the DNS pods get any address of the pods' network. */
const FEW_ADDRESSES = /\.\d+\/(2[4-9]|3[0-2])$|\/128$/;
/** A cache on the node, the usual address of the Service, and the pods of a first node. */
const USUAL_FOR_DNS = /^169\.254\.|\.0\.10\/32$|::a\/128$|^10\.\d+\.0\.0\/24$/;

const FIX = 'allow egress to port 53, over UDP and TCP, in the namespace kube-system';
const FIX_IN_CODE =
  `${FIX}. With cdk8s-plus: workload.connections.allowTo(` +
  "Pods.all(this, 'dns', { namespaces: Namespaces.select(this, 'system', { names: ['kube-system'] }) }), " +
  '{ ports: [NetworkPolicyPort.udp(53), NetworkPolicyPort.tcp(53)], isolation: PodConnectionsIsolation.POD })';

function dnsNamespaces(objects: ObjectIndex): string[] {
  const ofInput = objects
    .view(workloads)
    .filter(isClusterDns)
    .map(({ resource }) => resource.namespace);
  return [...new Set(['kube-system', 'openshift-dns', ...ofInput])];
}

function mayBeDnsPort(port: Untyped): boolean {
  if (typeof port.port === 'string') return port.protocol === 'UDP';
  return DNS_PORTS.some((number) => coversPort(port, { port: number, protocol: 'UDP' }));
}

/** The cluster's DNS has a private address, but for a few clusters, whose owners then name its port. */
function mayHoldDns({ cidr, except }: Untyped, isMeantForDns: boolean): boolean {
  if (PRIVATE_RANGES.every((range) => list(except).includes(range))) return false;
  const isPublic = /^(?!(10|100|169|172|192|198|24\d)\.)\d+(\.\d+){3}\/(\d\d|8|9)$/.test(text(cidr));
  return isMeantForDns || !(isPublic || (FEW_ADDRESSES.test(text(cidr)) && !USUAL_FOR_DNS.test(text(cidr))));
}

function mayReachDns(objects: ObjectIndex, policy: Resource, { peer, port }: Traffic): boolean {
  if (peer === ANY) return true;
  const isMeantForDns = port.port != null;
  if (peer.ipBlock) return mayHoldDns(peer.ipBlock, isMeantForDns);
  const { namespaceSelector, podSelector } = peer;
  const homes = objects.view(dnsNamespaces);
  if (!namespaceSelector && !homes.includes(policy.namespace)) {
    const neighbours = (isMeantForDns && objects.view(resolversByHome).get(homeOf(policy))) || [];
    return neighbours.some(({ podLabels }) => matchesSelector(podSelector, podLabels));
  }
  const namesDns = (selector: unknown): boolean => /dns/i.test(JSON.stringify(selector ?? ''));
  const takes = (home: string): boolean =>
    isMeantForDns || namesDns(podSelector)
      ? mayTake(namespaceSelector, home)
      : isLikelyToTake(objects, namespaceSelector, home);
  const takesHome = namesDns(namespaceSelector) || homes.some(takes);
  const takesAllPods = Object.keys(podSelector?.matchLabels ?? {}).length === 0;
  return takesHome && (isMeantForDns || takesAllPods || namesDns(podSelector));
}

/** The workloads that listen on a port of DNS. */
function resolversByHome(objects: ObjectIndex): Map<string, Workload[]> {
  const listens = (workload: Workload): boolean =>
    containerPortsOf(workload).some(({ containerPort }) => DNS_PORTS.includes(containerPort));
  return groupBy(objects.view(workloads).filter(listens), ({ resource }) => homeOf(resource));
}

function dialsByName(objects: ObjectIndex, workload: Workload): boolean {
  const isCall = ({ dialled, name }: { dialled: boolean; name: string }): boolean => dialled && name !== 'localhost';
  return (
    callsOf(objects, workload).some(isCall) || wordsOf(workload).some((word) => /:\/\/[a-z][-\w]*\.[a-z]/.test(word))
  );
}

const egressOf = keyedView((objects, { openings, policies }: PolicyGroup) => {
  const onPort = openings.filter(({ port }) => mayBeDnsPort(port));
  return {
    opensPort: onPort.length > 0,
    reachesDns: onPort.some((traffic) => mayReachDns(objects, policies[0], traffic)),
    own: policies.find(({ external }) => !external),
  };
});

function isCutOff(objects: ObjectIndex, workload: Workload, groups: readonly PolicyGroup[]): boolean {
  const hasOwnResolver = ['None', 'Default'].includes(workload.pod.dnsPolicy);
  if (groups.some((group) => egressOf(objects, group)[hasOwnResolver ? 'opensPort' : 'reachesDns'])) return false;
  // A pod that may call nothing needs no names, unless its settings show that it does call.
  if (groups.every(({ openings }) => openings.length === 0) && !dialsByName(objects, workload)) return false;
  return startsPods(objects, workload) && !mayBeOpenedElsewhere(objects, workload.resource, 'Egress');
}

/** The first policy on a pod's egress forbids all that it does not name, and its author seldom thinks of DNS. */
export function policiesCutDns(objects: ObjectIndex): Finding[] {
  if (networkPoliciesIn(objects).length === 0) return [];
  const cutOff = new Map<Resource, Resource[]>();
  isolated(objects, 'Egress').forEach((groups, workload) => {
    if (!isCutOff(objects, workload, groups)) return;
    const policy = groups.map((group) => egressOf(objects, group).own).find(Boolean);
    appendTo(cutOff, policy ?? workload.resource, workload.resource);
  });
  return [...cutOff].map(([place, victims]) => {
    const limits = place === victims[0] ? 'a NetworkPolicy' : labelOf(place);
    const cause = `${limits} limits the egress of ${someOf(victims.map(labelOf))}, and no policy lets those pods reach the cluster's DNS over UDP, so they can look up no name`;
    const fix = place.origin.file ? FIX : FIX_IN_CODE;
    return about(warningAt(place, 'policy-cuts-dns', cause, fix), victims.map(({ name }) => name).sort());
  });
}

/** What every distribution puts on its DNS pods, since its Service selects by it. */
const DNS_LABELS = { 'k8s-app': 'kube-dns' };

/** A policy on the pods of kube-system, which seldom are in the input, shuts every other namespace out of DNS. */
export function policiesCloseDns(objects: ObjectIndex): Finding[] {
  const policies = networkPoliciesIn(objects).filter(
    (policy) => policy.namespace === 'kube-system' && restricts(policy, 'Ingress') && isApplied(objects, policy),
  );
  const closing = policies.find((policy) => selectsPods(policy, DNS_LABELS));
  if (!closing) return [];
  const isForMany = (peer: Untyped): boolean =>
    peer === ANY || peer.ipBlock || (peer.namespaceSelector && !peer.podSelector?.matchLabels);
  // The pods have more labels than we know, so any of the policies may be for them.
  const allowed = policies.flatMap((policy) => allowedTrafficOf(policy, 'Ingress'));
  if (allowed.some(({ peer, port }) => mayBeDnsPort(port) && isForMany(peer))) return [];
  if (mayBeOpenedElsewhere(objects, closing, 'Ingress')) return [];
  const cause = `${labelOf(closing)} limits the ingress of the cluster's DNS pods, and no policy opens UDP port 53 to other namespaces`;
  const fix =
    'allow ingress to port 53 from every namespace. With cdk8s-plus, give allowTo the isolation PodConnectionsIsolation.POD';
  return [about(warningAt(closing, 'policy-cuts-dns', cause, fix), 'ingress')];
}
