// Where the runs of hooks lie for the order that the user has written down, which pins and phases are.
import { hookOf } from '../../../deployers/argo-cd/hooks';
import { hasWave } from '../../../deployers/argo-cd/waves';
import { comparePositions, Position } from '../../../deployers/deployer';
import { labelOf, Resource } from '../../../manifest/resource';
import { stageOf } from '../../../model/helm-hooks';
import { HookRun } from '../../inventory/hook-runs';
import { isWorkload } from '../../inventory/release-state';
import { Release } from '../../inventory/releases';
import { mayChange } from '../../preview/dry-run';
import { PlacedChart, Target } from '../../target';
import { untangle } from '../../../plan/untangle';
import { isTask, Point, Task, Wait, Work } from '../tasks';
import { HookNeeds } from './needs';
import { isRestoredHook } from './set-aside';

/** In files with no wave and no hook of Argo CD's, the phases and waves of Helm's hooks are nobody's choice. */
function isAsHelmRendered({ stored, resources }: PlacedChart): boolean {
  const isOrdered = ({ body }: Resource): boolean => hasWave(body) || hookOf(body)?.writtenFor === 'argo-cd';
  return stored.name === '' && !resources.some(isOrdered);
}

/** @param tasksOf one for each place that an object has in the chart's waves */
export function placesOf(
  { objects }: Target,
  chart: PlacedChart,
  { due, members }: Release,
  tasksOf: (resource: Resource) => readonly Task[],
  needs: HookNeeds,
): (run: HookRun) => Position {
  if (isAsHelmRendered(chart)) return () => ({ phase: 'Sync', wave: 0 });
  const first = [...due.keys()].filter(({ stage }) => stage.startsWith('pre-'));
  const plannedAt = ({ resource }: HookRun): Position => tasksOf(resource)[0].step;
  const isMovable = ({ order }: Resource): boolean => order !== undefined && !order.pinned;
  // The waves have no place for it before its release: they are for a first install, or another object has its name.
  const isMisplaced = ({ resource }: HookRun): boolean =>
    isMovable(resource) && (isRestoredHook(resource) || Boolean(stageOf(objects, resource)?.startsWith('post-')));

  const placeBefore = (run: HookRun): Position => {
    if (!isMisplaced(run)) return plannedAt(run);
    const at = first.indexOf(run);
    const previous = first.slice(0, at).findLast((each) => !isMisplaced(each));
    if (previous) return plannedAt(previous);
    const later = first.slice(at);
    const needed = needs.of(
      later.map(({ resource }) => resource),
      () => true,
    );
    const held = members.filter(({ key, body }) => isWorkload(body) && !needed.has(key)).flatMap(tasksOf);
    return [...later.map(plannedAt), ...held.map(({ step }) => step)].sort(comparePositions)[0];
  };
  const placeAfter = ({ resource }: HookRun): Position => {
    const own = tasksOf(resource).at(-1)!.step;
    // The waves have it before its release if upgrades run it there.
    const last = chart.steps.findLast(({ phase }) => phase === 'Sync');
    return isMovable(resource) && last && last.wave > own.wave && own.phase === 'Sync' ? last : own;
  };
  return (run) => (first.includes(run) ? placeBefore(run) : placeAfter(run));
}

/** Names each running workload that will change ahead of its hooks, since the written order has it so. */
export function warnOfOverruledHooks({ progress }: Target, work: Work, ofHooks: readonly Wait[]): void {
  const guards = ofHooks.flatMap((wait) => {
    const { after } = wait;
    const isAtStake = isTask(after) && !after.hookRun && isWorkload(after.resource.body) && after.dryRun.live;
    return isAtStake && mayChange(after.dryRun) ? { wait, workload: after.resource } : [];
  });
  if (guards.length === 0) return;
  const kept = new Set(untangle<Point, Wait>([...work.tasks, ...work.chores], work.waits).kept);
  for (const { workload } of guards.filter(({ wait }) => !kept.has(wait)))
    progress.warn(
      `${labelOf(workload)} does not wait for its release's first hooks, and changes even if they fail: ` +
        'a pin, a hand-written wave or a declared dependency puts it first',
    );
}
