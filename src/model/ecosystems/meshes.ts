// From the charts and webhooks of istio/istio, linkerd/linkerd2 and dapr/dapr.
import { chart, Ecosystem } from './ecosystem';

const ISTIO = ['networking', 'security', 'telemetry', 'extensions'].map((name) => `${name}.istio.io/*`);

export const meshes: Ecosystem = {
  kinds: ['sailoperator.io/Istio', 'maistra.io/ServiceMeshControlPlane'].map((kind) => ({ kind, provides: ISTIO })),
  charts: [
    chart('istio-base istio istiod', ISTIO.join(' ')),
    chart('linkerd-crds', 'linkerd.io policy.linkerd.io workload.linkerd.io'),
    chart('dapr', 'dapr.io'),
  ],
  injectors: [
    {
      webhook: 'linkerd-proxy-injector.linkerd.io',
      optIn: ['linkerd.io/inject'],
      charts: ['linkerd-control-plane', 'linkerd2'],
    },
    {
      webhook: 'sidecar-injector.istio.io',
      optIn: ['istio-injection', 'istio.io/rev', 'sidecar.istio.io/inject'],
      charts: ['istiod'],
    },
    { webhook: 'sidecar-injector.dapr.io', optIn: ['dapr.io/enabled'], charts: ['dapr'] },
  ],
};
