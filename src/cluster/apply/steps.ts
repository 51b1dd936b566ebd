import { StoredChart } from '../../bundle/charts';
import { APPLY } from '../../deployers/apply';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { Position } from '../../deployers/deployer';
import { isWaveAwaited, Task, tasksOfSync } from '../../deployers/tasks';
import { PROVIDES } from '../../manifest/annotations';
import { groupBy } from '../../manifest/json';
import { annotationOf, isKind, Resource } from '../../manifest/resource';
import { hasAutomatedSync } from '../../model/ecosystems/argo-cd';

/** The objects of one wave of one phase of one chart, in the order in which they are sent. */
export interface Step extends Position {
  /** Such as `platform wave 2`. */
  readonly title: string;
  readonly resources: readonly Resource[];
  /** Nothing that follows needs its slow objects, so an install need not wait for them. */
  readonly mayLag: boolean;
}

export function stepTitle(chart: string | undefined, { phase, wave }: Position): string {
  return [chart, phase === 'Sync' ? '' : phase, `wave ${wave}`].filter(Boolean).join(' ');
}

export function tasksOf(steps: readonly Step[]): Task[] {
  return steps.flatMap(({ resources, phase, wave }) => resources.map((resource) => ({ resource, phase, wave })));
}

export function stepsOf(chart: StoredChart, located: readonly Resource[]): Step[] {
  // A bundle is in that order already, but for the objects that the planner put after what they need.
  const byRank = (a: Resource, b: Resource): number => APPLY.rankOf(a.kind) - APPLY.rankOf(b.kind);
  const tasks = tasksOfSync(APPLY, chart.bundleName === undefined ? located.toSorted(byRank) : located);
  const groups = groupBy(tasks, (task) => stepTitle(chart.name, task));

  return [...groups].map(([title, members], position) => {
    const [{ phase, wave }] = members;
    const resources = members.map(({ resource }) => resource);
    const [isFinal, hasHook] = [position === groups.size - 1, resources.some(({ body }) => hookOf(body))];
    // Files of other origin say nothing of what is waited for, so Argo CD's rule holds.
    const mayLag = chart.name === '' ? !isWaveAwaited({ isFinal, hasHook }) : phase === tasks.at(-1)!.phase;
    return { title, phase, wave, resources, mayLag };
  });
}

/** A bundle records what is waited for. Hand-written waves have only their numbers to say so. */
function isAwaited(application: Resource): boolean {
  if (annotationOf(application.body, PROVIDES)) return true;
  return application.order ? application.order.awaited === true : hasAutomatedSync(application.body);
}

/**
 * Whether an object of this step must be healthy before the install goes on.
 * An Application counts only if something needs it, so that one broken release does not hold up the platform.
 */
export function gateOf(step: Step, waitForAll: boolean): (resource: Resource) => boolean {
  return (resource) => {
    const isSlow = resource.order ? resource.order.slow && !hookOf(resource.body) : true;
    const mayLag = step.mayLag && isSlow;
    if (!isKind(resource, 'argoproj.io', 'Application')) return waitForAll || !mayLag;
    return (waitForAll && hasAutomatedSync(resource.body)) || (!mayLag && isAwaited(resource));
  };
}
