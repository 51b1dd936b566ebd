import { errorAt, Finding } from '../../findings/finding';
import { list, record, Untyped } from '../../manifest/json';
import { isKind, labelOf, labelsOf, Resource } from '../../manifest/resource';
import { LEVELS, POD_SECURITY } from '../../model/pod-security';
import { podTemplateOf } from '../../model/pods';
import { HarmRule } from '../change';
import { Update } from '../sides';
import { FieldChange, fingerprint } from '../meaning/differences';
import { describeField } from '../wording';

/** What can be told of a policy without knowing its language. Any other change to its `spec` may allow more. */
interface PolicyKind {
  /** The lists in which each item lets something pass, so that fewer allow less. */
  readonly allowing?: readonly string[];
  /** The lists in which each item refuses something. */
  readonly refusing?: readonly string[];
  /** The fields that decide nothing. */
  readonly harmless?: readonly string[];
}

const CILIUM: PolicyKind = {
  allowing: ['ingress', 'egress'],
  refusing: ['ingressDeny', 'egressDeny'],
  harmless: ['description'],
};
const ADMISSION = 'admissionregistration.k8s.io';

/** The kinds whose whole purpose is to refuse something, but for NetworkPolicy, whose meaning we know. */
function policyKindOf({ group, kind, body: { spec } }: Resource): PolicyKind | undefined {
  switch (`${group}/${kind}`) {
    case 'cilium.io/CiliumNetworkPolicy':
    case 'cilium.io/CiliumClusterwideNetworkPolicy':
      return CILIUM;
    case 'security.istio.io/AuthorizationPolicy':
      return (spec?.action ?? 'ALLOW') === 'ALLOW' ? { allowing: ['rules'] } : { refusing: ['rules'] };
    case 'gateway.envoyproxy.io/SecurityPolicy':
      return { harmless: ['cors'] };
    case 'kyverno.io/ClusterPolicy':
    case 'kyverno.io/Policy':
      return /"enforce"/i.test(JSON.stringify(spec ?? {}))
        ? { refusing: ['rules'], harmless: ['background'] }
        : undefined;
    case `${ADMISSION}/ValidatingAdmissionPolicy`:
      return { refusing: ['validations'], harmless: ['auditAnnotations'] };
    case `${ADMISSION}/ValidatingAdmissionPolicyBinding`:
      return list(spec?.validationActions).includes('Deny') ? { refusing: ['validationActions'] } : undefined;
    case `${ADMISSION}/ValidatingWebhookConfiguration`:
    case 'projectcalico.org/GlobalNetworkPolicy':
    case 'projectcalico.org/NetworkPolicy':
    case 'security.istio.io/PeerAuthentication':
      return {};
    default:
      return undefined;
  }
}

function isPolicy(resource: Resource): boolean {
  return policyKindOf(resource) !== undefined;
}

/** Without a PeerAuthentication that demands mutual TLS nowhere, its pods are under a rule that is no laxer. */
function isOnlyExemption({ kind, body: { spec } }: Resource): boolean {
  const settings = [spec?.mtls, ...Object.values(record(spec?.portLevelMtls))];
  const isLax = (each: Untyped): boolean => ['UNSET', 'PERMISSIVE', 'DISABLE'].includes(each?.mode ?? 'UNSET');
  return kind === 'PeerAuthentication' && settings.every(isLax);
}

/** Whether a policy may apply to a workload, or to the pods that an operator runs for a resource. */
export function mayGuard({ kind, namespace, body: { spec } }: Resource, running: Resource): boolean {
  // A webhook mostly goes with its own operator, and Envoy's policy guards routes.
  if (kind === 'ValidatingWebhookConfiguration' || kind === 'SecurityPolicy') return false;
  // Istio takes the policies of its own namespace for those of the whole mesh.
  if (namespace && namespace !== running.namespace && namespace !== 'istio-system') return false;
  const pods = podTemplateOf(running.body);
  const wanted = Object.entries(record((spec?.selector ?? spec?.endpointSelector)?.matchLabels));
  // Cilium's labels may have a source in front, and some are not the pod's own.
  const isMet = ([key, value]: [string, unknown]): boolean =>
    /(^|:)io\.(kubernetes|cilium)\./.test(key) || labelsOf(pods!)[key.replace(/^\w+:/, '')] === value;
  return !pods || wanted.every(isMet);
}

/** What a policy guards, which its successor under another name guards too. */
function subjectOf({ kind, namespace, body: { spec, webhooks } }: Resource): string {
  return fingerprint([kind, namespace, spec, list(webhooks).map((webhook) => webhook?.rules)]);
}

const STRICTEST = ['STRICT', 'Fail', 'Deny', 'Enforce'];

function hasAll(items: unknown, others: unknown): boolean {
  const known = new Set(list(items).map(fingerprint));
  return list(others).every((item) => known.has(fingerprint(item)));
}

function mayAllowMore({ pattern, after: value }: FieldChange, { before, after }: Update): boolean {
  // Each upgrade of an operator rewrites the rules of its webhooks.
  if (pattern.startsWith('webhooks')) return pattern.endsWith('.failurePolicy') && value === 'Ignore';
  const [, name] = /^specs?\b\.?(\w*)/.exec(pattern) ?? [];
  if (name === undefined || STRICTEST.includes(value) || /\.message(Expression)?$/.test(pattern)) return false;
  const { allowing, refusing, harmless } = policyKindOf(before)!;
  const [old, now] = [before.body.spec?.[name], after.body.spec?.[name]];
  if (allowing?.includes(name)) return !(list(now).length > 0 && hasAll(old, now));
  return refusing?.includes(name) ? !hasAll(now, old) : !harmless?.includes(name);
}

function describeWeakening(update: Update): string | undefined {
  const { before, after, fields } = update;
  if (isKind(after, '', 'Namespace')) {
    const [old, now] = [before, after].map(({ body }) => `${labelsOf(body)[`${POD_SECURITY}enforce`] ?? LEVELS[0]}`);
    return LEVELS.indexOf(now) < LEVELS.indexOf(old) ? `lowers Pod Security from ${old} to ${now}` : undefined;
  }
  const field = isPolicy(before) ? fields.find((each) => mayAllowMore(each, update)) : undefined;
  return field && `may now allow more: ${describeField(field)}`;
}

function report(resource: Resource, what?: string): Finding[] {
  const fix = 'keep it as it was, unless something else now does its work';
  return what ? [errorAt(resource, 'guard-removed', `${labelOf(resource)} ${what}`, fix)] : [];
}

export const weakenedPolicies: HarmRule = ({ added, removed, updates }) => {
  const successors = new Set(added.filter(isPolicy).map(subjectOf));
  const gone = removed
    .filter((policy) => isPolicy(policy) && !isOnlyExemption(policy) && !successors.has(subjectOf(policy)))
    .flatMap((policy) => report(policy, 'is removed, so what it refused may now pass'));
  return [...gone, ...[...updates.values()].flatMap((update) => report(update.after, describeWeakening(update)))];
};
