import { runsOnce } from '../../deployers/apply';
import { groupBy, KubeObject } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { healthOf } from '../../deployers/argo-cd/health';
import { hookOf } from '../../deployers/argo-cd/hooks';
import { podTemplateOf } from '../../model/pods';
import { soleEventOf } from '../../model/helm-hooks';
import { releaseOf } from '../../model/releases';
import { Inventory, ReleaseState } from './inventory';
import { protectedKindOf } from '../../deployers/apply/retention';
import { ObjectIndex } from '../../model/object-index';

/** The objects of one Helm release in one namespace, if any of its hooks is for an install or an upgrade alone. */
export interface Release {
  readonly id: string;
  readonly hooks: readonly Resource[];
  /** Those of them that are for the install. The others are for upgrades. */
  readonly installHooks: readonly Resource[];
  /** The ordinary objects that exist only once it has been installed. */
  readonly members: readonly Resource[];
}

function releaseIdOf(resource: Resource): string {
  return `${resource.namespace}/${releaseOf(resource)}`;
}

export function releasesOf(objects: ObjectIndex, resources: readonly Resource[]): Release[] {
  const groups = groupBy(
    resources.filter((resource) => soleEventOf(objects, resource)),
    releaseIdOf,
  );
  if (groups.size === 0) return [];
  const ordinary = resources.filter((resource) => !hookOf(resource.body) && !protectedKindOf(resource));
  const labelled = groupBy(ordinary.filter(releaseOf), releaseIdOf);
  const neighbours = groupBy(ordinary, ({ namespace }) => namespace);
  return [...groups].map(([id, hooks]) => {
    const nearby = neighbours.get(hooks[0].namespace) ?? [];
    // A hook that names its release has nothing to do with the objects of another.
    const candidates = releaseOf(hooks[0]) ? nearby.filter((other) => !releaseOf(other)) : nearby;
    const workloads = candidates.filter(({ body }) => podTemplateOf(body));
    const installHooks = hooks.filter((hook) => soleEventOf(objects, hook) === 'install');
    return { id, hooks, installHooks, members: labelled.get(id) ?? (workloads.length > 0 ? workloads : candidates) };
  });
}

function hasFailed(hook: Resource, live: KubeObject | undefined): boolean {
  return live !== undefined && runsOnce(hook.body) && healthOf(live).status === 'Degraded';
}

/** With no record, as after Helm or an earlier version of ours, a release is installed if anything of it is there. */
export function stateOf(
  { id, hooks, installHooks, members }: Release,
  inventories: readonly Inventory[],
  live: ReadonlyMap<string, KubeObject>,
): ReleaseState {
  const recorded = inventories.find(({ releases }) => releases[id])?.releases[id];
  if (recorded) return recorded;
  const hookKeys = new Set(hooks.map(({ key }) => key));
  if (!members.some(({ key }) => live.has(key) && !hookKeys.has(key))) return [];
  const failed = installHooks.filter((hook) => hasFailed(hook, live.get(hook.key)));
  if (failed.length === 0) return 'installed';
  const mayHaveRun = installHooks.filter((hook) => runsOnce(hook.body) && !failed.includes(hook));
  return mayHaveRun.map(({ key }) => key);
}

export interface HookDecision {
  /** Why it is not sent. */
  readonly skipped?: string;
  /** An earlier run started it, so this one waits for it. */
  readonly running?: boolean;
}

export function decideHook(
  { installHooks }: Release,
  hook: Resource,
  state: ReleaseState,
  live: KubeObject | undefined,
): HookDecision {
  if (!installHooks.includes(hook))
    return state === 'installed' ? {} : { skipped: 'it is for upgrades, and this is the first install' };
  if (state === 'installed') return { skipped: 'it is for the first install, and this is an upgrade' };
  const done = { skipped: 'it has already run' };
  if (state.includes(hook.key)) return done;
  if (!live || live.metadata.deletionTimestamp || hasFailed(hook, live)) return {};
  // A Secret's key may be in use by now. Anything else that does not run may need the user's correction.
  if (!runsOnce(hook.body)) return isKind(hook, '', 'Secret') ? { skipped: 'it was made by the first install' } : {};
  return healthOf(live).status === 'Healthy' ? done : { skipped: 'an earlier run has started it', running: true };
}

/**
 * @param isDone whether an object has been applied, and if it is a hook, has succeeded
 * @param partial not all of the chart's files were read, so the workloads and their hooks may be yet to come
 */
export function stateAfter(
  { hooks, installHooks, members }: Release,
  before: ReleaseState,
  isDone: (resource: Resource) => boolean,
  partial: boolean,
): ReleaseState {
  const isWhole = !partial || members.some(({ body }) => podTemplateOf(body));
  if (before === 'installed' || (isWhole && [...hooks, ...members].every(isDone))) return 'installed';
  const ran = installHooks.filter((hook) => runsOnce(hook.body) && isDone(hook));
  return [...new Set([...before, ...ran.map(({ key }) => key)])];
}
