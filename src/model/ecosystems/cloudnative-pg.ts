// From cloudnative-pg/cloudnative-pg: api/v1. The charts are those of cloudnative-pg/charts.
import { chart, each, Ecosystem, NAME, named, suffixed } from './ecosystem';

export const cloudnativePg: Ecosystem = {
  kinds: [
    { kind: 'postgresql.cnpg.io/Cluster', makes: suffixed('Service', '-rw', '-ro', '-r') },
    {
      kind: 'postgresql.cnpg.io/Cluster',
      when: ({ spec }) => !spec?.bootstrap?.initdb?.secret,
      makes: suffixed('Secret', '-app'),
    },
    {
      kind: 'postgresql.cnpg.io/Cluster',
      when: ({ spec }) => spec?.enableSuperuserAccess === true && !spec.superuserSecret,
      makes: suffixed('Secret', '-superuser'),
    },
    {
      kind: 'postgresql.cnpg.io/Cluster',
      needs: named('Secret', '$(spec.bootstrap.initdb.secret.name)', '$(spec.superuserSecret.name)'),
    },
    {
      kind: 'postgresql.cnpg.io/Cluster',
      when: ({ spec }) => !spec?.certificates,
      makes: suffixed('Secret', '-ca', '-server', '-replication'),
    },
    { kind: 'postgresql.cnpg.io/Pooler', makes: named('Service', NAME) },
    ...each('postgresql.cnpg.io', 'Pooler Database Backup ScheduledBackup', {
      needs: named('postgresql.cnpg.io/Cluster', '$(spec.cluster.name)'),
    }),
  ],
  charts: [chart('cloudnative-pg cnpg', 'postgresql.cnpg.io'), chart('plugin-barman-cloud', 'barmancloud.cnpg.io')],
};
