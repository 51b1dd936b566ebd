import { compareHooks, eventsOf } from '../deployers/helm/hooks';
import { appendTo, getOrInsert, groupBy } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { annotated } from './annotated';
import { deployedHookOf, phaseIn } from './applied';
import { mayGoWith, possibleMembers } from './guesses/unlabelled';
import { helmTypesOf } from './helm-hooks';
import { ObjectIndex } from './object-index';
import { podTemplateOf } from './pods';
import { covers, holders, whoCanAtAll } from './rbac';
import { releaseIdOf, releaseOf, renderedReleaseOf } from './releases';
import { resourcesOf, Workload, workloadOf } from './workloads';

/** A Helm release that has hooks for installs or upgrades. */
export interface HookedRelease {
  readonly id: string;
  /** In Helm's order. */
  readonly hooks: readonly Resource[];
  /** Its ordinary objects. */
  readonly members: readonly Resource[];
  /** The members that neither a record nor a label says are its own. They only lie beside its hooks. */
  readonly guessed: ReadonlySet<Resource>;
}

function isHelmHook(objects: ObjectIndex, resource: Resource): boolean {
  return eventsOf(helmTypesOf(objects, resource)).length > 0;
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

type Membership = Pick<HookedRelease, 'members' | 'guessed'>;

/** Finds the ordinary objects of a hook's release. A guess tries the near ones first. */
function membersAmong(
  objects: ObjectIndex,
  resources: readonly Resource[],
  near: ReadonlySet<Resource>,
): (hook: Resource) => Membership {
  const ordinary = resources.filter((each) => !isHelmHook(objects, each) && phaseIn(objects, each) === 'Sync');
  const [byId, byNamespace] = [groupBy(ordinary, releaseIdOf), groupBy(ordinary, ({ namespace }) => namespace)];
  return (hook) => {
    const isRendered = renderedReleaseOf(hook) !== undefined;
    const alike = releaseOf(hook) ? (byId.get(releaseIdOf(hook)) ?? []) : [];
    const clusterScoped = alike.length > 0 ? (byNamespace.get('') ?? []) : [];
    const sure = [...alike, ...clusterScoped.filter((each) => releaseOf(each) && mayGoWith(each, hook))];
    const isWhole = isRendered || alike.some(({ body }) => podTemplateOf(body));
    const possible = isWhole ? [] : possibleMembers(hook, byNamespace.get(hook.namespace) ?? [], near);
    // Where labels have found some of it, only the workloads are missing.
    const guessed = possible.filter(({ body }) => alike.length === 0 || podTemplateOf(body));
    return { members: [...new Set([...sure, ...guessed])], guessed: new Set(guessed) };
  };
}

/**
 * @param resources those whose hooks count: of one unit or of a whole cluster, with the hooks that repeat a name
 * @param ofCluster those among which the members are, since a release may lie in several units
 */
export function hookedReleasesOf(
  objects: ObjectIndex,
  resources: readonly Resource[],
  ofCluster: readonly Resource[],
): HookedRelease[] {
  const hooks = resources.filter((resource) => isHelmHook(objects, resource));
  if (hooks.length === 0) return [];
  const membersOf = membersAmong(objects, ofCluster, new Set(resources));
  return [...hooksById(hooks)].map(([id, own]) => ({ id, ...membersOf(own[0]), hooks: own.sort(compareHooks) }));
}

/** For the planner, to which a release is one even if its objects lie in several charts. */
export function hookedReleases(objects: ObjectIndex): HookedRelease[] {
  return objects.view(annotated).some((each) => isHelmHook(objects, each))
    ? hookedReleasesOf(objects, objects.own, objects.own)
    : [];
}

/** The workloads around which a hook runs. Hooks of one release get the same object. */
export interface ReleaseWorkloads {
  readonly key: string;
  readonly members: readonly Workload[];
}

function workloadsByHook(objects: ObjectIndex): (hook: Resource) => ReleaseWorkloads | undefined {
  const releases = new Map(objects.view(hookedReleases).flatMap((each) => each.hooks.map((hook) => [hook, each])));
  const membersOf = membersAmong(objects, objects.own, new Set(objects.own));
  const known = new Map<string, ReleaseWorkloads>();
  return (hook) => {
    const release = releases.get(hook);
    const key = release?.id ?? releaseIdOf(hook);
    const running = (): ReleaseWorkloads => ({
      key,
      members: (release ?? membersOf(hook)).members.flatMap((each) => workloadOf(objects, each) ?? []),
    });
    const found = getOrInsert(known, key, running);
    return found.members.length > 0 ? found : undefined;
  };
}

/** It also answers for a hook of Argo CD's. Undefined if the release has none. */
export function workloadsAround(objects: ObjectIndex, hook: Resource): ReleaseWorkloads | undefined {
  return objects.view(workloadsByHook)(hook);
}

/** For each ordinary object, the hooks that an upgrade runs before it changes that object. */
function hooksBeforeUpgradeOf(objects: ObjectIndex): Map<Resource, Resource[]> {
  const before = new Map<Resource, Resource[]>();
  for (const resources of groupBy(objects.own, ({ unit }) => unit).values()) {
    for (const { hooks, members } of hookedReleasesOf(objects, resources, objects.own)) {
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
