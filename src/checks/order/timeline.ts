import { hasHealthCheck } from '../../model/health';
import { hookOf, Phase, phaseOf, PHASES } from '../../model/hooks';
import { labelOf, Resource } from '../../manifest/resource';
import { Install } from '../check';

const WAVES_PER_PHASE = 2 ** 33;

/** When Argo CD applies each object of an install, and which it waits for. */
export class Timeline {
  /** An object of the final step: a hook, if there is one. */
  private readonly final?: Resource;
  private readonly finalStep: number = -Infinity;

  public constructor(private readonly install: Install) {
    for (const resource of install.objects.own) {
      const hook = hookOf(resource.body);
      const step = this.stepIn(hook ? hook.phases.at(-1) : 'Sync', resource);
      if (step > this.finalStep || (step === this.finalStep && hook)) {
        this.finalStep = step;
        this.final = resource;
      }
    }
  }

  /** Orders by phase, then wave. Earlier charts come before everything, and a hook that no install runs has no step. */
  public stepOf(resource: Resource): number {
    return resource.external ? -Infinity : this.stepIn(phaseOf(resource.body), resource);
  }

  /** What is held up while this object is unhealthy, if anything: Argo CD does not wait for a final wave with no hook. */
  public heldUpBy(resource: Resource): Resource | undefined {
    const { final } = this;
    const step = this.stepOf(resource);
    const isFollowed = Number.isFinite(step) && (step < this.finalStep || hookOf(final!.body));
    return isFollowed && hasHealthCheck(resource.group, resource.kind) ? final : undefined;
  }

  /** Such as `Job/migrate (PreSync, wave 0)`. */
  public describe(resource: Resource): string {
    const phase = phaseOf(resource.body);
    return `${labelOf(resource)} (${phase === 'Sync' ? '' : `${phase}, `}wave ${this.install.waveOf(resource)})`;
  }

  private stepIn(phase: Phase | undefined, resource: Resource): number {
    return phase ? (PHASES.indexOf(phase) - 1) * WAVES_PER_PHASE + this.install.waveOf(resource) : NaN;
  }
}
