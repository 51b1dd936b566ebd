// Kubernetes has these rules as code, in pkg/apis/*/validation. test/cluster/fields holds them to real API servers.
import { ACCESS_RULES } from './access';
import { CLUSTER_RULES } from './cluster';
import { CONFIGURATION_RULES } from './configuration';
import { CONTAINER_RULES } from './containers';
import { DEVICE_RULES } from './devices';
import { EXTENSION_RULES } from './extensions';
import { METADATA_RULES } from './metadata';
import { NETWORK_RULES } from './network';
import { POD_RULES } from './pods';
import { TypeRules } from './rule';
import { SCALING_RULES } from './scaling';
import { SERVICE_RULES } from './services';
import { STORAGE_RULES } from './storage';
import { VOLUME_RULES } from './volumes';
import { WEBHOOK_RULES } from './webhooks';
import { WORKLOAD_RULES } from './workloads';

export const RULE_TABLES = [
  METADATA_RULES,
  CONTAINER_RULES,
  POD_RULES,
  VOLUME_RULES,
  WORKLOAD_RULES,
  SCALING_RULES,
  SERVICE_RULES,
  NETWORK_RULES,
  CONFIGURATION_RULES,
  STORAGE_RULES,
  ACCESS_RULES,
  WEBHOOK_RULES,
  EXTENSION_RULES,
  CLUSTER_RULES,
  DEVICE_RULES,
];

/** @param type its name in the table, such as `apps.Deployment` */
export function rulesOf(type: string): TypeRules | undefined {
  return RULE_TABLES.find((table) => type in table)?.[type]();
}
