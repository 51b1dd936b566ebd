import { Finding, warningAt } from '../../findings/finding';
import { getOrInsert, memoize } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { admissionGuards, Guard, Interception, interceptions, isSureToAsk } from '../../model/interceptions';
import { ObjectIndex } from '../../model/object-index';
import { Webhook } from '../../model/webhooks';
import { checkedDeployerOf } from '../deployer';
import { Timeline } from './timeline';

/** A webhook that is in force, and the part of it that is not there yet. */
interface Lag {
  readonly webhook: Webhook;
  readonly part: Resource;
}

/** The last step whose webhooks are asked about an object. That is its own, unless its kind goes before theirs. */
function inForceBy(timeline: Timeline, resource: Resource, of: Interception['of']): number {
  const [step, deployer] = [timeline.stepOf(resource), checkedDeployerOf(timeline.objects, resource)];
  return of === 'object' && deployer.rankOf(resource.kind) >= deployer.rankOf('ValidatingWebhookConfiguration')
    ? step
    : step - 1;
}

function isAppliedBy(timeline: Timeline, { configuration }: Webhook, step: number): boolean {
  return timeline.has(configuration) && timeline.stepOf(configuration) <= step;
}

/** Finds the webhooks that are asked about an object before they can answer. Objects of one step share the work. */
function lagFinder(timeline: Timeline): (resource: Resource, interception: Interception) => Lag[] {
  const known = memoize<Guard, Map<string, Lag[]>>(() => new Map());
  return (resource, { guard, of }) => {
    const asked = inForceBy(timeline, resource, of);
    // A controller keeps trying to create its pods, so for those only a later wave is too late.
    const tooLate = timeline.stepOf(resource) + (of === 'pods' ? 1 : 0);
    return getOrInsert(known(guard), `${asked} ${tooLate}`, () =>
      guard.webhooks.flatMap((webhook) => {
        const part = partsOf(webhook).find((each) => timeline.stepOf(each) >= tooLate);
        return part && isAppliedBy(timeline, webhook, asked) ? { webhook, part } : [];
      }),
    );
  };
}

/** For each part of a webhook, the one that it serves in each guard. */
function webhooksByPart(objects: ObjectIndex): Map<Resource, Map<Guard, Webhook>> {
  const byPart = new Map<Resource, Map<Guard, Webhook>>();
  for (const guard of objects.view(admissionGuards)) {
    for (const webhook of guard.webhooks)
      for (const part of partsOf(webhook)) getOrInsert(byPart, part, () => new Map()).set(guard, webhook);
  }
  return byPart;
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
    : timeline.report('webhook-not-ready', resource, part, cause, fix);
}

export function webhookNotReady(timeline: Timeline): Finding[] {
  const { objects } = timeline;
  const intercepted = objects.view(interceptions);
  if (intercepted.size === 0) return [];
  const [lagsOf, served] = [lagFinder(timeline), objects.view(webhooksByPart)];
  // With sound waves none lags. Only objects of one kind share a list of interceptions, so a step decides for them all.
  const lagging = memoize<readonly Interception[], Map<number, Interception[]>>(() => new Map());
  const suspectsOf = (resource: Resource, all: readonly Interception[]): readonly Interception[] =>
    served.has(resource)
      ? all
      : getOrInsert(lagging(all), timeline.stepOf(resource), () =>
          all.filter((each) => lagsOf(resource, each).length > 0),
        );

  const findings: Finding[] = [];
  const report = (resource: Resource, suspects: readonly Interception[]): void => {
    for (const { guard, of } of suspects) {
      const own = of === 'pods' && served.get(resource)?.get(guard);
      const blocksItself = own && isAppliedBy(timeline, own, inForceBy(timeline, resource, of));
      const lags = [...(blocksItself ? [{ webhook: own, part: resource }] : []), ...lagsOf(resource, { guard, of })];
      const lag = lags.find(({ webhook }) => isSureToAsk(objects, webhook, resource, of));
      if (lag) return void findings.push(refusal(resource, of, lag, timeline));
    }
  };
  timeline.resources.forEach((resource) => {
    const all = intercepted.get(resource);
    const suspects = all && suspectsOf(resource, all);
    if (suspects?.length) report(resource, suspects);
  });
  return findings;
}
