import { eventsOf, HELM_EVENTS, HelmEvent } from '../../deployers/helm/hooks';
import { appendTo, memoize } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { isFoundation, isSuspended, runsOnSchedule } from '../../model/ends';
import { jobsThatPrepareFor } from '../../model/guesses/awaited-jobs';
import { helmTypesOf, overriddenTypesOf, runsToEnd, soleEventOf, stageOf } from '../../model/helm-hooks';
import { canHoldWave } from '../../model/holding';
import { ObjectIndex } from '../../model/object-index';
import { hookedReleases, ReleaseWorkloads, workloadsAround } from '../../model/hooked-releases';
import { namesUsedBy, resourcesOf, Workload, workloadOf } from '../../model/workloads';
import { edge, Edge, junction, Preference, present, ready, Rule, staysEarly } from '../edge';
import { storesBeforeHooks } from './hook-stores';

const AS_IN_HELM = { preference: Preference.STRONG };
/** Weaker than what a hook is seen to need, such as its permissions. */
const IN_TURN = { preference: Preference.MEDIUM };
/** Weaker than the hooks' own order, so a workload that waits for a later hook joins that one. */
const IF_IT_CAN = { preference: Preference.WEAK };
const EARLIER_HOOK = 'Helm runs that hook first';

/** The hooks of one release on each side of its workloads, in Helm's order. */
interface ReleaseHooks {
  readonly before: readonly Resource[];
  readonly after: readonly Resource[];
}

export interface HelmHookEdges {
  /** One order for installs and upgrades alike. `apply` can tell the two apart, and has its own. */
  readonly order: readonly Edge[];
  /** What the hooks need of their release. */
  readonly needs: readonly Edge[];
}

function hooksByRelease(objects: ObjectIndex): ReleaseHooks[] {
  return objects.view(hookedReleases).map((release) => {
    const hooks = release.hooks.filter((hook) => stageOf(objects, hook) && !isFoundation(hook));
    const isBefore = (hook: Resource): boolean => stageOf(objects, hook)!.startsWith('pre-');
    // Settings and permissions do no harm early, and waiting for a Job would make a gate of it.
    const acts = (hook: Resource): boolean => !isBuiltInGroup(hook.group) || canHoldWave(objects, hook);
    const named = new Set(
      hooks
        .flatMap((hook) => workloadOf(objects, hook) ?? [])
        .filter(({ life }) => life === 'task')
        .flatMap(namesUsedBy),
    );
    // A CronJob would be a gate there, so it goes first only for a Job that starts it.
    const mayGoFirst = (hook: Resource): boolean => !runsOnSchedule(hook) || named.has(hook.name);
    return {
      before: hooks.filter((hook) => isBefore(hook) && mayGoFirst(hook)),
      after: hooks.filter((hook) => !isBefore(hook) && acts(hook) && mayGoFirst(hook)),
    };
  });
}

/** Each hook waits for the Job before it, and each Job has the hooks before it. */
function inTurn(hooks: readonly Resource[]): Edge[] {
  const edges: Edge[] = [];
  let [lastJob, since]: [Resource | undefined, Resource[]] = [undefined, []];
  for (const hook of hooks) {
    if (lastJob) edges.push(ready(lastJob, hook, EARLIER_HOOK, IN_TURN));
    if (!runsToEnd(hook)) {
      since.push(hook);
      continue;
    }
    for (const before of since) edges.push(present(before, hook, EARLIER_HOOK, IN_TURN));
    [lastJob, since] = [hook, []];
  }
  return edges;
}

/** Helm has no order between a hook of installs and one of upgrades, since it never runs both. */
function inTurnOnEachEvent(objects: ObjectIndex, hooks: readonly Resource[]): Edge[] {
  const on = (event: HelmEvent): Resource[] =>
    hooks.filter((hook) => eventsOf(helmTypesOf(objects, hook)).includes(event));
  return hooks.some((hook) => soleEventOf(objects, hook)) ? HELM_EVENTS.map(on).flatMap(inTurn) : inTurn(hooks);
}

/** Argo CD runs both, and an upgrade's Job expects what the install's has made. */
function installBeforeUpgrade(objects: ObjectIndex, hooks: readonly Resource[]): Edge[] {
  const jobs = hooks.filter(runsToEnd);
  const last = jobs.findLast((job) => soleEventOf(objects, job) === 'install');
  const first = jobs.find((job) => soleEventOf(objects, job) === 'upgrade');
  return last && first ? [ready(last, first, 'Helm installs a release before it upgrades it', IF_IT_CAN)] : [];
}

/** A Job has ended before these are applied, and any other hook exists. */
function holdBack(key: string, hooks: readonly Resource[], held: readonly Resource[], options = AS_IN_HELM): Edge[] {
  return (['ready', 'present'] as const).flatMap((strength) => {
    const some = hooks.filter((hook) => runsToEnd(hook) === (strength === 'ready'));
    if (some.length === 0 || held.length === 0) return [];
    const all = junction(`hooks ${strength} before ${key}`);
    return [
      ...some.map((hook) => present(hook, all, '')),
      ...held.map((after) => edge(all, after, strength, 'Helm runs that hook before the release', options)),
    ];
  });
}

/** Helm runs these one after another, and only then applies their release. */
function beforeReleases(objects: ObjectIndex, releases: readonly ReleaseHooks[]): HelmHookEdges {
  const [edges, needs]: Edge[][][] = [[], []];
  const hooksOf = new Map<ReleaseWorkloads, Resource[]>();
  for (const { before, after } of releases.filter(({ before }) => before.length > 0)) {
    edges.push(inTurnOnEachEvent(objects, before), installBeforeUpgrade(objects, before));
    const release = workloadsAround(objects, before[0]);
    if (release) {
      for (const hook of before) appendTo(hooksOf, release, hook);
    } else {
      const installing = before.filter((hook) => runsToEnd(hook) && stageOf(objects, hook) === 'pre-install');
      edges.push(installing.map((hook) => staysEarly(hook, 'Helm runs it before its release')));
    }
    edges.push(holdBack(`the hooks after ${before[0].key}`, before, after.filter(runsToEnd), IN_TURN));
  }
  const called = new Set<Workload>();
  for (const [release, hooks] of hooksOf) {
    needs.push(storesBeforeHooks(objects, hooks, release, called));
    const held = release.members.filter((workload) => !called.has(workload));
    const installing = hooks.filter((hook) => stageOf(objects, hook) === 'pre-install');
    const upgrading = hooks.filter((hook) => !installing.includes(hook));
    const prepared = upgrading
      .filter((hook) => runsToEnd(hook) && soleEventOf(objects, hook) === 'upgrade')
      .flatMap((hook) =>
        jobsThatPrepareFor(objects, hook, held).map(({ resource }) =>
          present(resource, hook, 'that Job may set up the database that it upgrades', { ...IF_IT_CAN, guess: true }),
        ),
      );
    const upgraded = resourcesOf(held).filter((resource) => !prepared.some(({ before }) => before === resource));
    needs.push(prepared);
    edges.push(
      holdBack(`installing ${release.key}`, installing, resourcesOf(held)),
      holdBack(`upgrading ${release.key}`, upgrading, upgraded),
    );
  }
  return { order: edges.flat(), needs: needs.flat() };
}

/** Helm starts these as soon as the release is applied, so the first Job shares the wave of the workloads. */
function besideReleases(objects: ObjectIndex, releases: readonly ReleaseHooks[]): Edge[] {
  const edges: Edge[][] = [];
  const endOf = memoize(({ key, members }: ReleaseWorkloads) => {
    const applied = junction(`workloads of ${key}`);
    const started = members.filter(({ life, resource }) => life !== 'dormant' && !isSuspended(resource));
    edges.push(started.map(({ resource }) => present(resource, applied, '', IF_IT_CAN)));
    return applied;
  });
  for (const { after } of releases.filter(({ after }) => after.length > 0)) {
    const release = workloadsAround(objects, after[0]);
    const applied = release && endOf(release);
    const reason = 'Helm runs this hook once the release is applied';
    edges.push(
      inTurnOnEachEvent(objects, after),
      applied ? after.filter(runsToEnd).map((hook) => present(applied, hook, reason, AS_IN_HELM)) : [],
    );
  }
  return edges.flat();
}

/** A chart may make only its pre-upgrade Job a Sync hook. Helm and Argo CD both run its post-upgrade Jobs after that. */
function afterSyncHooks(objects: ObjectIndex, { after }: ReleaseHooks): Edge[] {
  const jobs = after.filter((hook) => runsToEnd(hook) && helmTypesOf(objects, hook).includes('post-upgrade'));
  const members = jobs.length > 0 ? resourcesOf(workloadsAround(objects, jobs[0])?.members ?? []) : [];
  return members
    .filter((member) => runsToEnd(member) && overriddenTypesOf(objects, member).includes('pre-upgrade'))
    .map((member) => ready(member, jobs[0], EARLIER_HOOK, { ...IN_TURN, binds: true }));
}

/** A view. */
export function helmHookEdges(objects: ObjectIndex): HelmHookEdges {
  const releases = hooksByRelease(objects);
  const { order, needs } = beforeReleases(objects, releases);
  return {
    order: order.concat(besideReleases(objects, releases)),
    needs: needs.concat(releases.flatMap((release) => afterSyncHooks(objects, release))),
  };
}

/** Helm's hooks lie among the waves, so it is these edges that keep them before or beside their release's workloads. */
export const helmHookOrder: Rule = (objects) => {
  const { order, needs } = objects.view(helmHookEdges);
  return [...needs, ...order];
};
