import { Check } from '../check';
import { brokenOrder } from './broken-order';
import { hookDeletesData, onlyHooks, wronglyRepeatedHooks } from './hooks';
import { vanishingJob } from './vanishing-job';

export const ORDER_CHECKS: readonly Check[] = [
  brokenOrder,
  vanishingJob,
  hookDeletesData,
  onlyHooks,
  wronglyRepeatedHooks,
];
