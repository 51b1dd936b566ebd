import { warningAt } from '../../findings/finding';
import { record } from '../../manifest/json';
import { annotationOf, isKind, labelOf, Resource } from '../../manifest/resource';
import { HarmRule } from '../change';

function isSealed(resource: Resource): boolean {
  return isKind(resource, 'bitnami.com', 'SealedSecret');
}

/** What is sealed in with each value. From bitnami-labs/sealed-secrets: pkg/apis/sealedsecrets. */
function scopeOf({ body, namespace, name }: Resource): string {
  const is = (scope: string): boolean => annotationOf(body, `sealedsecrets.bitnami.com/${scope}`) === 'true';
  return is('cluster-wide')
    ? 'the cluster'
    : is('namespace-wide')
      ? `the namespace ${namespace}`
      : `${namespace}/${name}`;
}

function ciphertextsOf({ body }: Resource): unknown[] {
  return Object.values(record(body.spec?.encryptedData));
}

/** A SealedSecret that is moved, renamed or copied, and not sealed anew. */
export const sealedForOthers: HarmRule = ({ before, added, updates }) => {
  const changed = [...added, ...updates.keys()].filter((each) => isSealed(each) && each.namespace);
  const olds = changed.length > 0 ? before.ofKind('bitnami.com', 'SealedSecret').filter((each) => each.namespace) : [];
  const scopes = new Map<unknown, Set<string>>();
  for (const old of olds)
    for (const value of ciphertextsOf(old)) scopes.set(value, (scopes.get(value) ?? new Set()).add(scopeOf(old)));
  return changed.flatMap((resource) => {
    const other = ciphertextsOf(resource)
      .map((value) => scopes.get(value))
      .find((some) => some?.has(scopeOf(resource)) === false);
    if (!other) return [];
    const cause = `${labelOf(resource)} holds a value that was sealed for ${[...other][0]}, so it cannot be decrypted`;
    return [warningAt(resource, 'sealed-for-other-name', cause, 'seal it again, for its new name and namespace')];
  });
};
