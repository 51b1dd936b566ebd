import { hasHealthCheck } from '../../deployers/argo-cd/health';
import { slowBecause } from '../../model/ends';
import { Edge, MAY_HANG, Preference, present } from '../edge';
import { alongReferences } from './connect';

/**
 * A policy is not accepted while its target is missing, and a route is open until its policy is there. So the two share
 * a wave, and the policy is first in it. Of several routes, the earliest decides.
 */
export const policyWithTarget = alongReferences(['policy-target'], (target, { from: policy }, objects): Edge[] => {
  const hazard = hasHealthCheck(policy.group, policy.kind) ? MAY_HANG : undefined;
  // A shared Gateway must not wait for the policies of every application.
  const isGuarded = slowBecause(objects, target) && (target.kind !== 'Gateway' || target.unit === policy.unit);
  const options = { preference: Preference.WEAK, hazard, waveOnly: true, earliestOnly: Boolean(isGuarded) };
  const attached = present(target, policy, 'it is attached to that', options);
  const guards = present(policy, target, 'it must not serve without that policy', {
    preference: Preference.STRONG,
    binds: true,
  });
  return isGuarded ? [attached, guards] : [attached];
});
