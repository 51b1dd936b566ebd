import { Check } from '../check';
import { danglingAddresses, misspeltMentions } from './addresses';
import { danglingReferences } from './dangling';
import { gatewayAttachment } from './gateways';
import { missingKeys } from './keys';
import { unknownPorts } from './ports';
import { unfetchedKeys } from './secret-templates';
import { emptySelections } from './selectors';
import { unmountedClaims } from './volumes';

export const REFERENCE_CHECKS: readonly Check[] = [
  danglingReferences,
  missingKeys,
  unfetchedKeys,
  unmountedClaims,
  emptySelections,
  unknownPorts,
  danglingAddresses,
  misspeltMentions,
  gatewayAttachment,
];
