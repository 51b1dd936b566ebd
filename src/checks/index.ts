import { Finding } from '../manifest/finding';
import { brokenOrder } from './order/broken-order';
import { Check, Install } from './check';
import { crdSchema } from './schema/crd-schema';
import { duplicateObject } from './objects/duplicate-object';
import { duplicateRoute } from './routes/duplicate-route';
import { ignoredAccessControl } from './routes/ignored-access-control';
import { invalidClaim } from './objects/invalid-claim';
import { invalidIngress } from './objects/invalid-ingress';
import { invalidLabels } from './objects/invalid-labels';
import { invalidName } from './objects/invalid-name';
import { invalidPod } from './objects/invalid-pod';
import { invalidService } from './objects/invalid-service';
import { malformedWave } from './annotations/malformed-wave';
import { missingServicePort } from './routes/missing-service-port';
import { misspeltAnnotation } from './annotations/misspelt-annotation';
import { misspeltClass } from './routes/misspelt-class';
import { misspeltHook } from './annotations/misspelt-hook';
import { misspeltIssuer } from './certificates/misspelt-issuer';
import { oversized } from './objects/oversized';
import { severalDefaultClasses } from './routes/several-default-classes';
import { sharedSecret } from './certificates/shared-secret';
import { syncOptions } from './annotations/sync-options';
import { unknownApi } from './objects/unknown-api';
import { vanishingJob } from './order/vanishing-job';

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
