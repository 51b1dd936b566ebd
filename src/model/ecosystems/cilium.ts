// From cilium/cilium: pkg/k8s/apis/cilium.io.
import { chart, Ecosystem } from './ecosystem';

export const cilium: Ecosystem = {
  kinds: [{ kind: 'cilium.io/CiliumLoadBalancerIPPool', supplies: 'load-balancers' }],
  charts: [chart('cilium', 'cilium.io', 'network')],
};
