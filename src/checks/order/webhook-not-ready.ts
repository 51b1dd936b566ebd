import { errorAt, Finding, warningAt } from '../../manifest/finding';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { Interception, interceptions } from '../../model/webhooks';
import { Install } from '../check';
import { Timeline } from './timeline';

/** The part of the webhook that is not there yet, if the webhook is already in force when the object or its pods are created. */
function missingPart(
  resource: Resource,
  { webhook, of, conditional }: Interception,
  timeline: Timeline,
): Resource | undefined {
  const [step, inForce] = [timeline.stepOf(resource), timeline.stepOf(webhook.configuration)];
  // Within a wave, Argo CD applies Kubernetes' own kinds before webhook configurations, and custom resources among them.
  if (conditional || !(inForce < step || (inForce === step && of === 'object' && !isBuiltInGroup(resource.group))))
    return undefined;
  const parts = [...webhook.backends, ...webhook.injectors];
  if (of === 'object') return parts.find((part) => timeline.stepOf(part) >= step);
  // A controller keeps trying to create its pods, so only a later wave, or the pod itself, is too late.
  return parts.find((part) => part === resource || timeline.stepOf(part) > step);
}

export function webhookNotReady({ objects }: Install, timeline: Timeline): Finding[] {
  const findings: Finding[] = [];
  for (const [resource, intercepted] of objects.view(interceptions)) {
    const blocking = intercepted.find((interception) => missingPart(resource, interception, timeline));
    if (!blocking) continue;
    const part = missingPart(resource, blocking, timeline)!;
    const what = `${blocking.of === 'pods' ? 'the pods of ' : ''}${timeline.describe(resource)}`;
    const cause =
      `${what} would be refused by ${timeline.describe(blocking.webhook.configuration)}, which cannot answer until ` +
      `${part === resource ? 'they run' : `${timeline.describe(part)} is healthy`}`;
    const fix =
      part === resource
        ? 'move the webhook configuration to a later wave, or exempt its own namespace'
        : "move this to a wave after the webhook's workload";
    // Argo CD applies these two by name, which an install that ships a resource beside its own webhook may rely on.
    const { configuration, service } = blocking.webhook;
    const slipsIn =
      timeline.stepOf(configuration) === timeline.stepOf(resource) &&
      resource.namespace === service?.namespace &&
      resource.name < configuration.name;
    findings.push(
      slipsIn
        ? warningAt(resource, 'webhook-not-ready', `${cause}; it gets in only because its name sorts first`, fix)
        : errorAt(resource, 'webhook-not-ready', cause, fix),
    );
  }
  return findings;
}
