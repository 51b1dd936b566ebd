// Runs Helm's hooks as Helm does. The waves have one place for each hook, which must serve Argo CD on both events.
import { APPLY, runsOnce } from '../../../deployers/apply';
import { hookOf } from '../../../deployers/argo-cd/hooks';
import { hasWave } from '../../../deployers/argo-cd/waves';
import { Position } from '../../../deployers/deployer';
import { getOrInsert } from '../../../manifest/json';
import { Resource } from '../../../manifest/resource';
import { Edge, isResource } from '../../../plan/edge';
import { helmHookEdges } from '../../../plan/rules/helm-hooks';
import { ClusterEdges } from '../../../plan/unit-edges';
import { decideRun, eventOf, HookRun, stateOf } from '../../inventory/releases';
import { PlacedChart } from '../../target';
import { Install, Session } from '../install';
import { Step, stepTitle } from '../steps';
import { Chore, Task, Wait } from '../tasks';
import { HookNeeds } from './needs';
import { ReleaseRun } from './release-run';

/** The work of an `apply` once Helm's hooks have their place in it. */
export interface HookedWork {
  readonly tasks: readonly Task[];
  readonly chores: readonly Chore[];
  readonly waits: readonly Wait[];
  /** The planner's, without those that these waits replace. */
  readonly edges: ClusterEdges;
}

/** In files with no wave and no hook of Argo CD's, the phases and waves of Helm's hooks are nobody's choice. */
function isAsHelmRendered({ stored, resources }: PlacedChart): boolean {
  const isOrdered = ({ body }: Resource): boolean => hasWave(body) || hookOf(body)?.writtenFor === 'argo-cd';
  return stored.name === '' && !resources.some(isOrdered);
}

/** Where a run lies for the order that the user has written down, which pins and phases are. */
function placeOf(chart: PlacedChart, { stage, resource }: HookRun, planned: readonly Task[]): Position {
  if (isAsHelmRendered(chart)) return { phase: 'Sync', wave: 0 };
  if (stage.startsWith('pre-')) return planned[0].step;
  const own = planned.at(-1)!.step;
  // The waves have it before its release if upgrades run it there.
  const last = chart.steps.findLast(({ phase }) => phase === 'Sync');
  return resource.order && !resource.order.pinned && last && last.wave > own.wave && own.phase === 'Sync' ? last : own;
}

function releaseRunsOf(session: Session, install: Install, planned: readonly Task[], needs: HookNeeds): ReleaseRun[] {
  const { target, preview } = session;
  const { chart } = install;
  const { releases, inventories } = preview.state.histories.get(chart)!;
  const tasksOf = (resource: Resource): Task[] => planned.filter((task) => task.resource === resource);
  const steps = new Map(chart.steps.map((step) => [step.title, step]));
  const stepOf = ({ phase, wave }: Position): Step => {
    const title = stepTitle(chart.name, { phase, wave });
    return getOrInsert(steps, title, () => ({ phase, wave, title, resources: [], mayLag: false }));
  };
  const byResource = new Map(planned.map((task) => [task.resource, task]));

  return releases.map((release) => {
    const state = stateOf(release, inventories, preview.state.live);
    const taskOf = (run: HookRun, position: number): Task => {
      const { resource, stage } = run;
      const [own, previewed] = [tasksOf(resource), preview.dryRunOf.get(resource)!];
      const decision = decideRun(run, state, previewed.live);
      const dryRun = { ...previewed, ...decision, running: decision.running };
      return {
        ...own[0],
        key: `${stage} ${position} of ${release.id} in ${chart.stored.name}`,
        step: stepOf(placeOf(chart, run, own)),
        dryRun,
        hookRun: run,
        isAwaited: runsOnce(resource.body) || own[0].isAwaited,
        isMadeAnew: !dryRun.skipped && (Boolean(dryRun.replace) || APPLY.recreates(resource.body)),
      };
    };
    const hooks = release.runs[eventOf(state)].map(taskOf);
    const on = (side: string): Task[] => hooks.filter(({ hookRun }) => hookRun!.stage.startsWith(side));
    const members = release.members.map((member) => byResource.get(member)!);
    return new ReleaseRun(
      target,
      install,
      release,
      eventOf(state),
      { before: on('pre'), members, after: on('post') },
      needs,
    );
  });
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
  const runs = hooked.flatMap((install) => {
    const own = planned.filter(({ chart }) => chart === install.chart);
    return releaseRunsOf(session, install, own, needs);
  });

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
    waits: runs.flatMap(({ waits }) => waits),
    edges: { ...all, ofObjects: kept.filter(counts) },
  };
}
