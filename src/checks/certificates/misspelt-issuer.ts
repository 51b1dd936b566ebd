import { about, Finding, warningAt } from '../../findings/finding';
import { groupBy, memoize } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { closestName } from '../../manifest/spelling';
import { CERT_MANAGER } from '../../model/ecosystems/cert-manager';
import { allReferences } from '../../model/references';
import { issuers } from '../../model/references/certificates';
import { isMet, resolve } from '../../model/resolve';
import { show } from '../../schema/field-report';
import { Check } from '../check';

/** cert-manager waits for ever for a missing issuer. An unfamiliar name alone is no fault: the cluster may have it. */
export const misspeltIssuer: Check = ({ objects }) => {
  const scopeOf = (kind: string, namespace: string): string => (kind === 'Issuer' ? `${kind}/${namespace}` : kind);
  const byScope = groupBy(issuers(objects), ({ kind, namespace }) => scopeOf(kind, namespace));
  if (byScope.size === 0) return [];
  const closestIn = memoize((scope: string) => {
    const names = byScope.get(scope)?.map(({ name }) => name) ?? [];
    return memoize((name: string) => closestName(name, names));
  });
  return allReferences(objects, 'issuer').flatMap((reference): Finding | never[] => {
    const { from: user, name, kind, group } = reference;
    if (user.external || group !== CERT_MANAGER || isMet(resolve(objects, reference))) return [];
    const otherKind = kind === 'ClusterIssuer' ? 'Issuer' : 'ClusterIssuer';
    const meant = objects.find(CERT_MANAGER, otherKind, user.namespace, name)
      ? `the ${otherKind} of that name`
      : closestIn(scopeOf(kind, user.namespace))(name);
    if (!meant) return [];
    const cause = `${labelOf(user)} names the ${kind} ${show(name)}, which the input does not define`;
    return about(warningAt(user, 'misspelt-issuer', cause, `did you mean ${meant}?`), name);
  });
};
