import { Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { appendTo, groupBy } from '../manifest/json';
import { chartsWith } from '../chart/defined';

type Role = 'argo-cd' | 'project' | 'repository' | 'app-of-apps' | 'traefik';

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

/** Those of its cluster, the nearest first. */
export function neighbours<T extends IConstruct>(from: IConstruct, role: Role): T[] {
  return nearestFirst(from, everyRegistered<T>(from, role));
}

/** Those of the candidates that go to its cluster. */
export function nearestFirst<T extends IConstruct>(from: IConstruct, candidates: readonly T[]): T[] {
  const home = Chart.of(from);
  const near = candidates.filter((candidate) => Chart.of(candidate) === home);
  if (near.length === candidates.length) return near;
  const byChart = groupBy(candidates, (candidate) => Chart.of(candidate));
  return [...new Set([home, ...chartsAround(from)])].flatMap((chart) => byChart.get(chart) ?? []);
}
