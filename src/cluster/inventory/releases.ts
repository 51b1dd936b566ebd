// Whether a run installs or upgrades each Helm release, and so which of its hooks it sends.
import { runsOnce } from '../../deployers/apply';
import { healthOf } from '../../deployers/argo-cd/health';
import { HelmEvent } from '../../deployers/helm/hooks';
import { groupBy } from '../../manifest/json';
import { isKind, Resource } from '../../manifest/resource';
import { HookedRelease } from '../../model/hooked-releases';
import { ObjectIndex } from '../../model/object-index';
import { podTemplateOf } from '../../model/pods';
import { PlacedChart } from '../target';
import { HookRun, onceOnly, recordOf, runsOn } from './hook-runs';
import { ReleaseState } from './inventory';
import { Evidence, hasFailed, isOutdated, isWorkload, ROLLED_OUT, stateOf } from './release-state';

export interface HookDecision {
  /** Why it is not sent. */
  readonly skipped?: string;
  /** An earlier run started it, so this one waits for it. */
  readonly running?: boolean;
}

/** A release as this run finds it. */
export interface Release extends HookedRelease {
  readonly state: ReleaseState;
  readonly event: HelmEvent;
  /** Those of both events. */
  readonly runs: readonly HookRun[];
  /** Those of this run, each side in Helm's order, and what becomes of each. */
  readonly due: ReadonlyMap<HookRun, HookDecision>;
}

/** Whether any hook of it runs on an install or on upgrades alone. */
export function hasSoleHooks(objects: ObjectIndex, release: HookedRelease): boolean {
  return (['install', 'upgrade'] as const).some((event) =>
    runsOn(objects, release, event).some(({ isSole }) => isSole),
  );
}

function decideRun(run: HookRun, state: ReleaseState, evidence: Evidence): HookDecision {
  const { resource: hook, stage, isSole, isRepeat } = run;
  if (state === 'installed' || !isSole || stage.endsWith('-upgrade')) return {};
  const [live, done] = [evidence.live.get(hook.key), { skipped: 'it has already run' }];
  if (state.includes(recordOf(run))) return done;
  if (!live || live.metadata.deletionTimestamp || hasFailed(hook, live)) return {};
  // A Secret's key may be in use by now. Anything else that does not run may need the user's correction.
  if (!runsOnce(hook.body)) return isKind(hook, '', 'Secret') ? { skipped: 'it was made by the first install' } : {};
  if (isRepeat) return {};
  if (healthOf(live).status === 'Healthy') return done;
  // One that can never start never fails either, so a correction must replace it.
  return isOutdated(evidence, hook) ? {} : { skipped: 'an earlier run has started it', running: true };
}

/** An install that has rolled out and not ended is upgraded by a change to a workload, and catches up as well. */
export function releaseAsFound(release: HookedRelease, evidence: Evidence): Release {
  const { objects } = evidence;
  const [install, upgrade] = [runsOn(objects, release, 'install'), runsOn(objects, release, 'upgrade')];
  const runs = [...install, ...upgrade];
  const state = stateOf(release, runs, evidence);
  const changes = (member: Resource): boolean => isWorkload(member.body) && isOutdated(evidence, member);
  const isUpgrade = state === 'installed' || (state.includes(ROLLED_OUT) && release.members.some(changes));
  const left = state === 'installed' ? [] : install.filter(({ isSole }) => isSole);
  const rankOf = ({ resource }: HookRun): number => release.hooks.indexOf(resource);
  const due = isUpgrade ? [...left, ...upgrade].sort((a, b) => rankOf(a) - rankOf(b)) : install;
  return {
    ...release,
    state,
    event: isUpgrade ? 'upgrade' : 'install',
    runs,
    due: new Map(due.map((run) => [run, decideRun(run, state, evidence)])),
  };
}

/** A hook is skipped if all its runs are. */
export function decideHook({ due, event }: Release, hook: Resource): HookDecision {
  const decisions = [...due].flatMap(([{ resource }, decision]) => (resource === hook ? decision : []));
  if (decisions.length > 0) return decisions.find(({ skipped }) => !skipped) ?? decisions[0];
  return {
    skipped:
      event === 'upgrade'
        ? 'it is for the first install, and this is an upgrade'
        : 'it is for upgrades, and this is the first install',
  };
}

/** The objects in whose place the cluster may rightly have a hook or an object of the same name. */
export function overwrittenIn({ hooks, runs, members }: Release): Resource[] {
  const alike = groupBy([...hooks, ...members], ({ key }) => key);
  const last = runs.filter(({ stage }) => stage.startsWith('post-'));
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
 * Only the part that lies in the chart counts, so the record does not depend on what is applied with it.
 */
export function stateAfter(release: Release, { isSent, hasSucceeded }: Achieved, chart: PlacedChart): ReleaseState {
  const [{ state }, due, inChart] = [release, [...release.due.keys()], new Set(chart.resources)];
  const members = release.members.filter((member) => inChart.has(member));
  // If not all of the chart's files were read, the workloads and their hooks may be yet to come.
  const isWhole = !chart.partial || members.some(({ body }) => podTemplateOf(body));
  const isDone = (run: HookRun): boolean => (runsOnce(run.resource.body) ? hasSucceeded(run) : isSent(run.resource));
  if (state === 'installed' || (isWhole && due.every(isDone) && members.every(isSent))) return 'installed';
  return [...new Set([...state, ...onceOnly(due).filter(hasSucceeded).map(recordOf)])];
}
