// Whatever follows a Kustomization waits for all its health checks, so those that not all wait for go elsewhere.
import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Gates, includes, NO_GATES } from './gates';
import { dependentsOf, emptyLayer, Layer } from './layer';
import { Tie } from './ties';

/**
 * Gates that only some of a layer's followers wait for get a layer of their own. One that something needs sooner than
 * it is healthy stays where it is, and the new layer only checks it.
 * @param gateOf no bit for an object that nothing waits for
 */
export function withChecks(layers: readonly Layer[], gateOf: (each: Resource) => Gates, ties: readonly Tie[]): Layer[] {
  const dependents = dependentsOf(layers);
  const neededSooner = new Set(ties.flatMap(({ before, strength }) => (strength === 'ready' ? [] : before)));
  return layers.flatMap((layer) => {
    const later = dependents.get(layer)!;
    const awaits = (gate: Resource): boolean[] => later.map(({ awaited }) => includes(awaited, gateOf(gate)));
    const gates = layer.members.filter((each) => gateOf(each) !== NO_GATES);
    const apart = [...groupBy(gates, (gate) => awaits(gate).join()).values()].flatMap((checks) => {
      const waiters = awaits(checks[0]).flatMap((does, position) => (does ? later[position] : []));
      const checker = waiters.length === later.length ? layer : emptyLayer(layer.chart, layer.awaited);
      for (const gate of checks) checker.checks.push(gate);
      if (checker === layer) return [];
      checker.members = checks.filter((gate) => !neededSooner.has(gate));
      for (const waiter of waiters) waiter.after.add(checker);
      return checker;
    });
    const moved = new Set(apart.flatMap(({ members }) => members));
    layer.members = layer.members.filter((each) => !moved.has(each));
    const stays = layer.members.length > 0;
    for (const checker of apart) for (const earlier of stays ? [layer] : layer.after) checker.after.add(earlier);
    for (const each of stays ? [] : later) each.after.delete(layer);
    return stays ? [layer, ...apart] : apart;
  });
}
