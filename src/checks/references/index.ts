import { GATEWAY_API } from '../../model/ecosystems/gateways';
import { Check } from '../check';
import { danglingAddresses, misspeltMentions } from './addresses';
import { danglingReferences } from './dangling';
import type * as Gateways from './gateways';
import { missingKeys } from './keys';
import { unknownPorts } from './ports';
import { unfetchedKeys } from './secret-templates';
import { emptySelections } from './selectors';
import { unmountedClaims } from './volumes';

const gatewayAttachment: Check = (install) => {
  if (!install.objects.kinds.some(([{ group }]) => group === GATEWAY_API)) return [];
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return (require('./gateways') as typeof Gateways).gatewayAttachment(install);
};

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
