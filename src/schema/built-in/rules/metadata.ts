import { Untyped } from '../../../manifest/json';
import { show } from '../../field-report';
import { all, among, each, forbid, must, need, Rule, RulesByType } from './rule';
import { ANNOTATIONS, LABEL_VALUE, LABELS, QUALIFIED_NAME } from './values';

const OWN_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];

export const DOMAIN_FINALIZER = must(
  'a name with a domain, such as example.com/cleanup',
  (name) => name.includes('/') || OWN_FINALIZERS.includes(name),
);

/** The older groups insist on a domain. */
const FINALIZERS: Rule = (names, at) => {
  const isStrict =
    /^(v1$|(apps|batch|autoscaling)\/|(networking|rbac\.authorization|storage|discovery|scheduling)\.k8s\.io\/)/.test(
      at.body.apiVersion,
    );
  each(isStrict && at.body.kind !== 'Event' ? all(QUALIFIED_NAME, DOMAIN_FINALIZER) : QUALIFIED_NAME)(names, at);
};

/** The metadata of a template, of which the server looks at no more than this. */
export const TEMPLATE_METADATA: Rule = ({ labels, annotations }, at) => {
  if (labels) at.apply('labels', labels, LABELS);
  if (annotations) at.apply('annotations', annotations, ANNOTATIONS);
};

/** Whether a requirement has values, by its operator. */
export const OPERANDS: Rule = ({ operator, values }, at) => {
  const because = `the operator is ${operator}`;
  if (operator.endsWith('Exists') || operator === 'DoesNotExist') forbid(at, 'values', values, because);
  else if (operator === 'In' || operator === 'NotIn') need(at, 'values', values, because);
};

const ONE_CONTROLLER: Rule = (owners: Untyped[], at) => {
  const names = owners.filter(({ controller }) => controller).map(({ name }) => name);
  if (new Set(names).size > 1) at.refuse('', `has the controllers ${show(names)}`, 'set controller on only one');
};

/** Names and namespaces have rules by kind, in checks/objects/invalid-name.ts. */
export const METADATA_RULES: RulesByType = {
  'meta.ObjectMeta': () => ({
    unchecked: 'managedFields',
    fields: {
      labels: LABELS,
      annotations: ANNOTATIONS,
      finalizers: FINALIZERS,
      ownerReferences: ONE_CONTROLLER,
    },
    ids: { 'invalid-label': 'labels', 'invalid-annotation': 'annotations', 'invalid-name': 'name namespace' },
  }),
  'meta.OwnerReference': () => ({
    required: 'apiVersion kind name uid',
    fields: { apiVersion: must('a version, or a group and a version', (value) => /^([^/]*\/)?[^/]+$/.test(value)) },
  }),
  'meta.LabelSelector': () => ({
    fields: { matchLabels: LABELS },
    ids: { 'invalid-label': 'matchLabels matchExpressions' },
  }),
  'meta.LabelSelectorRequirement': () => ({
    required: 'key operator',
    fields: { key: QUALIFIED_NAME, operator: among('In NotIn Exists DoesNotExist'), values: each(LABEL_VALUE) },
    check: OPERANDS,
  }),
};
