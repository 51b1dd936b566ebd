// From kedacore/keda: apis/keda/v1alpha1.
import { chart, Ecosystem } from './ecosystem';

export const keda: Ecosystem = {
  kinds: [{ kind: 'keda.sh/ScaledJob', podTemplate: 'spec.jobTargetRef.template' }],
  charts: [chart('keda', 'keda.sh eventing.keda.sh')],
};
