import { compareHooks, eventsOf } from '../deployers/helm/hooks';
import { appendTo, groupBy } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { deployedHookOf, phaseIn } from './applied';
import { helmTypesOf } from './helm-hooks';
import { ObjectIndex } from './object-index';
import { podTemplateOf } from './pods';
import { covers, holders, whoCanAtAll } from './rbac';
import { releaseIdOf, releaseOf, renderedReleaseOf, sourceOf } from './releases';
import { resourcesOf } from './workloads';

/** A Helm release of one unit that has hooks for installs or upgrades. */
export interface HookedRelease {
  readonly id: string;
  /** In Helm's order. */
  readonly hooks: readonly Resource[];
  /** Its ordinary objects. */
  readonly members: readonly Resource[];
  /** Neither a record nor a label says that the members are its own. They only lie beside its hooks. */
  readonly isGuessed: boolean;
}

/** Whether an object with too few labels to tell may be of the same release as a hook. */
function mayGoWith(resource: Resource, hook: Resource): boolean {
  if (renderedReleaseOf(resource) || renderedReleaseOf(hook) || sourceOf(resource) !== sourceOf(hook)) return false;
  const name = releaseOf(resource);
  return (!name || name === releaseOf(hook)) && (!resource.namespace || resource.namespace === hook.namespace);
}

/** Charts often leave the labels off a hook's account, and a cluster-scoped hook has no namespace to tell by. */
function hooksById(hooks: readonly Resource[]): Map<string, Resource[]> {
  const isSure = (hook: Resource): boolean => Boolean(renderedReleaseOf(hook) ?? (hook.namespace && releaseOf(hook)));
  const groups = groupBy(hooks.filter(isSure), releaseIdOf);
  const unsure = hooks.filter((hook) => !isSure(hook));
  for (const hook of unsure.sort((a, b) => Number(!a.namespace) - Number(!b.namespace))) {
    const hosts = [...groups].filter(([, [first]]) => mayGoWith(hook, first));
    appendTo(groups, hosts.length === 1 ? hosts[0][0] : releaseIdOf(hook), hook);
  }
  return groups;
}

/** @param resources those of one unit, with the hooks that repeat a name */
export function hookedReleasesOf(objects: ObjectIndex, resources: readonly Resource[]): HookedRelease[] {
  const hooks = new Set(resources.filter((resource) => eventsOf(helmTypesOf(objects, resource)).length > 0));
  if (hooks.size === 0) return [];
  const ordinary = resources.filter((resource) => !hooks.has(resource) && phaseIn(objects, resource) === 'Sync');
  const [byId, byNamespace] = [groupBy(ordinary, releaseIdOf), groupBy(ordinary, ({ namespace }) => namespace)];
  return [...hooksById([...hooks])].map(([id, own]) => {
    const [first] = own;
    const [alike, isNamed] = [byId.get(id) ?? [], releaseOf(first) !== ''];
    own.sort(compareHooks);
    if (renderedReleaseOf(first) || (isNamed && alike.length > 0)) {
      const clusterScoped = (byNamespace.get('') ?? []).filter((each) => releaseOf(each) && mayGoWith(each, first));
      return { id, hooks: own, members: [...new Set([...alike, ...clusterScoped])], isGuessed: false };
    }
    if (alike.some(({ body }) => podTemplateOf(body))) return { id, hooks: own, members: alike, isGuessed: true };
    const members = (byNamespace.get(first.namespace) ?? []).filter(
      (each) => !renderedReleaseOf(each) && sourceOf(each) === sourceOf(first) && !(isNamed && releaseOf(each)),
    );
    return { id, hooks: own, members, isGuessed: true };
  });
}

/** For each ordinary object, the hooks that an upgrade runs before it changes that object. */
function hooksBeforeUpgradeOf(objects: ObjectIndex): Map<Resource, Resource[]> {
  const before = new Map<Resource, Resource[]>();
  for (const resources of groupBy(objects.own, ({ unit }) => unit).values()) {
    for (const { hooks, members } of hookedReleasesOf(objects, resources)) {
      const first = hooks.filter((hook) => helmTypesOf(objects, hook).includes('pre-upgrade'));
      for (const member of members) before.set(member, [...(before.get(member) ?? []), ...first]);
    }
  }
  return before;
}

/**
 * The Jobs that an upgrade runs first and that have the right to delete the object. That is how a chart changes a field
 * that cannot be changed in place.
 */
export function hooksThatMayDelete(objects: ObjectIndex, resource: Resource): Resource[] {
  const rights = whoCanAtAll(objects, ['delete'], resource.group, objects.pluralOf(resource.group, resource.kind));
  const jobs = resourcesOf(
    holders(
      rights.filter((right) => covers(right, resource)),
      'task',
    ),
  );
  return jobs.filter((job) => {
    if (helmTypesOf(objects, job).length === 0)
      return job.unit === resource.unit && phaseIn(objects, job) === 'PreSync' && !deployedHookOf(objects, resource);
    return objects.view(hooksBeforeUpgradeOf).get(objects.get(resource.key)!)?.includes(job);
  });
}
