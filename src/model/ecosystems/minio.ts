// From minio/operator: pkg/apis/minio.min.io/v2.
import { chart, Ecosystem, named, suffixed } from './ecosystem';

export const minio: Ecosystem = {
  kinds: [
    {
      kind: 'minio.min.io/Tenant',
      makes: [...named('Service', 'minio'), ...suffixed('Service', '-hl', '-console')],
      needs: named('Secret', '$(spec.configuration.name)'),
    },
  ],
  charts: [chart('minio-operator', 'minio.min.io sts.min.io')],
};
