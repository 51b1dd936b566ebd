import { hookOf } from '../../deployers/argo-cd/hooks';
import { comparePositions } from '../../deployers/deployer';
import { isWaveAwaited } from '../../deployers/tasks';
import { groupBy } from '../../manifest/json';
import { isKind, isNamespace } from '../../manifest/resource';
import { hooksThatMayDelete } from '../../model/hooked-releases';
import { isResource, Preference } from '../../plan/edge';
import { ClusterEdges, edgesOf } from '../../plan/unit-edges';
import { PlacedChart } from '../target';
import { withHelmHooks } from './hooks';
import { warnOfOverruledHooks } from './hooks/places';
import { isRestoredHook } from './hooks/set-aside';
import { Install, Session } from './install';
import { neededWaits } from './needed-waits';
import { safeguards } from './safeguards';
import { gateOf } from './steps';
import { binding, Chore, isMadeAnew, isTask, Task, Wait, Work } from './tasks';
import { betweenTasks, isInPlace, trafficWaits } from './traffic';
import { argoCdOrder, syncOf, writtenOrder } from './written-order';

/** The objects that the user wants healthy before another. Plain files have no record of those. */
function declaredGates({ declared }: ClusterEdges): Set<unknown> {
  const waits = declared.filter(({ strength }) => strength === 'ready');
  return new Set(waits.flatMap(({ before }) => (isResource(before) && !before.order ? before.body : [])));
}

function tasksOf({ preview, options }: Session, chart: PlacedChart, awaited: ReadonlySet<unknown>): Task[] {
  return chart.steps.flatMap((step) => {
    const isGate = gateOf(step, options.wait ?? false);
    return step.resources.map((resource): Task => {
      const dryRun = preview.dryRunOf.get(resource)!;
      const key = `${step.title} ${resource.key}`;
      return {
        key,
        chart,
        step,
        resource,
        dryRun,
        isAwaited: isGate(resource) || awaited.has(resource.body),
        isMadeAnew: isMadeAnew(dryRun),
      };
    });
  });
}

/** Argo CD waits for slow objects too, unless they are in a final wave with no hook. */
function awaitedAsByArgoCd(tasks: readonly Task[]): Task[] {
  const awaited = [...groupBy(tasks, ({ chart }) => syncOf(chart)).values()].flatMap((sync) => {
    const last = sync.map(({ step }) => step).reduce((a, b) => (comparePositions(a, b) < 0 ? b : a));
    const isFinal = ({ step }: Task): boolean => comparePositions(step, last) === 0;
    const hasHook = sync.some((task) => isFinal(task) && hookOf(task.resource.body));
    return sync.filter(
      (task) =>
        isWaveAwaited({ isFinal: isFinal(task), hasHook }) && !isKind(task.resource, 'argoproj.io', 'Application'),
    );
  });
  const isAwaited = new Set(awaited);
  return tasks.map((task) => (isAwaited.has(task) ? { ...task, isAwaited: true } : task));
}

/** A chart's objects are in its inventory before they are sent, and another chart may bring the namespace for that. */
function homesFirst({ leases }: Session, tasks: readonly Task[]): Wait[] {
  const namespaces = groupBy(
    tasks.filter(({ resource }) => isNamespace(resource)),
    ({ resource }) => resource.name,
  );
  return tasks.flatMap((after): Wait[] => {
    const homes = (leases.lacksNamespace(after.chart) && namespaces.get(after.chart.home)) || [];
    if (homes.length === 0 || homes.some(({ chart }) => chart === after.chart)) return [];
    const reason = 'the inventory of its chart is kept there';
    return [{ ...binding(homes[0], after, 'present', reason), preference: Preference.SILENT }];
  });
}

/** The objects that wait for their release's hooks and have nothing to gain, so that others need not wait with them. */
function inPlaceBehindHooks({ target }: Session, ofHooks: readonly Wait[]): Task[] {
  const stays = ({ hookRun, dryRun, resource }: Task): boolean =>
    !hookRun && isInPlace(dryRun) && hooksThatMayDelete(target.objects, resource).length === 0;
  return ofHooks
    .map(({ after }) => after)
    .filter(isTask)
    .filter(stays);
}

/** Its callers and routes find it as it is, so they do not wait with it. Pods may need their own headless one. */
function switchingServices(ofTraffic: readonly Wait[]): Task[] {
  const waiting = ofTraffic.map(({ after }) => after).filter(isTask);
  return waiting.filter(({ resource }) => isKind(resource, '', 'Service') && resource.body.spec.clusterIP !== 'None');
}

/** A switch waits for the health of pods, which may in turn need a hook that Helm runs after the release. */
function yieldingToSwitches(ofHooks: readonly Wait[], ofTraffic: readonly Wait[]): Wait[] {
  const switches = new Set(ofTraffic.filter(({ strength }) => strength === 'ready').map(({ after }) => after));
  return ofHooks.map((wait) =>
    switches.has(wait.before) && isTask(wait.after) ? { ...wait, hold: 'loose', preference: Preference.WEAK } : wait,
  );
}

/** What an `apply` has to do, and what each part of that waits for. */
export function workOf(session: Session, installs: readonly Install[]): Work {
  const { target, options } = session;
  const edges = options.argoCdOrder ? undefined : edgesOf(target.objects);
  const awaited = edges ? declaredGates(edges) : new Set();
  const traffic = edges ? trafficWaits(session) : [];
  for (const { before, strength } of traffic) if (strength === 'ready') awaited.add(before.body);
  const planned = target.charts.flatMap((chart) => tasksOf(session, chart, awaited));
  const hooked = edges && withHelmHooks(session, installs, planned, edges);
  const tasks = hooked?.tasks ?? awaitedAsByArgoCd(planned.filter(({ resource }) => !isRestoredHook(resource)));
  const ends = new Map(
    installs.map((install): [PlacedChart, Chore] => {
      const { chart } = install;
      return [chart, { key: `end of ${chart.stored.name}`, chart, run: () => install.finish() }];
    }),
  );
  const ofTraffic = betweenTasks(traffic, tasks);
  const inPlace = new Set([...inPlaceBehindHooks(session, hooked?.waits ?? []), ...switchingServices(ofTraffic)]);
  const waits = hooked
    ? [
        writtenOrder(target, tasks, ends),
        neededWaits(target.objects, hooked.edges, tasks, inPlace),
        yieldingToSwitches(hooked.waits, ofTraffic),
        ofTraffic,
        safeguards(target.objects, tasks),
      ]
    : [argoCdOrder(target, tasks, ends)];
  const chores = hooked?.chores ?? [];
  waits.push(
    homesFirst(session, tasks),
    [...tasks, ...chores].map((job) => binding(job, ends.get(job.chart)!, 'ready')),
  );
  const work = { tasks, chores: [...chores, ...ends.values()], waits: waits.flat() };
  warnOfOverruledHooks(target, work, hooked?.waits ?? []);
  return work;
}
