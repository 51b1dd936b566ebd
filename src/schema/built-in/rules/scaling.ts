import { parseQuantity } from '../../quantity';
import { alike, among, isEmpty, must, need, onlyAndAlways, range, Rule, RulesByType, TypeRules } from './rule';
import { COUNT_OR_SHARE, DNS_LABEL, NOT_NEGATIVE, PATH_SEGMENT, POSITIVE } from './values';

const SOURCES = ['resource', 'containerResource', 'pods', 'object', 'external'];

const reference = (): TypeRules => ({ required: 'kind name', fields: alike('kind name', PATH_SEGMENT) });

const autoscaler = (): TypeRules => ({
  required: 'scaleTargetRef maxReplicas',
  // Some clusters let an autoscaler go down to zero.
  fields: { minReplicas: NOT_NEGATIVE, maxReplicas: POSITIVE, targetCPUUtilizationPercentage: POSITIVE },
  check: ({ minReplicas, maxReplicas, metrics, scaleTargetRef: { apiVersion, kind } }, at) => {
    if (at.minor >= 34 && kind !== 'ReplicationController' && !/^[^/]+\/[^/]*$/.test(apiVersion))
      at.refuseValue('scaleTargetRef.apiVersion', apiVersion, 'give the group and the version, such as apps/v1');
    if (maxReplicas > 0 && minReplicas > maxReplicas)
      at.refuseValue('maxReplicas', maxReplicas, `use at least minReplicas, which is ${minReplicas}`);
    if (minReplicas === 0 && !metrics?.some(({ type }: { type: string }) => type === 'Object' || type === 'External'))
      at.refuseValue('minReplicas', 0, 'use at least 1, since only an Object or External metric can scale from zero');
  },
});

/** @param fields the values that a target of this source may have */
function targeting(fields: string, isExclusive = true): Rule {
  return (target, at) => {
    const set = fields.split(' ').filter((field) => !isEmpty(target[field]));
    if (set.length === 0) at.refuse('', `has no ${fields.replace(' ', ' or ')}`, 'set the value to aim for');
    else if (set.length > 1 && isExclusive) at.refuse('', `has ${set.join(' and ')}`, 'keep one of them');
  };
}

export const SCALING_RULES: RulesByType = {
  'autoscaling.HorizontalPodAutoscaler': () => ({ required: 'spec' }),
  'autoscaling.v2.HorizontalPodAutoscaler': () => ({ required: 'spec' }),
  'autoscaling.HorizontalPodAutoscalerSpec': autoscaler,
  'autoscaling.v2.HorizontalPodAutoscalerSpec': autoscaler,
  'autoscaling.CrossVersionObjectReference': reference,
  'autoscaling.v2.CrossVersionObjectReference': reference,
  'autoscaling.v2.MetricSpec': () => ({
    required: 'type',
    fields: { type: among('Resource ContainerResource Pods Object External') },
    check: (metric, at) => {
      const wanted = metric.type[0].toLowerCase() + metric.type.slice(1);
      if (!SOURCES.includes(wanted)) return;
      for (const source of SOURCES) onlyAndAlways(at, metric, source, source === wanted, `the type is ${metric.type}`);
    },
  }),
  'autoscaling.v2.ResourceMetricSource': () => ({
    required: 'name target',
    fields: { target: targeting('averageUtilization averageValue') },
  }),
  'autoscaling.v2.ContainerResourceMetricSource': () => ({
    required: 'name container target',
    fields: { container: DNS_LABEL, target: targeting('averageUtilization averageValue') },
  }),
  'autoscaling.v2.PodsMetricSource': () => ({
    required: 'metric target',
    fields: { target: targeting('averageValue') },
  }),
  'autoscaling.v2.ObjectMetricSource': () => ({
    required: 'describedObject metric target',
    fields: { target: targeting('value averageValue', false) },
  }),
  'autoscaling.v2.ExternalMetricSource': () => ({
    required: 'metric target',
    fields: { target: targeting('value averageValue') },
  }),
  'autoscaling.v2.MetricIdentifier': () => ({
    required: 'name',
    unchecked: 'selector',
    fields: { name: PATH_SEGMENT },
  }),
  'autoscaling.v2.MetricTarget': () => ({
    required: 'type',
    fields: {
      type: among('Utilization Value AverageValue'),
      averageUtilization: POSITIVE,
      ...alike(
        'value averageValue',
        must('an amount above zero', (value) => parseQuantity(value)! > 0),
      ),
    },
  }),
  'autoscaling.v2.HPAScalingRules': () => ({
    pointers: 'selectPolicy',
    fields: {
      stabilizationWindowSeconds: range(0, 3600),
      selectPolicy: among('Max Min Disabled'),
      policies: (policies, at) => need(at, '', policies, 'an empty list gets no default'),
    },
  }),
  'autoscaling.v2.HPAScalingPolicy': () => ({
    required: 'type value periodSeconds',
    fields: { type: among('Pods Percent'), value: POSITIVE, periodSeconds: range(1, 1800) },
  }),
  'policy.PodDisruptionBudgetSpec': () => ({
    atMostOneOf: 'minAvailable maxUnavailable',
    pointers: 'minAvailable maxUnavailable unhealthyPodEvictionPolicy',
    fields: alike('minAvailable maxUnavailable', COUNT_OR_SHARE),
  }),
};
