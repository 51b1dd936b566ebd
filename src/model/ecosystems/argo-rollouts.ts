// From argoproj/argo-rollouts: pkg/apis/rollouts/validation. A Rollout is invalid while what it names is missing.
import { Ecosystem, named } from './ecosystem';

const SERVICES = [
  'blueGreen.activeService',
  'blueGreen.previewService',
  'canary.stableService',
  'canary.canaryService',
];
const ANALYSES = [
  'canary.analysis',
  'canary.steps.analysis',
  'blueGreen.prePromotionAnalysis',
  'blueGreen.postPromotionAnalysis',
];

export const argoRollouts: Ecosystem = {
  kinds: [
    {
      kind: 'argoproj.io/Rollout',
      needs: [
        ...named('Service', ...SERVICES.map((field) => `$(spec.strategy.${field})`)),
        ...named(
          'argoproj.io/AnalysisTemplate',
          ...ANALYSES.map((field) => `$(spec.strategy.${field}.templates.templateName)`),
        ),
        ...named('apps/$(spec.workloadRef.kind)', '$(spec.workloadRef.name)'),
      ],
    },
  ],
};
