// The Kustomizations of the charts that one root gives to Flux.
import { hasBuiltInHealth } from '../../deployers/flux/health-checks';
import { compareText, getOrInsert, groupBy, memoize } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { CERT_MANAGER } from '../../model/ecosystems/cert-manager';
import { infrastructure } from '../../model/guesses/infrastructure';
import { podTemplateOf } from '../../model/pods';
import { releaseOf } from '../../model/releases';
import { isResource, Vertex } from '../edge';
import { Plan } from '../plan';
import { withChecks } from './checks';
import { divide } from './divide';
import { joinLastLayers, Leeway } from './join';
import { Gates, includes, Layer, NO_GATES } from './layer';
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

/** One bit for each object that is waited for. */
class GateSet {
  private readonly bits = new Map<Resource, Gates>();

  public readonly bitOf = (resource: Resource): Gates => {
    if (isBuiltInGroup(resource.group) && !hasBuiltInHealth(resource)) return NO_GATES;
    return getOrInsert(this.bits, resource, () => BigInt(1) << BigInt(this.bits.size));
  };

  public membersOf(gates: Gates): Resource[] {
    return [...this.bits].flatMap(([resource, bit]) => (includes(gates, bit) ? resource : []));
  }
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

function isOneApplication(resources: readonly Resource[]): boolean {
  const workloads = resources.filter(({ body }) => podTemplateOf(body));
  const applications = new Set(workloads.map((each) => releaseOf(each) || each.key));
  return applications.size < 2 && new Set(resources.flatMap(({ namespace }) => namespace || [])).size < 2;
}

function leewayOf({ plans, resources }: LayerInput, byKey: Map<string, Resource>, all: GateSet, gates: Gates): Leeway {
  const edges = between(
    plans.flatMap((plan) => plan.edges),
    byKey,
  );
  const incoming = groupBy(edges, ({ after }) => after);
  const needed = new Set<Vertex>([...all.membersOf(gates), ...plans.flatMap(({ objects }) => infrastructure(objects))]);
  for (const vertex of needed) for (const { before } of incoming.get(vertex) ?? []) needed.add(before);
  const byChart = groupBy(resources, ({ unit }) => unit);
  // What cert-manager needs to sign is in the manifests. Anything else may read whatever lies near it.
  const isFar = (gate: Resource, resource: Resource): boolean =>
    gate.group === CERT_MANAGER ||
    (gate.unit !== resource.unit && !resource.clusterScoped && gate.namespace !== resource.namespace);
  return {
    isOneApplication: memoize((chart) => isOneApplication(byChart.get(chart)!)),
    mayBeNeeded: (resource) => needed.has(resource),
    mayWaitFor: (members, further) =>
      all.membersOf(further).every((gate) => members.every((member) => isFar(gate, member))),
  };
}

/** Flux holds a Kustomization until those before it have applied the revision, so it need name only the nearest. */
function keepNearest(layers: readonly Layer[]): void {
  const bits = new Map(layers.map((layer, position) => [layer, BigInt(1) << BigInt(position)]));
  const behind = new Map<Layer, bigint>();
  for (const layer of layers) {
    const earlier = [...layer.after];
    const further = earlier.reduce((sum, each) => sum | behind.get(each)!, BigInt(0));
    behind.set(
      layer,
      earlier.reduce((sum, each) => sum | bits.get(each)!, further),
    );
    for (const each of earlier) if (includes(further, bits.get(each)!)) layer.after.delete(each);
  }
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
  const joined = joinLastLayers(divided, leewayOf(input, byKey, all, gates));
  const layers = withChecks(joined, (each) => all.bitOf(each) & gates, ties);
  keepNearest(layers);
  return layers;
}
