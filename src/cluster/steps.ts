import { StoredChart } from '../bundle/charts';
import { writtenWave } from '../manifest/annotations';
import { hookOf, Phase, PHASES } from '../model/hooks';
import { appendTo } from '../manifest/json';
import { ObjectIndex } from '../manifest/object-index';
import { isKind, Resource } from '../manifest/resource';
import { Connection } from './connection';

/** The objects of one wave of one phase of one chart, in the order of their files. */
export interface Step {
  readonly chart: StoredChart;
  /** Such as `platform wave 2`. */
  readonly title: string;
  readonly resources: readonly Resource[];
  /** Nothing depends on these objects' health, so an install need not wait for it. */
  readonly last: boolean;
}

interface Task {
  readonly resource: Resource;
  readonly phase: Phase;
  readonly wave: number;
}

export function isNamespace(resource: Resource): boolean {
  return isKind(resource, '', 'Namespace');
}

export function isCrd(resource: Resource): boolean {
  return isKind(resource, 'apiextensions.k8s.io', 'CustomResourceDefinition');
}

/** A chart's objects as they will be in this cluster, duplicates included. */
export function resourcesOf(chart: StoredChart, connection: Connection): Resource[] {
  const { own, duplicates } = new ObjectIndex(chart.documents, chart.external);
  return [...own, ...duplicates.map(([duplicate]) => duplicate)].map((resource) => connection.locate(resource));
}

/** As in Argo CD, a Namespace or a CRD that comes after an object that needs it moves to just before that object. */
function hoist(tasks: readonly Task[]): Task[] {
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
export function stepsOf(chart: StoredChart, connection: Connection): Step[] {
  const tasks = resourcesOf(chart, connection)
    .flatMap((resource) =>
      (hookOf(resource.body)?.phases ?? ['Sync' as const]).map((phase) => ({
        resource,
        phase,
        wave: writtenWave(resource.body),
      })),
    )
    .sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || a.wave - b.wave);
  const groups = new Map<string, Task[]>();
  for (const task of hoist(tasks))
    appendTo(
      groups,
      [chart.name, task.phase === 'Sync' ? '' : task.phase, `wave ${task.wave}`].filter(Boolean).join(' '),
      task,
    );

  return [...groups].map(([title, members], position) => {
    const resources = members.map(({ resource }) => resource);
    // Files of other origin do not mark a last wave, so Argo CD's rule holds: the final one is not waited for.
    const marked = chart.name === undefined || members[0].wave === chart.lastWave;
    return {
      chart,
      title,
      resources,
      last: marked && position === groups.size - 1 && !resources.some(({ body }) => hookOf(body)),
    };
  });
}
