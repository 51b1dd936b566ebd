// From kubevirt/kubevirt: staging/src/kubevirt.io/api. The operator installs the other CRDs once it has a KubeVirt.
import { Ecosystem } from './ecosystem';

export const kubevirt: Ecosystem = {
  kinds: [
    {
      kind: 'kubevirt.io/KubeVirt',
      provides: ['kubevirt.io/*', 'instancetype.kubevirt.io/*', 'pool.kubevirt.io/*', 'snapshot.kubevirt.io/*'],
    },
  ],
};
