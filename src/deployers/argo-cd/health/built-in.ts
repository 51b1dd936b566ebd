import { KubeObject, list, text, Untyped } from '../../../manifest/json';
import { annotationOf } from '../../../manifest/resource';
import {
  conditionOf,
  degraded,
  explanationOf,
  Health,
  HealthRule,
  HEALTHY,
  progressing,
  suspended,
  UNSEEN,
} from './status';

function isUnseen({ metadata, status }: KubeObject): boolean {
  return (metadata?.generation ?? 0) > (status?.observedGeneration ?? 0);
}

/** Progressing while fewer pods than wanted are in some state. The server leaves out counts of zero. */
function shortOf(have: number | undefined, want: number | undefined, state: string): Health | undefined {
  return (have ?? 0) < (want ?? 0) ? progressing(`${have ?? 0} of ${want} pods ${state}`) : undefined;
}

function deployment(live: KubeObject): Health {
  const { spec, status } = live;
  if (spec?.paused) return suspended('the rollout is paused');
  if (isUnseen(live)) return UNSEEN;
  if (conditionOf(status, 'Progressing')?.reason === 'ProgressDeadlineExceeded')
    return degraded('the rollout passed its progress deadline');
  return (
    shortOf(status?.updatedReplicas, spec?.replicas, 'updated') ??
    shortOf(status?.updatedReplicas, status?.replicas, 'are of the new version') ??
    shortOf(status?.availableReplicas, status?.updatedReplicas, 'available') ??
    HEALTHY
  );
}

function statefulSet(live: KubeObject): Health {
  const { spec, status } = live;
  if (!status?.observedGeneration || isUnseen(live)) return UNSEEN;
  const unready = shortOf(status.readyReplicas, spec?.replicas, 'ready');
  if (unready) return unready;
  const { type, rollingUpdate } = spec?.updateStrategy ?? {};
  if (type === 'RollingUpdate' && rollingUpdate) {
    if (rollingUpdate.partition == null) return HEALTHY;
    return shortOf(status.updatedReplicas, spec.replicas - rollingUpdate.partition, 'updated') ?? HEALTHY;
  }
  return type === 'OnDelete' || status.updateRevision === status.currentRevision
    ? HEALTHY
    : progressing('the rolling update has not finished');
}

function daemonSet(live: KubeObject): Health {
  const { spec, status } = live;
  if (isUnseen(live)) return UNSEEN;
  if (spec?.updateStrategy?.type === 'OnDelete') return HEALTHY;
  return (
    shortOf(status?.updatedNumberScheduled, status?.desiredNumberScheduled, 'updated') ??
    shortOf(status?.numberAvailable, status?.desiredNumberScheduled, 'available') ??
    HEALTHY
  );
}

function replicaSet(live: KubeObject): Health {
  if (isUnseen(live)) return UNSEEN;
  const failure = conditionOf(live.status, 'ReplicaFailure', 'True');
  return failure
    ? degraded(explanationOf(failure))
    : (shortOf(live.status?.availableReplicas, live.spec?.replicas, 'available') ?? HEALTHY);
}

/** Argo CD also takes a resumed Job (Suspended=False) for a finished one. We wait for it. */
function job({ status }: KubeObject): Health {
  const failure = conditionOf(status, 'Failed');
  if (failure) return degraded(explanationOf(failure));
  if (conditionOf(status, 'Suspended', 'True')) return suspended('the Job is suspended');
  return conditionOf(status, 'Complete') ? HEALTHY : progressing('has not finished');
}

function cronJob({ spec, status }: KubeObject): Health {
  if (spec?.suspend) return HEALTHY;
  if (!status) return progressing('has no status');
  const missed = list(status.active).length === 0 && status.lastSuccessfulTime < status.lastScheduleTime;
  return missed ? degraded('its last run did not succeed') : HEALTHY;
}

function pod({ spec, status }: KubeObject): Health {
  const containers = list(status?.containerStatuses);
  const restarts = spec?.restartPolicy === 'Always';
  const stuck = containers
    .map((container) => container?.state?.waiting)
    .find((waiting) => /^Err|Error$|BackOff$/.test(text(waiting?.reason)));
  if (restarts && stuck) return degraded(explanationOf(stuck));
  switch (status?.phase) {
    case 'Pending':
      return progressing(status.message ?? 'is pending');
    case 'Succeeded':
      return HEALTHY;
    case 'Failed':
      return degraded(status.message ?? 'the pod failed');
    case 'Running':
      if (!restarts) return progressing('has not finished');
      if (conditionOf(status, 'Ready', 'True')) return HEALTHY;
      return containers.some((container) => container?.lastState?.terminated)
        ? degraded('a container has restarted')
        : progressing('is not ready');
    default:
      return { status: 'Unknown', message: text(status?.message) };
  }
}

function claim({ status }: KubeObject): Health {
  switch (status?.phase) {
    case 'Bound':
      return HEALTHY;
    case 'Pending':
      return progressing('is not bound to a volume');
    case 'Lost':
      return degraded('has lost its volume');
    default:
      return { status: 'Unknown', message: '' };
  }
}

function hasAddress({ status }: KubeObject): Health {
  return list(status?.loadBalancer?.ingress).length > 0 ? HEALTHY : progressing('has no load-balancer address');
}

function apiService({ status }: KubeObject): Health {
  return conditionOf(status, 'Available', 'True')
    ? HEALTHY
    : progressing(explanationOf(conditionOf(status, 'Available')) || 'is not available');
}

const AUTOSCALER_FAILURES = [
  /^AbleToScale:Failed(Get|Update)Scale$/,
  /^ScalingActive:(FailedGet(Resource|Object|Pods|External)Metric|FailedComputeMetricsReplicas|InvalidSelector)$/,
];

function autoscalerConditions(live: KubeObject): readonly Untyped[] {
  try {
    // autoscaling/v1 has no field for them.
    return list(
      live.status?.conditions ?? JSON.parse(annotationOf(live, 'autoscaling.alpha.kubernetes.io/conditions') ?? '[]'),
    );
  } catch {
    return [];
  }
}

function autoscaler(live: KubeObject): Health {
  const conditions = autoscalerConditions(live);
  const failure = conditions.find((condition) =>
    AUTOSCALER_FAILURES.some((form) => form.test(`${condition?.type}:${condition?.reason}`)),
  );
  if (failure) return degraded(explanationOf(failure));
  return ['AbleToScale', 'ScalingLimited'].some((type) => conditionOf({ conditions }, type, 'True'))
    ? HEALTHY
    : progressing('cannot scale yet');
}

function definition({ status }: KubeObject): Health {
  if (list(status?.conditions).length === 0) return progressing('is not established yet');
  if (conditionOf(status, 'Terminating', 'True')) return progressing('is being deleted');
  const fault = conditionOf(status, 'NamesAccepted', 'False') ?? conditionOf(status, 'NonStructuralSchema', 'True');
  if (fault) return degraded(explanationOf(fault));
  if (conditionOf(status, 'Established', 'True')) return HEALTHY;
  return conditionOf(status, 'Established')?.reason === 'Installing'
    ? progressing('is not established yet')
    : degraded('is not established');
}

function disruptionBudget({ status }: KubeObject): Health {
  const conditions = list(status?.conditions);
  const fault = conditions.find(
    (condition) => condition?.status === 'False' && condition.reason !== 'InsufficientPods',
  );
  if (fault) return degraded(explanationOf(fault));
  return conditions.length > 0 ? HEALTHY : UNSEEN;
}

/** Kubernetes' own kinds, by `group/Kind`. */
export const BUILT_IN_RULES: Readonly<Record<string, HealthRule>> = {
  '/PersistentVolumeClaim': claim,
  '/Pod': pod,
  '/Service': (live) => (live.spec?.type === 'LoadBalancer' ? hasAddress(live) : HEALTHY),
  'apiextensions.k8s.io/CustomResourceDefinition': definition,
  'apiregistration.k8s.io/APIService': apiService,
  'apps/DaemonSet': daemonSet,
  'apps/Deployment': deployment,
  'apps/ReplicaSet': replicaSet,
  'apps/StatefulSet': statefulSet,
  'autoscaling/HorizontalPodAutoscaler': autoscaler,
  'batch/CronJob': cronJob,
  'batch/Job': job,
  'extensions/Ingress': hasAddress,
  'networking.k8s.io/Ingress': hasAddress,
  'policy/PodDisruptionBudget': disruptionBudget,
};
