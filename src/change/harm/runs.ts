import { START_FIRST, whyNeedlessOutage } from '../../checks/pods/rollouts';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { runsAgain } from '../../deployers/tasks';
import { Finding, infoAt, warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { soleEventOf } from '../../model/helm-hooks';
import { whyNoOverlap, whyNotRolled } from '../../model/rollouts';
import { ChangeSet, HarmRule, isRunAsHook } from '../change';
import { firstOf } from '../wording';
import { PodChange, podChanges } from './restarts';
import { stalledRollout } from './rollouts';

/** Such as `containers[web].env` or `volumes[data]`. */
const PART_OF_POD = /^spec\.(?:template\.(?:spec\.)?)?(metadata\.\w+|\w*[cC]ontainers\[.*?]\.\w+|\w+(?:\[.*?])?)/;

function restartFinding({ after }: ChangeSet, { workload, fields, configs }: PodChange, gap?: string): Finding {
  const { resource } = workload;
  const paths = fields.map(({ path }) => PART_OF_POD.exec(path)?.[1] ?? path);
  // What changes in the containers says more than a version label does.
  const parts = paths.toSorted((a, b) => Number(a.startsWith('metadata')) - Number(b.startsWith('metadata')));
  const reason = firstOf(parts.length > 0 ? parts : configs.map(({ config }) => labelOf(config)), 2);
  const cause = `${labelOf(resource)} restarts, for a change to ${reason}`;
  if (!gap) return infoAt(resource, 'workload-restarts', cause, 'nothing, if a rolling restart is welcome');
  const outage = `${cause}. No pod is ready for a while, because ${gap}`;
  const fix = whyNeedlessOutage(after, workload) ? START_FIRST : 'apply it when a short outage does no harm';
  return warningAt(resource, 'restart-stops-traffic', outage, fix);
}

function staleConfigWarning({ workload: { resource }, fields, configs }: PodChange): Finding {
  const pods = `the pods of ${labelOf(resource)}`;
  if (fields.length > 0) {
    const cause = `${pods} keep the old template, because ${whyNotRolled(resource)}`;
    return warningAt(resource, 'stale-config', cause, 'replace them when they should take it up');
  }
  const fixed = configs.filter(({ refreshed }) => !refreshed);
  const names = firstOf((fixed.length > 0 ? fixed : configs).map(({ config }) => labelOf(config)));
  const how = fixed.length > 0 ? ', which they take as variables or by subPath' : ' unless they read their files again';
  const fix = 'run kubectl rollout restart, or put a checksum of it on the pod template';
  return warningAt(resource, 'stale-config', `${pods} do not restart, so they keep the old ${names}${how}`, fix);
}

/**
 * @param rejected the keys of the updates that are refused, and so restart nothing
 * @param onlyOutages leaves out all but the restarts that leave no pod ready, or never end
 */
export function restarts(changes: ChangeSet, rejected: ReadonlySet<string>, onlyOutages = false): Finding[] {
  return podChanges(changes).flatMap((change) => {
    if (!change.restarts) return onlyOutages ? [] : staleConfigWarning(change);
    const { resource } = change.workload;
    if (rejected.has(resource.key)) return [];
    const [gap, stall] = [whyNoOverlap(changes.after, resource), stalledRollout(changes, change.workload)];
    return [...(stall ? [stall] : []), ...(onlyOutages && !gap ? [] : [restartFinding(changes, change, gap)])];
  });
}

/** Argo CD runs every hook of an Application at each sync, whatever has changed. */
export const hooks: HarmRule = (changes) => {
  const { after, added, isSynced } = changes;
  const tasks = [after.ofKind('batch', 'Job'), after.ofKind('', 'Pod'), after.ofKind('argoproj.io', 'Workflow')].flat();
  const isNew = new Set(added);
  return tasks.flatMap((task): Finding[] => {
    const hook = isRunAsHook(changes, task) && hookOf(task.body);
    if (!hook || hook.phases.length === 0 || !isSynced(task)) return [];
    const tools = changes.fates.toolsFor(task);
    if (!isNew.has(task) && !tools.some((deployer) => runsAgain(deployer, task.body))) return [];
    const runs = `${labelOf(task)} runs ${isNew.has(task) ? '' : 'again '}as a ${hook.types.join(',')} hook`;
    const installOnly = soleEventOf(after, task) === 'install';
    const where = installOnly && !isNew.has(task) ? ' under Argo CD, which cannot tell an upgrade from an install' : '';
    return [infoAt(task, 'hook-runs', runs + where, 'nothing, if it is safe to run on the data that is there')];
  });
};
