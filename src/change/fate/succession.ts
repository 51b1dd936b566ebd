// Which unit of the new side each old one has become, and the same for the objects of Argo CD and Flux.
import { APPLY, candidatesFor } from '../../deployers/apply';
import { Deployer } from '../../deployers/deployer';
import { FLUX } from '../../deployers/flux';
import { groupBy, KubeObject } from '../../manifest/json';
import { Platform } from '../../model/platform';
import { Unit } from '../../model/unit';
import { Sides } from '../sides';
import { Definition, Definitions, Held, successorsOf } from './definitions';
import { Release, whyReinstalled } from './reinstalls';

export class Succession implements Sides<Definitions> {
  public readonly before: Definitions;
  public readonly after: Definitions;

  private readonly successors: Map<Unit, Unit>;
  private readonly predecessors: Map<Unit, Unit>;
  private readonly byDefinition: Map<KubeObject | undefined, Unit[]>;
  private readonly hasOnlyFlux: boolean;

  public constructor(platforms: Sides<Platform>) {
    const sides = [platforms.before, platforms.after].map((platform) => new Definitions(platform));
    [this.before, this.after] = sides;
    this.successors = successorsOf(this.before, this.after);
    this.predecessors = new Map([...this.successors].map(([old, next]) => [next, old]));
    this.byDefinition = groupBy(platforms.before.units, (unit) => this.before.of(unit)?.written.body);
    this.hasOnlyFlux =
      sides.some(({ platform }) => platform.units.some(({ flux }) => flux?.kind === 'Kustomization')) &&
      sides.every((side) => side.ofKind('Application').length + side.ofKind('ApplicationSet').length === 0);
  }

  public definitionOf(unit: Unit | undefined, side: keyof Sides<unknown>): Definition | undefined {
    return unit && this[side].of(unit);
  }

  /** Each tool that may deploy a unit. Where Flux is the only one in sight, nothing goes to Argo CD. */
  public toolsFor(unit: Unit | undefined): Deployer[] {
    if (!this.hasOnlyFlux || unit?.deployer !== APPLY) return candidatesFor(unit?.deployer);
    return unit.bundleName === undefined ? [FLUX] : [APPLY, FLUX];
  }

  /** The old units that an Application, a set, a Kustomization or a HelmRelease has deployed. */
  public unitsDefinedBy(written: Held): readonly Unit[] {
    const units = this.byDefinition.get(written.body) ?? [];
    return units.filter((unit) => (this.definitionOf(unit, 'before')!.written.unit ?? written.unit) === written.unit);
  }

  /** The new unit that has the same Application, Kustomization or HelmRelease. */
  public successorOf(unit: Unit | undefined): Unit | undefined {
    return unit && this.successors.get(unit);
  }

  public predecessorOf(unit: Unit): Unit | undefined {
    return this.predecessors.get(unit);
  }

  /** An object may stay in the repository as it leaves what is deployed. */
  public isDeployed(now: Held, old: Held): boolean {
    return !old.unit || !this.after.isIdle(now.unit) || this.before.isIdle(old.unit);
  }

  /** The same object of Argo CD or Flux, unless it is only the copy that another unit had before. */
  public onNewSide(old: Held): Held | undefined {
    const others = this.before.named(old.body, old).filter(({ unit }) => unit !== old.unit);
    const names = new Set(others.map(({ unit }) => (this.successorOf(unit) ?? unit)?.name));
    if (old.unit === undefined) names.clear();
    return this.after.named(old.body, old).find((now) => !names.has(now.unit?.name) && this.isDeployed(now, old));
  }

  public whyReinstalled(unit: Unit, now: KubeObject, successor?: Unit): string | undefined {
    const { body, written } = this.definitionOf(unit, 'before')!;
    if (body.kind !== 'HelmRelease') return undefined;
    const releaseIn = (side: Definitions, release: KubeObject, rendered?: Unit): Release => ({
      body: release,
      chart: rendered?.documents.find(({ origin }) => origin.chart)?.origin.chart,
      find: (kind, namespace, name) =>
        side.named({ apiVersion: '', kind, metadata: { name, namespace } }, written)[0]?.body,
    });
    return whyReinstalled({
      before: releaseIn(this.before, body, unit),
      after: releaseIn(this.after, now, successor),
    });
  }
}
