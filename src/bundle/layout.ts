import { ARGO_CD } from '../deployers/argo-cd';
import { compareText } from '../manifest/json';
import { Platform } from '../model/platform';
import { Unit } from '../model/unit';
import { PlatformPlan, UnitPlan } from '../plan/platform-plan';
import { ChartHeader } from './render';

/** What the bundles of a planned platform say of each other, and the order of their files. */
export class FolderLayout {
  private readonly platform: Platform;
  private readonly depths = new Map<Unit, number>();
  /** For the units that need each other, the rank of each wave that any of them has. */
  private readonly ranks = new Map<Unit, ReadonlyMap<number, number>>();
  private readonly factKeepers = new Map<string, Unit>();

  /** @param folderOf the same for the units that are written into one folder */
  public constructor(
    private readonly plan: Pick<PlatformPlan, 'order' | 'units'>,
    private readonly folderOf = (unit: Unit): string => unit.site,
    private readonly appOf: (unit: Unit) => string | undefined = () => undefined,
  ) {
    const { order } = plan;
    this.platform = order.platform;
    for (const stage of order.stages) {
      const earlier = stage.flatMap((unit) => [...order.dependenciesOf(unit)]).filter((unit) => this.depths.has(unit));
      const depth = earlier.reduce((most, unit) => Math.max(most, this.depthAfter(unit)), 0);
      const waves = new Set(stage.length > 1 ? stage.flatMap((unit) => this.wavesOf(unit)) : []);
      const ranks = new Map([...waves].sort((a, b) => a - b).map((wave, rank) => [wave, rank]));
      for (const unit of stage) {
        this.depths.set(unit, depth);
        if (ranks.size > 0) this.ranks.set(unit, ranks);
      }
    }
    const written = this.platform.facts.length > 0 ? this.platform.units.filter((unit) => this.isWritten(unit)) : [];
    for (const unit of written.sort((a, b) => compareText(b.name, a.name))) this.factKeepers.set(folderOf(unit), unit);
  }

  /**
   * The number by which a file sorts among those of other charts: the length of the longest chain that its chart
   * depends on, which no unrelated or later chart can change. Charts that need each other take one for each wave.
   * @param wave by default its first
   */
  public depthOf(unit: Unit, wave?: number): number {
    const ranks = this.ranks.get(unit);
    return this.depths.get(unit)! + (ranks?.get(wave ?? this.wavesOf(unit)[0]) ?? 0);
  }

  /** Whether the files of these charts, which share a folder, need that number. */
  public isIndexed(units: readonly Unit[]): boolean {
    return units.some((unit) => this.depths.get(unit)! > 0 || this.ranks.has(unit));
  }

  public headerOf(unit: Unit): ChartHeader {
    const { name: chart, deployer, sync, cluster, firstInstall } = unit;
    const [after, uses] = [this.namesOf(unit.after, 'after'), this.namesOf(unit.uses, 'uses')];
    const app = this.appOf(unit);
    const argoCd = deployer === ARGO_CD;
    const kubeVersion = this.platform.kubeVersion ?? unit.kubeVersion;
    return { chart, after, uses, argoCd, firstInstall, destination: sync?.destination, cluster, kubeVersion, app };
  }

  /** The unit's plan as it is written. One object of each folder carries the user's facts. */
  public planOf(unit: Unit): UnitPlan {
    const plan = this.plan.units.get(unit)!;
    if (this.factKeepers.get(this.folderOf(unit)) !== unit) return plan;
    const [first] = plan.placed;
    return {
      ...plan,
      placed: plan.placed.with(0, { ...first, order: { ...first.order, facts: this.platform.facts } }),
    };
  }

  private depthAfter(unit: Unit): number {
    return this.depths.get(unit)! + (this.ranks.get(unit)?.size ?? 1);
  }

  /** The objects of a plain chart have no wave, which is wave 0. */
  private wavesOf(unit: Unit): number[] {
    return [...new Set(this.plan.units.get(unit)?.placed.map(({ wave }) => wave) ?? [0])];
  }

  private isWritten(unit: Unit): boolean {
    return Boolean(this.plan.units.get(unit)?.placed.length);
  }

  /** A chart that writes no header cannot pass on what it depends on, so this looks through it. */
  private namesOf(names: readonly string[], field: 'after' | 'uses'): string[] {
    const reached = new Set(names);
    for (const name of reached) {
      const [unit] = this.platform.named([name]);
      if (!unit || this.isWritten(unit)) continue;
      for (const further of unit[field]) reached.add(further);
    }
    return [...reached].filter((name) => this.platform.named([name]).every((unit) => this.isWritten(unit))).sort();
  }
}
