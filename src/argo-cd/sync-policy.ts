import type { ApplicationSpec, ApplicationSpecSyncPolicyRetry } from '../../imports/argoproj.io';
import { checkIgnoreRule, checkNamespaceMetadata, refuseReplaceWithApply } from '../checks/argo-cd/sync-rules';
import { unlessEmpty } from '../common/emit';
import { PropChecker } from '../common/prop-checker';
import { inSeconds, secondsOf } from '../common/seconds';
import { ArgoCdIgnoredFieldsProps } from './ignored-fields';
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
  check.wholeNumber('revisionHistoryLimit', props.revisionHistoryLimit, 0);
  const { replace, serverSideApply, createNamespace } = props.syncOptions ?? {};
  if (replace && serverSideApply) refuseReplaceWithApply(check, 'both replace and serverSideApply');
  if (props.managedNamespaceMetadata)
    checkNamespaceMetadata(
      check,
      props.managedNamespaceMetadata,
      createNamespace !== false,
      'syncOptions.createNamespace',
    );
  for (const rule of ignoreRules(props)) checkIgnoreRule(check, rule);
}
