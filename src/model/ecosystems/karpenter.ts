// From aws/karpenter-provider-aws: pkg/apis/crds.
import { chart, Ecosystem, named } from './ecosystem';

const CLASS = 'spec.template.spec.nodeClassRef';

export const karpenter: Ecosystem = {
  kinds: [
    {
      kind: 'karpenter.sh/NodePool',
      supplies: 'nodes',
      needs: named(`$(${CLASS}.group|'karpenter.k8s.aws')/$(${CLASS}.kind|'EC2NodeClass')`, `$(${CLASS}.name)`),
    },
  ],
  charts: [chart('karpenter karpenter-crd', 'karpenter.sh karpenter.k8s.aws', 'nodes')],
};
