// From GoogleCloudPlatform/gke-managed-certs: README.md. A certificate is issued only once an Ingress names it.
import { ANY_NAME, chart, Ecosystem, named } from './ecosystem';

export const gke: Ecosystem = {
  kinds: [{ kind: 'networking.gke.io/ManagedCertificate', needs: named('networking.k8s.io/Ingress', ANY_NAME) }],
  charts: [chart('gke', 'networking.gke.io')],
};
