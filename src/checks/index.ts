import { Finding } from '../findings/finding';
import { ObjectIndex } from '../model/object-index';
import { Edge } from '../plan/edge';
import { malformedWave } from './annotations/malformed-wave';
import { misspeltAnnotation } from './annotations/misspelt-annotation';
import { misspeltHook } from './annotations/misspelt-hook';
import { syncOptions } from './annotations/sync-options';
import { waiverOfNothing } from './annotations/unknown-waiver';
import { invalidWait } from './annotations/wait-for';
import { severalDefaultTls } from './certificates/several-default-tls';
import { sharedSecret } from './certificates/shared-secret';
import { unworkableSolver } from './certificates/unworkable-solver';
import { Check, OrderCheck } from './check';
import { customFields, customRules } from './custom';
import { ignoredBackendProtocol } from './traefik/backend-protocol';
import { missingParameter, sidecarNotInjected } from './ecosystems/admission';
import { crdNotYetInstalled, missingSkipDryRun } from './ecosystems/run-time-kinds';
import { supplierComesLater } from './ecosystems/supplies';
import type * as FluxChecks from './flux';
import { crdSchema } from './objects/crd-schema';
import { duplicateObject } from './objects/duplicate-object';
import { excludedKind } from './objects/excluded-kind';
import { fields } from './objects/fields';
import { invalidName } from './objects/invalid-name';
import { longHookName } from './objects/long-hook-name';
import { oversized } from './objects/oversized';
import { unknownApi } from './objects/unknown-api';
import { unsafeSecret } from './objects/unsafe-secret';
import { childApplications } from './order/child-applications';
import {
  firstInstallOnly,
  hookedServers,
  installOnlyHooks,
  neededUpgradeHooks,
  upgradeOnlyHooks,
} from './order/hook-events';
import { hookDeletesData, onlyHooks } from './order/hooks';
import { needsLaterObject } from './order/needs-later-object';
import { slowObjects } from './order/slow-objects';
import { timelinesOf } from './order/timeline';
import { vanishingJob } from './order/vanishing-job';
import { webhookNotReady } from './order/webhook-not-ready';
import { allowingForPlaceholders } from './placeholders';
import { REFERENCE_CHECKS } from './references';
import { podsCanRun } from './pods';
import { albFaults } from './routes/alb';
import { duplicateRoute } from './routes/duplicate-route';
import { clientCertificateDropped, strippedPastGuard } from './routes/guard-undone';
import { hiddenClients } from './routes/hidden-clients';
import { ignoredAccessControl, ignoredRewrites } from './routes/ignored-access-control';
import { missingServicePort } from './routes/missing-service-port';
import { misspeltClass } from './routes/misspelt-class';
import { openNeighbour } from './routes/open-neighbour';
import { routeOrder } from './routes/route-order';
import { severalDefaultClasses } from './routes/several-default-classes';
import { oldTraefikGroup, traefikReferences } from './routes/traefik-references';
import { unservedClass } from './routes/unserved-class';

/**
 * What would hang or be rejected if Argo CD followed the waves. These are more lenient than the planner, which also
 * orders for tidiness.
 */
function inEachSync(...checks: OrderCheck[]): Check {
  return ({ timelines, unordered }) =>
    unordered ? [] : timelines.flatMap((timeline) => checks.flatMap((check) => check(timeline)));
}

/** What FluxSync writes is ordered by the planner, so this is for repositories alone. */
const underFlux: Check = (install) =>
  install.objects.platform.units.some(({ flux, source }) => flux && source !== undefined)
    ? // eslint-disable-next-line @typescript-eslint/no-require-imports
      (require('./flux') as typeof FluxChecks).checkFlux(install)
    : [];

/** What the API server would refuse of one object. */
const OF_FIELDS: readonly Check[] = [unknownApi, invalidName, fields, crdSchema, customFields];

/** What the API server would store, and what would then not work. */
const OF_MEANING: readonly Check[] = [
  customRules,
  ignoredBackendProtocol,
  ...REFERENCE_CHECKS,
  misspeltClass,
  missingServicePort,
  traefikReferences,
  oldTraefikGroup,
  sharedSecret,
  unworkableSolver,
  podsCanRun,
  underFlux,
];

const CHECKS: readonly Check[] = [
  malformedWave,
  misspeltAnnotation,
  misspeltHook,
  syncOptions,
  waiverOfNothing,
  invalidWait,
  duplicateObject,
  oversized,
  ...OF_FIELDS,
  longHookName,
  excludedKind,
  unsafeSecret,
  inEachSync(needsLaterObject, webhookNotReady, slowObjects, childApplications),
  vanishingJob,
  hookDeletesData,
  onlyHooks,
  installOnlyHooks,
  hookedServers,
  upgradeOnlyHooks,
  firstInstallOnly,
  neededUpgradeHooks,
  missingSkipDryRun,
  inEachSync(crdNotYetInstalled, sidecarNotInjected, missingParameter, supplierComesLater),
  ignoredAccessControl,
  ignoredRewrites,
  routeOrder,
  strippedPastGuard,
  clientCertificateDropped,
  openNeighbour,
  hiddenClients,
  duplicateRoute,
  unservedClass,
  severalDefaultClasses,
  albFaults,
  severalDefaultTls,
  ...OF_MEANING,
];

function withPlaceholdersAllowed(objects: ObjectIndex, findings: readonly Finding[]): Finding[] {
  return findings.flatMap((each) =>
    allowingForPlaceholders(each, each.resource && objects.platform.unitOf(each.resource)),
  );
}

/** Whether the fields are judged too. A server that is asked judges them itself. */
export type Faults = 'all' | 'beyond-fields';

/** What is wrong with the objects whatever their waves. */
export function faultsOf(objects: ObjectIndex, which: Faults): Finding[] {
  const checks = which === 'all' ? [...OF_FIELDS, ...OF_MEANING] : OF_MEANING;
  return withPlaceholdersAllowed(
    objects,
    checks.flatMap((check) => check({ objects, timelines: [], unordered: true })),
  );
}

/**
 * Everything that the checks find, before waivers.
 * @param edges what the ordering rules found between the objects, whose waves are written on them
 * @param unordered the planner found no order, so the waves mean nothing
 */
export function runChecks(objects: ObjectIndex, edges: readonly Edge[], unordered = false): Finding[] {
  const install = { objects, timelines: timelinesOf(objects, edges), unordered };
  return withPlaceholdersAllowed(
    objects,
    CHECKS.flatMap((check) => check(install)),
  );
}
