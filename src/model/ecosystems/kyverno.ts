// From kyverno/kyverno: charts/kyverno, and pkg/controllers/webhook, which registers the webhooks that judge policies.
import { chart, each, Ecosystem } from './ecosystem';

export const kyverno: Ecosystem = {
  kinds: each('kyverno.io', 'ClusterPolicy Policy', { needsOperator: true }),
  charts: [chart('kyverno', 'kyverno.io policies.kyverno.io')],
};
