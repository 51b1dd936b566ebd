import { errorAt, Finding, warningAt } from '../../manifest/finding';
import { isBuiltInGroup } from '../../manifest/kinds';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { Guard, Interception, interceptions, isSureToAsk } from '../../model/interceptions';
import { Webhook } from '../../model/webhooks';
import { Install } from '../check';
import { Timeline } from './timeline';

/** A webhook that is in force, and the part of it that is not there yet. */
interface Lag {
  readonly webhook: Webhook;
  readonly part: Resource;
}

/** Finds the webhooks that would refuse an object. Objects of one step share the work. */
class Lags {
  private readonly known = new Map<Guard, Map<string, Lag[]>>();
  private readonly partOf = new Map<Guard, Map<Resource, Webhook>>();

  public constructor(
    private readonly objects: ObjectIndex,
    private readonly timeline: Timeline,
  ) {}

  public blocking(resource: Resource, { guard, of }: Interception): Lag | undefined {
    const step = this.timeline.stepOf(resource);
    const asks = ({ webhook }: Lag): boolean => isSureToAsk(this.objects, webhook, resource, of);
    // Within a wave, Argo CD applies Kubernetes' own kinds before webhook configurations, and custom resources among
    // them.
    const inForceBy = of === 'object' && !isBuiltInGroup(resource.group) ? step : step - 1;
    // A controller keeps trying to create its pods, so only a later wave, or the pod itself, is too late.
    const own = of === 'pods' ? this.webhookServedBy(resource, guard) : undefined;
    const itself =
      own && this.timeline.stepOf(own.configuration) <= inForceBy ? [{ webhook: own, part: resource }] : [];
    return itself.find(asks) ?? this.lagging(guard, inForceBy, of === 'pods' ? step + 1 : step).find(asks);
  }

  private lagging(guard: Guard, inForceBy: number, tooLate: number): Lag[] {
    const bySteps = this.known.get(guard) ?? new Map<string, Lag[]>();
    this.known.set(guard, bySteps);
    const key = `${inForceBy} ${tooLate}`;
    if (!bySteps.has(key)) {
      const inForce = guard.webhooks.filter(({ configuration }) => this.timeline.stepOf(configuration) <= inForceBy);
      const lags = inForce.flatMap((webhook): Lag[] => {
        const part = partsOf(webhook).find((each) => this.timeline.stepOf(each) >= tooLate);
        return part ? [{ webhook, part }] : [];
      });
      bySteps.set(key, lags);
    }
    return bySteps.get(key)!;
  }

  private webhookServedBy(part: Resource, guard: Guard): Webhook | undefined {
    if (!this.partOf.has(guard)) {
      const pairs = guard.webhooks.flatMap((webhook) => partsOf(webhook).map((each) => [each, webhook] as const));
      this.partOf.set(guard, new Map(pairs));
    }
    return this.partOf.get(guard)!.get(part);
  }
}

function partsOf({ backends, injectors }: Webhook): Resource[] {
  return [...backends, ...injectors];
}

function refusal(resource: Resource, of: Interception['of'], { webhook, part }: Lag, timeline: Timeline): Finding {
  const { configuration, service } = webhook;
  const what = `${of === 'pods' ? 'the pods of ' : ''}${timeline.describe(resource)}`;
  const until = part === resource ? 'they run' : `${timeline.describe(part)} is healthy`;
  const cause = `${what} would be refused by ${timeline.describe(configuration)}, which cannot answer until ${until}`;
  const fix =
    part === resource
      ? 'move the webhook configuration to a later wave, or exempt its own namespace'
      : "move this to a wave after the webhook's workload";
  // Argo CD applies these two by name, which an install that ships a resource beside its own webhook may rely on.
  const slipsIn =
    timeline.stepOf(configuration) === timeline.stepOf(resource) &&
    resource.namespace === service?.namespace &&
    resource.name < configuration.name;
  return slipsIn
    ? warningAt(resource, 'webhook-not-ready', `${cause}; it gets in only because its name sorts first`, fix)
    : errorAt(resource, 'webhook-not-ready', cause, fix);
}

export function webhookNotReady({ objects }: Install, timeline: Timeline): Finding[] {
  const lags = new Lags(objects, timeline);
  return [...objects.view(interceptions)].flatMap(([resource, intercepted]) => {
    for (const interception of intercepted) {
      const lag = lags.blocking(resource, interception);
      if (lag) return refusal(resource, interception.of, lag, timeline);
    }
    return [];
  });
}
