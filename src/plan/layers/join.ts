// What nothing waits for need not go at the first moment, so one application's last layers become one.
import { Resource } from '../../manifest/resource';
import { dependentsOf, Gates, includes, Layer } from './layer';

export interface Leeway {
  isOneApplication(chart: string): boolean;
  /** Whether some gate may need it, if only by a guess. */
  mayBeNeeded(resource: Resource): boolean;
  /** Whether these can also wait for those gates, with no risk that one of them needs what it holds back. */
  mayWaitFor(resources: readonly Resource[], gates: Gates): boolean;
}

function absorb(last: Layer, layer: Layer): void {
  for (const member of layer.members) last.members.push(member);
  for (const earlier of layer.after) last.after.add(earlier);
  for (const earlier of layer.strictlyAfter) last.strictlyAfter.add(earlier);
  last.after.delete(layer);
  last.awaited |= layer.awaited;
}

/** @param layers each after those that it needs, and so is the result */
export function joinLastLayers(layers: readonly Layer[], leeway: Leeway): Layer[] {
  const dependents = dependentsOf(layers);
  const [lasts, joined] = [new Map<string, Layer>(), new Set<Layer>()];
  const mayWait = ({ members, awaited }: Layer, gates: Gates): boolean =>
    includes(awaited, gates) || (!members.some(leeway.mayBeNeeded) && leeway.mayWaitFor(members, gates & ~awaited));
  for (const layer of layers.toReversed()) {
    const [last, later] = [lasts.get(layer.chart), dependents.get(layer)!];
    if (layer.isInDoubt || !leeway.isOneApplication(layer.chart)) continue;
    if (!last) {
      if (later.length === 0) lasts.set(layer.chart, layer);
      continue;
    }
    const isFree =
      !last.strictlyAfter.has(layer) &&
      later.every((each) => each === last || (joined.has(each) && each.chart === layer.chart));
    if (!isFree || !mayWait(layer, last.awaited) || !mayWait(last, layer.awaited)) continue;
    absorb(last, layer);
    joined.add(layer);
  }
  return layers.filter((layer) => !joined.has(layer));
}
