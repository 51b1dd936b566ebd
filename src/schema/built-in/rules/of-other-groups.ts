// The rules of the API groups that many apps do without.
import { ACCESS_RULES } from './access';
import { DEVICE_RULES } from './devices';
import { EXTENSION_RULES } from './extensions';
import { SCALING_RULES } from './scaling';
import { WEBHOOK_RULES } from './webhooks';

export const OTHER_TABLES = [SCALING_RULES, ACCESS_RULES, WEBHOOK_RULES, EXTENSION_RULES, DEVICE_RULES];
