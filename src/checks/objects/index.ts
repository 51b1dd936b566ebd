import { Check } from '../check';
import { duplicateObject } from './duplicate-object';
import { excludedKind } from './excluded-kind';
import { invalidClaim } from './invalid-claim';
import { invalidIngress } from './invalid-ingress';
import { invalidLabels } from './invalid-labels';
import { invalidName } from './invalid-name';
import { invalidPod } from './invalid-pod';
import { invalidService } from './invalid-service';
import { longHookName } from './long-hook-name';
import { oversized } from './oversized';
import { repeatedEntry } from './repeated-entry';
import { unknownApi } from './unknown-api';

export const OBJECT_CHECKS: readonly Check[] = [
  duplicateObject,
  oversized,
  unknownApi,
  invalidName,
  longHookName,
  invalidLabels,
  invalidIngress,
  invalidService,
  invalidPod,
  invalidClaim,
  repeatedEntry,
  excludedKind,
];
