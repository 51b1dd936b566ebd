import { Finding, warningAt } from '../../manifest/finding';
import { appendTo, text } from '../../manifest/json';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { Check } from '../check';
import { show } from '../objects/field-report';
import { NETWORKING } from '../../model/ingress-controllers';
import { closestName } from '../../manifest/spelling';

const GROUP = 'cert-manager.io';

interface IssuerReference {
  readonly name: string;
  readonly kind: string;
  readonly group: string;
}

function referenceOf({ kind, body }: Resource): IssuerReference {
  if (kind === 'Certificate') {
    const reference = body.spec?.issuerRef;
    return {
      name: text(reference?.name),
      kind: text(reference?.kind) || 'Issuer',
      group: text(reference?.group) || GROUP,
    };
  }
  const clusterIssuer = annotationOf(body, 'cert-manager.io/cluster-issuer');
  if (clusterIssuer) return { name: clusterIssuer, kind: 'ClusterIssuer', group: GROUP };
  return {
    name: text(annotationOf(body, 'cert-manager.io/issuer')),
    kind: annotationOf(body, 'cert-manager.io/issuer-kind') || 'Issuer',
    group: annotationOf(body, 'cert-manager.io/issuer-group') || GROUP,
  };
}

/** cert-manager waits for ever for an issuer that does not exist. An unfamiliar name alone is no fault: the cluster may have it. */
export const misspeltIssuer: Check = ({ objects }) => {
  const scopeOf = (kind: string, namespace: string): string => (kind === 'Issuer' ? `${kind}/${namespace}` : kind);
  const names = new Map<string, string[]>();
  for (const issuer of [...objects.ofKind(GROUP, 'Issuer'), ...objects.ofKind(GROUP, 'ClusterIssuer')]) {
    appendTo(names, scopeOf(issuer.kind, issuer.namespace), issuer.name);
  }
  if (names.size === 0) return [];

  const meanings = new Map<string, string | undefined>();
  const closest = (scope: string, name: string): string | undefined => {
    const key = `${scope}/${name}`;
    if (!meanings.has(key)) meanings.set(key, closestName(name, names.get(scope) ?? []));
    return meanings.get(key);
  };
  const users = [
    objects.ofKind(GROUP, 'Certificate'),
    objects.ofKind(NETWORKING, 'Ingress'),
    objects.ofKind('gateway.networking.k8s.io', 'Gateway'),
  ];
  return users.flat().flatMap((user): Finding | never[] => {
    const { name, kind, group } = referenceOf(user);
    if (user.external || name === '' || group !== GROUP || objects.find(GROUP, kind, user.namespace, name)) return [];
    const otherKind = kind === 'ClusterIssuer' ? 'Issuer' : 'ClusterIssuer';
    const meant = objects.find(GROUP, otherKind, user.namespace, name)
      ? `the ${otherKind} of that name`
      : closest(scopeOf(kind, user.namespace), name);
    if (!meant) return [];
    return warningAt(
      user,
      'misspelt-issuer',
      `${labelOf(user)} names the ${kind} ${show(name)}, which the input does not define`,
      `did you mean ${meant}?`,
    );
  });
};
