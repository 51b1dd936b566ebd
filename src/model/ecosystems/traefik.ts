// From traefik/traefik: pkg/provider/kubernetes, and traefik/traefik-helm-chart.
import { chart, Ecosystem } from './ecosystem';

/** The `controller` of its IngressClass. */
export const TRAEFIK_CONTROLLER = 'traefik.io/ingress-controller';

/** A flag that makes it serve Ingresses. */
export const TRAEFIK_INGRESS_FLAG = /^--providers\.kubernetesingress/i;

export const traefik: Ecosystem = {
  charts: [chart('traefik traefik-crds', 'traefik.io hub.traefik.io', 'ingress')],
};
