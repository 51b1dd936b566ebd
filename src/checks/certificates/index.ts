import { Check } from '../check';
import { misspeltIssuer } from './misspelt-issuer';
import { severalDefaultTls } from './several-default-tls';
import { sharedSecret } from './shared-secret';
import { unworkableSolver } from './unworkable-solver';

export const CERTIFICATE_CHECKS: readonly Check[] = [sharedSecret, misspeltIssuer, unworkableSolver, severalDefaultTls];
