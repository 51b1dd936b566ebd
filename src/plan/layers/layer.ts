import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { untangle } from '../untangle';
import { Gates, includes } from './gates';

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

/** The layers in groups, each after those that it needs. Those of one group need each other. */
export function inOrder(layers: readonly Layer[]): Layer[][] {
  const points = new Map(layers.map((layer, position) => [layer, { key: String(position), layer }]));
  const ties = layers.flatMap((layer) =>
    [...layer.after].map((earlier) => ({
      before: points.get(earlier)!,
      after: points.get(layer)!,
      strength: 'present',
      reason: '',
    })),
  );
  return untangle([...points.values()], ties).groups.map((group) => group.map(({ layer }) => layer));
}

/** Which layers each comes after, directly or not, as they were when this was made. */
export class Ancestry {
  private readonly bits = new Map<Layer, bigint>();
  private readonly behind = new Map<Layer, bigint>();

  /** @param layers each after those that it needs */
  public constructor(layers: readonly Layer[]) {
    for (const layer of layers) {
      this.bits.set(layer, BigInt(1) << BigInt(this.bits.size));
      this.behind.set(layer, sumOf(layer.after, this.bits) | sumOf(layer.after, this.behind));
    }
  }

  public isAfter(later: Layer, earlier: Layer): boolean {
    return includes(this.behind.get(later)!, this.bits.get(earlier)!);
  }

  /** Those that it names, and would follow in any case. */
  public redundantIn({ after }: Layer): Layer[] {
    const further = sumOf(after, this.behind);
    return [...after].filter((each) => includes(further, this.bits.get(each)!));
  }
}

function sumOf(layers: ReadonlySet<Layer>, bits: ReadonlyMap<Layer, bigint>): bigint {
  return [...layers].reduce((sum, each) => sum | bits.get(each)!, BigInt(0));
}
