// Objects of one chart share a layer if they wait for the health of the same objects, and so none waits in vain.
import { isStaged } from '../../deployers/flux/stages';
import { getOrInsert, groupBy } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { isResource, Vertex } from '../edge';
import { untangle } from '../untangle';
import { Gates, NO_GATES } from './gates';
import { emptyLayer, inOrder, Layer } from './layer';
import { Tie } from './ties';

/** What waiting for a vertex amounts to. A junction passes on all that leads to it. */
interface Reach {
  /** The layers of the objects that it stands for, each with whether Flux stages all of those first. */
  readonly layers: Map<Layer, boolean>;
  readonly strict: Set<Layer>;
  /** Those of the objects that have a health. */
  members: Gates;
  awaited: Gates;
}

export interface Subjects {
  readonly resources: readonly Resource[];
  readonly ties: readonly Tie[];
  readonly inDoubt: ReadonlySet<Resource>;
  /** No bit for an object that is done once it exists. */
  bitOf(resource: Resource): Gates;
}

function emptyReach(): Reach {
  return { layers: new Map(), strict: new Set(), members: NO_GATES, awaited: NO_GATES };
}

function extend(reach: Reach, source: Reach, strength: Tie['strength'], mayShareStage = true): void {
  for (const [layer, isEarly] of source.layers) {
    reach.layers.set(layer, isEarly && (reach.layers.get(layer) ?? true));
    if (strength !== 'present' && !(isEarly && mayShareStage)) reach.strict.add(layer);
  }
  for (const layer of source.strict) reach.strict.add(layer);
  reach.members |= source.members;
  reach.awaited |= source.awaited | (strength === 'ready' ? source.members : NO_GATES);
}

/** @param entangled the charts whose layers would wait for each other, and so get one more at each step between charts */
function layersAlong(
  { inDoubt, bitOf }: Subjects,
  groups: readonly Vertex[][],
  incoming: ReadonlyMap<Vertex, Tie[]>,
  entangled: ReadonlySet<string>,
): Layer[] {
  const [layers, levels, reaches] = [new Map<string, Layer>(), new Map<Layer, number>(), new Map<Vertex, Reach>()];
  const place = (resource: Resource, needs: Reach, apart: string): Reach => {
    const [chart, { awaited }] = [resource.unit!, needs];
    const keyOf = (at: number): string => `${chart} ${awaited.toString(32)} ${at} ${apart}`;
    let level = 0;
    for (const earlier of needs.layers.keys()) {
      const isOwn = earlier.chart === chart;
      if (earlier.awaited !== awaited || !(isOwn || (entangled.has(chart) && entangled.has(earlier.chart)))) continue;
      const isOtherDoubt = earlier.isInDoubt && layers.get(keyOf(levels.get(earlier)!)) !== earlier;
      level = Math.max(level, levels.get(earlier)! + (!isOwn || needs.strict.has(earlier) || isOtherDoubt ? 1 : 0));
    }
    const layer = getOrInsert(layers, keyOf(level), () => emptyLayer(chart, awaited, apart !== ''));
    levels.set(layer, level);
    layer.members.push(resource);
    for (const earlier of needs.layers.keys()) if (earlier !== layer) layer.after.add(earlier);
    for (const earlier of needs.strict) layer.strictlyAfter.add(earlier);
    const isEarly = isStaged(resource) && isBuiltInGroup(resource.group);
    return { layers: new Map([[layer, isEarly]]), strict: new Set(), members: bitOf(resource), awaited };
  };
  // The members of a group need each other to be present. Where they are of several charts, a retry settles that.
  for (const group of groups) {
    const needs = emptyReach();
    for (const { before, after, strength } of group.flatMap((vertex) => incoming.get(vertex) ?? [])) {
      const source = reaches.get(before);
      if (source) extend(needs, source, strength, !(isResource(after) && isStaged(after)));
    }
    const resources = group.filter(isResource);
    for (const each of resources) reaches.set(each, place(each, needs, inDoubt.has(each) ? each.group : ''));
    for (const each of resources.length < group.length ? resources : []) extend(needs, reaches.get(each)!, 'present');
    for (const vertex of group) if (!isResource(vertex)) reaches.set(vertex, needs);
  }
  return [...layers.values()];
}

/** Each layer comes after those that it needs. */
export function divide(subjects: Subjects): Layer[] {
  const { kept, groups } = untangle<Vertex, Tie>(subjects.resources, subjects.ties);
  const incoming = groupBy(kept, ({ after }) => after);
  const entangled = new Set<string>();
  for (;;) {
    const stages = inOrder(layersAlong(subjects, groups, incoming, entangled));
    const known = entangled.size;
    for (const stage of stages) if (stage.length > 1) for (const { chart } of stage) entangled.add(chart);
    if (entangled.size === known) return stages.flat();
  }
}
