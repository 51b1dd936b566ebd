import { protectedKindOf } from '../deployers/apply/retention';
import { helmHookTypes, keptHookTypes } from '../deployers/helm';
import { eventsOf, HelmEvent, Stage } from '../deployers/helm/hooks';
import { Resource } from '../manifest/resource';
import { deployedHookOf, phaseIn } from './applied';
import { ObjectIndex } from './object-index';

/** A view that the planner fills: the Helm hooks that it has made Sync hooks of. */
export function adoptedHooks(): Set<Resource> {
  return new Set();
}

/** The Helm hook types that count. An Argo CD hook annotation beats them, unless we put it there. */
export function helmTypesOf(objects: ObjectIndex, resource: Resource): readonly string[] {
  const { body, order } = resource;
  const hook = deployedHookOf(objects, resource);
  if (!hook) {
    const kept = keptHookTypes(body);
    return kept.length === 0 || objects.platform.unitOf(resource)?.deployer.runsHooks !== false ? kept : [];
  }
  if (hook.writtenFor === 'helm') return hook.types;
  const isAdopted = order && !order.argoHook && hook.phases.includes('Sync');
  return isAdopted || objects.view(adoptedHooks).has(resource) ? helmHookTypes(body) : [];
}

/**
 * Where a hook lies among the waves, which serve installs and upgrades alike. If the two differ the upgrade decides,
 * unless the unit is planned for its first install. A stage of upgrades means that no install runs the hook there.
 */
export function stageOf(objects: ObjectIndex, resource: Resource): Stage | undefined {
  const types = helmTypesOf(objects, resource);
  if (types.length === 0 || protectedKindOf(resource)) return undefined;
  const onInstall = (['pre-install', 'post-install'] as const).find((stage) => types.includes(stage));
  if (onInstall && objects.platform.unitOf(resource)?.firstInstall) return onInstall;
  if (types.includes('pre-upgrade')) return onInstall === 'pre-install' ? onInstall : 'pre-upgrade';
  if (types.includes('post-upgrade')) return onInstall ? 'post-install' : 'post-upgrade';
  return onInstall;
}

/** The one event on which Helm and `apply` run a hook, if not on both. A claim must exist on both. */
export function soleEventOf(objects: ObjectIndex, resource: Resource): HelmEvent | undefined {
  const types = helmTypesOf(objects, resource);
  if (types.length === 0 || protectedKindOf(resource)) return undefined;
  const events = eventsOf(types);
  return events.length === 1 ? events[0] : undefined;
}

export function isUpgradeOnly(objects: ObjectIndex, resource: Resource): boolean {
  return soleEventOf(objects, resource) === 'upgrade';
}

/** Helm waits for such a hook to finish. For any other it waits only until it exists. */
export function runsToEnd({ group, kind }: Pick<Resource, 'group' | 'kind'>): boolean {
  return (kind === 'Job' && group === 'batch') || (kind === 'Pod' && group === '');
}

/** Whether it is a Job that lies in a wave before its release only because upgrades run it there. */
export function isPlacedForUpgrades(objects: ObjectIndex, resource: Resource): boolean {
  return runsToEnd(resource) && stageOf(objects, resource) === 'pre-upgrade' && phaseIn(objects, resource) === 'Sync';
}

/** The Helm types of a Sync hook whose Argo CD annotation overrides them. */
export function overriddenTypesOf(objects: ObjectIndex, resource: Resource): readonly string[] {
  const isSyncHook = deployedHookOf(objects, resource)?.phases.includes('Sync');
  return isSyncHook && helmTypesOf(objects, resource).length === 0 ? helmHookTypes(resource.body) : [];
}
