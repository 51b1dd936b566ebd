// From kubernetes-sigs/cluster-api-operator: config/crd/bases. Each provider installs its own CRDs.
import { chart, Ecosystem } from './ecosystem';

export const clusterApi: Ecosystem = {
  kinds: [
    { kind: 'operator.cluster.x-k8s.io/CoreProvider', provides: ['cluster.x-k8s.io/*', 'addons.cluster.x-k8s.io/*'] },
    { kind: 'operator.cluster.x-k8s.io/BootstrapProvider', provides: ['bootstrap.cluster.x-k8s.io/*'] },
    { kind: 'operator.cluster.x-k8s.io/ControlPlaneProvider', provides: ['controlplane.cluster.x-k8s.io/*'] },
    { kind: 'operator.cluster.x-k8s.io/InfrastructureProvider', provides: ['infrastructure.cluster.x-k8s.io/*'] },
  ],
  charts: [chart('cluster-api-operator', 'operator.cluster.x-k8s.io')],
};
