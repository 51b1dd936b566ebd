import { KubeObject } from '../manifest/json';
import { isCrd, isNamespace, Resource } from '../manifest/resource';
import { comparePositions, Deployer, Position } from './deployer';

/** An object, at the moment at which it is applied. */
export interface Task extends Position {
  readonly resource: Resource;
}

/** A Namespace or a CRD that comes after an object that needs it moves to just before that object. */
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

/** What one sync of these objects does, in order. Hooks that an install never runs are left out. */
export function tasksOfSync(deployer: Deployer, resources: readonly Resource[]): Task[] {
  const tasks = resources.flatMap((resource) =>
    deployer.positionsOf(resource.body).map((position): Task => ({ resource, ...position })),
  );
  return hoistNamespacesAndCrds(tasks.sort(comparePositions));
}

/** Whether each sync creates the object anew, since it is deleted beforehand or once it has run. */
export function isMadeAnew(deployer: Deployer, body: KubeObject): boolean {
  return deployer.recreates(body) || deployer.deletesAfterSync(body);
}

/** Whether a hook's run happens at each sync. One that stays in place is only applied again, and does nothing. */
export function runsAgain(deployer: Deployer, body: KubeObject): boolean {
  return !body.metadata?.name || isMadeAnew(deployer, body);
}

/** A sync waits for each wave to be healthy, except for a final one with no hook. */
export function isWaveAwaited(wave: { readonly isFinal: boolean; readonly hasHook: boolean }): boolean {
  return !wave.isFinal || wave.hasHook;
}
