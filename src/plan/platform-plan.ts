import { Finding } from '../findings/finding';
import { appendTo } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { Cluster, clustersOf } from '../model/clusters';
import { Platform } from '../model/platform';
import { lineOf, Unit } from '../model/unit';
import { ClusterNeeds } from './needs';
import { Plan, PlannedObject, PlanOptions, planWaves } from './plan';
import { UnitOrder } from './unit-order';

/** One unit's share of a plan. */
export interface UnitPlan {
  /** In apply order. */
  readonly placed: readonly PlannedObject[];
  /** Its highest wave, if nothing waits for what that holds. */
  readonly lastWave?: number;
  /** The hooks that an install must never run. */
  readonly setAside: readonly Resource[];
  /** The plan of its cluster, if its deployer has no waves and so needs the edges. */
  readonly whole?: Plan;
}

export interface PlatformPlan {
  readonly units: ReadonlyMap<Unit, UnitPlan>;
  readonly order: UnitOrder;
  /** With an error among them, the waves must not be used. */
  readonly findings: readonly Finding[];
}

export interface PlatformPlanOptions extends PlanOptions {
  /** Whether a unit keeps its objects as they are, as a plain cdk8s chart does. The others still see them. */
  readonly leavesAlone?: (unit: Unit) => boolean;
  /** Works on each cluster's plan before another cluster is shown its objects, and gives its findings. */
  readonly finish?: (plan: Plan) => readonly Finding[];
}

function shareOut(plan: Plan, units: readonly Unit[]): [Unit, UnitPlan][] {
  const { placed, setAside, lastWaves } = plan;
  const byUnit = new Map<string | undefined, PlannedObject[]>();
  if (units.length > 1) placed.forEach((object) => appendTo(byUnit, object.resource.unit, object));
  return units.map((unit) => [
    unit,
    {
      placed: units.length > 1 ? (byUnit.get(unit.name) ?? []) : placed,
      lastWave: lastWaves.get(unit.name),
      setAside: setAside.filter((resource) => resource.unit === unit.name),
      whole: unit.deployer.hasWaves ? undefined : plan,
    },
  ]);
}

/** Gives every object a wave, those of each cluster together, and works out the order between the units. */
export function planPlatform(platform: Platform, options: PlatformPlanOptions = {}): PlatformPlan {
  const { leavesAlone = () => false, finish = ({ findings }) => findings } = options;
  const plans = new Map<Unit, UnitPlan>();
  const [needs, findings]: [ClusterNeeds[], (readonly Finding[])[]] = [[], []];
  // A sync that waits for another knows only that all but its last wave are healthy.
  const awaited = new Set<Unit>();
  const awaits = (unit: Unit, provider: Unit): unknown => lineOf(unit) !== lineOf(provider) && awaited.add(provider);
  for (const unit of platform.units) for (const earlier of platform.named(unit.after)) awaits(unit, earlier);
  const asPlanned = (unit: Unit): Unit =>
    plans.has(unit) ? { ...unit, documents: plans.get(unit)!.placed.map(({ resource }) => resource) } : unit;

  for (const { units: all, shared } of clustersOf(platform)) {
    const units = all.filter((unit) => !leavesAlone(unit));
    if (units.length === 0) continue;
    const cluster: Cluster = { units, shared: [...all.filter(leavesAlone), ...shared].map(asPlanned) };
    const plan = planWaves(platform, cluster, awaited, options);
    findings.push(finish(plan));
    for (const [unit, share] of shareOut(plan, units)) plans.set(unit, share);
    needs.push(new ClusterNeeds(plan.objects, plan.edges, plan.waveOf));
    // An outer site is planned after those that it serves, and so never sees what they need of it.
    for (const { unit, provider, strength, before } of needs.at(-1)!.needs)
      if (before.external && strength === 'ready') awaits(unit, provider);
  }
  return { units: plans, order: new UnitOrder(platform, needs), findings: findings.flat() };
}
