// From openkruise/charts: the CRDs of the kruise chart.
import { chart, each, Ecosystem } from './ecosystem';

export const kruise: Ecosystem = {
  kinds: [
    ...each('apps.kruise.io', 'CloneSet StatefulSet DaemonSet BroadcastJob', { podTemplate: 'spec.template' }),
    { kind: 'apps.kruise.io/AdvancedCronJob', podTemplate: 'spec.template.jobTemplate.spec.template' },
  ],
  charts: [chart('kruise', 'apps.kruise.io policy.kruise.io')],
};
