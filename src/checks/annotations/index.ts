import { Check } from '../check';
import { malformedWave } from './malformed-wave';
import { misspeltAnnotation } from './misspelt-annotation';
import { misspeltHook } from './misspelt-hook';
import { syncOptions } from './sync-options';
import { waiverOfNothing } from './unknown-waiver';

export const ANNOTATION_CHECKS: readonly Check[] = [
  malformedWave,
  misspeltAnnotation,
  misspeltHook,
  syncOptions,
  waiverOfNothing,
];
