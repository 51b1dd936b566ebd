import { Hook, hookOf } from '../deployers/argo-cd/hooks';
import { Resource } from '../manifest/resource';
import { ObjectIndex } from './object-index';

/** What an object is as a hook, unless its deployer gives hook annotations no meaning. */
export function deployedHookOf({ platform }: ObjectIndex, resource: Resource): Hook | undefined {
  const hook = hookOf(resource.body);
  return hook && platform.unitOf(resource)?.deployer.runsHooks !== false ? hook : undefined;
}

/** Whether an install applies the object. It passes over test, delete and skipped hooks. */
export function isApplied(objects: ObjectIndex, resource: Resource): boolean {
  return deployedHookOf(objects, resource)?.phases.length !== 0;
}

/** The object and its copies in other units, as far as an install applies them. */
export function appliedCopiesOf(objects: ObjectIndex, resource: Resource | undefined): Resource[] {
  return resource ? objects.holdersOf(resource).filter((holder) => isApplied(objects, holder)) : [];
}
