import { appendTo, text } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { ObjectIndex } from '../../manifest/object-index';
import { Resource } from '../../manifest/resource';
import { Edge, guessedAfterAll, HANGS_WITHOUT, Junction, junction, Preference, present, ready, Vertex } from '../edge';
import { slowBecause } from '../../model/ends';
import { admissionWebhooks, conversionWebhookOf, interceptions, patchingJobs, Webhook } from '../../model/webhooks';
import { workloads } from '../../model/workloads';

/** The point at which a webhook can be called. */
interface Gate {
  readonly open: Junction;
  readonly reason: string;
  /** What the webhook is made of, and all that those need in turn. */
  readonly needs: ReadonlySet<Vertex>;
}

function membersOf({ configuration, service, backends, injectors, checkJobs }: Webhook): Resource[] {
  // Waiting for a load balancer's address would hang, and the API server does not call through it.
  const reachedBy = service && service.body.spec?.type !== 'LoadBalancer' ? [service] : [];
  return [configuration, ...reachedBy, ...backends, ...injectors, ...checkJobs];
}

function withPredecessors(roots: readonly Vertex[], predecessors: ReadonlyMap<Vertex, Vertex[]>): Set<Vertex> {
  const found = new Set(roots);
  for (const vertex of found) predecessors.get(vertex)?.forEach((before) => found.add(before));
  return found;
}

function ownOrder(objects: ObjectIndex, { configuration, service, backends, injectors, checkJobs }: Webhook): Edge[] {
  return [
    ...(service ? [present(service, configuration, 'that serves it', { preference: Preference.SILENT })] : []),
    ...backends.flatMap((backend) => [
      present(backend, configuration, 'that serves it', { preference: Preference.MEDIUM }),
      present(configuration, backend, 'it may write to its own webhook configuration', {
        preference: Preference.SILENT,
        waveOnly: true,
      }),
    ]),
    ...patchingJobs(objects, configuration).map(({ resource }) =>
      present(configuration, resource, 'it writes to that', HANGS_WITHOUT),
    ),
    ...checkJobs.flatMap((job) =>
      [configuration, ...backends, ...injectors].map((part) => ready(part, job, 'it checks that this webhook answers')),
    ),
  ];
}

/** Workloads often need their neighbours' Services to turn ready, by names that are compiled in. When a webhook delays those, they follow. */
function withDelayedServices(objects: ObjectIndex): Edge[] {
  const [delayed, neighbours] = [new Map<string, Resource[]>(), new Map<string, Resource[]>()];
  for (const service of objects.ofKind('', 'Service')) {
    if (objects.view(interceptions).has(service) && !slowBecause(objects, service))
      appendTo(delayed, service.namespace, service);
  }
  for (const { resource } of delayed.size > 0 ? objects.view(workloads) : [])
    appendTo(neighbours, resource.namespace, resource);
  return [...delayed].flatMap(([namespace, services]) =>
    guessedAfterAll(
      `services in ${namespace}`,
      services,
      neighbours.get(namespace) ?? [],
      'it may call that Service, which a webhook delays',
    ),
  );
}

/**
 * Holds back what a fail-closed webhook intercepts until the webhook can answer.
 * It takes the other rules' edges because a webhook must never gate what its own backend needs.
 */
export function webhookBeforeIntercepted(objects: ObjectIndex, others: readonly Edge[]): Edge[] {
  const admission = objects.view(admissionWebhooks).filter(({ configuration }) => !configuration.external);
  const conversion = objects
    .ofKind('apiextensions.k8s.io', 'CustomResourceDefinition')
    .flatMap((crd) => conversionWebhookOf(objects, crd) ?? []);
  if (admission.length + conversion.length === 0) return [];

  const edges = admission.flatMap((webhook) => ownOrder(objects, webhook));
  const predecessors = new Map<Vertex, Vertex[]>();
  for (const { before, after } of others) appendTo(predecessors, after, before);

  const gates = new Map<Webhook, Gate>();
  const neededByAny = new Set<Vertex>();
  for (const webhook of [...admission.filter(({ failClosed }) => failClosed.length > 0), ...conversion]) {
    const { configuration, service } = webhook;
    const members = membersOf(webhook);
    const reason =
      configuration.kind === 'CustomResourceDefinition'
        ? 'its kind has a conversion webhook, which must answer first'
        : `the webhook ${configuration.name} must answer before it is admitted`;
    const gate = {
      open: junction(`${configuration.key} ${service?.key}`),
      reason,
      needs: withPredecessors(members, predecessors),
    };
    gates.set(webhook, gate);
    gate.needs.forEach((vertex) => neededByAny.add(vertex));
    for (const member of members) edges.push(present(member, gate.open, ''));
  }

  // Objects behind the same webhooks share one junction, which keeps the edges linear in the objects.
  const positions = new Map([...gates.keys()].map((webhook, position) => [webhook, position]));
  const shared = new Map<string, Junction>();
  const behindAll = (webhooks: readonly Webhook[]): Junction => {
    const id = webhooks.map((webhook) => positions.get(webhook)).join();
    if (!shared.has(id)) {
      const all = junction(webhooks.map((webhook) => gates.get(webhook)!.open.key).join());
      shared.set(id, all);
      for (const webhook of webhooks) edges.push(present(gates.get(webhook)!.open, all, gates.get(webhook)!.reason));
    }
    return shared.get(id)!;
  };

  const hold = (resource: Resource, webhooks: readonly Webhook[]): void => {
    if (webhooks.length === 0) return;
    if (!neededByAny.has(resource)) {
      edges.push(ready(behindAll(webhooks), resource, ''));
      return;
    }
    for (const webhook of webhooks) {
      const { open, reason, needs } = gates.get(webhook)!;
      if (!needs.has(resource)) {
        // Part of another webhook. A custom resource usually cannot work without its webhook, while a Deployment can simply go first.
        edges.push(
          ready(open, resource, reason, {
            preference: isBuiltInGroup(resource.group) ? Preference.MEDIUM : Preference.STRONG,
          }),
        );
      } else if (admission.includes(webhook) && !webhook.checkJobs.includes(resource)) {
        edges.push(
          ready(resource, webhook.configuration, 'it would block that, which its own backend needs', {
            preference: Preference.STRONG,
          }),
        );
      }
    }
  };

  for (const [resource, intercepted] of objects.view(interceptions)) {
    hold(
      resource,
      [...new Set(intercepted.map(({ webhook }) => webhook))].filter((webhook) => gates.has(webhook)),
    );
  }
  for (const webhook of conversion) {
    const { group, names } = webhook.configuration.body.spec;
    for (const resource of objects.ofKind(text(group), text(names?.kind))) hold(resource, [webhook]);
  }
  return edges.concat(withDelayedServices(objects));
}
