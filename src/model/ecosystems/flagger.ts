// From fluxcd/flagger: pkg/apis/flagger and charts/flagger.
import { chart, Ecosystem, named } from './ecosystem';

const APEX = '$(spec.service.name|spec.targetRef.name)';

export const flagger: Ecosystem = {
  kinds: [
    {
      kind: 'flagger.app/Canary',
      makes: named('Service', APEX, `${APEX}-primary`, `${APEX}-canary`),
      needs: named('apps/$(spec.targetRef.kind)', '$(spec.targetRef.name)'),
    },
  ],
  charts: [chart('flagger', 'flagger.app')],
};
