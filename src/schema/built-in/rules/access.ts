import { Untyped } from '../../../manifest/json';
import { among, forbid, isEmpty, must, need, range, Rule, RulesByType, unique } from './rule';
import { DNS_SUBDOMAIN, PATH_SEGMENT } from './values';

const RBAC = 'rbac.authorization.k8s.io';

const POLICY_RULE: Rule = (rule, at) => {
  if (isEmpty(rule.nonResourceURLs)) {
    need(at, 'apiGroups', rule.apiGroups, 'a rule names its groups, with "" for the core group');
    need(at, 'resources', rule.resources, 'the rule has no nonResourceURLs');
  } else if (at.body.kind === 'Role')
    forbid(at, 'nonResourceURLs', rule.nonResourceURLs, 'only a ClusterRole may have them');
  else if (['apiGroups', 'resources', 'resourceNames'].some((field) => !isEmpty(rule[field])))
    at.refuse('', 'has both resources and nonResourceURLs', 'make them two rules');
};

const SUBJECT: Rule = ({ kind, name, namespace, apiGroup }: Untyped, at) => {
  if (kind !== 'ServiceAccount') return at.apply('apiGroup', apiGroup || undefined, among(RBAC));
  at.apply('name', name, DNS_SUBDOMAIN);
  forbid(at, 'apiGroup', apiGroup, 'a ServiceAccount is in the core group');
  if (at.body.kind === 'ClusterRoleBinding') need(at, 'namespace', namespace, 'a ClusterRoleBinding has none to lend');
};

export const ACCESS_RULES: RulesByType = {
  'rbac.PolicyRule': () => ({ required: 'verbs', check: POLICY_RULE }),
  'rbac.AggregationRule': () => ({ required: 'clusterRoleSelectors' }),
  'rbac.RoleBinding': () => ({ required: 'roleRef' }),
  'rbac.ClusterRoleBinding': () => ({ required: 'roleRef' }),
  'rbac.RoleRef': () => ({
    required: 'kind name',
    fields: {
      apiGroup: among(RBAC),
      name: PATH_SEGMENT,
    },
    check: ({ kind }, at) =>
      at.apply('kind', kind, among(at.body.kind === 'RoleBinding' ? 'Role ClusterRole' : 'ClusterRole')),
  }),
  'rbac.Subject': () => ({
    required: 'kind name',
    fields: { kind: among('ServiceAccount User Group') },
    check: SUBJECT,
  }),
  'certificates.CertificateSigningRequest': () => ({ required: 'spec' }),
  'certificates.CertificateSigningRequestSpec': () => ({
    required: 'request signerName usages',
    fields: {
      request: must('a PEM certificate request, in base64', (request) =>
        Buffer.from(request, 'base64').includes('-----BEGIN CERTIFICATE REQUEST-----'),
      ),
      signerName: must('a domain, "/" and a name, such as example.com/signer', (name) =>
        /^[-a-z0-9]+(\.[-a-z0-9]+)+\/[-a-z0-9.]+$/.test(name),
      ),
      usages: unique(),
      expirationSeconds: range(600),
    },
  }),
};
