import { protectedKindOf } from '../deployers/apply/retention';
import { helmHookTypes } from '../deployers/helm';
import { Resource } from '../manifest/resource';
import { deployedHookOf } from './applied';
import { ObjectIndex } from './object-index';

/** When Helm runs a hook. One with several types belongs to the first of these that it has. */
export const STAGES = ['pre-install', 'post-install', 'pre-upgrade', 'post-upgrade'] as const;
export type Stage = (typeof STAGES)[number];

/** A view that the planner fills: the Helm hooks that it has made Sync hooks of. */
export function adoptedHooks(): Set<Resource> {
  return new Set();
}

/** The Helm hook types that count. An Argo CD hook annotation beats them, unless we put it there. */
export function helmTypesOf(objects: ObjectIndex, resource: Resource): readonly string[] {
  const { body, order } = resource;
  const hook = deployedHookOf(objects, resource);
  if (hook?.writtenFor !== 'argo-cd') return hook?.types ?? [];
  const isAdopted = order && !order.argoHook && hook.phases.includes('Sync');
  return isAdopted || objects.view(adoptedHooks).has(resource) ? helmHookTypes(body) : [];
}

export function stageOf(objects: ObjectIndex, resource: Resource): Stage | undefined {
  const types = helmTypesOf(objects, resource);
  return types.length === 0 ? undefined : STAGES.find((stage) => types.includes(stage));
}

/**
 * The one occasion on which Helm and `apply` run a hook, if not on both. A cluster-scoped hook runs nothing, and a
 * claim must exist on both, so those are always applied.
 */
export function soleEventOf(objects: ObjectIndex, resource: Resource): 'install' | 'upgrade' | undefined {
  const types = helmTypesOf(objects, resource);
  if (types.length === 0 || resource.clusterScoped || protectedKindOf(resource)) return undefined;
  const events = (['install', 'upgrade'] as const).filter((end) => types.some((type) => type.endsWith(end)));
  return events.length === 1 ? events[0] : undefined;
}

export function isUpgradeOnly(objects: ObjectIndex, resource: Resource): boolean {
  return soleEventOf(objects, resource) === 'upgrade';
}

/** Helm waits for such a hook to finish. For any other it waits only until it exists. */
export function runsToEnd({ group, kind }: Resource): boolean {
  return (kind === 'Job' && group === 'batch') || (kind === 'Pod' && group === '');
}
