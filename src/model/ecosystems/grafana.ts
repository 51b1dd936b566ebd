// From grafana/grafana-operator: api/v1beta1 and controllers.
import { ANY_NAME, chart, each, Ecosystem, named, suffixed } from './ecosystem';

export const grafana: Ecosystem = {
  kinds: [
    {
      kind: 'grafana.integreatly.org/Grafana',
      when: ({ spec }) => !spec?.external,
      makes: [...suffixed('Service', '-service'), ...suffixed('Secret', '-admin-credentials')],
    },
    ...each('grafana.integreatly.org', 'GrafanaDashboard GrafanaDatasource GrafanaFolder', {
      needs: named('grafana.integreatly.org/Grafana', ANY_NAME),
    }),
  ],
  charts: [
    chart('grafana-operator', 'grafana.integreatly.org integreatly.org/Grafana integreatly.org/GrafanaDashboard'),
  ],
};
