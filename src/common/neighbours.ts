import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { appendTo, groupBy } from '../manifest/json';
import { chartsInReach, chartsWith } from '../chart/defined';

type Role = 'argo-cd' | 'project' | 'repository' | 'app-of-apps' | 'flux-sync' | 'traefik';

/** By app, so that finding a few constructs does not walk a tree of thousands. */
const registered = new WeakMap<IConstruct, Map<Role, IConstruct[]>>();

export function register(construct: IConstruct, role: Role): void {
  const { root } = construct.node;
  if (!registered.has(root)) registered.set(root, new Map());
  appendTo(registered.get(root)!, role, construct);
}

/** Those in the whole app. */
export function everyRegistered<T extends IConstruct>(from: IConstruct, role: Role): T[] {
  return (registered.get(from.node.root)?.get(role) ?? []) as T[];
}

/** The charts that go to its cluster, those that it depends on first. */
export function chartsAround(from: IConstruct): Set<Chart> {
  return chartsWith(Chart.of(from));
}

/** The nearest first. A Traefik serves its own cluster alone, and an Argo CD may serve others. */
export function neighbours<T extends IConstruct>(from: IConstruct, role: Role): T[] {
  return nearestFirst(from, everyRegistered<T>(from, role), role === 'traefik' ? chartsWith : chartsInReach);
}

/** Those of the candidates that lie in the charts around it. */
export function nearestFirst<T extends IConstruct>(
  from: IConstruct,
  candidates: readonly T[],
  around = chartsInReach,
): T[] {
  const home = Chart.of(from);
  const near = candidates.filter((candidate) => Chart.of(candidate) === home);
  if (near.length === candidates.length) return near;
  const byChart = groupBy(candidates, (candidate) => Chart.of(candidate));
  return [...new Set([home, ...around(home)])].flatMap((chart) => byChart.get(chart) ?? []);
}
