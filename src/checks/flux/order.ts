// The order of a Flux repository as `explain` and `graph` show it: what was written, what is needed, and how they agree.
import { appendTo } from '../../manifest/json';
import { isCrd, isNamespace, labelOf, Resource } from '../../manifest/resource';
import { clustersOf, indexOf } from '../../model/clusters';
import { FluxName, isFluxObject } from '../../model/flux';
import { ObjectIndex } from '../../model/object-index';
import { Platform } from '../../model/platform';
import { ClusterNeeds } from '../../plan/needs';
import { deadlocksIn } from './deadlocks';
import { isLayer, Layer, layersOf, Step } from './layers';
import { edgesIn, LayerNeed, layerNeeds, stepOfMaker, stepOfObject } from './needs';

export interface ShownNeed extends Pick<LayerNeed, 'user' | 'what' | 'isGuess'> {
  readonly provider: Layer;
  /** What the user wrote makes it come first, or it comes in its own time, or it never does. */
  readonly order: 'covered' | 'open' | 'deadlock';
}

export interface LayerOrder {
  readonly layer: Layer;
  readonly parent?: Layer;
  /** With no layer where none that was read has the name. */
  readonly dependsOn: readonly { readonly name: FluxName; readonly layer?: Layer }[];
  readonly needs: readonly ShownNeed[];
  readonly objects: readonly Resource[];
  /** Its Kustomization or HelmRelease, in the cluster that holds that. */
  readonly definition?: Resource;
}

/** No layer waits for these to be met, so they only decide whether an object works at its first try. */
function looseNeeds(objects: ObjectIndex): Pick<LayerNeed, 'user' | 'what' | 'isGuess' | 'by' | 'on'>[] {
  return new ClusterNeeds(objects, objects.view(edgesIn)).needs.flatMap(({ before, after: user }) => {
    const [by, on] = [stepOfObject(objects, user), stepOfMaker(objects, before)];
    const isTold = isNamespace(before) || isCrd(before) || isFluxObject(before.body) || isFluxObject(user.body);
    return by && on && !isTold ? { user, what: labelOf(before), isGuess: false, by, on: [on] } : [];
  });
}

function needsByLayer(objects: ObjectIndex): Map<Layer, ShownNeed[]> {
  const [layers, deadlocked] = [objects.view(layersOf), objects.view(deadlocksIn).needs];
  const [byLayer, seen] = [new Map<Layer, ShownNeed[]>(), new Set<string>()];
  for (const need of [...objects.view(layerNeeds), ...looseNeeds(objects)]) {
    const { user, what, isGuess, by, on } = need;
    const isFirst = (step: Step): boolean => layers.follows(layers.stepOf(by.layer, 'started'), step);
    const order = deadlocked.has(need as LayerNeed) ? 'deadlock' : on.some(isFirst) ? 'covered' : 'open';
    const { layer: provider } = on.find(isFirst) ?? on[0];
    const isOwn = order !== 'deadlock' && on.some(({ layer }) => layer === by.layer);
    if (!isOwn && seen.size < seen.add(`${by.layer.name} ${what}`).size)
      appendTo(byLayer, by.layer, { user, what, isGuess, provider, order });
  }
  return byLayer;
}

export function fluxOrderOf(platform: Platform): LayerOrder[] {
  const indexes = clustersOf(platform)
    .map((cluster) => indexOf(platform, cluster))
    .filter((objects) => objects.view(layersOf).all.length > 0);
  const definitions = new Map(indexes.flatMap((objects) => [...objects.view(layersOf).definitions]));
  const [needs, members] = [new Map<Layer, ShownNeed[]>(), new Map<unknown, Resource[]>()];
  for (const objects of indexes) {
    for (const [layer, some] of needsByLayer(objects)) needs.set(layer, [...(needs.get(layer) ?? []), ...some]);
    for (const resource of objects.own) appendTo(members, resource.unit, resource);
  }
  const orders = new Map<Layer, LayerOrder>();
  for (const layers of indexes.map((objects) => objects.view(layersOf))) {
    for (const layer of layers.all) {
      const [parent] = platform.named(layer.parent ? [layer.parent.name] : []);
      orders.set(layer, {
        layer,
        parent: isLayer(parent) ? parent : undefined,
        dependsOn: layer.flux.dependsOn.map((name) => ({ name, layer: layers.named(layer, name) })),
        needs: needs.get(layer) ?? [],
        objects: members.get(layer.name) ?? [],
        definition: definitions.get(layer),
      });
    }
  }
  return [...orders.values()];
}
