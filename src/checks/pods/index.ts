import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { needsNodeOrClaim, Workload, workloads } from '../../model/workloads';
import { Check } from '../check';
import type * as All from './all';

const LIMITING = ['Namespace', 'ResourceQuota', 'LimitRange', 'NetworkPolicy', 'PodDisruptionBudget'];

function mayStall(workload: Workload): unknown {
  return workload.resource.body.spec?.strategy?.rollingUpdate ?? needsNodeOrClaim(workload);
}

/** Whether the input has anything that could stand in a pod's way. If not, the checks are not even loaded. */
function hasObstacles(objects: ObjectIndex): boolean {
  return (
    objects.kinds.some(([{ kind }]) => LIMITING.includes(kind)) ||
    objects.units.some(({ sync }) => sync?.namespaceLabels) ||
    allReferences(objects, 'scale-target').length > 0 ||
    objects.view(workloads).some(mayStall)
  );
}

/** Whether pods are let in, can be replaced and can be reached. */
export const podsCanRun: Check = (install) =>
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  hasObstacles(install.objects) ? (require('./all') as typeof All).checkPods(install) : [];
