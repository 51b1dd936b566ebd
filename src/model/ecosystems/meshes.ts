// From the charts and webhooks of istio/istio, linkerd/linkerd2 and dapr/dapr. Istio's webhooks say who opts in by
// their selectors.
import { chart, Ecosystem } from './ecosystem';

export const meshes: Ecosystem = {
  charts: [
    chart('istio-base', 'networking.istio.io security.istio.io telemetry.istio.io extensions.istio.io'),
    chart('linkerd-crds', 'linkerd.io policy.linkerd.io workload.linkerd.io'),
    chart('dapr', 'dapr.io'),
  ],
  injectors: [
    { webhook: 'linkerd-proxy-injector.linkerd.io', optIn: ['linkerd.io/inject'] },
    { webhook: 'sidecar-injector.dapr.io', optIn: ['dapr.io/enabled'] },
  ],
};
