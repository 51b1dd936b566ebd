import { Check } from '../check';
import { alwaysOutOfSync } from './always-out-of-sync';
import { forbiddenApplications } from './forbidden-applications';
import { invalidApplications } from './invalid-applications';

export const ARGO_CD_CHECKS: readonly Check[] = [invalidApplications, forbiddenApplications, alwaysOutOfSync];
