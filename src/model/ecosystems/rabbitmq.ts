// From rabbitmq/cluster-operator: internal/resource.
import { chart, Ecosystem, suffixed } from './ecosystem';

export const rabbitmq: Ecosystem = {
  kinds: [
    { kind: 'rabbitmq.com/RabbitmqCluster', makes: suffixed('Service', '', '-nodes') },
    {
      kind: 'rabbitmq.com/RabbitmqCluster',
      when: ({ spec }) => !spec?.secretBackend,
      makes: suffixed('Secret', '-default-user'),
    },
  ],
  charts: [chart('rabbitmq-cluster-operator', 'rabbitmq.com')],
};
