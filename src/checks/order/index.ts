import { Check } from '../check';
import { brokenOrder } from './broken-order';
import { vanishingJob } from './vanishing-job';

export const ORDER_CHECKS: readonly Check[] = [brokenOrder, vanishingJob];
