import type { ApplicationSpec, ApplicationSpecSyncPolicyRetry } from '../../imports/argoproj.io';
import { unlessEmpty } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { inSeconds, secondsOf } from '../common/seconds';
import { matching } from '../common/syntax';
import { isKnownClusterScoped } from '../manifest/kinds';
import { Syntax } from '../manifest/syntax';
import { ArgoCdIgnoredFieldsProps } from './ignored-fields';
import { groupFix, hasWildcard } from './patterns';
import { ArgoCdNamespaceMetadata, ArgoCdRetry, ArgoCdSyncOptions, ArgoCdSyncProps } from './sync-props';
import { withoutZeroValues } from './zero-values';

/** Each switch, the value of it that Argo CD must be told, and how. */
const SWITCHES: readonly (readonly [keyof ArgoCdSyncOptions, boolean, string])[] = [
  ['createNamespace', true, 'CreateNamespace=true'],
  ['serverSideApply', true, 'ServerSideApply=true'],
  ['clientSideApplyMigration', false, 'ClientSideApplyMigration=false'],
  ['replace', true, 'Replace=true'],
  ['validate', false, 'Validate=false'],
  ['skipDryRunOnMissingResource', true, 'SkipDryRunOnMissingResource=true'],
  ['applyOutOfSyncOnly', true, 'ApplyOutOfSyncOnly=true'],
  ['failOnSharedResource', true, 'FailOnSharedResource=true'],
  ['respectIgnoreDifferences', true, 'RespectIgnoreDifferences=true'],
  ['pruneLast', true, 'PruneLast=true'],
  ['confirmPrune', true, 'Prune=confirm'],
];

const JSON_POINTER = matching(
  /^\/([^~]|~[01])*$/,
  'a JSON pointer such as /spec/replicas, with "~1" for a "/" inside a key and "~0" for a "~"',
);
const API_GROUP: Syntax = {
  expected: 'a group with no version, such as apps',
  accepts: (value) => !/\/|^v\d+$/.test(value),
};

function retrySpec({ limit = 5, backoff, factor, maxBackoff, refresh }: ArgoCdRetry): ApplicationSpecSyncPolicyRetry {
  // A block without a limit means no retry at all, which is also the only way to write 0.
  return (
    withoutZeroValues({
      limit,
      refresh,
      backoff: withoutZeroValues({ duration: inSeconds(backoff), factor, maxDuration: inSeconds(maxBackoff) }),
    }) ?? {}
  );
}

function namespaceMetadata({ labels, annotations }: ArgoCdNamespaceMetadata): ArgoCdNamespaceMetadata {
  return { labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) };
}

function ignoreRules(props: ArgoCdSyncProps): ArgoCdIgnoredFieldsProps[] {
  return (props.ignoreDifferences ?? []).flatMap((fields) => fields._rules);
}

export function syncFields(
  props: ArgoCdSyncProps,
  createNamespace: boolean,
): Pick<ApplicationSpec, 'syncPolicy' | 'ignoreDifferences' | 'revisionHistoryLimit'> {
  const rules = ignoreRules(props);
  const managedNamespaceMetadata = props.managedNamespaceMetadata && namespaceMetadata(props.managedNamespaceMetadata);
  const defaults: ArgoCdSyncOptions = {
    createNamespace,
    respectIgnoreDifferences: (props.ignoreDifferences ?? []).some((fields) => fields._mustBeKept),
  };
  const options = props.syncOptions ?? {};
  const syncOptions = SWITCHES.filter(([name, when]) => (options[name] ?? defaults[name]) === when).map(
    ([, , option]) => option,
  );
  if (options.prunePropagation) syncOptions.push(`PrunePropagationPolicy=${options.prunePropagation}`);
  const automated = props.autoSync
    ? (withoutZeroValues({ prune: props.prune, selfHeal: props.selfHeal }) ?? {})
    : undefined;
  return {
    syncPolicy: withoutZeroValues({
      automated,
      retry: props.retry && retrySpec(props.retry),
      syncOptions,
      managedNamespaceMetadata,
    }),
    revisionHistoryLimit: props.revisionHistoryLimit,
    ignoreDifferences: rules.length > 0 ? rules.map((rule) => withoutZeroValues(rule) ?? rule) : undefined,
  };
}

const DEFAULT_MAX_BACKOFF_SECONDS = 180;

function checkRetry(check: PropChecker, retry: ArgoCdRetry): void {
  const [backoff, maxBackoff] = [retry.backoff, retry.maxBackoff].map((each) => each && secondsOf(each));
  check.wholeNumber('retry.limit', retry.limit, -1);
  check.wholeNumber('retry.factor', retry.factor, 1);
  check.wholeNumber('retry.backoff in seconds', backoff, 1);
  check.wholeNumber('retry.maxBackoff in seconds', maxBackoff, backoff || 1);
  if (!retry.maxBackoff && (backoff ?? 0) > DEFAULT_MAX_BACKOFF_SECONDS) {
    const cause = 'retry.backoff is longer than 3 minutes, to which Argo CD cuts each pause by default';
    check.warn('overridden-prop', cause, 'set retry.maxBackoff');
  }
}

/** How to mend an entry of `ignoreDifferences` that can match no object. */
function unmatchedFix({ group = '', kind, name, namespace }: ArgoCdIgnoredFieldsProps): string | undefined {
  if (namespace && isKnownClusterScoped(group, kind)) return `remove its namespace, since a ${kind} has none`;
  if (namespace && hasWildcard(namespace)) return 'give one namespace exactly, or leave it out for all';
  if (name && hasWildcard(name)) return 'give one name exactly, or leave it out for all';
  return groupFix(group, kind);
}

function checkIgnored(check: PropChecker, props: ArgoCdSyncProps): void {
  for (const rule of ignoreRules(props)) {
    const { kind, group, jsonPointers = [], jqPathExpressions = [], managedFieldsManagers = [] } = rule;
    if (!kind)
      check.refuse('missing-prop', 'the kind of an entry of ignoreDifferences is empty', 'give a kind, or "*"');
    const fix = unmatchedFix(rule);
    if (fix) {
      const cause = `the entry for ${kind} in ignoreDifferences matches nothing`;
      check.warn('unmatched-ignored-fields', cause, fix);
    }
    check.syntax('invalid-ignored-fields', `the group of ${kind} in ignoreDifferences`, group, API_GROUP);
    check.each('invalid-ignored-fields', `a pointer for ${kind} in ignoreDifferences`, jsonPointers, JSON_POINTER);
    if (jsonPointers.length + jqPathExpressions.length + managedFieldsManagers.length === 0) {
      check.refuse(
        'invalid-ignored-fields',
        `ignoreDifferences selects no field of ${kind}`,
        'give jsonPointers, jqPathExpressions or managedFieldsManagers',
      );
    }
  }
}

function checkNamespaceMetadata(check: PropChecker, { managedNamespaceMetadata, syncOptions }: ArgoCdSyncProps): void {
  if (!managedNamespaceMetadata) return;
  if (syncOptions?.createNamespace === false) {
    const cause = 'managedNamespaceMetadata is set, but Argo CD reads it only with syncOptions.createNamespace';
    check.refuse('conflicting-props', cause, 'remove one of them');
  }
  check.labels('managedNamespaceMetadata.labels', managedNamespaceMetadata.labels);
  check.annotations('managedNamespaceMetadata.annotations', managedNamespaceMetadata.annotations);
}

export function checkSync(check: PropChecker, props: ArgoCdSyncProps): void {
  for (const prop of ['prune', 'selfHeal'] as const) {
    if (props[prop] && !props.autoSync)
      check.refuse(
        'needs-auto-sync',
        `${prop} is set, but only an automatic sync uses it`,
        `set autoSync, or remove ${prop}`,
      );
  }
  if (props.retry) checkRetry(check, props.retry);
  const options = props.syncOptions ?? {};
  if (options.replace && options.serverSideApply) {
    check.refuse(
      'conflicting-props',
      'syncOptions has both replace and serverSideApply, and Argo CD would ignore the second',
      'remove one of them',
    );
  }
  check.wholeNumber('revisionHistoryLimit', props.revisionHistoryLimit, 0);
  checkNamespaceMetadata(check, props);
  checkIgnored(check, props);
}
