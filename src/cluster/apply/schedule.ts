import { comparePositions } from '../../deployers/deployer';
import { appendTo } from '../../manifest/json';
import { PlacedChart, Target } from '../target';
import { Step } from './steps';

/** A point in the install of a chart that another waits for. */
export interface Milestone {
  readonly chart: PlacedChart;
  /** With none, the whole chart. */
  readonly step?: Step;
  /** The step's objects need only have been sent, since they may not turn healthy without what waits. */
  readonly isSent?: boolean;
}

/** What each step of the picked charts waits for, besides the steps before it. */
export function scheduleOf({ charts, objects, order }: Target): Map<Step, Milestone[]> {
  const { platform } = order;
  const byName = new Map(charts.map((chart) => [chart.stored.name, chart]));
  const steps = new Map<unknown, Step>();
  for (const step of charts.flatMap((chart) => chart.steps).toReversed())
    for (const { body } of step.resources) steps.set(body, step);
  const stageOf = ({ stored }: PlacedChart): unknown => order.stageOf(platform.named([stored.name])[0]);
  const waits = new Map<Step, Milestone[]>();

  charts.forEach((chart) => {
    const [unit] = platform.named([chart.stored.name]);
    // Charts that need each other wait only for earlier waves, so that no two wait for each other.
    const waitFor = (step: Step, milestone: Milestone): void => {
      if (stageOf(milestone.chart) !== stageOf(chart) || comparePositions(milestone.step!, step) < 0)
        appendTo(waits, step, milestone);
    };
    const declared = order.predecessorsOf(unit, ({ name }) => byName.has(name)).map(({ name }) => byName.get(name)!);
    for (const earlier of chart.steps.length > 0 ? declared : []) {
      if (stageOf(earlier) !== stageOf(chart)) waitFor(chart.steps[0], { chart: earlier });
      else
        for (const step of chart.steps)
          for (const other of earlier.steps) waitFor(step, { chart: earlier, step: other });
    }
    for (const { provider, before, after, strength } of order.needsOf(unit)) {
      const milestone = {
        chart: byName.get(provider.name)!,
        step: steps.get(before.body),
        isSent: strength === 'present',
      };
      waitFor(steps.get(after.body)!, milestone);
    }
  });
  // Two charts do not write one object at once, or a compact CRD could overwrite the real one.
  const positions = new Map(charts.map(({ stored }, position) => [stored.name, position]));
  for (const [first, copies] of objects.copies) {
    const holders = [first, ...copies].sort((a, b) => positions.get(a.unit!)! - positions.get(b.unit!)!);
    const [chart, step] = [byName.get(holders[0].unit!)!, steps.get(holders[0].body)!];
    for (const { unit, body } of holders.slice(1)) {
      if (stageOf(byName.get(unit!)!) !== stageOf(chart) || comparePositions(step, steps.get(body)!) <= 0)
        appendTo(waits, steps.get(body)!, { chart, step, isSent: true });
    }
  }
  return waits;
}
