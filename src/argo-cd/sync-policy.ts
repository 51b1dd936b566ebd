import { Duration } from 'cdk8s';
import type { ApplicationSpec, ApplicationSpecSyncPolicyRetry } from '../../imports/argoproj.io';
import { PropChecker } from '../common/prop-checker';
import { shaped } from '../common/prop-shape';
import { Syntax } from '../manifest/syntax';
import { ArgoCdIgnoredFieldsProps } from './ignored-fields';
import { IGNORED_FIELDS } from './shapes';
import { ArgoCdPrunePropagation, ArgoCdRetry, ArgoCdSyncOptions, ArgoCdSyncProps } from './sync-props';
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
const OPTION_NAMES: readonly string[] = [...SWITCHES.map(([name]) => name), 'prunePropagation'];

const JSON_POINTER: Syntax = {
  expected: 'a JSON pointer such as /spec/replicas, with "~1" for a "/" inside a key and "~0" for a "~"',
  accepts: (value) => /^\/([^~]|~[01])*$/.test(value),
};
const API_GROUP: Syntax = {
  expected: 'a group with no version, such as apps',
  accepts: (value) => !/\/|^v\d+$/.test(value),
};

function seconds(duration: Duration | undefined): number | undefined {
  return duration === undefined ? undefined : duration?.toMilliseconds?.({ integral: false }) / 1000;
}

function retrySpec({ limit = 5, backoff, factor, maxBackoff, refresh }: ArgoCdRetry): ApplicationSpecSyncPolicyRetry {
  const text = (duration?: Duration): string | undefined => duration && `${seconds(duration)}s`;
  // A block without a limit means no retry at all, which is also the only way to write 0.
  return (
    withoutZeroValues({
      limit,
      refresh,
      backoff: withoutZeroValues({ duration: text(backoff), factor, maxDuration: text(maxBackoff) }),
    }) ?? {}
  );
}

function ignoreRules(props: ArgoCdSyncProps): ArgoCdIgnoredFieldsProps[] {
  return (props.ignoreDifferences ?? []).flatMap((fields) => fields?._rules ?? []);
}

export function syncFields(
  props: ArgoCdSyncProps,
  mayCreateNamespace: boolean,
): Pick<ApplicationSpec, 'syncPolicy' | 'ignoreDifferences'> {
  const rules = ignoreRules(props);
  const defaults: ArgoCdSyncOptions = {
    createNamespace: mayCreateNamespace,
    respectIgnoreDifferences: rules.length > 0,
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
    syncPolicy: withoutZeroValues({ automated, retry: props.retry && retrySpec(props.retry), syncOptions }),
    ignoreDifferences: rules.length > 0 ? rules.map((rule) => withoutZeroValues(rule) ?? rule) : undefined,
  };
}

function checkRetry(check: PropChecker, retry: ArgoCdRetry): void {
  check.wholeNumber('retry.limit', retry.limit, -1);
  check.wholeNumber('retry.factor', retry.factor, 1);
  check.wholeNumber('retry.backoff in seconds', seconds(retry.backoff), 1);
  check.wholeNumber('retry.maxBackoff in seconds', seconds(retry.maxBackoff), seconds(retry.backoff) || 1);
}

function checkIgnored(check: PropChecker, props: ArgoCdSyncProps): void {
  if (props.ignoreDifferences?.some((fields) => !fields?._rules)) {
    check.refuse(
      'invalid-ignored-fields',
      'an entry of ignoreDifferences is not an ArgoCdIgnoredFields',
      'wrap it in ArgoCdIgnoredFields.custom',
    );
  }
  for (const rule of ignoreRules(props)) {
    const {
      kind,
      group,
      jsonPointers = [],
      jqPathExpressions = [],
      managedFieldsManagers = [],
    } = shaped(check, 'ignoreDifferences', rule, IGNORED_FIELDS);
    check.required('the kind of an entry of ignoreDifferences', kind || undefined);
    check.syntax('invalid-ignored-fields', `the group of ${kind} in ignoreDifferences`, group, API_GROUP);
    for (const pointer of jsonPointers)
      check.syntax('invalid-ignored-fields', `a pointer for ${kind} in ignoreDifferences`, pointer, JSON_POINTER);
    if (jsonPointers.length + jqPathExpressions.length + managedFieldsManagers.length === 0) {
      check.refuse(
        'invalid-ignored-fields',
        `ignoreDifferences selects no field of ${kind}`,
        'give jsonPointers, jqPathExpressions or managedFieldsManagers',
      );
    }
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
  const options = props.syncOptions ?? {};
  for (const name of Object.keys(options).filter((key) => !OPTION_NAMES.includes(key))) {
    check.refuse(
      'unknown-sync-option',
      `syncOptions has ${JSON.stringify(name)}`,
      `use an object with any of ${OPTION_NAMES.join(', ')}`,
    );
  }
  if (options.prunePropagation && !Object.values(ArgoCdPrunePropagation).includes(options.prunePropagation)) {
    check.refuse(
      'unknown-sync-option',
      `syncOptions.prunePropagation is ${JSON.stringify(options.prunePropagation)}`,
      'use a member of ArgoCdPrunePropagation',
    );
  }
  if (options.replace && options.serverSideApply) {
    check.refuse(
      'conflicting-props',
      'syncOptions has both replace and serverSideApply, and Argo CD would ignore the second',
      'remove one of them',
    );
  }
  checkIgnored(check, props);
}
