import { appendTo, concatenated, getOrInsert, memoize } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { isFoundation } from '../../model/ends';
import { delayedNeighbours, delayedSiblings } from '../../model/guesses/neighbours';
import { admissionGuards, Guard, Interception, interceptions } from '../../model/interceptions';
import { ObjectIndex } from '../../model/object-index';
import { resourcesDefinedBy } from '../../model/provides';
import { isPlacedForUpgrades, isUpgradeOnly } from '../../model/helm-hooks';
import { admissionWebhooks, conversionWebhookOf, patchingJobs, Webhook } from '../../model/webhooks';
import { resourcesOf } from '../../model/workloads';
import {
  Edge,
  guessedAfterAll,
  HANGS_WITHOUT,
  isResource,
  junction,
  Junction,
  Preference,
  present,
  ready,
  staysEarly,
  Vertex,
} from '../edge';
import { NEEDED, SILENT } from './connect';

/** The point at which a guard can be called. */
interface Opening {
  readonly position: number;
  readonly open: Junction;
  readonly reason: string;
  /** What the webhook is made of, and all that those need in turn. */
  readonly needs: ReadonlySet<Vertex>;
  readonly checkJobs: ReadonlySet<Resource>;
  /** Stands for its configurations. */
  readonly inForce: Vertex;
}

function reasonToWait({ webhooks: [{ configuration }, ...others] }: Guard): string {
  if (isFoundation(configuration)) return 'its kind has a conversion webhook, which must answer first';
  const alike = others.length > 0 ? ` and ${others.length} like it` : '';
  return `the webhook ${configuration.name}${alike} must answer before it is admitted`;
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
  // A pre-upgrade Job comes before the backend, and brings forward what it writes to unless that would block the backend.
  const patchers = resourcesOf(patchingJobs(objects, configuration));
  const preference = patchers.some((job) => isPlacedForUpgrades(objects, job)) ? Preference.WEAK : Preference.MEDIUM;
  const onUpgrade = { ...NEEDED, preference: Preference.MEDIUM };
  return [
    ...(service ? [present(service, configuration, 'that serves it', SILENT)] : []),
    ...backends.flatMap((backend) => [
      present(backend, configuration, 'that serves it', { preference }),
      present(configuration, backend, 'it may write to its own webhook configuration', { ...SILENT, waveOnly: true }),
    ]),
    ...patchers.map((job) =>
      present(configuration, job, 'it writes to that', isUpgradeOnly(objects, job) ? onUpgrade : HANGS_WITHOUT),
    ),
    ...checkJobs.flatMap((job) => [
      ...[configuration, ...backends, ...injectors].map((part) =>
        ready(part, job, 'it checks that this webhook answers'),
      ),
      // Its needs are known, and as a hook in the last wave it would make Argo CD wait for every load balancer.
      staysEarly(job, 'it checks that a webhook answers'),
    ]),
  ];
}

function withDelayedServices(objects: ObjectIndex): Edge[] {
  const reason = 'it may call that Service, which a webhook delays';
  return delayedNeighbours(objects).flatMap(({ namespace, services, workloads }) =>
    guessedAfterAll(`services in ${namespace}`, services, workloads, reason),
  );
}

/** The edges that hold objects back until the guards that intercept them can answer. */
class Admission {
  public readonly edges: Edge[] = [];
  private readonly openings = new Map<Guard, Opening>();
  private readonly neededByAny = new Set<Vertex>();
  /** Objects behind the same guards share one junction, which keeps the edges linear in the objects. */
  private readonly shared = new Map<string, Junction>();
  private readonly behind = memoize((by: readonly Interception[]) => this.behindAll(this.openingsOf(by)));

  public constructor(guards: readonly Guard[], others: readonly (readonly Edge[])[]) {
    const predecessors = new Map<Vertex, Vertex[]>();
    concatenated(others).forEach(({ before, after, strength, preference = Infinity }) => {
      // A resource that merely follows its operator can do without it for a while.
      const isLoose =
        strength === 'present' && preference <= Preference.WEAK && isResource(after) && !isBuiltInGroup(after.group);
      if (!isLoose) appendTo(predecessors, after, before);
    });
    for (const guard of guards) {
      const { webhooks } = guard;
      const [{ configuration, service }] = webhooks;
      const key = `${configuration.key} ${service?.key}`;
      const members = webhooks.flatMap(membersOf);
      const opening: Opening = {
        position: this.openings.size,
        open: junction(key),
        reason: reasonToWait(guard),
        needs: withPredecessors(members, predecessors),
        checkJobs: new Set(webhooks.flatMap(({ checkJobs }) => checkJobs)),
        inForce: webhooks.length > 1 ? junction(`in force ${key}`) : configuration,
      };
      this.openings.set(guard, opening);
      for (const vertex of opening.needs) this.neededByAny.add(vertex);
      for (const member of members) this.edges.push(present(member, opening.open, ''));
      for (const webhook of webhooks.length > 1 ? webhooks : []) {
        this.edges.push(present(opening.inForce, webhook.configuration, ''));
      }
    }
  }

  /** Stronger than a wait for another webhook, so that of two releases that intercept each other one starts whole. */
  public keepTogether(backends: readonly Resource[], siblings: readonly Resource[]): void {
    const options = { preference: Preference.STRONG, guess: true };
    for (const sibling of siblings) {
      this.neededByAny.add(sibling);
      for (const backend of backends) this.edges.push(present(sibling, backend, 'they are of one release', options));
    }
  }

  public hold(resource: Resource, by: readonly Interception[]): void {
    if (!this.neededByAny.has(resource)) return void this.edges.push(ready(this.behind(by), resource, ''));
    for (const { open, reason, needs, checkJobs, inForce } of this.openingsOf(by)) {
      if (!needs.has(resource)) {
        // Part of another webhook. A custom resource seldom works without its webhook, while a Deployment can go first.
        const preference = isBuiltInGroup(resource.group) ? Preference.MEDIUM : Preference.STRONG;
        this.edges.push(ready(open, resource, reason, { preference }));
      } else if (!checkJobs.has(resource) && !(isResource(inForce) && isFoundation(inForce))) {
        const blocks = 'it would block that, which its own backend needs';
        this.edges.push(ready(resource, inForce, blocks, { preference: Preference.STRONG, binds: true }));
      }
    }
  }

  private openingsOf(by: readonly Interception[]): Opening[] {
    return [...new Set(by.map(({ guard }) => guard))].map((guard) => this.openings.get(guard)!);
  }

  private behindAll(openings: readonly Opening[]): Junction {
    return getOrInsert(this.shared, openings.map(({ position }) => position).join(), () => {
      const all = junction(`behind ${openings.map(({ open }) => open.key).join()}`);
      for (const { open, reason } of openings) this.edges.push(present(open, all, reason));
      return all;
    });
  }
}

/**
 * Holds back what a fail-closed webhook intercepts until the webhook can answer.
 * It takes the other rules' edges because a webhook must never gate what its own backend needs.
 */
export function webhookBeforeIntercepted(objects: ObjectIndex, others: readonly (readonly Edge[])[]): Edge[] {
  const webhooks = objects.view(admissionWebhooks);
  const converters = objects
    .ofKind('apiextensions.k8s.io', 'CustomResourceDefinition')
    .flatMap((crd) => conversionWebhookOf(objects, crd) ?? [])
    .map((webhook): Guard => ({ webhooks: [webhook] }));
  if (webhooks.length + converters.length === 0) return [];

  const guards = objects.view(admissionGuards).concat(converters);
  const admission = new Admission(guards, guards.length > 0 ? others : []);
  for (const { backends, siblings } of delayedSiblings(objects)) admission.keepTogether(backends, siblings);
  objects.view(interceptions).forEach((by, resource) => admission.hold(resource, by));
  for (const converter of converters) {
    const by: Interception[] = [{ guard: converter, of: 'object' }];
    for (const resource of resourcesDefinedBy(objects, converter.webhooks[0].configuration))
      admission.hold(resource, by);
  }
  return webhooks
    .flatMap((webhook) => ownOrder(objects, webhook))
    .concat(admission.edges, withDelayedServices(objects));
}
