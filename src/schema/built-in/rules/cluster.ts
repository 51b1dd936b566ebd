// What runs the cluster itself: nodes, priorities, leases, events and the API server's flow control.
import { Untyped } from '../../../manifest/json';
import * as syntax from '../../../manifest/syntax';
import { CONTAINER_AMOUNTS } from './containers';
import {
  alike,
  all,
  among,
  atMost,
  each,
  forbid,
  isEmpty,
  must,
  need,
  onlyAndAlways,
  range,
  Rule,
  RulesByType,
  TypeRules,
  unique,
} from './rule';
import { CIDR, DNS_LABEL, DNS_SUBDOMAIN, LABEL_VALUE, LABELS, NOT_NEGATIVE, POSITIVE, QUALIFIED_NAME } from './values';

const SYSTEM_CLASSES = ['system-node-critical', 'system-cluster-critical'];

const PRIORITY_CLASS: Rule = ({ metadata, value }, at) => {
  const name = metadata?.name ?? '';
  if (SYSTEM_CLASSES.includes(name)) return;
  if (name.startsWith('system-'))
    at.refuseValue('metadata.name', name, 'use a name that does not start with "system-"');
  if (value > 1e9) at.refuseValue('value', value, 'use at most 1000000000');
};

const STAR_ALONE = must('"*" alone, or a list without it', (items) => items.length < 2 || !items.includes('*'));
const VERBS = all(STAR_ALONE, each(among('get list create update delete deletecollection patch watch proxy *')));

/** A union whose field `tag` names the one other field that is set. */
function union(tag: string, choices: string): TypeRules {
  return {
    required: tag,
    fields: { [tag]: among(choices) },
    check: (map, at) => {
      if (!choices.split(' ').includes(map[tag])) return;
      for (const choice of choices.split(' ')) {
        const field = choice[0].toLowerCase() + choice.slice(1);
        if (field !== 'exempt' || map[tag] !== choice)
          onlyAndAlways(at, map, field, map[tag] === choice, `the ${tag} is ${map[tag]}`);
      }
    },
  };
}

export const CLUSTER_RULES: RulesByType = {
  'core.NodeSpec': () => ({
    fields: {
      podCIDR: CIDR,
      taints: (taints: Untyped[], at) =>
        unique()(
          taints.map(({ key, effect }) => `${key}:${effect}`),
          at,
        ),
    },
  }),
  'core.Taint': () => ({ required: 'key effect', fields: { key: QUALIFIED_NAME, value: LABEL_VALUE } }),
  'events.Event': () => ({
    required: 'eventTime type reportingController reportingInstance action reason',
    fields: {
      type: among('Normal Warning'),
      reportingController: QUALIFIED_NAME,
      ...alike('reportingInstance action reason', atMost(128)),
      note: atMost(1024),
    },
  }),
  'scheduling.PriorityClass': () => ({ pointers: 'preemptionPolicy', check: PRIORITY_CLASS }),
  'node.RuntimeClass': () => ({ required: 'handler', fields: { handler: DNS_LABEL } }),
  'node.Overhead': () => ({ fields: { podFixed: CONTAINER_AMOUNTS } }),
  'node.Scheduling': () => ({ fields: { nodeSelector: LABELS } }),
  'coordination.LeaseSpec': () => ({ fields: { leaseDurationSeconds: POSITIVE, leaseTransitions: NOT_NEGATIVE } }),
  'flowcontrol.FlowSchema': () => ({ required: 'spec' }),
  'flowcontrol.FlowSchemaSpec': () => ({
    required: 'priorityLevelConfiguration',
    fields: { matchingPrecedence: range(0, 10000) },
  }),
  'flowcontrol.PriorityLevelConfigurationReference': () => ({ required: 'name', fields: { name: DNS_SUBDOMAIN } }),
  'flowcontrol.FlowDistinguisherMethod': () => ({ required: 'type', fields: { type: among('ByUser ByNamespace') } }),
  'flowcontrol.PolicyRulesWithSubjects': () => ({
    required: 'subjects',
    check: (rule, at) =>
      isEmpty(rule.nonResourceRules) && need(at, 'resourceRules', rule.resourceRules, 'it has no nonResourceRules'),
  }),
  'flowcontrol.Subject': () => union('kind', 'ServiceAccount User Group'),
  'flowcontrol.UserSubject': () => ({ required: 'name' }),
  'flowcontrol.GroupSubject': () => ({ required: 'name' }),
  'flowcontrol.ServiceAccountSubject': () => ({
    required: 'name namespace',
    fields: { name: (name, at) => name === '*' || DNS_SUBDOMAIN(name, at), namespace: DNS_LABEL },
  }),
  'flowcontrol.ResourcePolicyRule': () => ({
    required: 'verbs apiGroups resources',
    fields: {
      verbs: VERBS,
      ...alike('apiGroups resources', STAR_ALONE),
      namespaces: all(
        STAR_ALONE,
        each(must('a namespace, or "*"', (name) => name === '*' || syntax.DNS_LABEL.accepts(name))),
      ),
    },
    check: ({ clusterScope, namespaces }, at) =>
      clusterScope || need(at, 'namespaces', namespaces, 'clusterScope is not true'),
  }),
  'flowcontrol.NonResourcePolicyRule': () => ({
    required: 'verbs nonResourceURLs',
    fields: {
      verbs: VERBS,
      nonResourceURLs: all(
        STAR_ALONE,
        each(must('a path such as /healthz or /apis/*', (url) => /^(\*|\/[^*\s]*|(\/[^*\s]*)?\/\*)$/.test(url))),
      ),
    },
  }),
  'flowcontrol.PriorityLevelConfiguration': () => ({ required: 'spec' }),
  'flowcontrol.PriorityLevelConfigurationSpec': () => union('type', 'Limited Exempt'),
  'flowcontrol.LimitedPriorityLevelConfiguration': () => ({
    required: 'limitResponse',
    fields: {
      ...alike('nominalConcurrencyShares borrowingLimitPercent', NOT_NEGATIVE),
      lendablePercent: range(0, 100),
    },
  }),
  'flowcontrol.LimitResponse': () => ({
    required: 'type',
    fields: { type: among('Queue Reject') },
    check: (response, at) =>
      (response.type === 'Queue' ? need : forbid)(at, 'queuing', response.queuing, `the type is ${response.type}`),
  }),
  'flowcontrol.QueuingConfiguration': () => ({
    fields: { ...alike('handSize queueLengthLimit', NOT_NEGATIVE), queues: range(0, 1e7) },
    check: ({ handSize, queues }, at) =>
      queues >= 0 &&
      (handSize || 8) > (queues || 64) &&
      at.refuse('handSize', `is ${handSize || 8}`, 'use at most the number of queues'),
  }),
};
