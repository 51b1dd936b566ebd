// From kedacore/keda: apis/keda/v1alpha1. Red Hat packages it under a name of its own.
import { chart, Ecosystem } from './ecosystem';

export const keda: Ecosystem = {
  kinds: [{ kind: 'keda.sh/ScaledJob', podTemplate: 'spec.jobTargetRef.template' }],
  charts: [chart('keda openshift-custom-metrics-autoscaler-operator', 'keda.sh eventing.keda.sh')],
};
