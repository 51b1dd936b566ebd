import { labelOf } from '../../../manifest/resource';
import { hooksThatMayDelete } from '../../../model/hooked-releases';
import { Failure } from '../../failure';
import { deadlineOf, Target } from '../../target';
import { Task } from '../tasks';

/**
 * Once a release's first hooks have run, looks for the objects that they may have deleted, and gives those that are gone
 * a task that makes them anew. It throws if one that had to go is still there, before anything of the release changes.
 */
export async function allowForDeletions(target: Target, members: readonly Task[]): Promise<void> {
  const { connection, objects } = target;
  const atRisk = members.filter(
    ({ dryRun, resource }) => dryRun.live && hooksThatMayDelete(objects, resource).length > 0,
  );
  const pause = deadlineOf(target).backoff(1000);
  let live;
  do live = await connection.read(atRisk.map(({ resource }) => resource));
  while ([...live.values()].some(({ metadata }) => metadata.deletionTimestamp) && (await pause()));

  const isThere = ({ resource }: Task): boolean => live.has(resource);
  const stuck = atRisk.filter((task) => task.dryRun.afterHook && isThere(task));
  if (stuck.length > 0) {
    const details = stuck.map(
      ({ resource, dryRun }) => `${labelOf(resource)}: ${labelOf(dryRun.afterHook!)} has not deleted it`,
    );
    const heading = 'the hooks have run, but these still cannot be changed in place';
    throw new Failure(heading, details, 'undo that change, or pass --delete-and-recreate');
  }
  // As a replacement, it keeps the count that its autoscaler had reached.
  for (const task of atRisk.filter((each) => !isThere(each)))
    task.dryRun = { ...task.dryRun, replace: true, whyUnchecked: undefined };
}
