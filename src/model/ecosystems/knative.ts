// From knative/serving: config/core, and knative/operator: config/crd/bases.
import { chart, Ecosystem, NAME, named } from './ecosystem';

export const knative: Ecosystem = {
  kinds: [
    { kind: 'serving.knative.dev/Service', podTemplate: 'spec.template', makes: named('Service', NAME) },
    { kind: 'operator.knative.dev/KnativeServing', provides: ['serving.knative.dev/*'] },
    {
      kind: 'operator.knative.dev/KnativeEventing',
      provides: ['eventing', 'messaging', 'sources', 'flows'].map((name) => `${name}.knative.dev/*`),
    },
  ],
  charts: [
    chart('knative-operator serverless-operator', 'operator.knative.dev'),
    chart('knative-serving', 'serving.knative.dev'),
  ],
};
