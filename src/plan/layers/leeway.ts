// When an object may wait for more than it needs. Flux never gives a wait up, so the gate must surely do without it.
import { groupBy, memoize } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { infrastructure } from '../../model/guesses/infrastructure';
import { podTemplateOf } from '../../model/pods';
import { releaseOf } from '../../model/releases';
import { unseenNeedsOf } from '../../model/self-sufficient';
import { Edge, Vertex } from '../edge';
import { Plan } from '../plan';
import { Gates, GateSet } from './gates';

export interface Leeway {
  isOneApplication(chart: string): boolean;
  /** Whether none of the gates can need any of these objects. */
  mayWaitFor(resources: readonly Resource[], gates: Gates): boolean;
}

function isOneApplication(resources: readonly Resource[]): boolean {
  const workloads = resources.filter(({ body }) => podTemplateOf(body));
  const applications = new Set(workloads.map((each) => releaseOf(each) || each.key));
  return applications.size < 2 && new Set(resources.flatMap(({ namespace }) => namespace || [])).size < 2;
}

/** @param edges all that is known or guessed between these resources */
export function leewayOf(
  plans: readonly Plan[],
  resources: readonly Resource[],
  edges: readonly Pick<Edge, 'before' | 'after'>[],
  all: GateSet,
): Leeway {
  const incoming = groupBy(edges, ({ after }) => after);
  const withNeeds = (roots: readonly Vertex[]): Set<Vertex> => {
    const found = new Set(roots);
    for (const vertex of found) for (const { before } of incoming.get(vertex) ?? []) found.add(before);
    return found;
  };
  const ofAnyPod = withNeeds(plans.flatMap(({ objects }) => infrastructure(objects)));
  const doesWithout = memoize((gate: Resource) => {
    const { objects } = plans.find((plan) => plan.objects.get(gate.key))!;
    const mayNeedUnseen = unseenNeedsOf(objects, gate);
    const needed = mayNeedUnseen && withNeeds([gate]);
    return (resource: Resource) => !!needed && !needed.has(resource) && !mayNeedUnseen(resource);
  });
  const byChart = groupBy(resources, ({ unit }) => unit);
  return {
    isOneApplication: memoize((chart) => isOneApplication(byChart.get(chart)!)),
    mayWaitFor: (members, gates) =>
      all.membersOf(gates).every((gate) => members.every((each) => !ofAnyPod.has(each) && doesWithout(gate)(each))),
  };
}
