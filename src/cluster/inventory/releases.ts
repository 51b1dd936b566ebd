// Whether a run installs or upgrades each Helm release, and so which of its hooks it sends.
import { runsOnce } from '../../deployers/apply';
import { healthOf } from '../../deployers/argo-cd/health';
import { eventsOf, HELM_EVENTS, HelmEvent, Stage } from '../../deployers/helm/hooks';
import { groupBy, KubeObject } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { isFoundation, mustOutliveSync } from '../../model/ends';
import { helmTypesOf } from '../../model/helm-hooks';
import { HookedRelease, hookedReleasesOf } from '../../model/hooked-releases';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { Inventory, ReleaseState } from './inventory';

/** One sending of a hook. */
export interface HookRun {
  readonly resource: Resource;
  readonly stage: Stage;
  /** The stage before has sent a hook of the same name, so what the cluster has says nothing of this one. */
  readonly isRepeat: boolean;
  /** It runs on this event alone. */
  readonly isSole: boolean;
}

export interface Release extends HookedRelease {
  /** In Helm's order. */
  readonly runs: Readonly<Record<HelmEvent, readonly HookRun[]>>;
}

function runsOn(objects: ObjectIndex, { hooks, members }: HookedRelease, event: HelmEvent): HookRun[] {
  // With nothing in a namespace, there is no telling which release they are of.
  const isStray = ![...hooks, ...members].some(({ namespace }) => namespace);
  const runsIn = (side: 'pre' | 'post', earlier: readonly HookRun[] = []): HookRun[] =>
    hooks.flatMap((resource) => {
      const [types, stage] = [helmTypesOf(objects, resource), `${side}-${event}` as const];
      // A claim or a class must exist on both events, and follow the files.
      const isAlways = isStray || mustOutliveSync(resource);
      const isOnSide = isFoundation(resource) ? side === 'pre' : types.some((type) => type.startsWith(`${side}-`));
      const isDue = isAlways ? isOnSide : types.includes(stage);
      const isRepeat = earlier.some((run) => run.resource.key === resource.key);
      return isDue ? { resource, stage, isRepeat, isSole: !isAlways && eventsOf(types).length === 1 } : [];
    });
  const before = runsIn('pre');
  return [...before, ...runsIn('post', before)];
}

export function releasesOf(objects: ObjectIndex, resources: readonly Resource[]): Release[] {
  return hookedReleasesOf(objects, resources).map((release) => {
    const [install, upgrade] = HELM_EVENTS.map((event) => runsOn(objects, release, event));
    return { ...release, runs: { install, upgrade } };
  });
}

/** Whether any hook of it runs on an install or on upgrades alone. */
export function hasSoleHooks({ runs }: Release): boolean {
  return [...runs.install, ...runs.upgrade].some(({ isSole }) => isSole);
}

export function eventOf(state: ReleaseState): HelmEvent {
  return state === 'installed' ? 'upgrade' : 'install';
}

/** As an inventory lists it. */
export function recordOf({ resource, isRepeat }: HookRun): string {
  return isRepeat ? `${resource.key} again` : resource.key;
}

function hasFailed(hook: Resource, live: KubeObject | undefined): boolean {
  return live !== undefined && runsOnce(hook.body) && healthOf(live).status === 'Degraded';
}

/** The ordinary objects that exist only once it has been installed. */
function signsOf({ hooks, members, isGuessed }: Release): Resource[] {
  const hookKeys = new Set(hooks.map(({ key }) => key));
  const own = members.filter((member) => !mustOutliveSync(member) && !hookKeys.has(member.key));
  const surer = own.filter((member) => (isGuessed ? podTemplateOf(member.body) : member.namespace));
  return surer.length > 0 ? surer : own;
}

/** The runs that are not repeated once they have succeeded. */
function onceOnly({ runs }: Release): HookRun[] {
  return runs.install.filter(({ isSole, resource }) => isSole && runsOnce(resource.body));
}

/** With no record, as after Helm or an earlier version of ours, a release is installed if anything of it is there. */
export function stateOf(
  release: Release,
  inventories: readonly Inventory[],
  live: ReadonlyMap<string, KubeObject>,
): ReleaseState {
  const recorded = inventories.find(({ releases }) => releases[release.id])?.releases[release.id];
  if (recorded) return recorded;
  if (!signsOf(release).some(({ key }) => live.has(key))) return [];
  // A failed Job that an upgrade's hook may have left is no sign of a failed install.
  const ofUpgrades = new Set(release.runs.upgrade.map(({ resource }) => resource.key));
  const isFailure = ({ resource }: HookRun): boolean =>
    !ofUpgrades.has(resource.key) && hasFailed(resource, live.get(resource.key));
  const runs = onceOnly(release);
  return runs.some(isFailure) ? runs.filter((run) => !isFailure(run)).map(recordOf) : 'installed';
}

export interface HookDecision {
  /** Why it is not sent. */
  readonly skipped?: string;
  /** An earlier run started it, so this one waits for it. */
  readonly running?: boolean;
}

/** What becomes of one run of the present event. */
export function decideRun(run: HookRun, state: ReleaseState, live: KubeObject | undefined): HookDecision {
  const { resource: hook, isSole, isRepeat } = run;
  if (state === 'installed' || !isSole) return {};
  const done = { skipped: 'it has already run' };
  if (state.includes(recordOf(run))) return done;
  if (!live || live.metadata.deletionTimestamp || hasFailed(hook, live)) return {};
  // A Secret's key may be in use by now. Anything else that does not run may need the user's correction.
  if (!runsOnce(hook.body)) return isKind(hook, '', 'Secret') ? { skipped: 'it was made by the first install' } : {};
  if (isRepeat) return {};
  return healthOf(live).status === 'Healthy' ? done : { skipped: 'an earlier run has started it', running: true };
}

/** A hook is skipped if all its runs are. */
export function decideHook(
  release: Release,
  hook: Resource,
  state: ReleaseState,
  live: KubeObject | undefined,
): HookDecision {
  const runs = release.runs[eventOf(state)].filter(({ resource }) => resource === hook);
  if (runs.length > 0) {
    const decisions = runs.map((run) => decideRun(run, state, live));
    return decisions.find(({ skipped }) => !skipped) ?? decisions[0];
  }
  return {
    skipped:
      state === 'installed'
        ? 'it is for the first install, and this is an upgrade'
        : 'it is for upgrades, and this is the first install',
  };
}

/** The objects in whose place the cluster may rightly have a hook or an object of the same name. */
export function overwrittenIn({ hooks, runs, members }: Release): Resource[] {
  const alike = groupBy([...hooks, ...members], ({ key }) => key);
  const last = [...runs.install, ...runs.upgrade].filter(({ stage }) => stage.startsWith('post-'));
  return [
    ...hooks.filter(({ key }) => alike.get(key)!.length > 1),
    ...members.filter(({ key }) => last.some(({ resource }) => resource.key === key)),
  ];
}

/** How far an `apply` has got. */
export interface Achieved {
  isSent(resource: Resource): boolean;
  hasSucceeded(run: HookRun): boolean;
}

/**
 * As for Helm, a release is installed once its objects are sent and its hooks have succeeded, healthy or not.
 * @param partial not all of the chart's files were read, so the workloads and their hooks may be yet to come
 */
export function stateAfter(
  release: Release,
  before: ReleaseState,
  { isSent, hasSucceeded }: Achieved,
  partial: boolean,
): ReleaseState {
  const { runs, members } = release;
  const isWhole = !partial || members.some(({ body }) => podTemplateOf(body));
  const isDone = (run: HookRun): boolean => (runsOnce(run.resource.body) ? hasSucceeded(run) : isSent(run.resource));
  if (before === 'installed' || (isWhole && runs.install.every(isDone) && members.every(isSent))) return 'installed';
  return [...new Set([...before, ...onceOnly(release).filter(hasSucceeded).map(recordOf)])];
}
