// What a workload may need beside it, where a webhook delays that.
import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { slowBecause } from '../ends';
import { stageOf } from '../helm-hooks';
import { injectors } from '../injectors';
import { Interception, interceptions } from '../interceptions';
import { ObjectIndex } from '../object-index';
import { resourcesOf, workloadOf, workloads } from '../workloads';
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
 * For the backends of each release's webhooks, the other workloads of that release which only other releases' webhooks
 * delay. A gate cannot take those along, so it must go with them.
 */
export function delayedSiblings(objects: ObjectIndex): DelayedSiblings[] {
  const intercepted = objects.view(interceptions);
  const guards = new Set([...intercepted.values()].flatMap((by) => by.map(({ guard }) => guard)));
  if (guards.size < 2) return [];
  const injected = new Set(objects.view(injectors).flatMap(({ users }) => users));
  const releases = new Siblings(resourcesOf(objects.view(workloads)));
  const allBackends = new Set([...guards].flatMap(({ webhooks }) => webhooks.flatMap(({ backends }) => backends)));
  return [...groupBy([...allBackends], (backend) => releases.of(backend, true))].map(([members = [], backends]) => {
    const isOfOthers = ({ guard }: Interception): boolean =>
      !guard.webhooks.some((webhook) => webhook.backends.some((backend) => backends.includes(backend)));
    const mayBeNeeded = (member: Resource): boolean =>
      workloadOf(objects, member)!.life === 'service' && !stageOf(objects, member) && !mayNeedPerson(member);
    const siblings = members.filter(
      (member) => intercepted.get(member)?.every(isOfOthers) && !allBackends.has(member) && !injected.has(member),
    );
    return { backends, siblings: siblings.filter(mayBeNeeded) };
  });
}
