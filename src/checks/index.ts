import { Finding } from '../manifest/finding';
import { brokenOrder } from './broken-order';
import { Check, Install } from './check';
import { crdSchema } from './crd-schema';
import { duplicateObject } from './duplicate-object';
import { duplicateRoute } from './duplicate-route';
import { ignoredAccessControl } from './ignored-access-control';
import { invalidClaim } from './invalid-claim';
import { invalidIngress } from './invalid-ingress';
import { invalidLabels } from './invalid-labels';
import { invalidName } from './invalid-name';
import { invalidPod } from './invalid-pod';
import { invalidService } from './invalid-service';
import { malformedWave } from './malformed-wave';
import { missingServicePort } from './missing-service-port';
import { misspeltAnnotation } from './misspelt-annotation';
import { misspeltClass } from './misspelt-class';
import { misspeltHook } from './misspelt-hook';
import { misspeltIssuer } from './misspelt-issuer';
import { oversized } from './oversized';
import { severalDefaultClasses } from './several-default-classes';
import { sharedSecret } from './shared-secret';
import { syncOptions } from './sync-options';
import { unknownApi } from './unknown-api';
import { vanishingJob } from './vanishing-job';

const CHECKS: readonly Check[] = [
  duplicateObject,
  oversized,
  malformedWave,
  misspeltAnnotation,
  misspeltHook,
  syncOptions,
  unknownApi,
  invalidName,
  invalidLabels,
  invalidIngress,
  invalidService,
  invalidPod,
  invalidClaim,
  crdSchema,
  brokenOrder,
  vanishingJob,
  ignoredAccessControl,
  duplicateRoute,
  sharedSecret,
  misspeltClass,
  misspeltIssuer,
  missingServicePort,
  severalDefaultClasses,
];

/** Everything that the checks find, before waivers. */
export function runChecks(install: Install): Finding[] {
  return CHECKS.flatMap((check) => check(install));
}
