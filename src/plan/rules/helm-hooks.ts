import { hookWeightOf } from '../../deployers/argo-cd/waves';
import { appendTo, compareText, list, memoize } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { annotated } from '../../model/annotated';
import { isFoundation, isSuspended } from '../../model/ends';
import { canHoldWave } from '../../model/holding';
import { ObjectIndex } from '../../model/object-index';
import { runsToEnd, stageOf } from '../../model/helm-hooks';
import { releaseIdOf, ReleaseWorkloads, workloadsAround } from '../../model/releases';
import { Workload } from '../../model/workloads';
import { edge, Edge, junction, Preference, present, ready, Rule, staysEarly, Vertex } from '../edge';
import { storesBeforeHooks } from './own-stores';

const AS_IN_HELM = { preference: Preference.STRONG };
/** Weaker than what a hook is seen to need, such as its permissions. */
const IN_TURN = { preference: Preference.MEDIUM };
const EARLIER_HOOK = 'Helm runs that hook first';

/** The name of a Job without which a server is often not ready. */
const INITIALISER =
  /migrat|init|schema|bootstrap|setup|provision|unseal|(db|database)-(sync|create|upgrade)|create-?(db|database)/;

/** The hooks of one release that Helm runs in one go, in its order: by weight, then by name. */
interface Sequence {
  readonly key: string;
  readonly when: 'pre-install' | 'post-install' | 'upgrade';
  readonly hooks: readonly Resource[];
}

function sequencesOf(objects: ObjectIndex): Sequence[] {
  const groups = new Map<string, Resource[]>();
  for (const resource of objects.view(annotated)) {
    const stage = stageOf(objects, resource);
    if (!stage || isFoundation(resource)) continue;
    const when = stage.endsWith('-upgrade') ? 'upgrade' : stage;
    appendTo(groups, `${when} ${releaseIdOf(resource)}`, resource);
  }
  return [...groups].map(([key, members]) => {
    const ranked = members.map((hook) => ({
      hook,
      late: Number(stageOf(objects, hook) === 'post-upgrade'),
      weight: hookWeightOf(hook.body),
    }));
    ranked.sort(
      (a, b) =>
        a.late - b.late ||
        a.weight - b.weight ||
        compareText(a.hook.name, b.hook.name) ||
        Number(runsToEnd(a.hook)) - Number(runsToEnd(b.hook)) ||
        compareText(a.hook.key, b.hook.key),
    );
    return { key, when: key.split(' ')[0] as Sequence['when'], hooks: ranked.map(({ hook }) => hook) };
  });
}

/**
 * Each hook waits for the Job before it, and each Job has the hooks before it.
 * @param start what the first hooks wait for
 */
function inTurn(hooks: readonly Resource[], start?: Vertex): Edge[] {
  const edges: Edge[] = [];
  let [lastJob, since]: [Vertex | undefined, Resource[]] = [start, []];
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

function mayWaitForJob({ pod, containers }: Workload): boolean {
  return list(pod.initContainers).length > 0 || containers.some((each) => each.readinessProbe ?? each.startupProbe);
}

/** Helm runs these one after another, and only then applies their release. */
function beforeReleases(objects: ObjectIndex, sequences: readonly Sequence[]): Edge[] {
  const edges: Edge[][] = [];
  const hooksOf = new Map<ReleaseWorkloads, Resource[]>();
  for (const { hooks } of sequences) {
    edges.push(inTurn(hooks));
    const release = workloadsAround(objects, hooks[0]);
    if (release) for (const hook of hooks) appendTo(hooksOf, release, hook);
    else edges.push(hooks.filter(runsToEnd).map((hook) => staysEarly(hook, 'Helm runs it before its release')));
  }
  const called = new Set<Workload>();
  for (const [release, hooks] of hooksOf) {
    edges.push(storesBeforeHooks(objects, hooks, release, called));
    const held = release.members.filter((workload) => !called.has(workload));
    for (const strength of ['ready', 'present'] as const) {
      const some = hooks.filter((hook) => runsToEnd(hook) === (strength === 'ready'));
      if (some.length === 0) continue;
      const all = junction(`hooks ${strength} before ${release.key}`);
      edges.push(
        some.map((hook) => present(hook, all, '')),
        held.map(({ resource }) => edge(all, resource, strength, 'Helm runs that hook before the release', AS_IN_HELM)),
      );
    }
  }
  return edges.flat();
}

/**
 * Helm starts these as soon as the release is applied. A wave would also wait for the workloads, so every Job up to
 * the last that a workload may be waiting for shares their wave.
 */
function besideReleases(objects: ObjectIndex, sequences: readonly Sequence[]): Edge[] {
  const edges: Edge[][] = [];
  const endOf = memoize(({ key, members }: ReleaseWorkloads) => {
    const applied = junction(`workloads of ${key}`);
    const started = members.filter(({ life, resource }) => life !== 'dormant' && !isSuspended(resource));
    edges.push(started.map(({ resource }) => present(resource, applied, '')));
    return { applied, mayWait: started.some(mayWaitForJob) };
  });
  for (const { key, hooks: all } of sequences) {
    // Settings and permissions do no harm early, and waiting for a Job would make a gate of it.
    const hooks = all.filter((hook) => !isBuiltInGroup(hook.group) || canHoldWave(objects, hook));
    const release = hooks.length > 0 ? workloadsAround(objects, hooks[0]) : undefined;
    const end = release && endOf(release);
    const needed = end?.mayWait ? hooks.findLastIndex((hook) => runsToEnd(hook) && INITIALISER.test(hook.name)) + 1 : 0;
    const done = needed > 0 ? junction(`first ${key}`) : undefined;
    const reason = 'Helm runs this hook once the release is applied';
    edges.push(
      hooks.slice(0, needed).map((hook) => present(hook, done!, '')),
      inTurn(hooks.slice(needed), done),
      end ? hooks.filter(runsToEnd).map((hook) => present(end.applied, hook, reason, AS_IN_HELM)) : [],
    );
  }
  return edges.flat();
}

/** Helm's hooks become Sync hooks, so it is these edges that keep them before or beside their release's workloads. */
export const helmHookOrder: Rule = (objects) => {
  const sequences = sequencesOf(objects);
  const before = sequences.filter(({ when }) => when === 'pre-install');
  const beside = sequences.filter(({ when }) => when !== 'pre-install');
  return [...beforeReleases(objects, before), ...besideReleases(objects, beside)];
};
