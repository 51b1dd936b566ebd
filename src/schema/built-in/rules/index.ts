// Kubernetes has these rules as code, in pkg/apis/*/validation. test/cluster/fields holds them to real API servers.
import { CLUSTER_RULES } from './cluster';
import { CONFIGURATION_RULES } from './configuration';
import { CONTAINER_RULES } from './containers';
import { METADATA_RULES } from './metadata';
import { NETWORK_RULES } from './network';
import type * as Others from './of-other-groups';
import { POD_RULES } from './pods';
import { TypeRules } from './rule';
import { SERVICE_RULES } from './services';
import { STORAGE_RULES } from './storage';
import { VOLUME_RULES } from './volumes';
import { WORKLOAD_RULES } from './workloads';

export const RULE_TABLES = [
  METADATA_RULES,
  CONTAINER_RULES,
  POD_RULES,
  VOLUME_RULES,
  WORKLOAD_RULES,
  SERVICE_RULES,
  NETWORK_RULES,
  CONFIGURATION_RULES,
  STORAGE_RULES,
  CLUSTER_RULES,
];

const OF_OTHER_GROUP =
  /^(admissionregistration|apiextensions|apiregistration|autoscaling|certificates|policy|rbac|resource)\./;

/** @param type its name in the table, such as `apps.Deployment` */
export function rulesOf(type: string): TypeRules | undefined {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  const others = OF_OTHER_GROUP.test(type) ? (require('./of-other-groups') as typeof Others).OTHER_TABLES : [];
  return [...RULE_TABLES, ...others].find((table) => type in table)?.[type]();
}
