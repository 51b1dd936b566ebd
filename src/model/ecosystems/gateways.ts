// From the charts of envoyproxy/gateway, Kong/charts, kubernetes/ingress-nginx and
// kubernetes-sigs/aws-load-balancer-controller. Several charts ship the Gateway API, so it is listed under the names
// of its own CRD bundles.
import { chart, Ecosystem, referenced } from './ecosystem';

export const GATEWAY_API = 'gateway.networking.k8s.io';

export const gateways: Ecosystem = {
  kinds: [
    {
      kind: 'gateway.envoyproxy.io/SecurityPolicy',
      needs: ['spec.basicAuth.users', 'spec.oidc.clientSecret'].map((field) => referenced('Secret', field)),
    },
  ],
  charts: [
    chart('gateway-api gateway-api-crds', GATEWAY_API),
    chart('gateway-helm gateway-crds-helm envoy-gateway', `gateway.envoyproxy.io ${GATEWAY_API}`, 'ingress'),
    chart('kong', 'configuration.konghq.com', 'ingress'),
    chart('ingress-nginx', '', 'ingress'),
    chart('aws-load-balancer-controller', 'elbv2.k8s.aws gateway.k8s.aws', 'load-balancers'),
  ],
};
