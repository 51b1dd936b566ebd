// From elastic/cloud-on-k8s: the name.go files of pkg/apis, and config/crds.
import { chart, Ecosystem, referenced, suffixed } from './ecosystem';

const elasticsearch = referenced('elasticsearch.k8s.elastic.co/Elasticsearch', 'spec.elasticsearchRef');

export const elastic: Ecosystem = {
  kinds: [
    {
      kind: 'elasticsearch.k8s.elastic.co/Elasticsearch',
      makes: [
        ...suffixed('Secret', '-es-elastic-user', '-es-http-certs-public'),
        ...suffixed('Service', '-es-http', '-es-internal-http'),
      ],
    },
    { kind: 'kibana.k8s.elastic.co/Kibana', makes: suffixed('Service', '-kb-http'), needs: [elasticsearch] },
    {
      kind: 'beat.k8s.elastic.co/Beat',
      needs: [elasticsearch, referenced('kibana.k8s.elastic.co/Kibana', 'spec.kibanaRef')],
    },
  ],
  charts: [
    chart(
      'eck-operator eck-operator-crds elasticsearch-eck-operator-certified',
      ['elasticsearch', 'kibana', 'apm', 'agent', 'beat', 'logstash'].map((name) => `${name}.k8s.elastic.co`).join(' '),
    ),
  ],
};
