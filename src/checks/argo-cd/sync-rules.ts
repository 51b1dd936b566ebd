// What Argo CD accepts in an Application's sync policy, and does not do.
import { Fault, ValueChecker } from '../../findings/value-checker';
import { KubeObject, list, record, text, Untyped } from '../../manifest/json';
import { isKnownClusterScoped } from '../../manifest/kinds';
import { Document, nameOf } from '../../manifest/resource';
import { Syntax } from '../../manifest/syntax';
import { matching } from '../../manifest/value-syntax';
import { groupFix, hasWildcard } from './patterns';

const JSON_POINTER = matching(
  /^\/([^~]|~[01])*$/,
  'a JSON pointer such as /spec/replicas, with "~1" for a "/" inside a key and "~0" for a "~"',
);
const API_GROUP: Syntax = {
  expected: 'a group with no version, such as apps',
  accepts: (value) => !/\/|^v\d+$/.test(value),
};

/** How to mend an entry of `ignoreDifferences` that can match no object. */
function unmatchedFix(group: string, { kind, name, namespace }: Untyped): string | undefined {
  if (namespace && isKnownClusterScoped(group, kind)) return `remove its namespace, since a ${kind} has none`;
  if (namespace && hasWildcard(namespace)) return 'give one namespace exactly, or leave it out for all';
  if (name && hasWildcard(name)) return 'give one name exactly, or leave it out for all';
  return groupFix(group, kind);
}

export function checkIgnoreRule({ lenient: check }: ValueChecker, rule: Untyped): void {
  const [kind, group] = [rule.kind, text(rule.group)];
  if (!kind) check.refuse('missing-prop', 'the kind of an entry of ignoreDifferences is empty', 'give a kind, or "*"');
  const fix = unmatchedFix(group, rule);
  if (fix) check.warn('unmatched-ignored-fields', `the entry for ${kind} in ignoreDifferences matches nothing`, fix);
  check.syntax('invalid-ignored-fields', `the group of ${kind} in ignoreDifferences`, group, API_GROUP);
  check.each('invalid-ignored-fields', `a pointer for ${kind} in ignoreDifferences`, rule.jsonPointers, JSON_POINTER);
  if (['jsonPointers', 'jqPathExpressions', 'managedFieldsManagers'].every((way) => list(rule[way]).length === 0)) {
    check.refuse(
      'invalid-ignored-fields',
      `ignoreDifferences selects no field of ${kind}`,
      'give jsonPointers, jqPathExpressions or managedFieldsManagers',
    );
  }
}

/** @param both the two options, as they are written */
export function refuseReplaceWithApply({ lenient }: ValueChecker, both: string): void {
  lenient.refuse(
    'conflicting-props',
    `syncOptions has ${both}, and Argo CD would ignore the second`,
    'remove one of them',
  );
}

/** @param option how to have the namespace created */
export function checkNamespaceMetadata(
  check: ValueChecker,
  metadata: Untyped,
  isCreated: boolean,
  option: string,
): void {
  if (!isCreated) {
    const cause = `managedNamespaceMetadata is set, but Argo CD reads it only with ${option}`;
    check.lenient.refuse('conflicting-props', cause, 'turn that on, or remove one of them');
  }
  check.labels('managedNamespaceMetadata.labels', record(metadata.labels));
  check.annotations('managedNamespaceMetadata.annotations', record(metadata.annotations));
}

/** @param holder what the Application's objects come from */
export function overriddenNamespaceFaults({ spec }: KubeObject, objects: readonly Document[], holder: string): Fault[] {
  if (!spec.syncPolicy?.managedNamespaceMetadata) return [];
  const namespace = spec.destination?.namespace;
  const isIt = ({ body }: Document): boolean =>
    body.apiVersion === 'v1' && body.kind === 'Namespace' && nameOf(body) === namespace;
  if (!objects.some(isIt)) return [];
  const cause = `Argo CD ignores managedNamespaceMetadata, because ${holder} holds the Namespace ${namespace}`;
  return [{ id: 'overridden-prop', cause, fix: 'put the labels and annotations on that Namespace' }];
}
