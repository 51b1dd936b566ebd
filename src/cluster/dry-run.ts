import { labelOf, Resource } from '../manifest/resource';
import { Connection } from './connection';
import { CONFLICT_FIX, withoutDisplacedCrds } from './install';
import { isConflict, isTransient } from './messages';
import { count, indent, Progress } from './progress';
import { runsAgain } from './runs';
import { send } from './send';
import { Step } from './steps';

export interface DryRunOptions {
  readonly forceConflicts?: boolean;
  readonly absentNamespaces: ReadonlySet<string>;
}

/** Lists the steps, and lets the server judge each object that it can judge before the earlier waves exist. Throws if it rejects any. */
export async function dryRun(
  connection: Connection,
  steps: readonly Step[],
  progress: Progress,
  options: DryRunOptions,
): Promise<void> {
  const whyUnchecked = (resource: Resource): string | undefined => {
    if (!connection.serves(resource)) return 'its kind is not served yet';
    return options.absentNamespaces.has(resource.namespace) ? 'its namespace does not exist yet' : undefined;
  };
  // A hook is deleted and created anew. Judged as an update, any change to a Job would be refused.
  const asCreated = (resource: Resource): Resource => {
    const metadata = { ...resource.body.metadata, name: undefined, generateName: `${resource.name}-` };
    return runsAgain(resource) ? { ...resource, body: { ...resource.body, metadata } } : resource;
  };

  const rejections: string[] = [];
  for (const step of steps) {
    const resources = await withoutDisplacedCrds(connection, step, progress);
    progress.line(`${step.title}: would apply ${count(resources.length, 'object')}`);
    for (const resource of resources) {
      const reason = whyUnchecked(resource);
      progress.line(`  ${labelOf(resource)}${reason ? ` (not checked: ${reason})` : ''}`);
    }
    const checkable = resources.filter((resource) => !whyUnchecked(resource)).map(asCreated);
    const { errors, warnings } = await send(connection, checkable, {
      forceConflicts: options.forceConflicts,
      dryRun: true,
    });
    new Set(warnings).forEach((warning) => progress.warn(warning));
    errors.filter((error) => isTransient(error)).forEach((error) => progress.warn(`not checked: ${error}`));
    rejections.push(...errors.filter((error) => !isTransient(error)));
  }
  if (rejections.length > 0)
    throw new Error(
      ['the cluster would reject:', ...indent(rejections), ...(rejections.some(isConflict) ? [CONFLICT_FIX] : [])].join(
        '\n',
      ),
    );
}
