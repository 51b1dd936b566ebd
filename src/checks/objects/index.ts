import { Check } from '../check';
import { duplicateObject } from './duplicate-object';
import { invalidClaim } from './invalid-claim';
import { invalidIngress } from './invalid-ingress';
import { invalidLabels } from './invalid-labels';
import { invalidName } from './invalid-name';
import { invalidPod } from './invalid-pod';
import { invalidService } from './invalid-service';
import { oversized } from './oversized';
import { unknownApi } from './unknown-api';

export const OBJECT_CHECKS: readonly Check[] = [
  duplicateObject,
  oversized,
  unknownApi,
  invalidName,
  invalidLabels,
  invalidIngress,
  invalidService,
  invalidPod,
  invalidClaim,
];
