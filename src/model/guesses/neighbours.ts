import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { slowBecause } from '../ends';
import { interceptions } from '../interceptions';
import { ObjectIndex } from '../object-index';
import { resourcesOf, workloads } from '../workloads';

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
