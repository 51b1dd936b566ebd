import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';

/** A set of the objects that have a health, as one bit for each. */
export type Gates = bigint;

export const NO_GATES: Gates = BigInt(0);

export function includes(all: Gates, some: Gates): boolean {
  return (all & some) === some;
}

/** Objects of one chart that Flux applies in one go, and so one Kustomization. */
export interface Layer {
  readonly chart: string;
  members: Resource[];
  /** The layers that must have been applied first. */
  readonly after: Set<Layer>;
  /** Those of them that could not be one with it. */
  readonly strictlyAfter: Set<Layer>;
  /** All that must be healthy first, directly or not. */
  awaited: Gates;
  /** What must be healthy before it counts as done. */
  readonly checks: Resource[];
  /** It may fail until a CRD appears. */
  readonly isInDoubt?: boolean;
}

export function emptyLayer(chart: string, awaited: Gates, isInDoubt?: boolean): Layer {
  return { chart, members: [], after: new Set(), strictlyAfter: new Set(), awaited, checks: [], isInDoubt };
}

export function dependentsOf(layers: readonly Layer[]): Map<Layer, Layer[]> {
  const pairs = layers.flatMap((layer) => [...layer.after].map((earlier) => ({ earlier, layer })));
  const byEarlier = groupBy(pairs, ({ earlier }) => earlier);
  return new Map(layers.map((each) => [each, (byEarlier.get(each) ?? []).map(({ layer }) => layer)]));
}
