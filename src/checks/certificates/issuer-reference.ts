import { text } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';

export const GROUP = 'cert-manager.io';

interface IssuerReference {
  readonly name: string;
  readonly kind: string;
  readonly group: string;
}

/** The issuer of a Certificate, or of an annotated Ingress or Gateway. */
export function referenceOf({ kind, body }: Resource): IssuerReference {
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
