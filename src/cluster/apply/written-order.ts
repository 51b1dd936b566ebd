import { comparePositions, Position } from '../../deployers/deployer';
import { groupBy } from '../../manifest/json';
import { lineOf } from '../../model/unit';
import { junction, Preference } from '../../plan/edge';
import { inLine, Rung as RungOf } from '../../plan/in-line';
import { PlacedChart, Target, titleOf } from '../target';
import { stepTitle } from './steps';
import { binding, Chore, isJunction, Task, Wait } from './tasks';

type Rung = Position & RungOf<Task>;

function rungsOf(key: string, tasks: readonly Task[]): Rung[] {
  return [...groupBy(tasks, ({ step }) => stepTitle(undefined, step))]
    .map(([title, members]): Rung => {
      const { phase, wave } = members[0].step;
      return { phase, wave, members, done: junction(`${key} up to ${title}`) };
    })
    .sort(comparePositions);
}

/** Where the planner chose a wave, its edges say the same more exactly. */
function whyAuthorFixed({ chart, step, resource: { order } }: Task): string | undefined {
  if (!order) return 'the waves are hand-written';
  if (chart.stored.lacksOrder) return 'bundles of format 1 record nothing but waves';
  if (step.phase !== 'Sync') return `is a ${step.phase} hook`;
  return order.pinned ? 'is pinned' : undefined;
}

/** @param earlierThan the charts that one waits for as a whole */
function chartAfterChart(
  { charts, order }: Target,
  rungs: ReadonlyMap<PlacedChart, readonly Rung[]>,
  ends: ReadonlyMap<PlacedChart, Chore>,
  earlierThan: (chart: PlacedChart) => readonly PlacedChart[],
): Wait[] {
  return charts.flatMap((chart) => {
    const start = junction(`start of ${chart.stored.name}`);
    const earlierCharts = earlierThan(chart);
    const waits = earlierCharts.flatMap((earlier): Wait[] => {
      const reason = `${titleOf(chart)} comes after ${titleOf(earlier)}`;
      if (order.stageOf(earlier.stored) !== order.stageOf(chart.stored))
        return [binding(ends.get(earlier)!, start, 'ready', reason)];
      // Charts that need each other wait only for earlier waves, so that no two wait for each other.
      return rungs.get(chart)!.flatMap((rung) => {
        const other = rungs.get(earlier)!.findLast((each) => comparePositions(each, rung) < 0);
        return other ? rung.members.map((task) => binding(other.done, task, 'present', reason)) : [];
      });
    });
    const tasks = earlierCharts.length > 0 ? rungs.get(chart)!.flatMap((rung) => rung.members) : [];
    return waits.concat(tasks.map((task) => binding(start, task, 'present')));
  });
}

function rungsByChart({ charts }: Target, tasks: readonly Task[]): Map<PlacedChart, Rung[]> {
  const byChart = groupBy(tasks, ({ chart }) => chart);
  return new Map(charts.map((chart) => [chart, rungsOf(`chart ${chart.stored.name}`, byChart.get(chart) ?? [])]));
}

function declaredBefore({ charts, order }: Target): (chart: PlacedChart) => PlacedChart[] {
  const byName = new Map(charts.map((chart) => [chart.stored.name, chart]));
  return ({ stored }) =>
    order.predecessorsOf(stored, ({ name }) => byName.has(name)).map(({ name }) => byName.get(name)!);
}

/**
 * The order that the user has written down: pins, phases, and charts that were declared after others.
 * @param ends what each chart does last
 */
export function writtenOrder(target: Target, tasks: readonly Task[], ends: ReadonlyMap<PlacedChart, Chore>): Wait[] {
  const rungs = rungsByChart(target, tasks);
  return [...rungs.values()]
    .flatMap((ofChart) => inLine(ofChart, whyAuthorFixed, binding))
    .concat(chartAfterChart(target, rungs, ends, declaredBefore(target)));
}

/** The same for the charts that one sync of Argo CD takes together. Older bundles were planned chart by chart. */
export function syncOf({ stored }: PlacedChart): unknown {
  return stored.plannedAlone ? stored : lineOf(stored);
}

/** One line of waves for each sync, and the syncs in the order of an app of apps. */
export function argoCdOrder(target: Target, tasks: readonly Task[], ends: ReadonlyMap<PlacedChart, Chore>): Wait[] {
  const { charts, order } = target;
  const [rungs, declared] = [rungsByChart(target, tasks), declaredBefore(target)];
  const byName = new Map(charts.map((chart) => [chart.stored.name, chart]));
  const earlierThan = (chart: PlacedChart): PlacedChart[] => {
    const needed = [...order.dependenciesOf(chart.stored)].flatMap(({ name }) => byName.get(name) ?? []);
    return [...new Set([...declared(chart), ...needed])].filter((other) => syncOf(other) !== syncOf(chart));
  };
  const lines = [...groupBy(tasks, ({ chart }) => syncOf(chart)).values()].flatMap((members, position) =>
    inLine(rungsOf(`sync ${position}`, members), () => 'Argo CD applies one wave at a time', binding),
  );
  // Two syncs may each need a chart of the other, and then the waves decide.
  const between = chartAfterChart(target, rungs, ends, earlierThan).map((wait) =>
    isJunction(wait.after) ? wait : { ...wait, preference: Preference.STRONG },
  );
  return [...rungs.values()].flatMap((ofChart) => inLine(ofChart, () => undefined, binding)).concat(lines, between);
}
