import { StoredChart } from '../../bundle/charts';
import { APPLY } from '../../deployers/apply';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { comparePositions, Position } from '../../deployers/deployer';
import { PROVIDES } from '../../manifest/annotations';
import { groupBy } from '../../manifest/json';
import { annotationOf, isCrd, isKind, isNamespace, Resource } from '../../manifest/resource';

/** The objects of one wave of one phase of one chart, in the order of their files. */
export interface Step extends Position {
  /** Such as `platform wave 2`. */
  readonly title: string;
  readonly resources: readonly Resource[];
  /** Nothing that follows needs its slow objects, so an install need not wait for them. */
  readonly mayLag: boolean;
}

/** An object, at the moment at which it is applied. */
export interface Task extends Position {
  readonly resource: Resource;
}

export function stepTitle(chart: string | undefined, { phase, wave }: Position): string {
  return [chart, phase === 'Sync' ? '' : phase, `wave ${wave}`].filter(Boolean).join(' ');
}

export function tasksOf(steps: readonly Step[]): Task[] {
  return steps.flatMap(({ resources, phase, wave }) => resources.map((resource) => ({ resource, phase, wave })));
}

/** As in Argo CD, a Namespace or a CRD that comes after an object that needs it moves to just before that object. */
function hoistNamespacesAndCrds(tasks: readonly Task[]): Task[] {
  const foundations = new Map<string, Task>();
  for (const task of tasks.toReversed()) {
    const { name, body } = task.resource;
    if (isNamespace(task.resource)) foundations.set(name, task);
    if (isCrd(task.resource)) foundations.set(`${body.spec?.group}/${body.spec?.names?.kind}`, task);
  }
  const placed = new Map<Task, Task>();
  for (const task of tasks) {
    const { namespace, group, kind } = task.resource;
    for (const needed of [foundations.get(namespace), foundations.get(`${group}/${kind}`), task]) {
      if (needed && !placed.has(needed)) placed.set(needed, { ...task, resource: needed.resource });
    }
  }
  return [...placed.values()];
}

/** Argo CD's order: by phase, then by wave. Hooks that an install never runs are left out. */
export function stepsOf(chart: StoredChart, located: readonly Resource[]): Step[] {
  const tasks = located.flatMap((resource) =>
    APPLY.positionsOf(resource.body).map((position): Task => ({ resource, ...position })),
  );
  const groups = groupBy(hoistNamespacesAndCrds(tasks.sort(comparePositions)), (task) => stepTitle(chart.name, task));

  return [...groups].map(([title, members], position) => {
    const [{ phase, wave }] = members;
    const resources = members.map(({ resource }) => resource);
    // Files of other origin say nothing of it, so Argo CD's rule holds: all is waited for but a final wave
    // with no hook.
    const isFinal = position === groups.size - 1 && !resources.some(({ body }) => hookOf(body));
    const mayLag = chart.name === '' ? isFinal : phase === tasks.at(-1)!.phase;
    return { title, phase, wave, resources, mayLag };
  });
}

function syncsItself({ body }: Resource): boolean {
  const automated = body.spec?.syncPolicy?.automated;
  return Boolean(automated) && automated.enabled !== false;
}

/** A bundle records what is waited for. Hand-written waves have only their numbers to say so. */
function isAwaited(application: Resource): boolean {
  if (annotationOf(application.body, PROVIDES)) return true;
  return application.order ? application.order.awaited === true : syncsItself(application);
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
    return (waitForAll && syncsItself(resource)) || (!mayLag && isAwaited(resource));
  };
}
