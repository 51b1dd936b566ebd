// From strimzi/strimzi-kafka-operator: the *Resources classes of api/, and install/cluster-operator.
import { ANY_NAME, chart, each, Ecosystem, NAME, named, suffixed } from './ecosystem';

const CLUSTER = '$(metadata.labels.strimzi.io/cluster)';

export const strimzi: Ecosystem = {
  kinds: [
    {
      kind: 'kafka.strimzi.io/Kafka',
      makes: [
        ...suffixed('Service', '-kafka-bootstrap', '-kafka-brokers'),
        ...suffixed('Secret', '-cluster-ca-cert', '-clients-ca-cert'),
      ],
      needs: named('kafka.strimzi.io/KafkaNodePool', ANY_NAME),
    },
    { kind: 'kafka.strimzi.io/KafkaConnect', makes: suffixed('Service', '-connect-api') },
    { kind: 'kafka.strimzi.io/KafkaBridge', makes: suffixed('Service', '-bridge-service') },
    {
      kind: 'kafka.strimzi.io/KafkaUser',
      when: ({ spec }) => ['tls', 'scram-sha-512'].includes(spec?.authentication?.type),
      makes: named('Secret', NAME),
    },
    ...each('kafka.strimzi.io', 'KafkaUser KafkaTopic', { needs: named('kafka.strimzi.io/Kafka', CLUSTER) }),
    { kind: 'kafka.strimzi.io/KafkaConnector', needs: named('kafka.strimzi.io/KafkaConnect', CLUSTER) },
  ],
  charts: [chart('strimzi-kafka-operator strimzi amq-streams', 'kafka.strimzi.io')],
};
