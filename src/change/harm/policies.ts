import { errorAt, Finding } from '../../findings/finding';
import { list } from '../../manifest/json';
import { isKind, labelOf, labelsOf, Resource } from '../../manifest/resource';
import { HarmRule, Update } from '../change';
import { FieldChange, fingerprint } from '../meaning/differences';
import { describeField } from '../wording';

/** The kinds whose whole purpose is to refuse something, but for NetworkPolicy, whose meaning we know. */
const POLICIES = new Set([
  'cilium.io/CiliumNetworkPolicy',
  'cilium.io/CiliumClusterwideNetworkPolicy',
  'projectcalico.org/GlobalNetworkPolicy',
  'projectcalico.org/NetworkPolicy',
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

/** What a policy guards, which its successor under another name guards too. */
function subjectOf({ kind, namespace, body: { spec, webhooks } }: Resource): string {
  return fingerprint([kind, namespace, spec, list(webhooks).map((webhook) => webhook?.rules)]);
}

const POD_SECURITY = 'pod-security.kubernetes.io/enforce';
const LEVELS = ['privileged', 'baseline', 'restricted'];

function stopsRefusing({ pattern, before, after }: FieldChange): boolean {
  if (pattern === 'spec.validationActions[]') return before === 'Deny';
  if (/\.mtls\.mode$/.test(pattern)) return before === 'STRICT';
  // Envoy Gateway's ways to ask who is calling.
  if (/^spec\.(apiKeyAuth|authorization|basicAuth|extAuth|jwt|oidc)$/.test(pattern)) return after === undefined;
  return pattern.endsWith('.failurePolicy') && after === 'Ignore';
}

function describeWeakening({ before, after, fields }: Update): string | undefined {
  if (isKind(after, '', 'Namespace')) {
    const [old, now] = [before, after].map(({ body }) => `${labelsOf(body)[POD_SECURITY] ?? LEVELS[0]}`);
    return LEVELS.indexOf(now) < LEVELS.indexOf(old) ? `lowers Pod Security from ${old} to ${now}` : undefined;
  }
  if (!isPolicy(after)) return undefined;
  const field = fields.find(stopsRefusing);
  return field && `no longer always refuses: ${describeField(field)}`;
}

function report(resource: Resource, what?: string): Finding[] {
  const fix = 'keep it as it was, unless something else now does its work';
  return what ? [errorAt(resource, 'guard-removed', `${labelOf(resource)} ${what}`, fix)] : [];
}

export const weakenedPolicies: HarmRule = ({ added, removed, updates }) => {
  const successors = new Set(added.filter(isPolicy).map(subjectOf));
  const gone = removed
    .filter((policy) => isPolicy(policy) && !successors.has(subjectOf(policy)))
    .flatMap((policy) => report(policy, 'is removed, so what it refused may now pass'));
  return [...gone, ...[...updates.values()].flatMap((update) => report(update.after, describeWeakening(update)))];
};
