// From zalando/postgres-operator: pkg/util/config and pkg/cluster. The operator can be told to name Secrets otherwise.
import { chart, Ecosystem, NAME, named, suffixed } from './ecosystem';

const CREDENTIALS = `${NAME}.credentials.postgresql.acid.zalan.do`;

export const zalandoPostgres: Ecosystem = {
  kinds: [
    {
      kind: 'acid.zalan.do/postgresql',
      makes: [
        ...suffixed('Service', '', '-repl', '-pooler'),
        ...named('Secret', `$(spec.users).${CREDENTIALS}`, `postgres.${CREDENTIALS}`),
      ],
    },
    { kind: 'acid.zalan.do/OperatorConfiguration', readAtStartUp: true },
  ],
  charts: [chart('postgres-operator', 'acid.zalan.do')],
};
