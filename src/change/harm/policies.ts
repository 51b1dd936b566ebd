import { errorAt, Finding } from '../../findings/finding';
import { list, record, Untyped } from '../../manifest/json';
import { isKind, labelOf, labelsOf, Resource } from '../../manifest/resource';
import { HarmRule, Update } from '../change';
import { FieldChange, fingerprint, isUnder } from '../meaning/differences';
import { brief, describeField, firstOf } from '../wording';
import { beyondRanges } from './ranges';

/** The kinds whose whole purpose is to refuse something. */
const POLICIES = new Set([
  'networking.k8s.io/NetworkPolicy',
  'cilium.io/CiliumNetworkPolicy',
  'cilium.io/CiliumClusterwideNetworkPolicy',
  'security.istio.io/AuthorizationPolicy',
  'security.istio.io/PeerAuthentication',
  'gateway.envoyproxy.io/SecurityPolicy',
  'admissionregistration.k8s.io/ValidatingWebhookConfiguration',
  'admissionregistration.k8s.io/ValidatingAdmissionPolicy',
  'admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding',
]);

function isPolicy({ group, kind }: Resource): boolean {
  return POLICIES.has(`${group}/${kind}`);
}

function directionsOf(spec: Untyped): readonly string[] {
  if (list(spec?.policyTypes).length > 0) return spec.policyTypes.map(String);
  return list(spec?.egress).length > 0 ? ['Ingress', 'Egress'] : ['Ingress'];
}

/** What a policy guards, which its successor under another name guards too. */
function subjectOf({ kind, namespace, body: { spec, webhooks } }: Resource): string {
  if (kind === 'NetworkPolicy') return fingerprint([namespace, record(spec?.podSelector), directionsOf(spec)]);
  return fingerprint([kind, namespace, spec, list(webhooks).map((webhook) => webhook?.rules)]);
}

const ANY = 'any';

function orAny(items: readonly Untyped[]): readonly Untyped[] {
  return items.length > 0 ? items : [ANY];
}

function portName({ port = ANY, endPort, protocol = 'TCP' }: Untyped): string {
  return `${port}${endPort ? `-${endPort}` : ''}/${protocol}`;
}

/** Each pair of a peer and a port that a NetworkPolicy lets through in one direction. */
function allowedTrafficOf(spec: Untyped, direction: string): { peer: Untyped; port: string }[] {
  return list(spec?.[direction.toLowerCase()]).flatMap((rule) => {
    const ports = orAny(list(rule?.ports).map(record).map(portName));
    return orAny(list(rule?.from ?? rule?.to)).flatMap((peer) => ports.map((port) => ({ peer, port })));
  });
}

function newlyAllowedTraffic(old: Untyped, now: Untyped, direction: string): string[] {
  const earlier = allowedTrafficOf(old, direction);
  const known = new Set(earlier.map(({ peer, port }) => `${fingerprint(peer)} ${port}`));
  const wholeBlocks = earlier.filter(({ peer }) => peer?.ipBlock && !peer.ipBlock.except);
  const isKnown = (peer: Untyped, port: string): boolean => {
    const ports = [port, ANY, port.replace(/^[^/]+/, ANY)];
    if ([peer, ANY].some((one) => ports.some((each) => known.has(`${fingerprint(one)} ${each}`)))) return true;
    if (!peer?.ipBlock) return false;
    const ranges = wholeBlocks.filter((one) => ports.includes(one.port)).map((one) => one.peer.ipBlock.cidr);
    return beyondRanges([peer.ipBlock.cidr], ranges).length === 0;
  };
  if (!directionsOf(now).includes(direction)) return isKnown(ANY, ANY) ? [] : [`all ${direction.toLowerCase()}`];
  const way = direction === 'Ingress' ? 'from' : 'to';
  const describe = ({ peer, port }: Untyped): string =>
    `${port === ANY ? 'any port' : `port ${port}`} ${way} ${peer === ANY ? 'anywhere' : brief(peer)}`;
  const opened = allowedTrafficOf(now, direction).filter(({ peer, port }) => !isKnown(peer, port));
  return opened.map(describe);
}

function describeNewTraffic({ body: old }: Resource, { body: now }: Resource): string | undefined {
  const opened = directionsOf(old.spec).flatMap((direction) => newlyAllowedTraffic(old.spec, now.spec, direction));
  return opened.length > 0 ? `now also allows ${firstOf(opened, 2)}` : undefined;
}

const POD_SECURITY = 'pod-security.kubernetes.io/enforce';
const LEVELS = ['privileged', 'baseline', 'restricted'];

function stopsRefusing({ pattern, before, after }: FieldChange): boolean {
  if (pattern === 'spec.validationActions[]') return before === 'Deny';
  return pattern.endsWith('.failurePolicy') && after === 'Ignore';
}

function describeWeakening({ before, after, fields }: Update): string | undefined {
  if (isKind(after, '', 'Namespace')) {
    const [old, now] = [before, after].map(({ body }) => `${labelsOf(body)[POD_SECURITY] ?? LEVELS[0]}`);
    return LEVELS.indexOf(now) < LEVELS.indexOf(old) ? `lowers Pod Security from ${old} to ${now}` : undefined;
  }
  if (!isPolicy(after)) return undefined;
  if (after.kind === 'NetworkPolicy') {
    const narrowed = fields.find((field) => isUnder(field, 'spec.podSelector') && field.after !== undefined);
    return (
      describeNewTraffic(before, after) ?? (narrowed && `may no longer cover the same pods: ${describeField(narrowed)}`)
    );
  }
  const field = fields.find(stopsRefusing);
  return field && `no longer always refuses: ${describeField(field)}`;
}

function report(resource: Resource, what?: string): Finding[] {
  const fix = 'keep it as it was, unless something else now does its work';
  return what ? [errorAt(resource, 'guard-removed', `${labelOf(resource)} ${what}`, fix)] : [];
}

export const weakenedPolicies: HarmRule = ({ added, removed, updates }) => {
  const successors = new Map(added.filter(isPolicy).map((policy) => [subjectOf(policy), policy]));
  const gone = removed.filter(isPolicy).flatMap((policy) => {
    const successor = successors.get(subjectOf(policy));
    if (!successor) return report(policy, 'is removed, so what it refused may now pass');
    return policy.kind === 'NetworkPolicy' ? report(successor, describeNewTraffic(policy, successor)) : [];
  });
  return [...gone, ...[...updates.values()].flatMap((update) => report(update.after, describeWeakening(update)))];
};
