import { Check } from '../check';
import { albFaults } from './alb';
import { duplicateRoute } from './duplicate-route';
import { clientCertificateDropped, openOnFurtherEntryPoint, strippedPastGuard } from './guard-undone';
import { ignoredAnnotations } from './ignored-access-control';
import { missingServicePort } from './missing-service-port';
import { misspeltClass } from './misspelt-class';
import { routeOrder } from './route-order';
import { severalDefaultClasses } from './several-default-classes';
import { oldTraefikGroup, traefikReferences } from './traefik-references';
import { unservedClass } from './unserved-class';

export const ROUTE_CHECKS: readonly Check[] = [
  ignoredAnnotations,
  routeOrder,
  strippedPastGuard,
  clientCertificateDropped,
  openOnFurtherEntryPoint,
  duplicateRoute,
  misspeltClass,
  unservedClass,
  missingServicePort,
  severalDefaultClasses,
  traefikReferences,
  oldTraefikGroup,
  albFaults,
];
