// The order that Flux keeps. See checkDependencies and checkHealth in fluxcd/kustomize-controller, and ApplyAllStaged in
// fluxcd/pkg.
import { appendTo, groupBy, list, memoize, text, Untyped } from '../../manifest/json';
import { isFluxGroup } from '../../manifest/kinds';
import { groupOf, keyOf, Resource } from '../../manifest/resource';
import { unitOfFlux } from '../../model/child-units';
import { fluxKeyOf, FluxName } from '../../model/flux';
import { ObjectIndex } from '../../model/object-index';
import { Address } from '../../model/references/reference';
import { destinationOf, Unit } from '../../model/unit';

/**
 * A layer has `started` once its Namespaces and CRDs are in. All its other objects are `applied` at once, or none is.
 * It is `ready` once what it waits for is healthy.
 */
export type Stage = 'started' | 'applied' | 'ready';

/** A Kustomization or a HelmRelease. */
export type Layer = Unit & Required<Pick<Unit, 'flux'>>;

export interface Step {
  readonly layer: Layer;
  readonly stage: Stage;
  readonly waits: Wait[];
}

export interface Wait {
  readonly by: Step;
  readonly on: Step;
  /** Undefined between the stages of one layer. */
  readonly why?: 'dependsOn' | 'wait' | 'healthChecks' | 'parent';
}

export function isLayer(unit: Unit | undefined): unit is Layer {
  return unit?.flux !== undefined;
}

export function titleOfLayer({ flux }: Layer): string {
  return fluxKeyOf(flux);
}

/** What its `healthChecks` name. With `wait`, Flux passes over them. */
export function healthChecksOf({ flux: { kind, spec } }: Layer): Address[] {
  return list(kind === 'Kustomization' && spec.wait !== true ? spec.healthChecks : []).map((each) => ({
    group: groupOf(text(each?.apiVersion) || 'apps/v1'),
    kind: text(each?.kind),
    namespace: text(each?.namespace),
    name: text(each?.name),
  }));
}

/** An expression may call anything healthy. */
function hasOwnIdeaOfHealth({ flux }: Layer, kind: string): boolean {
  return list(flux.spec.healthCheckExprs).some((each) => (each?.kind ?? kind) === kind);
}

/** The layers of the Flux that deploys to one cluster, which may lie in another. */
export class Layers {
  public readonly all: readonly Layer[];
  /** The Kustomizations and HelmReleases that are this cluster's to judge. */
  public readonly definitions = new Map<Layer, Resource>();
  private readonly byKey: ReadonlyMap<string, Layer[]>;
  private readonly here: ReadonlySet<Unit>;
  private readonly steps = new Map<Layer, Record<Stage, Step>>();
  private readonly checkers = new Map<string, Layer[]>();
  private readonly reached = memoize((from: Step) => waysFrom(from, ({ waits }) => waits));

  public constructor(private readonly objects: ObjectIndex) {
    for (const resource of objects.own) {
      const layer = unitOfFlux(objects, resource);
      if (isLayer(layer) && !this.definitions.has(layer)) this.definitions.set(layer, resource);
    }
    this.here = new Set(objects.units);
    const roots = new Set([...objects.units.filter(isLayer), ...this.definitions.keys()].map(({ root }) => root));
    this.all = objects.platform.units.filter(isLayer).filter(({ root }) => roots.has(root));
    this.byKey = groupBy(this.all, (layer) => this.keyOf(layer, layer.flux));
    for (const layer of this.all) {
      const [started, applied, ready] = (['started', 'applied', 'ready'] as const).map((stage): Step => ({
        layer,
        stage,
        waits: [],
      }));
      applied.waits.push({ by: applied, on: started });
      ready.waits.push({ by: ready, on: applied });
      this.steps.set(layer, { started, applied, ready });
    }
    for (const layer of this.all) this.connect(layer);
  }

  public get allSteps(): Step[] {
    return [...this.steps.values()].flatMap((stages) => Object.values(stages));
  }

  public has(unit: Unit | undefined): unit is Layer {
    return this.steps.has(unit as Layer);
  }

  /** Whether it deploys to this cluster. */
  public isHere(layer: Layer): boolean {
    return this.here.has(layer);
  }

  public stepOf(layer: Layer, stage: Stage): Step {
    return this.steps.get(layer)![stage];
  }

  /** The layer that another means by a name. */
  public named(from: Layer, name: FluxName, host = hostOf(from)): Layer | undefined {
    return this.byKey.get(this.keyOf(from, name))?.find((each) => hostOf(each) === host);
  }

  /** Whether one step cannot be taken before another, by what the user wrote. */
  public follows(later: Step, earlier: Step): boolean {
    return later === earlier || this.reached(later).has(earlier);
  }

  /** The waits that lead from one step to the other, or from a step round to itself. */
  public wayBetween(later: Step, earlier: Step): Wait[] {
    return wayTo(earlier, later, this.reached(later));
  }

  /** The layers that are not ready until the object is healthy. */
  public waitingFor(resource: Resource): Layer[] {
    const own = this.objects.platform.unitOf(resource);
    const waits = ({ flux: { kind: type, spec } }: Layer): boolean =>
      type === 'Kustomization' ? spec.wait === true : spec.install?.disableWait !== true;
    const named = this.checkers.get(resource.key) ?? [];
    return [...(this.has(own) && waits(own) ? [own] : []), ...named].filter(
      (layer) => !hasOwnIdeaOfHealth(layer, resource.kind),
    );
  }

  private keyOf({ root }: Layer, name: FluxName): string {
    return `${root} ${fluxKeyOf(name)}`;
  }

  private connect(layer: Layer): void {
    const { started, ready } = this.steps.get(layer)!;
    const add = (by: Step, other: Layer, stage: Stage, why: Wait['why']): number =>
      by.waits.push({ by, on: this.stepOf(other, stage), why });
    const [parent] = this.objects.platform.named(layer.parent ? [layer.parent.name] : []);
    if (this.has(parent)) {
      add(started, parent, 'applied', 'parent');
      const isAwaited = parent.flux.kind === 'Kustomization' && parent.flux.spec.wait === true;
      if (isAwaited && !hasOwnIdeaOfHealth(parent, layer.flux.kind))
        add(this.stepOf(parent, 'ready'), layer, 'ready', 'wait');
    }
    list(layer.flux.spec.dependsOn).forEach((written: Untyped, at) => {
      const other = this.named(layer, layer.flux.dependsOn[at]);
      // An expression takes the place of the wait for readiness.
      if (other && !written?.readyExpr) add(started, other, 'ready', 'dependsOn');
    });
    for (const target of healthChecksOf(layer)) {
      const { group, kind, namespace, name } = target;
      const other =
        isFluxGroup(group) && this.named(layer, { ...target, kind: kind as FluxName['kind'] }, destinationOf(layer));
      if (other && other !== layer && !hasOwnIdeaOfHealth(layer, kind)) add(ready, other, 'ready', 'healthChecks');
      if (!other && this.isHere(layer)) appendTo(this.checkers, keyOf(group, kind, namespace, name), layer);
    }
  }
}

/** The cluster that holds its definition. */
function hostOf({ parent }: Unit): string {
  return parent ? destinationOf(parent) : '';
}

/** For each step that these waits lead to, the last wait of a shortest way there. */
export function waysFrom<W extends Pick<Wait, 'by' | 'on'>>(
  start: Step,
  waitsOf: (step: Step) => readonly W[],
): Map<Step, W> {
  const ways = new Map<Step, W>();
  const visit = (step: Step): void => waitsOf(step).forEach((wait) => ways.has(wait.on) || ways.set(wait.on, wait));
  visit(start);
  for (const step of ways.keys()) visit(step);
  return ways;
}

/** Empty if there is none. */
export function wayTo<W extends Pick<Wait, 'by' | 'on'>>(end: Step, start: Step, ways: ReadonlyMap<Step, W>): W[] {
  const way: W[] = [];
  for (let wait = ways.get(end); wait; wait = wait.by === start ? undefined : ways.get(wait.by)) way.unshift(wait);
  return way;
}

/** A view. */
export function layersOf(objects: ObjectIndex): Layers {
  return new Layers(objects);
}
