import { Check } from '../check';
import { misspeltIssuer } from './misspelt-issuer';
import { sharedSecret } from './shared-secret';

export const CERTIFICATE_CHECKS: readonly Check[] = [sharedSecret, misspeltIssuer];
