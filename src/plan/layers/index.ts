// The Kustomizations of the charts that one root gives to Flux.
import { compareText } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { isResource, Vertex } from '../edge';
import { Plan } from '../plan';
import { withChecks } from './checks';
import { divide } from './divide';
import { GateSet, NO_GATES } from './gates';
import { joinLayers } from './join';
import { Ancestry, Layer } from './layer';
import { leewayOf } from './leeway';
import { resourcesInDoubt, Tie, tiesOf } from './ties';

export type { Layer };

export interface LayerInput {
  /** Of the clusters that the charts were planned in. */
  readonly plans: readonly Plan[];
  /** What Flux is to apply, each object once. */
  readonly resources: readonly Resource[];
  /** What the settings of the Kustomizations need. */
  readonly ties: readonly Tie[];
}

/** Another plan's view of an object, and a second chart's copy, stand for the one that is applied. */
function between<T extends Pick<Tie, 'before' | 'after'>>(
  ties: readonly T[],
  byKey: ReadonlyMap<string, Resource>,
): T[] {
  const vertexOf = (vertex: Vertex): Vertex | undefined => (isResource(vertex) ? byKey.get(vertex.key) : vertex);
  return ties.flatMap((tie) => {
    const [before, after] = [vertexOf(tie.before), vertexOf(tie.after)];
    const isOfCopy = after && isResource(after) && after.unit !== (tie.after as Resource).unit;
    return before && after && before !== after && !isOfCopy ? { ...tie, before, after } : [];
  });
}

/** Flux holds a Kustomization until those before it have applied the revision, so it need name only the nearest. */
function keepNearest(layers: readonly Layer[]): void {
  const ancestry = new Ancestry(layers);
  for (const layer of layers) for (const each of ancestry.redundantIn(layer)) layer.after.delete(each);
}

/** Each layer comes after those that it needs. The order of the input decides nothing. */
export function planLayers(input: LayerInput): Layer[] {
  const resources = input.resources.toSorted((a, b) => compareText(a.key, b.key));
  const byKey = new Map(resources.map((resource) => [resource.key, resource]));
  const isTaken = ({ key }: Resource): boolean => byKey.has(key);
  const ties = between(input.plans.flatMap((plan) => tiesOf(plan, isTaken)).concat(input.ties), byKey).sort(
    (a, b) => compareText(a.before.key, b.before.key) || compareText(a.after.key, b.after.key),
  );
  const inDoubt = new Set(input.plans.flatMap(({ objects }) => resourcesInDoubt(objects, isTaken)));
  const all = new GateSet();
  const divided = divide({ resources, ties, inDoubt, bitOf: all.bitOf });
  const gates = divided.reduce((sum, { awaited }) => sum | awaited, NO_GATES);
  const edges = between(
    input.plans.flatMap((plan) => plan.edges),
    byKey,
  );
  const joined = joinLayers(divided, leewayOf(input.plans, resources, [...edges, ...ties], all));
  const layers = withChecks(joined, (each) => all.bitOf(each) & gates, ties);
  keepNearest(layers);
  return layers;
}
