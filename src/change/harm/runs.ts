import { Finding, warningAt } from '../../manifest/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { hookOf } from '../../model/hooks';
import { HarmRule } from '../change';
import { firstOf } from '../wording';
import { PodChange, podChanges, whyNotRolled } from './restarts';

/** Why all pods are down at once during a rollout, if they are. */
function whyNoOverlap({ kind, body }: Resource): string | undefined {
  const { strategy, replicas = 1 } = body.spec ?? {};
  if (strategy?.type === 'Recreate') return 'its strategy is Recreate';
  if (kind === 'StatefulSet' && replicas === 1) return 'it is a StatefulSet of one pod';
  const unavailable = strategy?.rollingUpdate?.maxUnavailable;
  return unavailable === '100%' || unavailable >= replicas ? `its maxUnavailable is ${unavailable}` : undefined;
}

function restart({ workload: { resource }, fields, configs }: PodChange): Finding {
  // What changes in the containers says more than a version label does.
  const paths = fields.map(({ path }) => path.replace(/^spec\.(template\.(spec\.)?)?/, ''));
  const parts = paths.toSorted((a, b) => Number(a.startsWith('metadata')) - Number(b.startsWith('metadata')));
  const reason = firstOf(parts.length > 0 ? parts : configs.map(({ config }) => labelOf(config)), 2);
  const cause = `${labelOf(resource)} restarts, for a change to ${reason}`;
  const gap = whyNoOverlap(resource);
  if (!gap) return warningAt(resource, 'workload-restarts', cause, 'nothing, if a rolling restart is welcome');
  const outage = `${cause}. No pod is ready for a while, because ${gap}`;
  return warningAt(resource, 'restart-stops-traffic', outage, 'apply it when a short outage does no harm');
}

function stale({ workload: { resource }, fields, configs }: PodChange): Finding {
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

export const restarts: HarmRule = (changes) =>
  podChanges(changes).map((change) => (change.restarts ? restart(change) : stale(change)));

/** Argo CD runs every hook of an Application at each sync, whatever has changed. */
export const hooks: HarmRule = ({ after, added, isSynced }) => {
  const tasks = [after.ofKind('batch', 'Job'), after.ofKind('', 'Pod'), after.ofKind('argoproj.io', 'Workflow')].flat();
  const isNew = new Set(added);
  return tasks.flatMap((task): Finding[] => {
    const hook = hookOf(task.body);
    if (!hook || hook.phases.length === 0 || !isSynced(task)) return [];
    const runs = `${labelOf(task)} runs ${isNew.has(task) ? '' : 'again '}as a ${hook.types.join(',')} hook`;
    const installOnly = hook.writtenFor === 'helm' && !hook.types.some((type) => type.endsWith('-upgrade'));
    const where = installOnly && !isNew.has(task) ? ' under Argo CD, which cannot tell an upgrade from an install' : '';
    return [warningAt(task, 'hook-runs', runs + where, 'nothing, if it is safe to run on the data that is there')];
  });
};
