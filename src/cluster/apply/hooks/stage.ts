import { APPLY, runsOnce } from '../../../deployers/apply';
import { protectedKindOf } from '../../../deployers/apply/retention';
import { deletePoliciesOf } from '../../../deployers/helm/hooks';
import { Resource } from '../../../manifest/resource';
import { isFoundation } from '../../../model/ends';
import { Preference } from '../../../plan/edge';
import { Install } from '../install';
import { binding, Point, Task, Wait } from '../tasks';
import { HookNeeds } from './needs';

/** It never gives way in a run, and in a loop only to what the user has written down. */
export function asInHelm(before: Point, after: Point, strength: Wait['strength'], reason = ''): Wait {
  return { ...binding(before, after, strength, reason), preference: Preference.STRONG };
}

/** Helm waits until a Job has ended, and for anything else only until it exists. */
function strengthOf({ resource }: Task): Wait['strength'] {
  return runsOnce(resource.body) || isFoundation(resource) ? 'ready' : 'accepted';
}

/** Helm's order, except that a hook comes before one that cannot start without it. */
function inTurn(tasks: readonly Task[], needs: HookNeeds): Task[] {
  const ordered = new Set<Task>();
  const idle = tasks.filter(({ resource }) => !runsOnce(resource.body));
  for (const task of tasks) {
    const keys = idle.length > 0 ? needs.of([task.resource], ({ body }) => !runsOnce(body)) : new Set();
    for (const needed of idle) if (keys.has(needed.resource.key)) ordered.add(needed);
    ordered.add(task);
  }
  return [...ordered];
}

/** The hooks of one release that Helm runs in one go, one at a time, and then deletes as their policies say. */
export class HookStage {
  public readonly tasks: readonly Task[];

  /** @param mustStay whether deleting the hook now would take something from an object that comes later */
  public constructor(
    private readonly install: Install,
    tasks: readonly Task[],
    needs: HookNeeds,
    private readonly mustStay: (hook: Resource) => boolean,
  ) {
    const needed = needs.of(
      tasks.map(({ resource }) => resource).filter(({ body }) => runsOnce(body)),
      () => true,
    );
    // Nobody has a use for the health of a hook that is about to be deleted, unless a Job needs it.
    const isFleeting = (task: Task): boolean =>
      this.isSpent(task) && strengthOf(task) !== 'ready' && !needed.has(task.resource.key);
    this.tasks = inTurn(tasks, needs).map((task, position) => ({
      ...task,
      isAwaited: task.isAwaited && !isFleeting(task),
      afterwards: async (succeeded) => (succeeded ? undefined : this.cleanUpAfter(position)),
    }));
  }

  public get waits(): Wait[] {
    const { tasks } = this;
    return tasks
      .slice(1)
      .map((task, at) => asInHelm(tasks[at], task, strengthOf(tasks[at]), 'Helm runs that hook first'));
  }

  /** A hook is not deleted while the run still watches it. */
  public strengthBeforeCleanUp(task: Task): Wait['strength'] {
    return this.isSpent(task) ? 'ready' : strengthOf(task);
  }

  /** Once all have succeeded. */
  public cleanUp(): Promise<void> {
    return this.remove(this.spentAmong(this.tasks));
  }

  private cleanUpAfter(position: number): Promise<void> {
    const failed = this.tasks[position];
    const { resource } = failed;
    // Helm sees no other kind of hook fail, and has gone on by now.
    if (!runsOnce(resource.body) || protectedKindOf(resource)) return Promise.resolve();
    const isDeleted = deletePoliciesOf(resource.body).includes('hook-failed');
    return this.remove([...(isDeleted ? [failed] : []), ...this.spentAmong(this.tasks.slice(0, position))]);
  }

  private isSpent({ resource }: Task): boolean {
    return APPLY.deletesAfterSync(resource.body) && !this.mustStay(resource);
  }

  private spentAmong(tasks: readonly Task[]): Task[] {
    return tasks.filter((task) => this.isSpent(task)).reverse();
  }

  private remove(tasks: readonly Task[]): Promise<void> {
    return this.install.removeHooks(tasks.map(({ resource }) => resource));
  }
}
