// Two layers of one application become one where that makes nothing else wait longer.
import { groupBy } from '../../manifest/json';
import { includes } from './gates';
import { Ancestry, dependentsOf, inOrder, Layer } from './layer';
import { Leeway } from './leeway';

class Joiner {
  private readonly dependents: Map<Layer, Set<Layer>>;
  /** No join changes it for a layer that something follows. */
  private readonly ancestry: Ancestry;

  public constructor(
    layers: readonly Layer[],
    private readonly leeway: Leeway,
  ) {
    this.dependents = new Map([...dependentsOf(layers)].map(([layer, later]) => [layer, new Set(later)]));
    this.ancestry = new Ancestry(layers);
  }

  public mayAbsorb(host: Layer, layer: Layer): boolean {
    const { ancestry, dependents, leeway } = this;
    if (host.strictlyAfter.has(layer) || ancestry.isAfter(layer, host) || layer.after.has(host)) return false;
    if (![...dependents.get(layer)!].every((each) => each === host || ancestry.isAfter(each, host))) return false;
    const addsNoWait =
      includes(host.awaited, layer.awaited) && [...layer.after].every((each) => ancestry.isAfter(host, each));
    return (
      (addsNoWait || dependents.get(host)!.size === 0) &&
      leeway.mayWaitFor(layer.members, host.awaited & ~layer.awaited) &&
      leeway.mayWaitFor(host.members, layer.awaited & ~host.awaited)
    );
  }

  public absorb(host: Layer, layer: Layer): void {
    host.members = host.members.concat(layer.members);
    host.awaited |= layer.awaited;
    for (const earlier of layer.strictlyAfter) host.strictlyAfter.add(earlier);
    for (const earlier of layer.after) {
      this.dependents.get(earlier)!.delete(layer);
      this.link(earlier, host);
    }
    for (const later of this.dependents.get(layer)!) {
      later.after.delete(layer);
      if (later.strictlyAfter.delete(layer)) later.strictlyAfter.add(host);
      if (later !== host) this.link(host, later);
    }
  }

  private link(earlier: Layer, later: Layer): void {
    later.after.add(earlier);
    this.dependents.get(earlier)!.add(later);
  }
}

/** @param layers each after those that it needs, and so is the result */
export function joinLayers(layers: readonly Layer[], leeway: Leeway): Layer[] {
  const joiner = new Joiner(layers, leeway);
  const joinable = layers.filter(({ chart, isInDoubt }) => !isInDoubt && leeway.isOneApplication(chart));
  const absorbed = new Set<Layer>();
  for (const own of groupBy(joinable.toReversed(), ({ chart }) => chart).values())
    for (const layer of own) {
      const host = own.find((each) => each !== layer && !absorbed.has(each) && joiner.mayAbsorb(each, layer));
      if (!host) continue;
      joiner.absorb(host, layer);
      absorbed.add(layer);
    }
  return inOrder(layers.filter((layer) => !absorbed.has(layer))).flat();
}
