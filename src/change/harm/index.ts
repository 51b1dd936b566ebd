import { Finding, isError } from '../../findings/finding';
import { ChangeSet, HarmRule } from '../change';
import { Known } from '../fate';
import { rejections } from '../rejections';
import { abandonedData, dataInHooks } from './data';
import { changedDataFormats } from './data-formats';
import { lostNamespacesAndKinds, lostServers } from './foundations';
import { missedCredentials, missedProjects, strandedFinalizers } from './hangs';
import {
  allowingForFate,
  leftoversPruned,
  rightsLeftInForce,
  trafficLeftAllowed,
  workloadsLeftRunning,
} from './left-behind';
import { loosenedNetworkPolicies } from './network-policies';
import { weakenedPolicies } from './policies';
import { publicGateways } from './public-gateways';
import { widenedRights } from './rbac';
import { removedData, unreadData, uprootedData } from './removed-data';
import { resetReplicas } from './rollouts';
import { routes } from './routes';
import { hooks, restarts } from './runs';
import { sealedForOthers } from './sealed-secrets';
import { balancers, emptyServices, exposedServices } from './services';
import { stillUsed } from './still-used';
import { harmToWhatStays } from './uninstall';

/** These compare the two sides as they are written. */
const RULES: readonly HarmRule[] = [
  abandonedData,
  dataInHooks,
  changedDataFormats,
  resetReplicas,
  emptyServices,
  balancers,
  routes,
  publicGateways,
  stillUsed,
  sealedForOthers,
  exposedServices,
  loosenedNetworkPolicies,
  weakenedPolicies,
  widenedRights,
];

/** These go by the objects' fates themselves. */
const RULES_OF_FATES: readonly HarmRule[] = [
  removedData,
  uprootedData,
  unreadData,
  leftoversPruned,
  missedProjects,
  missedCredentials,
  strandedFinalizers,
  lostServers,
  lostNamespacesAndKinds,
  rightsLeftInForce,
  trafficLeftAllowed,
  workloadsLeftRunning,
];

export interface HarmOptions extends Known, Pick<ChangeSet, 'removal' | 'isSettled'> {
  /** Leaves out what any update brings: rolling restarts, stale configuration and hooks. */
  readonly expectsRuns?: boolean;
}

export function findHarm(changes: ChangeSet, options: HarmOptions): Finding[] {
  if (options.removal === 'Delete') return harmToWhatStays(changes);
  const predicted = options.rejected ? [] : rejections(changes);
  const rejected = options.rejected ?? new Set(predicted.filter(isError).map(({ resource }) => resource!.key));
  const runs = [...restarts(changes, rejected, options.expectsRuns), ...(options.expectsRuns ? [] : hooks(changes))];
  const harm = RULES.flatMap((rule) => rule(changes)).flatMap(allowingForFate(changes));
  return [...predicted, ...RULES_OF_FATES.flatMap((rule) => rule(changes)), ...harm, ...runs];
}
