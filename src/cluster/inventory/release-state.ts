// How far each Helm release has got, by its record and by what is in the cluster.
import { asApplied } from '../../change';
import { changedFields } from '../../change/meaning';
import { runsOnce } from '../../deployers/apply';
import { healthOf } from '../../deployers/argo-cd/health';
import { KubeObject } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { mustOutliveSync } from '../../model/ends';
import { HookedRelease } from '../../model/hooked-releases';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { releaseOf } from '../../model/releases';
import { PlacedChart } from '../target';
import { Entry, Inventory, ReleaseState } from './inventory';
import { HookRun, onceOnly, recordOf } from './hook-runs';

/** In a record, beside the hooks that have run: the workloads have been sent, though the install has not ended. */
export const ROLLED_OUT = 'rolled out';

/** What there is to go by for the releases whose hooks lie in one chart. */
export interface Evidence {
  readonly objects: ObjectIndex;
  readonly chart: PlacedChart;
  /** The chart's own. */
  readonly inventories: readonly Inventory[];
  readonly former: readonly Entry[];
  /** What the inventories of all picked charts list, by key. */
  readonly listed: ReadonlyMap<string, Entry>;
  readonly live: ReadonlyMap<string, KubeObject>;
}

export function isWorkload(body: KubeObject): boolean {
  return podTemplateOf(body) !== undefined && !runsOnce(body);
}

export function hasFailed(hook: Resource, live: KubeObject | undefined): boolean {
  return live !== undefined && runsOnce(hook.body) && healthOf(live).status === 'Degraded';
}

/** Whether the cluster has another version of a Job or workload than the files. An autoscaler's count makes none. */
export function isOutdated({ objects, live }: Pick<Evidence, 'objects' | 'live'>, resource: Resource): boolean {
  const present = live.get(resource.key);
  const changes = present && changedFields({ ...resource, body: asApplied(present, resource.body) }, resource, objects);
  return (changes ?? []).some(({ path }) => path.startsWith('spec') && path !== 'spec.replicas');
}

/** Of these members, those that exist only once the release has been installed. */
function signsAmong(members: readonly Resource[], { hooks, guessed }: HookedRelease): Resource[] {
  const hookKeys = new Set(hooks.map(({ key }) => key));
  const own = members.filter((member) => !mustOutliveSync(member) && !hookKeys.has(member.key));
  const surestFirst = [
    own.filter((member) => !guessed.has(member) && member.namespace),
    own.filter(({ body }) => podTemplateOf(body)),
  ];
  return surestFirst.find((signs) => signs.length > 0) ?? own;
}

/** Whether it has left its chart and been pruned. What was kept for its data does not keep it installed. */
function isGone(release: HookedRelease, { chart, former, listed, live }: Evidence): boolean {
  const { hooks, members } = release;
  const signs = signsAmong(members, release);
  const wasInChart = ({ key }: Resource): boolean => listed.has(key) && !listed.get(key)!.hasLeft;
  if (chart.partial || chart.name === undefined || signs.length === 0) return false;
  if ([...hooks, ...signs].some(wasInChart)) return false;
  // It may have had other names, so a leftover counts unless its label is another release's.
  const mayBeOwn = (leftover: Resource): boolean => {
    const labelIn = (body: KubeObject): string => releaseOf({ ...leftover, body });
    const label = labelIn(live.get(leftover.key)!);
    return !mustOutliveSync(leftover) && (!label || [...hooks, ...members].some(({ body }) => labelIn(body) === label));
  };
  const isLive = ({ key }: Resource): boolean => live.has(key);
  const leftovers = former.map(({ resource }) => resource).filter(isLive);
  const hasWorkloads = members.some(({ body }) => isWorkload(body));
  return ![...signs.filter(isLive), ...leftovers.filter(mayBeOwn)].some(
    ({ key }) => !hasWorkloads || isWorkload(live.get(key)!) || !listed.get(key)?.hasLeft,
  );
}

/** With no record, as after Helm or an earlier version of ours, a release is installed if anything of it is there. */
function unrecordedState(release: HookedRelease, runs: readonly HookRun[], { chart, live }: Evidence): ReleaseState {
  // Another chart's part may have been sent by a run that never got to this chart.
  const inChart = new Set(chart.resources);
  const own = release.members.filter((member) => inChart.has(member));
  if (!signsAmong(own, release).some(({ key }) => live.has(key))) return [];
  // A failed Job that an upgrade's hook may have left is no sign of a failed install.
  const ofUpgrades = new Set(runs.flatMap(({ resource, stage }) => (stage.endsWith('-upgrade') ? resource.key : [])));
  const isFailure = ({ resource }: HookRun): boolean =>
    !ofUpgrades.has(resource.key) && hasFailed(resource, live.get(resource.key));
  const once = onceOnly(runs);
  return once.some(isFailure) ? once.filter((run) => !isFailure(run)).map(recordOf) : 'installed';
}

/** Whether these are all in the cluster, but for those that the chart has gained since it was last applied. */
function areSent(workloads: readonly Resource[], { chart, listed, live }: Evidence): boolean {
  const earlier = workloads.filter(({ key }) => chart.name === undefined || listed.has(key) || live.has(key));
  return earlier.length > 0 && earlier.every(({ key }) => live.has(key));
}

/** @param runs those of both events */
export function stateOf(release: HookedRelease, runs: readonly HookRun[], evidence: Evidence): ReleaseState {
  const recorded = evidence.inventories.find(({ releases }) => releases[release.id])?.releases[release.id];
  if (recorded && isGone(release, evidence)) return [];
  const state = recorded ?? unrecordedState(release, runs, evidence);
  if (state === 'installed' || state.includes(ROLLED_OUT)) return state;
  const workloads = release.members.filter((each) => isWorkload(each.body) && (recorded || !release.guessed.has(each)));
  // A database may have gone ahead of a first hook.
  const isEarly = onceOnly(runs).some((run) => run.stage === 'pre-install' && !state.includes(recordOf(run)));
  return !(recorded && isEarly) && areSent(workloads, evidence) ? [...state, ROLLED_OUT] : state;
}
