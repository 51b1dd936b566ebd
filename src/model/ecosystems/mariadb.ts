// From mariadb-operator/mariadb-operator: api/v1alpha1.
import { chart, each, Ecosystem, KnownKind, named, referenced, suffixed } from './ecosystem';

export const mariadb: Ecosystem = {
  kinds: [
    { kind: 'k8s.mariadb.com/MariaDB', makes: suffixed('Service', '', '-internal', '-primary', '-secondary') },
    ...['rootPasswordSecretKeyRef', 'passwordSecretKeyRef'].map((field): KnownKind => ({
      kind: 'k8s.mariadb.com/MariaDB',
      when: ({ spec }) => spec?.[field]?.generate === true,
      makes: named('Secret', `$(spec.${field}.name)`),
    })),
    { kind: 'k8s.mariadb.com/Connection', makes: named('Secret', '$(spec.secretName|metadata.name)') },
    ...each('k8s.mariadb.com', 'Database User Grant Connection SqlJob Backup', {
      needs: [referenced('k8s.mariadb.com/MariaDB', 'spec.mariaDbRef')],
    }),
  ],
  charts: [chart('mariadb-operator mariadb-operator-crds', 'k8s.mariadb.com')],
};
