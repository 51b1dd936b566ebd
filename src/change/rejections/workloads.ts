import { list, record, Untyped } from '../../manifest/json';
import { FieldChange, fingerprint, isUnder } from '../meaning/differences';
import { changesUnder, rejectFields, specChangesBeyond, UpdateRule } from './rejection';

/** The server filled in `rollingUpdate`, so a server-side apply does not own it and leaves it beside the new type. */
export const leavesRollingUpdate: UpdateRule = (update) => {
  const { before, after, applyMethod = 'server-side' } = update;
  const name = after.kind === 'Deployment' ? 'strategy' : 'updateStrategy';
  // A client-side apply replaces a Deployment's strategy whole.
  if (applyMethod === 'replace' || (applyMethod === 'client-side' && name === 'strategy')) return [];
  const old = record(before.body.spec?.[name]);
  const filledIn = !old.rollingUpdate && (name === 'strategy' ? old.type !== 'Recreate' : !old.type);
  const why = 'and a server-side apply leaves the default rollingUpdate behind, which that type forbids';
  const patch = JSON.stringify({ spec: { [name]: { type: after.body.spec?.[name]?.type, rollingUpdate: null } } });
  const rejections = rejectFields(filledIn ? changesUnder(update, `spec.${name}.type`) : [], why);
  return rejections.map((rejection) => ({ ...rejection, fix: `first run kubectl patch with ${patch}` }));
};

const STATEFUL_SET_MUTABLE = [
  'replicas',
  'ordinals',
  'template',
  'updateStrategy',
  'minReadySeconds',
  'persistentVolumeClaimRetentionPolicy',
  'revisionHistoryLimit',
];

export const statefulSet: UpdateRule = (update) =>
  rejectFields(specChangesBeyond(update, STATEFUL_SET_MUTABLE)).map((rejection) => ({
    ...rejection,
    fix: 'undo it, or first delete the StatefulSet with --cascade=orphan, which keeps its pods and claims as they are',
  }));

const SCHEDULING = ['nodeSelector', 'tolerations', 'schedulingGates', 'affinity.nodeAffinity'];
const JOB_IMMUTABLE = [
  'selector',
  'completionMode',
  'podFailurePolicy',
  'backoffLimitPerIndex',
  'managedBy',
  'successPolicy',
];

function addsOnlyNodeAffinity({ pattern, before, after }: FieldChange): boolean {
  return pattern.endsWith('spec.affinity') && Object.keys(record(before ?? after)).join() === 'nodeAffinity';
}

export const job: UpdateRule = (update) => {
  const [old, now] = [record(update.before.body.spec), record(update.after.body.spec)];
  const schedules = (field: FieldChange): boolean =>
    isUnder(field, 'spec.template.metadata', ...SCHEDULING.map((name) => `spec.template.spec.${name}`)) ||
    addsOnlyNodeAffinity(field);
  const elastic = now.completionMode === 'Indexed' && now.completions === now.parallelism;
  const fields = [
    ...changesUnder(update, ...JOB_IMMUTABLE.map((name) => `spec.${name}`)),
    ...(elastic ? [] : changesUnder(update, 'spec.completions')),
    ...changesUnder(update, 'spec.template').filter((field) => !(old.suspend === true && schedules(field))),
  ];
  const ttl = old.ttlSecondsAfterFinished;
  return rejectFields(fields).map((rejection) => ({
    ...rejection,
    unless: ttl == null ? undefined : `the old Job is gone, as it is ${ttl} s after it ends`,
    fix: 'give the Job a new name, or make it a hook, which is created anew for each run',
  }));
};

function keepsTolerations(before: Untyped, after: Untyped): boolean {
  const identify = (toleration: Untyped): string => fingerprint({ ...toleration, tolerationSeconds: undefined });
  const kept = new Set(list(after).map(identify));
  return list(before).every((toleration) => kept.has(identify(toleration)));
}

export const pod: UpdateRule = (update) => {
  const [old, now] = [record(update.before.body.spec), record(update.after.body.spec)];
  const gated = list(old.schedulingGates).length > 0;
  const isAllowed = (field: FieldChange): boolean => {
    const { before, after } = field;
    if (isUnder(field, 'spec.tolerations')) return keepsTolerations(old.tolerations, now.tolerations);
    if (isUnder(field, 'spec.activeDeadlineSeconds')) return after <= (before ?? Infinity);
    if (isUnder(field, 'spec.schedulingGates')) return after === undefined;
    const narrows = isUnder(field, 'spec.nodeSelector', 'spec.affinity.nodeAffinity') || addsOnlyNodeAffinity(field);
    return gated && narrows && before === undefined;
  };
  const spec = specChangesBeyond(update, ['containers[].image', 'initContainers[].image']);
  const appArmor = update.fields.filter(({ pattern }) => pattern.includes('"container.apparmor.security.beta'));
  return rejectFields([...spec.filter((field) => !isAllowed(field)), ...appArmor]);
};
