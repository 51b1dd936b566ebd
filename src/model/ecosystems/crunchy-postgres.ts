// From CrunchyData/postgres-operator: internal/naming/names.go. With no users, one is named after the cluster.
import { chart, Ecosystem, suffixed } from './ecosystem';

export const crunchyPostgres: Ecosystem = {
  kinds: [
    {
      kind: 'postgres-operator.crunchydata.com/PostgresCluster',
      makes: [
        ...suffixed('Secret', '-pguser-$(spec.users.name|metadata.name)'),
        ...suffixed('Service', '-primary', '-replicas', '-ha', '-pgbouncer'),
      ],
    },
  ],
  charts: [chart('pgo crunchy-postgres-operator', 'postgres-operator.crunchydata.com')],
};
