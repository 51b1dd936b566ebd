// From projectcalico/calico: charts/ and libcalico-go/config/crd.
import { chart, Ecosystem } from './ecosystem';

export const calico: Ecosystem = {
  kinds: [{ kind: 'operator.tigera.io/Installation', supplies: 'network' }],
  charts: [chart('tigera-operator calico', 'operator.tigera.io crd.projectcalico.org', 'network')],
};
