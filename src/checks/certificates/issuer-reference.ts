import { text } from '../../manifest/json';
import { annotationOf, Resource } from '../../manifest/resource';
import { ISSUER_ANNOTATIONS } from '../../model/ecosystems/cert-manager';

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
  const clusterIssuer = annotationOf(body, ISSUER_ANNOTATIONS.clusterIssuer);
  if (clusterIssuer) return { name: clusterIssuer, kind: 'ClusterIssuer', group: GROUP };
  return {
    name: text(annotationOf(body, ISSUER_ANNOTATIONS.issuer)),
    kind: annotationOf(body, ISSUER_ANNOTATIONS.kind) || 'Issuer',
    group: annotationOf(body, ISSUER_ANNOTATIONS.group) || GROUP,
  };
}
