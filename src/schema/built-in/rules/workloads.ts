import { isRecord, Untyped } from '../../../manifest/json';
import { show } from '../../field-report';
import { SCHEDULE, TIME_ZONE } from './cron';
import { alike, all, among, atMost, during, forbid, isEmpty, need, Place, Rule, RulesByType } from './rule';
import {
  COUNT_OR_PERCENTAGE,
  COUNT_OR_SHARE,
  DNS_LABEL,
  DOMAIN_AND_PATH,
  LABELS,
  NOT_NEGATIVE,
  QUALIFIED_NAME,
  unmetBy,
} from './values';

function inspectSelector(at: Place, selector: Untyped, template: Untyped): void {
  const labels = template.metadata?.labels;
  const unmet = unmetBy(labels, selector);
  if (unmet === undefined) return;
  const problem = `asks for ${unmet}, and the labels of its template are ${show(labels ?? {})}`;
  at.refuse('selector', problem, 'give the template every label that the selector asks for', [selector, labels]);
}

function inspectLastingPods(at: Place, pod: Untyped): void {
  if (pod?.restartPolicy && pod.restartPolicy !== 'Always')
    at.refuseValue('template.spec.restartPolicy', pod.restartPolicy, 'leave it out, or use a Job for pods that end');
  if (pod?.activeDeadlineSeconds)
    forbid(at, 'template.spec.activeDeadlineSeconds', pod.activeDeadlineSeconds, 'its pods are meant to last');
}

/** What every controller of lasting pods asks. */
const CONTROLLER: Rule = ({ selector, template }, at) => {
  if (isEmpty(selector.matchExpressions) && Object.keys(selector.matchLabels ?? {}).length === 0)
    at.refuse('selector', 'is empty', 'give it the labels of the template, in matchLabels');
  else inspectSelector(at, selector, template);
  inspectLastingPods(at, template.spec);
};

const isZero = (value: unknown): boolean => value === 0 || /^0+%$/.test(String(value));

const ONLY_IF_ROLLING: Rule = ({ type, rollingUpdate }, at) => {
  if (type && type !== 'RollingUpdate') forbid(at, 'rollingUpdate', rollingUpdate, `the type is ${type}`);
};

const STATEFUL_STRATEGY: Rule = (type, at) => {
  const refuse = (): void => among('OnDelete RollingUpdate')(type, at);
  if (type === 'Recreate') at.before(37, refuse);
  else refuse();
};

/** The server makes the selector, and takes only one that agrees with it. An exported Job still has its own uid. */
function inspectMadeSelector(at: Place, selector: Untyped): void {
  const isMade = (key: string): boolean => /^(batch\.kubernetes\.io\/)?(job-name|controller-uid)$/.test(key);
  if (!Object.keys(selector.matchLabels ?? {}).every(isMade))
    at.refuse('selector', 'is set, though the server makes it', 'remove it, or set manualSelector: true');
}

const JOB: Rule = (job, at) => {
  const { template, completionMode, completions, podFailurePolicy, selector, manualSelector } = job;
  const policy = template.spec?.restartPolicy;
  if (template.spec && policy !== 'Never' && (podFailurePolicy || policy !== 'OnFailure')) {
    const fix = podFailurePolicy ? 'use Never, since it has a podFailurePolicy' : 'use Never or OnFailure';
    at.refuseValue('template.spec.restartPolicy', policy, fix);
  }
  if (completionMode !== 'Indexed') {
    for (const field of ['backoffLimitPerIndex', 'maxFailedIndexes', 'successPolicy'])
      forbid(at, field, job[field], 'the completionMode is not Indexed');
  } else if (!isEmpty(job.parallelism)) need(at, 'completions', completions, 'the completionMode is Indexed');
  if (!isEmpty(job.maxFailedIndexes))
    need(at, 'backoffLimitPerIndex', job.backoffLimitPerIndex, 'it has maxFailedIndexes');
  if (job.maxFailedIndexes > (completions ?? Infinity))
    at.refuseValue('maxFailedIndexes', job.maxFailedIndexes, 'use at most the completions');
  if (podFailurePolicy && job.podReplacementPolicy === 'TerminatingOrFailed')
    at.refuseValue('podReplacementPolicy', job.podReplacementPolicy, 'use Failed, since it has a podFailurePolicy');
  podFailurePolicy?.rules?.forEach(({ onExitCodes }: Untyped, i: number) => {
    const names = [template.spec?.containers, template.spec?.initContainers].flat().map((each) => each?.name);
    if (typeof onExitCodes?.containerName === 'string' && !names.includes(onExitCodes.containerName))
      at.refuseValue(
        ['podFailurePolicy', 'rules', i, 'onExitCodes', 'containerName'],
        onExitCodes.containerName,
        'name a container of the pod',
      );
  });
  if (at.body.kind === 'CronJob') {
    forbid(at, 'selector', selector, 'each Job gets its own');
    forbid(at, 'manualSelector', manualSelector || undefined, 'each Job gets its own selector');
  } else if (manualSelector) {
    need(at, 'selector', selector, 'manualSelector is true');
    if (selector) inspectSelector(at, selector, template);
  } else if (selector) inspectMadeSelector(at, selector);
};

const EXIT_CODES: Rule = ({ operator, values }, at) => {
  if (values.some((code: number, i: number) => code <= values[i - 1] || (code === 0 && operator === 'In')))
    at.refuseValue('values', values, 'list them once each, from low to high, and without 0 for In');
};

const COUNTS = alike('replicas minReadySeconds revisionHistoryLimit', NOT_NEGATIVE);

export const WORKLOAD_RULES: RulesByType = {
  'apps.Deployment': () => ({ required: 'spec' }),
  'apps.DeploymentSpec': () => ({
    required: 'selector template',
    fields: COUNTS,
    check: (spec, at) => {
      CONTROLLER(spec, at);
      const deadline = spec.progressDeadlineSeconds ?? 600;
      if (deadline <= (spec.minReadySeconds ?? 0))
        at.refuse('progressDeadlineSeconds', `is ${deadline}`, 'use more than minReadySeconds');
    },
  }),
  'apps.DeploymentStrategy': () => ({ check: ONLY_IF_ROLLING }),
  'apps.RollingUpdateDeployment': () => ({
    pointers: 'maxSurge maxUnavailable',
    fields: { maxSurge: COUNT_OR_PERCENTAGE, maxUnavailable: COUNT_OR_SHARE },
    check: ({ maxSurge, maxUnavailable }, at) => {
      if (isZero(maxSurge) && isZero(maxUnavailable))
        at.refuse('', 'has 0 for both maxSurge and maxUnavailable', 'raise one, so that a pod can be replaced');
    },
  }),
  'apps.ReplicaSet': () => ({ required: 'spec' }),
  'apps.ReplicaSetSpec': () => ({ required: 'selector template', fields: COUNTS, check: CONTROLLER }),
  'apps.DaemonSet': () => ({ required: 'spec' }),
  'apps.DaemonSetSpec': () => ({ required: 'selector template', fields: COUNTS, check: CONTROLLER }),
  'apps.DaemonSetUpdateStrategy': () => ({
    check: ({ type, rollingUpdate }, at) => {
      if (type === 'OnDelete' || !rollingUpdate) return;
      const { maxSurge, maxUnavailable } = rollingUpdate;
      at.apply('rollingUpdate.maxSurge', maxSurge, COUNT_OR_SHARE);
      at.apply('rollingUpdate.maxUnavailable', maxUnavailable, COUNT_OR_SHARE);
      if (isZero(maxSurge ?? 0) !== isZero(maxUnavailable ?? 1)) return;
      const problem = `has a maxSurge of ${show(maxSurge ?? 0)} and a maxUnavailable of ${show(maxUnavailable ?? 1)}`;
      at.refuse('rollingUpdate', problem, 'set exactly one of them to 0', [maxSurge, maxUnavailable]);
    },
  }),
  'apps.StatefulSet': () => ({ required: 'spec' }),
  'apps.StatefulSetSpec': () => ({
    required: 'selector template',
    fields: { ...alike('replicas minReadySeconds', NOT_NEGATIVE), serviceName: during(33, Infinity, DNS_LABEL) },
    check: CONTROLLER,
  }),
  'apps.StatefulSetUpdateStrategy': () => ({ fields: { type: STATEFUL_STRATEGY }, check: ONLY_IF_ROLLING }),
  'apps.RollingUpdateStatefulSetStrategy': () => ({ fields: { partition: NOT_NEGATIVE } }),
  'apps.StatefulSetOrdinals': () => ({ fields: { start: NOT_NEGATIVE } }),
  'apps.StatefulSetPersistentVolumeClaimRetentionPolicy': () => ({
    fields: alike('whenDeleted whenScaled', among('Retain Delete')),
  }),
  'apps.ControllerRevision': () => ({ required: 'data', fields: { revision: NOT_NEGATIVE } }),
  'core.ReplicationController': () => ({ required: 'spec' }),
  'core.ReplicationControllerSpec': () => ({
    required: 'template',
    fields: { ...COUNTS, selector: LABELS },
    check: ({ selector, template }, at) => {
      const isGiven = isRecord(selector) && Object.keys(selector).length > 0;
      CONTROLLER({ selector: { matchLabels: isGiven ? selector : template.metadata?.labels }, template }, at);
    },
  }),
  'batch.Job': () => ({ required: 'spec' }),
  'batch.JobSpec': () => ({
    required: 'template',
    pointers: 'completionMode podReplacementPolicy',
    fields: {
      ...alike('parallelism completions activeDeadlineSeconds ttlSecondsAfterFinished', NOT_NEGATIVE),
      ...alike('backoffLimit backoffLimitPerIndex maxFailedIndexes', NOT_NEGATIVE),
      managedBy: all(DOMAIN_AND_PATH, atMost(63)),
    },
    check: JOB,
  }),
  'batch.SuccessPolicy': () => ({ required: 'rules' }),
  'batch.PodFailurePolicyRule': () => ({ required: 'action', oneOf: 'onExitCodes onPodConditions' }),
  'batch.PodFailurePolicyOnExitCodesRequirement': () => ({ required: 'operator values', check: EXIT_CODES }),
  'batch.PodFailurePolicyOnPodConditionsPattern': () => ({
    required: 'type',
    fields: { type: QUALIFIED_NAME, status: among('True False Unknown') },
  }),
  'batch.CronJob': () => ({ required: 'spec' }),
  'batch.CronJobSpec': () => ({
    required: 'schedule jobTemplate',
    pointers: 'timeZone',
    fields: {
      schedule: SCHEDULE,
      timeZone: TIME_ZONE,
      ...alike('startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit', NOT_NEGATIVE),
    },
  }),
  'batch.JobTemplateSpec': () => ({ required: 'spec', unchecked: 'metadata' }),
};
