// From percona/percona-xtradb-cluster-operator: pkg/apis, and percona/percona-helm-charts.
import { chart, Ecosystem, NAME, suffixed } from './ecosystem';

export const percona: Ecosystem = {
  kinds: [
    { kind: 'pxc.percona.com/PerconaXtraDBCluster', makes: suffixed('Service', '-haproxy', '-proxysql') },
    {
      kind: 'pgv2.percona.com/PerconaPGCluster',
      makes: suffixed('Service', '-primary', '-replicas', '-ha', '-pgbouncer'),
    },
    {
      kind: 'pgv2.percona.com/PerconaPGCluster',
      when: ({ spec }) => !spec?.users,
      makes: suffixed('Secret', `-pguser-${NAME}`),
    },
  ],
  charts: [
    chart('pxc-operator', 'pxc.percona.com'),
    chart('psmdb-operator psmdb-operator-crds', 'psmdb.percona.com'),
    chart('pg-operator', 'pgv2.percona.com'),
    chart('ps-operator', 'ps.percona.com'),
  ],
};
