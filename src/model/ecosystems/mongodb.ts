// From mongodb/mongodb-kubernetes-operator: api/v1. The charts are those of mongodb/helm-charts.
import { chart, Ecosystem, named, suffixed } from './ecosystem';

export const mongodb: Ecosystem = {
  kinds: [
    {
      kind: 'mongodbcommunity.mongodb.com/MongoDBCommunity',
      makes: [
        ...suffixed('Service', '-svc'),
        ...suffixed('Secret', "-$(spec.users.db|'admin')-$(spec.users.name)"),
        ...named('Secret', '$(spec.users.connectionStringSecretName)'),
      ],
      needs: named('Secret', '$(spec.users.passwordSecretRef.name)'),
    },
  ],
  charts: [chart('community-operator community-operator-crds mongodb-kubernetes', 'mongodbcommunity.mongodb.com')],
};
