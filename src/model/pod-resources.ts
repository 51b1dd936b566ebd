// What a pod asks for, once the API server and the LimitRanges of its namespace have filled in their defaults.
import { list, record, text, Untyped } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { parseQuantity } from '../schema/quantity';
import { beside } from './neighbourhood';
import { keyedView, ObjectIndex } from './object-index';
import { Workload } from './workloads';

/** In thousandths, which add up exactly. NaN is an amount that is set, but not known. */
export type Amounts = ReadonlyMap<string, number>;

export interface Demand {
  readonly requests: Amounts;
  readonly limits: Amounts;
}

export interface ContainerDemand extends Demand {
  readonly name: string;
  readonly container: Untyped;
}

export function amountsOf(quantities: unknown): Map<string, number> {
  const entries = Object.entries(record(quantities));
  return new Map(entries.map(([name, value]) => [name, Math.round((parseQuantity(value) ?? NaN) * 1000)]));
}

export function formatAmount(name: string, thousandths: number): string {
  if (thousandths % 1000 !== 0) return `${thousandths}m`;
  const amount = thousandths / 1000;
  const units = /memory|storage$|hugepages/.test(name) && amount > 0 ? ['Ki', 'Mi', 'Gi', 'Ti'] : [];
  const power = units.findLastIndex((_, index) => amount % 1024 ** (index + 1) === 0);
  return `${amount / 1024 ** (power + 1)}${units[power] ?? ''}`;
}

/** The entries of the LimitRanges beside an object that are for a `Container`, a `Pod` or a `PersistentVolumeClaim`. */
export function rangesFor(objects: ObjectIndex, resource: Resource, type: string): [Resource, Untyped][] {
  return beside(objects, resource, '/LimitRange').flatMap((range) =>
    list(range.body.spec?.limits).flatMap((entry): [Resource, Untyped][] =>
      entry?.type === type ? [[range, entry]] : [],
    ),
  );
}

function defaultsFor(objects: ObjectIndex, resource: Resource): Demand {
  const [requests, limits] = [new Map<string, number>(), new Map<string, number>()];
  // Of two that disagree, either may be applied first.
  const merge = (into: Map<string, number>, quantities: unknown): void =>
    amountsOf(quantities).forEach((amount, name) =>
      into.set(name, (into.get(name) ?? amount) === amount ? amount : NaN),
    );
  for (const [, entry] of rangesFor(objects, resource, 'Container')) {
    const limit = { ...record(entry.max), ...record(entry.default) };
    merge(limits, limit);
    merge(requests, { ...record(entry.min), ...limit, ...record(entry.defaultRequest) });
  }
  return { requests, limits };
}

/** Init containers come first. */
export const containerDemands = keyedView((objects, { resource, containers }: Workload): ContainerDemand[] => {
  const defaults = defaultsFor(objects, resource);
  return containers.map((container) => {
    const limits = amountsOf(container.resources?.limits);
    return {
      name: text(container.name),
      container,
      // A container's own limit stands for its request before any LimitRange is asked.
      requests: new Map([...defaults.requests, ...limits, ...amountsOf(container.resources?.requests)]),
      limits: new Map([...defaults.limits, ...limits]),
    };
  });
});

/** What runs side by side adds up. An init container runs beside the sidecars before it alone. */
export const podDemand = keyedView((objects, workload: Workload): Demand => {
  const totalOf = (side: keyof Demand): Amounts => {
    const [running, peak] = [new Map<string, number>(), new Map<string, number>()];
    for (const demand of containerDemands(objects, workload)) {
      const { container } = demand;
      const stays = container.restartPolicy === 'Always' || list(workload.pod.containers).includes(container);
      demand[side].forEach((amount, name) => {
        const total = (running.get(name) ?? 0) + amount;
        if (stays) running.set(name, total);
        peak.set(name, Math.max(peak.get(name) ?? 0, total));
      });
    }
    return peak;
  };
  const [requests, limits] = [totalOf('requests'), totalOf('limits')];
  // Whether the server heeds a pod's own amounts depends on its version and its feature gates.
  const own = Object.keys({ ...record(workload.pod.resources?.requests), ...record(workload.pod.resources?.limits) });
  const unknown = (own.length > 0 ? ['cpu', 'memory', ...own] : []).map((name): [string, number] => [name, NaN]);
  return { requests: new Map([...requests, ...unknown]), limits: new Map([...limits, ...unknown]) };
});
