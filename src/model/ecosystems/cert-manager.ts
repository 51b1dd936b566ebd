// From cert-manager/cert-manager: pkg/apis and cmd/controller, and cert-manager/trust-manager: pkg/apis/trust. What a
// Certificate makes and needs depends on its issuer, and is worked out in ../certificates.ts.
import { chart, Ecosystem, NAME, named } from './ecosystem';

export const CERT_MANAGER = 'cert-manager.io';

/** The annotations by which an Ingress asks for a certificate. */
export const ISSUER_ANNOTATIONS = {
  clusterIssuer: 'cert-manager.io/cluster-issuer',
  issuer: 'cert-manager.io/issuer',
  kind: 'cert-manager.io/issuer-kind',
  group: 'cert-manager.io/issuer-group',
};

/** Names the namespace in which ClusterIssuers look for their Secrets. */
export const RESOURCE_NAMESPACE_FLAG = '--cluster-resource-namespace=';

export const certManager: Ecosystem = {
  kinds: [
    { kind: `${CERT_MANAGER}/ClusterIssuer`, supplies: 'secrets' },
    {
      kind: 'trust.cert-manager.io/Bundle',
      when: ({ spec }) => Boolean(spec?.target?.configMap),
      makes: named('ConfigMap', NAME),
    },
    {
      kind: 'trust.cert-manager.io/Bundle',
      when: ({ spec }) => Boolean(spec?.target?.secret),
      makes: named('Secret', NAME),
    },
  ],
  charts: [
    chart('cert-manager openshift-cert-manager-operator', `${CERT_MANAGER} acme.${CERT_MANAGER}`, 'secrets'),
    chart('trust-manager', 'trust.cert-manager.io'),
  ],
};
