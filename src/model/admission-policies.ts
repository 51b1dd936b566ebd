import { list, record, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { ObjectIndex } from './object-index';
import { references } from './references';
import { ADMISSION, policyBindings } from './references/others';
import { targetBy, targetsOf } from './resolve';
import { selectsSubject, subjectOf } from './selectors';
import { creates } from './webhooks';

/** A bound admission policy that refuses what it matches for as long as its parameter is missing. */
export interface ParameterisedPolicy {
  readonly policy: Resource;
  readonly binding: Resource;
  readonly parameters: readonly Resource[];
}

export function parameterisedPolicies(objects: ObjectIndex): ParameterisedPolicy[] {
  return policyBindings(objects).flatMap((binding) => {
    const { paramRef, validationActions = ['Deny'] } = record(binding.body.spec);
    const policy = targetBy(objects, binding, 'policy');
    if (!policy || !paramRef || paramRef.parameterNotFoundAction === 'Allow') return [];
    if (policy.body.spec?.failurePolicy === 'Ignore' || !list(validationActions).includes('Deny')) return [];
    const parameters = references(objects, binding, 'parameter').flatMap((each) => targetsOf(objects, each));
    return parameters.length > 0 ? [{ policy, binding, parameters }] : [];
  });
}

function matchers({ policy, binding }: ParameterisedPolicy): Untyped[] {
  return [policy.body.spec?.matchConstraints, binding.body.spec?.matchResources].map(record);
}

/** Whether the policy is asked when an object of this kind is created. */
export function judgesKind(objects: ObjectIndex, bound: ParameterisedPolicy, { group, kind }: Resource): boolean {
  const plural = objects.pluralOf(group, kind);
  const names = (rules: unknown): boolean => list(rules).some((rule) => creates(rule, group, plural));
  return (
    group !== ADMISSION &&
    matchers(bound).every(
      ({ resourceRules, excludeResourceRules }) =>
        (list(resourceRules).length === 0 || names(resourceRules)) && !names(excludeResourceRules),
    )
  );
}

/** Whether the object gets through the selectors of the policy and of its binding. */
export function selectsObject(objects: ObjectIndex, bound: ParameterisedPolicy, resource: Resource): boolean {
  return matchers(bound).every((matcher) => selectsSubject(matcher, subjectOf(objects, resource)));
}
