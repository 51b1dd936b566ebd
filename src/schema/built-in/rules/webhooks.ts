import { Untyped } from '../../../manifest/json';
import * as syntax from '../../../manifest/syntax';
import { all, among, atMost, each, isEmpty, must, need, range, Rule, RulesByType, TypeRules, unique } from './rule';
import { DNS_SUBDOMAIN, NOT_EMPTY, PATH_SEGMENT, PORT, QUALIFIED_NAME } from './values';

const STAR_ALONE = must('"*" alone, or a list without it', (items) => items.length < 2 || !items.includes('*'));
const EXPRESSION = must('an expression', (expression) => expression.trim() !== '');

export const REVIEW_VERSIONS = all(
  unique(),
  each(must('a version such as v1', syntax.SERVICE_NAME.accepts)),
  must(
    'a list with v1 or v1beta1',
    (versions) => versions.length === 0 || versions.includes('v1') || versions.includes('v1beta1'),
  ),
);

export const clientConfig = (): TypeRules => ({
  oneOf: 'service url',
  pointers: 'url',
  fields: {
    // The value is not shown, since a URL may hold a password.
    url: (url, at) =>
      /^https:\/\/[^/?#@\s]+(\/[^?#]*)?\??#?$/i.test(url) ||
      at.refuse(
        '',
        'is not a plain https URL',
        'start it with https://, and leave out any user, query and fragment',
        url,
      ),
  },
});

export const serviceReference = (): TypeRules => ({
  required: 'name namespace',
  fields: {
    port: PORT,
    path: must(
      '"/" and lower-case names, such as /validate',
      (path) =>
        path === '/' ||
        (path.startsWith('/') && path.slice(1).replace(/\/$/, '').split('/').every(syntax.DNS_SUBDOMAIN.accepts)),
    ),
  },
});

const webhook = (): TypeRules => ({
  required: 'name clientConfig sideEffects admissionReviewVersions',
  pointers: 'failurePolicy matchPolicy reinvocationPolicy',
  fields: {
    name: must(
      'a DNS name of at least three parts, such as check.example.com',
      (name) => syntax.DNS_SUBDOMAIN.accepts(name) && name.split('.').length > 2,
    ),
    sideEffects: among('None NoneOnDryRun'),
    timeoutSeconds: range(1, 30),
    admissionReviewVersions: REVIEW_VERSIONS,
    matchConditions: all(atMost(64), unique('name')),
  },
});

const RESOURCES: Rule = (resources: string[], at) => {
  const isCovered = (name: string, i: number): boolean => {
    const [resource, part] = name.split('/');
    if (part === undefined) return false;
    return resources.slice(0, i).some((earlier) => earlier === `${resource}/*` || earlier === `*/${part}`);
  };
  const plain = resources.filter((name) => !name.includes('/'));
  const overlaps = (resources.length > 1 && resources.includes('*/*')) || (plain.includes('*') && plain.at(-1) !== '*');
  if (overlaps || resources.some(isCovered)) at.refuseValue('', resources, 'leave out what a "*" already covers');
};

const rule = (): TypeRules => ({
  required: 'operations apiGroups apiVersions resources',
  pointers: 'scope',
  fields: {
    operations: STAR_ALONE,
    apiGroups: STAR_ALONE,
    apiVersions: all(STAR_ALONE, each(NOT_EMPTY)),
    resources: all(each(NOT_EMPTY), (resources, at) => RESOURCES(resources.filter(Boolean), at)),
    resourceNames: all(
      unique(),
      each((name, at) => name === '' || PATH_SEGMENT(name, at)),
    ),
    scope: among('Cluster Namespaced *'),
  },
});

const POLICY: Rule = ({ validations, auditAnnotations, matchConstraints }: Untyped, at) => {
  if (isEmpty(auditAnnotations)) need(at, 'validations', validations, 'it has no auditAnnotations');
  need(at, 'matchConstraints.resourceRules', matchConstraints.resourceRules, 'a policy says what it is about');
};

export const WEBHOOK_RULES: RulesByType = {
  'admissionregistration.MutatingWebhookConfiguration': () => ({ fields: { webhooks: unique('name') } }),
  'admissionregistration.ValidatingWebhookConfiguration': () => ({ fields: { webhooks: unique('name') } }),
  'admissionregistration.MutatingWebhook': webhook,
  'admissionregistration.ValidatingWebhook': webhook,
  'admissionregistration.WebhookClientConfig': clientConfig,
  'admissionregistration.ServiceReference': serviceReference,
  'admissionregistration.RuleWithOperations': rule,
  'admissionregistration.NamedRuleWithOperations': rule,
  'admissionregistration.MatchCondition': () => ({
    required: 'name expression',
    fields: { name: QUALIFIED_NAME, expression: EXPRESSION },
  }),
  'admissionregistration.MatchResources': () => ({ pointers: 'matchPolicy' }),
  'admissionregistration.ValidatingAdmissionPolicy': () => ({ required: 'spec' }),
  'admissionregistration.ValidatingAdmissionPolicySpec': () => ({
    required: 'matchConstraints',
    pointers: 'failurePolicy',
    fields: { matchConditions: unique('name'), auditAnnotations: unique('key') },
    check: POLICY,
  }),
  'admissionregistration.ParamKind': () => ({
    required: 'apiVersion kind',
    fields: {
      apiVersion: must('a version, or a group and a version', (value) =>
        /^([-a-z0-9.]+\/)?[a-z][-a-z0-9]*$/.test(value),
      ),
      kind: must('the name of a kind', (kind) => syntax.SERVICE_NAME.accepts(kind.toLowerCase())),
    },
  }),
  'admissionregistration.Validation': () => ({
    required: 'expression',
    pointers: 'reason',
    fields: {
      expression: EXPRESSION,
      message: must('one line of text', (message) => /^[^\n\r]+$/.test(message.trim())),
      reason: among('Unauthorized Forbidden Invalid RequestEntityTooLarge'),
    },
  }),
  'admissionregistration.Variable': () => ({
    required: 'name expression',
    fields: {
      name: must('letters, digits and "_", with no digit first', (name) => /^[a-z_]\w*$/i.test(name)),
      expression: EXPRESSION,
    },
  }),
  'admissionregistration.AuditAnnotation': () => ({ required: 'key valueExpression', fields: { key: QUALIFIED_NAME } }),
  'admissionregistration.ValidatingAdmissionPolicyBinding': () => ({ required: 'spec' }),
  'admissionregistration.ValidatingAdmissionPolicyBindingSpec': () => ({
    required: 'policyName validationActions',
    fields: {
      policyName: DNS_SUBDOMAIN,
      validationActions: all(
        unique(),
        must('Deny or Warn, but not both', (actions) => !actions.includes('Deny') || !actions.includes('Warn')),
      ),
    },
  }),
  'admissionregistration.ParamRef': () => ({
    required: 'parameterNotFoundAction',
    oneOf: 'name selector',
    fields: { name: PATH_SEGMENT, parameterNotFoundAction: among('Allow Deny') },
  }),
};
