import { Position, stepAt } from '../../deployers/deployer';
import { isWaveAwaited, tasksOfSync } from '../../deployers/tasks';
import { errorAt, Finding, warningAt } from '../../findings/finding';
import { FindingId } from '../../findings/ids';
import { compareText, groupBy } from '../../manifest/json';
import { compareNames, labelOf, Resource } from '../../manifest/resource';
import { deployedHookOf } from '../../model/applied';
import { isWaitedFor } from '../../model/holding';
import { ObjectIndex } from '../../model/object-index';
import { lineOf } from '../../model/unit';
import { BANDS } from '../../plan/bands';
import { Edge, isResource } from '../../plan/edge';
import { checkedDeployerOf, isInWaves } from '../deployer';

/** By position, the first moment at which its deployer applies each object, as one number. NaN if it never does. */
function firstSteps(objects: ObjectIndex): number[] {
  let first = Infinity;
  const steps = objects.all.map((resource) => {
    const step = stepOf(checkedDeployerOf(objects, resource).positionsOf(resource.body)[0]);
    if (step < first) first = step;
    return step;
  });
  // A sync moves up a Namespace or CRD that an earlier object needs. Planned ones come first anyway.
  const movable = objects
    .ofKind('', 'Namespace')
    .concat(objects.ofKind('apiextensions.k8s.io', 'CustomResourceDefinition'));
  for (const members of movable.some(({ position }) => steps[position] > first) ? objects.view(syncs).values() : []) {
    for (const task of tasksOfSync(checkedDeployerOf(objects, members[0]), members).reverse())
      steps[task.resource.position] = stepOf(task);
  }
  return steps;
}

/** The own objects, by line of waves. */
function syncs({ platform, own, units }: ObjectIndex): Map<string | undefined, readonly Resource[]> {
  if (new Set(units.map(lineOf)).size > 1) return groupBy(own, (resource) => platform.lineOf(resource));
  return new Map(own.length > 0 ? [[platform.lineOf(own[0]), own]] : []);
}

function stepOf(position: Position | undefined): number {
  return position ? stepAt(position.phase, position.wave) : NaN;
}

/** When its deployer applies each object of one sync, and which it waits for. */
export class Timeline {
  private readonly line?: string;
  private readonly steps: readonly number[];
  private finalStep = -Infinity;
  private final?: Resource;
  private readonly hooksByStep = new Map<number, Resource>();

  /**
   * @param resources the own objects of the sync
   * @param clusterEdges all of the cluster
   * @param edges those that lead to the sync's objects
   */
  public constructor(
    public readonly objects: ObjectIndex,
    public readonly resources: readonly Resource[],
    public readonly clusterEdges: readonly Edge[],
    public readonly edges = clusterEdges,
  ) {
    this.steps = objects.view(firstSteps);
    this.line = objects.platform.lineOf(resources[0]);
    resources.forEach((resource) => {
      const hook = deployedHookOf(objects, resource);
      const step = hook ? stepOf(this.positionsOf(resource).at(-1)) : this.steps[resource.position];
      if (hook && resource.key < (this.hooksByStep.get(step)?.key ?? '~')) this.hooksByStep.set(step, resource);
      if (step > this.finalStep) this.finalStep = step;
    });
  }

  /** Whether the sync applies the object. It may be external all the same, as those of a plain chart are. */
  public has(resource: Resource): boolean {
    const line = this.objects.platform.lineOf(resource);
    return line === this.line && (line !== undefined || !resource.external);
  }

  /**
   * Orders by phase, then wave. What other syncs bring is taken to be there, and a hook that no install runs has no
   * step.
   */
  public stepOf(resource: Resource): number {
    return this.has(resource) ? this.steps[resource.position] : -Infinity;
  }

  /** The one that is applied first, whatever the order of the input. */
  public firstOf(resources: readonly Resource[]): Resource {
    return resources.toSorted((a, b) => this.stepOf(a) - this.stepOf(b) || compareText(a.key, b.key))[0];
  }

  /**
   * A fault in the order of two objects. It is a warning if it harms only one Application on both their charts, and
   * those were not made for that: in older bundles, and where the user has ordered the charts for `apply`.
   */
  public report(id: FindingId, after: Resource, before: Resource, cause: string, fix: string): Finding {
    const { platform } = this.objects;
    const [earlier, later] = [platform.unitOf(before), platform.unitOf(after)];
    const isOrdered = earlier?.plannedAlone || later?.plannedAlone || platform.isDeclaredBefore(earlier, later);
    if (before.unit === after.unit || !isOrdered) return errorAt(after, id, cause, fix);
    const otherwise = 'waive this if no one Application syncs both charts';
    return warningAt(after, id, `if one Application syncs both charts, ${cause}`, `${fix}; or ${otherwise}`);
  }

  /** What is held up while this object is unhealthy, if anything. */
  public heldUpBy(resource: Resource): Resource | undefined {
    const step = this.stepOf(resource);
    const isFollowed =
      Number.isFinite(step) &&
      isWaveAwaited({ isFinal: step >= this.finalStep, hasHook: this.hooksByStep.has(this.finalStep) });
    const holdsUp = isFollowed && isWaitedFor(this.objects, resource, checkedDeployerOf(this.objects, resource));
    return holdsUp ? (this.final ??= this.oneOfFinalStep()) : undefined;
  }

  /** The hook because of which the object's wave is waited for, where nothing else would wait for it. */
  public hookBeside(resource: Resource): Resource | undefined {
    const step = this.stepOf(resource);
    const isLast = step === this.finalStep || (step >= BANDS.last && step === this.finalStep - 1);
    return isLast ? this.hooksByStep.get(step) : undefined;
  }

  /** Such as `Job/migrate (PreSync, wave 0)`. */
  public describe(resource: Resource): string {
    const { phase, wave } = this.positionsOf(resource)[0] ?? {};
    return `${labelOf(resource)} (${phase === 'Sync' ? '' : `${phase}, `}wave ${wave})`;
  }

  private positionsOf(resource: Resource): Position[] {
    return checkedDeployerOf(this.objects, resource).positionsOf(resource.body);
  }

  /** A hook, if there is one. */
  private oneOfFinalStep(): Resource {
    const isFinal = (resource: Resource): boolean => this.stepOf(resource) === this.finalStep;
    return (
      this.hooksByStep.get(this.finalStep) ??
      this.resources.filter(isFinal).reduce((a, b) => (compareNames(a, b) <= 0 ? a : b))
    );
  }
}

/** One for each line of waves in the cluster. */
export function timelinesOf(objects: ObjectIndex, edges: readonly Edge[]): Timeline[] {
  const [{ platform }, byLine] = [objects, objects.view(syncs)];
  // Flux's order is in its Kustomizations. Those of a repository have checks of their own, and ours come from the edges.
  const lines = [...byLine].filter(([, [first]]) => !platform.unitOf(first)?.isUmbrella && isInWaves(objects, first));
  if (byLine.size < 2) return lines.map(([, members]) => new Timeline(objects, members, edges));
  const leading = groupBy(edges, ({ after }) => isResource(after) && platform.lineOf(after));
  return lines.map(([line, members]) => new Timeline(objects, members, edges, leading.get(line) ?? []));
}
