// From open-policy-agent/gatekeeper: charts/gatekeeper and example/.
import { chart, Ecosystem } from './ecosystem';

export const gatekeeper: Ecosystem = {
  kinds: [
    {
      kind: 'templates.gatekeeper.sh/ConstraintTemplate',
      provides: ['constraints.gatekeeper.sh/$(spec.crd.spec.names.kind)'],
    },
  ],
  charts: [
    chart(
      'gatekeeper',
      ['templates', 'config', 'mutations', 'expansion', 'externaldata', 'syncset']
        .map((name) => `${name}.gatekeeper.sh`)
        .join(' '),
    ),
  ],
};
