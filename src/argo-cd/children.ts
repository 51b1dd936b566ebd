import { waveOf } from '../deployers/argo-cd/waves';
import { labelOf } from '../manifest/resource';
import { Unit } from '../model/unit';
import { PlatformPlan } from '../plan/platform-plan';
import { stagesOf } from '../plan/unit-order';
import { Awaited } from './health-check';

/** What is known of a child before it has a place. */
export interface Sibling {
  /** The wave that the user has given its Application. */
  readonly pin?: number;
  /** A person starts its syncs, so only the user's word makes anything wait for it. */
  readonly isManual: boolean;
}

/** A chart's place under the root. */
export interface Child {
  /** The siblings that it waits for, each with the reason. */
  readonly dependencies: ReadonlyMap<Unit, string>;
  /** As early as its dependencies allow, so that a broken chart holds back as few others as it can. */
  readonly wave: number;
  readonly awaited: Awaited;
}

function declaredBefore({ order }: PlatformPlan, unit: Unit, siblings: ReadonlyMap<Unit, Sibling>): Map<Unit, string> {
  const earlier = order.platform.declaredBefore(unit, (other) => siblings.has(other));
  return new Map(earlier.map((other) => [other, `chart ${unit.name} depends on chart ${other.name}`]));
}

function inferredBefore({ order }: PlatformPlan, unit: Unit, siblings: ReadonlyMap<Unit, Sibling>): Map<Unit, string> {
  const reasons = new Map<Unit, string>();
  for (const { provider, namespace } of order.namespaceNeedsOf(unit))
    if (siblings.has(provider)) reasons.set(provider, `that creates its namespace ${namespace}`);
  for (const { provider, before, after, reason } of order.reasonsOf(unit)) {
    if (siblings.has(provider))
      reasons.set(provider, `its ${labelOf(after)} needs ${labelOf(before)} of chart ${provider.name}: ${reason}`);
  }
  return reasons;
}

/** The siblings that its gates may need. If the root waits for it, none of those may come in a later wave. */
function possiblyNeeded({ order, units }: PlatformPlan, unit: Unit): Unit[] {
  const { lastWave } = units.get(unit)!;
  return order
    .possibleNeedsOf(unit)
    .flatMap(({ after, provider }) => (waveOf(after.body) === lastWave ? [] : provider));
}

/**
 * Each child comes after those that it needs. Children that need each other share a wave, where each is tried again
 * until the other has brought what it lacks.
 */
export function placeChildren(plan: PlatformPlan, siblings: ReadonlyMap<Unit, Sibling>): Map<Unit, Child> {
  const units = plan.order.platform.units.filter((unit) => siblings.has(unit));
  const declared = new Map(units.map((unit) => [unit, declaredBefore(plan, unit, siblings)]));
  const earlier = new Map(
    units.map((unit) => [unit, new Map([...inferredBefore(plan, unit, siblings), ...declared.get(unit)!])]),
  );
  const mayBeAwaited = new Set([...earlier.values()].flatMap((others) => [...others.keys()]));
  const notLater = (unit: Unit): Unit[] => (mayBeAwaited.has(unit) ? possiblyNeeded(plan, unit) : []);

  const waves = new Map<Unit, number>();
  const after = (others: Iterable<Unit>, gap: number): number =>
    [...others].reduce((wave, other) => Math.max(wave, (waves.get(other) ?? -Infinity) + gap), 0);
  for (const stage of stagesOf(units, (unit) => [...earlier.get(unit)!.keys(), ...notLater(unit)])) {
    const first = stage.reduce(
      (wave, unit) => Math.max(wave, after(earlier.get(unit)!.keys(), 1), after(notLater(unit), 0)),
      0,
    );
    for (const unit of stage)
      waves.set(unit, siblings.get(unit)!.pin ?? Math.max(first, after(declared.get(unit)!.keys(), 1)));
  }

  const latest = new Map<Unit, Unit>();
  for (const stage of stagesOf(units, (unit) => earlier.get(unit)!.keys())) {
    const reached = stage.flatMap((unit) => [...earlier.get(unit)!.keys()].map((other) => latest.get(other) ?? other));
    const last = reached.reduce((a, b) => (waves.get(b)! > waves.get(a)! ? b : a), stage[0]);
    for (const unit of stage) latest.set(unit, waves.get(last)! > waves.get(unit)! ? last : unit);
  }
  // Only the user's word makes the root wait for a child that may not turn healthy by itself.
  const waitsFor = (unit: Unit, other: Unit): boolean =>
    declared.get(unit)!.has(other) ||
    (waves.get(other)! < waves.get(unit)! && !siblings.get(other)!.isManual && latest.get(other) === other);
  const dependencies = new Map(
    units.map((unit) => [unit, new Map([...earlier.get(unit)!].filter(([other]) => waitsFor(unit, other)))]),
  );
  const needed = new Set([...dependencies.values()].flatMap((others) => [...others.keys()]));
  const finalWave = [...waves.values()].reduce((a, b) => Math.max(a, b), -Infinity);
  // A wave of the root holds back all later ones, so each child asks for as little waiting as is safe.
  // Argo CD does not wait for the final wave, whose children can therefore show the root their full health.
  const awaitedOf = (unit: Unit): Awaited => {
    if (!needed.has(unit)) return waves.get(unit) === finalWave ? 'everything' : 'nothing';
    return plan.units.get(unit)!.lastWave === undefined ? 'everything' : 'all-but-last-wave';
  };
  return new Map(
    units.map((unit) => [
      unit,
      {
        wave: waves.get(unit)!,
        dependencies: dependencies.get(unit)!,
        awaited: awaitedOf(unit),
      },
    ]),
  );
}
