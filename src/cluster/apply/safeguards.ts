// The waits that only `apply` needs. In one line of waves, these objects would go together or in this order anyway.
import { comparePositions } from '../../deployers/deployer';
import { Untyped } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { isFailOpenOnPods } from '../../model/injectors';
import { ObjectIndex } from '../../model/object-index';
import { selectsSubject, subjectOf } from '../../model/selectors';
import { admissionWebhooks } from '../../model/webhooks';
import { Workload, workloads } from '../../model/workloads';
import { junction, Preference } from '../../plan/edge';
import { derivedOfRoutes, guardedRoutesOfWider, Guarding, policiesOfPods, settingsOfRoutes } from '../../plan/guards';
import { mayChange } from '../preview/dry-run';
import { binding, firstTasks, Point, Task, Wait } from './tasks';

/** The task of an object, if this run creates or changes it. */
type ChangeOf = (resource: Resource) => Task | undefined;

/** It gives way only to a loop, in which the guard cannot be sent without the other. */
function guarding(guard: Point, after: Point, reason: string): Wait {
  return { ...binding(guard, after, 'accepted', reason), preference: Preference.SILENT };
}

function ofGuards(objects: ObjectIndex, changeOf: ChangeOf): Wait[] {
  const waitsOf = (
    rule: (objects: ObjectIndex, counts: ChangeOf) => Guarding[],
  ): (Wait & { before: Task; after: Task })[] =>
    rule(objects, changeOf).map((each) => {
      const [before, after] = [changeOf(each.guard)!, changeOf(each.after)!];
      return { ...guarding(before, after, each.reason), before, after };
    });
  return [
    ...waitsOf(policiesOfPods).filter(({ before, after }) => comparePositions(before.step, after.step) <= 0),
    ...waitsOf(guardedRoutesOfWider),
    ...waitsOf(settingsOfRoutes).filter(({ before }) => before.dryRun.live),
    ...waitsOf(derivedOfRoutes).map((wait): Wait => ({ ...wait, strength: 'present' })),
  ];
}

/** Pods that do not visibly ask for a fail-open mutating webhook may still want it, where the waves put it first. */
function mutatorBeforePods(objects: ObjectIndex, changeOf: ChangeOf): Wait[] {
  const isAsked = (entry: Untyped, { resource, podLabels }: Workload): boolean =>
    selectsSubject(entry, subjectOf(objects, resource, podLabels));
  return objects.view(admissionWebhooks).flatMap(({ configuration, entries, backends, injectors }, position) => {
    const onPods = entries.filter(isFailOpenOnPods);
    const parts = [configuration, ...backends, ...injectors].flatMap((part) => changeOf(part) ?? []);
    if (configuration.kind !== 'MutatingWebhookConfiguration' || onPods.length === 0 || parts.length === 0) return [];
    const answers = junction(`mutating webhook ${position}`);
    const reason = `the webhook ${configuration.name} may change its pods`;
    const users = objects
      .view(workloads)
      .filter((workload) => workload.life !== 'dormant' && onPods.some((entry) => isAsked(entry, workload)))
      .flatMap(({ resource }) => changeOf(resource) ?? [])
      .filter(({ step }) => parts.every((part) => comparePositions(part.step, step) < 0));
    const guessed = { hold: 'loose', guess: true, preference: Preference.SILENT } as const;
    return [
      ...parts.map((part) => binding(part, answers, 'present')),
      ...users.map((user) => ({ ...binding(answers, user, 'ready', reason), ...guessed })),
    ];
  });
}

export function safeguards(objects: ObjectIndex, tasks: readonly Task[]): Wait[] {
  const changes = tasks.filter(({ dryRun }) => mayChange(dryRun));
  const byBody = firstTasks(changes);
  const changeOf: ChangeOf = ({ body }) => byBody.get(body);
  return [ofGuards, mutatorBeforePods].flatMap((rule) => rule(objects, changeOf));
}
