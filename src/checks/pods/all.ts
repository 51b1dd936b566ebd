import { Finding } from '../../findings/finding';
import { ObjectIndex } from '../../model/object-index';
import { Check } from '../check';
import { replicasFightAutoscaler } from './autoscalers';
import { blockingBudgets } from './budgets';
import { policiesCloseDns, policiesCutDns } from './dns';
import { takenHostPorts } from './host-ports';
import { claimsOutOfRange, podsOutOfRange } from './limit-ranges';
import { podSecurity, podSecurityLabels } from './pod-security';
import { policiesCutServers } from './ports';
import { fullQuotas, podsBeyondQuota } from './quotas';
import { crowdedReplicas, needlessOutages, stalledRollouts } from './rollouts';

/** The workloads whose pods the API server does not let in. */
export function refusals(objects: ObjectIndex): Finding[] {
  return [...podSecurity(objects), ...podsOutOfRange(objects), ...objects.view(podsBeyondQuota)];
}

const CHECKS = [
  podSecurityLabels,
  refusals,
  claimsOutOfRange,
  fullQuotas,
  crowdedReplicas,
  takenHostPorts,
  stalledRollouts,
  needlessOutages,
  replicasFightAutoscaler,
  blockingBudgets,
  policiesCutDns,
  policiesCloseDns,
  policiesCutServers,
];

export const checkPods: Check = ({ objects }) =>
  CHECKS.flatMap((check) => objects.view(check)).filter(({ resource }) => !resource!.external);
