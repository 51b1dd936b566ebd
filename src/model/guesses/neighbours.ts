// What a workload may need beside it, where a webhook delays that.
import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { slowBecause } from '../ends';
import { stageOf } from '../helm-hooks';
import { injectors } from '../injectors';
import { admissionGuards, Guard, interceptions } from '../interceptions';
import { ObjectIndex } from '../object-index';
import { releaseOf } from '../releases';
import { resourcesOf, workloads } from '../workloads';
import { mayNeedPerson } from './attended';
import { Siblings } from './siblings';

export interface Neighbours {
  readonly namespace: string;
  readonly services: readonly Resource[];
  readonly workloads: readonly Resource[];
}

/** The Services that a webhook delays, with the workloads beside them, which often call those by compiled-in names. */
export function delayedNeighbours(objects: ObjectIndex): Neighbours[] {
  const isDelayed = (service: Resource): boolean =>
    objects.view(interceptions).has(service) && !slowBecause(objects, service);
  const delayed = objects.ofKind('', 'Service').filter(isDelayed);
  if (delayed.length === 0) return [];
  const beside = groupBy(resourcesOf(objects.view(workloads)), ({ namespace }) => namespace);
  return [...groupBy(delayed, ({ namespace }) => namespace)].map(([namespace, services]) => ({
    namespace,
    services,
    workloads: beside.get(namespace) ?? [],
  }));
}

export interface DelayedSiblings {
  readonly backends: readonly Resource[];
  readonly siblings: readonly Resource[];
}

/**
 * For the webhooks of each release, its other workloads that are held by just the webhooks that hold their backends.
 * Where two releases intercept each other, one backend has to go first, and cannot start without those.
 */
export function delayedSiblings(objects: ObjectIndex): DelayedSiblings[] {
  const intercepted = objects.view(interceptions);
  const guardsOver = (resource: Resource): Guard[] => (intercepted.get(resource) ?? []).map(({ guard }) => guard);
  const backendsOf = ({ webhooks }: Guard): Resource[] => webhooks.flatMap(({ backends }) => backends);
  const allBackends = new Set(objects.view(admissionGuards).flatMap(backendsOf));
  // A guess that lets a workload past a webhook needs more than a shared namespace.
  const held = [...allBackends].filter((backend) => intercepted.has(backend) && releaseOf(backend));
  if (held.length < 2) return [];
  const injected = new Set(objects.view(injectors).flatMap(({ users }) => users));
  const releases = new Siblings(resourcesOf(objects.view(workloads).filter(({ life }) => life === 'service')));
  return [...groupBy(held, (backend) => releases.of(backend, true))].map(([members = [], backends]) => {
    const isOwn = (guard: Guard): boolean => backendsOf(guard).some((backend) => members.includes(backend));
    const others = new Set(backends.flatMap(guardsOver).filter((guard) => !isOwn(guard)));
    const isHeldAlike = (member: Resource): boolean =>
      intercepted.has(member) && guardsOver(member).every((guard) => others.has(guard));
    const mayBeNeeded = (member: Resource): boolean =>
      !allBackends.has(member) && !injected.has(member) && !stageOf(objects, member) && !mayNeedPerson(member);
    return { backends, siblings: members.filter((member) => isHeldAlike(member) && mayBeNeeded(member)) };
  });
}
