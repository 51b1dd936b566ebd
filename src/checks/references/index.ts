import { Check } from '../check';
import { danglingAddresses } from './addresses';
import { danglingReferences } from './dangling';
import { gatewayAttachment } from './gateways';
import { missingKeys } from './keys';
import { unknownPorts } from './ports';
import { emptySelections } from './selectors';

export const REFERENCE_CHECKS: readonly Check[] = [
  danglingReferences,
  missingKeys,
  emptySelections,
  unknownPorts,
  danglingAddresses,
  gatewayAttachment,
];
