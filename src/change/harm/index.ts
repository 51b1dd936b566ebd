import { Resource } from '../../manifest/resource';
import { Finding, isError } from '../../findings/finding';
import { ChangeSet, HarmRule, unlessKept } from '../change';
import { rejections } from '../rejections';
import { abandonedData, dataHandedOver, dataInHooks, removedData } from './data';
import { changedDataFormats } from './data-formats';
import { loosenedNetworkPolicies } from './network-policies';
import { weakenedPolicies } from './policies';
import { publicGateways } from './public-gateways';
import { widenedRights } from './rbac';
import { resetReplicas } from './rollouts';
import { routes } from './routes';
import { hooks, restarts } from './runs';
import { sealedForOthers } from './sealed-secrets';
import { balancers, emptyServices, exposedServices } from './services';
import { stillUsed } from './still-used';
import { harmToWhatStays } from './uninstall';

const RULES: readonly HarmRule[] = [
  abandonedData,
  dataHandedOver,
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

export interface HarmOptions extends Pick<ChangeSet, 'alsoDelete' | 'removal' | 'isSettled'> {
  /** The keys of the updates that a server's dry run refused. Without it, rejections are predicted. */
  readonly rejected?: ReadonlySet<string>;
  /** Leaves out what any update brings: rolling restarts, stale configuration and hooks. */
  readonly expectsRuns?: boolean;
}

export function findHarm(changes: ChangeSet, options: HarmOptions): Finding[] {
  if (options.removal === 'Delete') return harmToWhatStays(changes);
  const predicted = options.rejected ? [] : rejections(changes);
  const rejected = options.rejected ?? new Set(predicted.filter(isError).map(({ resource }) => resource!.key));
  const runs = [...restarts(changes, rejected, options.expectsRuns), ...(options.expectsRuns ? [] : hooks(changes))];
  const removed = new Set<Resource | undefined>(changes.removed);
  const harm = RULES.flatMap((rule) => rule(changes)).map((finding) =>
    removed.has(finding.resource) ? unlessKept(changes, finding.resource!, finding) : finding,
  );
  return [...predicted, ...removedData(changes), ...harm, ...runs];
}
