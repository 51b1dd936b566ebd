import { Check } from '../check';
import { duplicateRoute } from './duplicate-route';
import { ignoredAccessControl } from './ignored-access-control';
import { missingServicePort } from './missing-service-port';
import { misspeltClass } from './misspelt-class';
import { severalDefaultClasses } from './several-default-classes';

export const ROUTE_CHECKS: readonly Check[] = [
  ignoredAccessControl,
  duplicateRoute,
  misspeltClass,
  missingServicePort,
  severalDefaultClasses,
];
