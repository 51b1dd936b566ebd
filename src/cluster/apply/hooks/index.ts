// Runs Helm's hooks as Helm does. The waves have one place for each hook, which must serve Argo CD on both events.
import { runsOnce } from '../../../deployers/apply';
import { Position } from '../../../deployers/deployer';
import { compareHooks } from '../../../deployers/helm/hooks';
import { getOrInsert, groupBy } from '../../../manifest/json';
import { Resource } from '../../../manifest/resource';
import { releaseOf } from '../../../model/releases';
import { Edge, isResource, Preference } from '../../../plan/edge';
import { helmHookEdges } from '../../../plan/rules/helm-hooks';
import { ClusterEdges } from '../../../plan/unit-edges';
import { HookRun } from '../../inventory/hook-runs';
import { HookDecision } from '../../inventory/releases';
import { Install, Session } from '../install';
import { Step, stepTitle } from '../steps';
import { Chore, isMadeAnew, Task, Wait } from '../tasks';
import { HookNeeds } from './needs';
import { placesOf } from './places';
import { ReleaseRun } from './release-run';
import { asInHelm } from './stage';

/** The work of an `apply` once Helm's hooks have their place in it. */
export interface HookedWork {
  readonly tasks: readonly Task[];
  readonly chores: readonly Chore[];
  readonly waits: readonly Wait[];
  /** The planner's, without those that these waits replace. */
  readonly edges: ClusterEdges;
}

function releaseRunsOf(session: Session, install: Install, planned: readonly Task[], needs: HookNeeds): ReleaseRun[] {
  const { target, preview } = session;
  const { chart } = install;
  const { releases } = preview.state.histories.get(chart)!;
  const byResource = groupBy(planned, ({ resource }) => resource);
  const tasksOf = (resource: Resource): Task[] => byResource.get(resource)!.filter((task) => task.chart === chart);
  const steps = new Map(chart.steps.map((step) => [step.title, step]));
  const stepOf = ({ phase, wave }: Position): Step => {
    const title = stepTitle(chart.name, { phase, wave });
    return getOrInsert(steps, title, () => ({ phase, wave, title, resources: [], mayLag: false }));
  };

  return releases.map((release) => {
    const placeOf = placesOf(target, chart, release, tasksOf, needs);
    const taskOf = ([run, decision]: [HookRun, HookDecision], position: number): Task => {
      const { resource, stage } = run;
      const [own, previewed] = [tasksOf(resource), preview.dryRunOf.get(resource)!];
      const dryRun = { ...previewed, ...decision, running: decision.running };
      return {
        ...own[0],
        key: `${stage} ${position} of ${release.id} in ${chart.stored.name}`,
        step: stepOf(placeOf(run)),
        dryRun,
        hookRun: run,
        isAwaited: runsOnce(resource.body) || own[0].isAwaited,
        isMadeAnew: isMadeAnew(dryRun),
      };
    };
    const hooks = [...release.due].map(taskOf);
    const on = (side: string): Task[] => hooks.filter(({ hookRun }) => hookRun!.stage.startsWith(side));
    const members = release.members.map((member) => byResource.get(member)!.at(-1)!);
    return new ReleaseRun(target, install, release, { before: on('pre'), members, after: on('post') }, needs);
  });
}

/** The Jobs of one release go in turn also where they lie in several charts, unless what they need forbids it. */
function acrossCharts(runs: readonly ReleaseRun[]): Wait[] {
  const known = runs.filter(({ release }) => release.hooks.some(releaseOf));
  return [...groupBy(known, ({ release }) => release.id).values()].flatMap((parts) =>
    (['before', 'after'] as const).flatMap((side) => {
      const jobs = parts.flatMap((part) => part[side].tasks).filter(({ resource }) => runsOnce(resource.body));
      jobs.sort((a, b) => compareHooks(a.resource, b.resource));
      return jobs.slice(1).flatMap((job, at) => {
        const wait = { ...asInHelm(jobs[at], job, 'ready', 'Helm runs that hook first'), preference: Preference.WEAK };
        return jobs[at].chart === job.chart ? [] : wait;
      });
    }),
  );
}

/** @param planned one task for each place that an object has in the waves */
export function withHelmHooks(
  session: Session,
  installs: readonly Install[],
  planned: readonly Task[],
  all: ClusterEdges,
): HookedWork {
  const { target, preview } = session;
  const hooked = installs.filter(({ chart }) => preview.state.histories.get(chart)!.releases.length > 0);
  if (hooked.length === 0) return { tasks: planned, chores: [], waits: [], edges: all };
  const ofHooks = target.objects.view(helmHookEdges);
  const forArgoCd = new Set(ofHooks.order);
  const kept = all.ofObjects.filter((edge) => !forArgoCd.has(edge));
  const needs = new HookNeeds(kept, new Set(all.declared), new Set(ofHooks.needs));
  const runs = hooked.flatMap((install) => releaseRunsOf(session, install, planned, needs));

  const sent = runs.flatMap(({ before, after }) => [...before.tasks, ...after.tasks]);
  const hooks = new Set(
    hooked.flatMap(({ chart }) => preview.state.histories.get(chart)!.releases.flatMap((each) => each.hooks)),
  );
  const placed = new Set<Resource>();
  const tasks = planned.flatMap((task) => {
    const { resource } = task;
    if (!hooks.has(resource)) return task;
    if (placed.size === placed.add(resource).size) return [];
    const own = sent.filter((each) => each.resource === resource);
    return own.length > 0 ? own : task;
  });

  // A hook of the other event neither waits nor is waited for.
  const idle = new Set(
    [...hooks].filter((hook) => !sent.some(({ resource }) => resource === hook)).map(({ body }) => body),
  );
  const counts = ({ before, after }: Edge): boolean =>
    ![before, after].some((end) => isResource(end) && idle.has(end.body));
  return {
    tasks,
    chores: runs.flatMap(({ chores }) => chores),
    waits: [...runs.flatMap(({ waits }) => waits), ...acrossCharts(runs)],
    edges: { ...all, ofObjects: kept.filter(counts) },
  };
}
