import { groupBy } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { Edge, isResource, isWeak, Preference, Vertex } from '../../plan/edge';
import { Graph, isKept } from '../../plan/graph';
import { breakLoops } from '../../plan/loops';
import { holderFor } from '../../plan/needs';
import { ClusterEdges } from '../../plan/unit-edges';
import { comparePositions } from '../../deployers/deployer';
import { firstTasks, Hold, Point, Task, Wait } from './tasks';

const IN_LOOP: Readonly<Record<Hold, Preference>> = {
  binding: Preference.STRONG,
  need: Preference.MEDIUM,
  loose: Preference.WEAK,
};

function holdOf(edge: Edge, isDeclared: boolean): Hold {
  const { binds, guess } = edge;
  // A guess that harm would follow is enough to leave alone what works.
  if (guess && binds) return 'need';
  if (guess || isWeak(edge)) return 'loose';
  return binds || isDeclared ? 'binding' : 'need';
}

/** Whether harm would follow if the one were refused in a call that also has the other. */
function putsFirst({ binds, strength }: Edge): boolean {
  return binds === true && strength === 'present';
}

/** The edges that the planner would keep if there were no pins. */
function withoutLoops(objects: ObjectIndex, edges: readonly Edge[], declared: ReadonlySet<Edge>): Edge[] {
  const graph = new Graph(objects.own, edges);
  breakLoops(graph, graph.components(isKept), new Set());
  const dropped = new Set(graph.arcs.filter(({ kept }) => !kept).map(({ edge }) => edge));
  return edges.filter((edge) => !dropped.has(edge) || (declared.has(edge) && !edge.preference));
}

/**
 * The planner's edges, between the first tasks of their objects.
 * @param inPlace those that meet an inferred need as they are, before their turn has come
 */
export function neededWaits(
  objects: ObjectIndex,
  { declared, ofObjects }: Pick<ClusterEdges, 'declared' | 'ofObjects'>,
  tasks: readonly Task[],
  inPlace: ReadonlySet<Point | undefined>,
): Wait[] {
  const byBody = firstTasks(tasks);
  const pointOf = (vertex: Vertex): Point | undefined => (isResource(vertex) ? byBody.get(vertex.body) : vertex);
  const sourceOf = ({ before, after }: Edge): Vertex => {
    const unit = isResource(before) && isResource(after) && objects.platform.unitOf(after);
    return unit ? holderFor(objects, unit, before) : before;
  };
  const stepOf = ({ before }: Edge): Task['step'] => byBody.get((before as Resource).body)!.step;
  const usable = ofObjects.filter(
    ({ before, after, yieldsInLastWave }) =>
      !yieldsInLastWave && before.key !== after.key && pointOf(before) && pointOf(after),
  );
  const alternatives = groupBy(
    usable.filter(({ earliestOnly }) => earliestOnly),
    ({ after }) => after,
  );
  const later = new Set(
    [...alternatives.values()].flatMap((edges) =>
      edges.sort((a, b) => comparePositions(stepOf(a), stepOf(b))).slice(1),
    ),
  );
  const isDeclared = new Set(declared);
  // Hand-written waves are the whole order: what shares one goes together, as under Argo CD, with a guard first.
  const isOverruled = (edge: Edge): boolean =>
    isResource(edge.after) && !edge.after.order && !isDeclared.has(edge) && !putsFirst(edge);
  const isMet = (edge: Edge): boolean => !isDeclared.has(edge) && inPlace.has(pointOf(sourceOf(edge)));
  const chosen = usable.filter((edge) => !later.has(edge) && !isOverruled(edge) && !isMet(edge));
  return withoutLoops(objects, chosen, isDeclared).map((edge): Wait => {
    const { after, reason, guess, preference } = edge;
    const strength = putsFirst(edge) ? 'accepted' : edge.strength;
    const hold = holdOf(edge, isDeclared.has(edge));
    // A loop is cut where it enters an object, so that no other object loses its wait.
    const mayBeCut = isResource(after) || preference !== undefined;
    const [from, to] = [pointOf(sourceOf(edge))!, pointOf(after)!];
    return { before: from, after: to, strength, reason, guess, hold, preference: mayBeCut ? IN_LOOP[hold] : undefined };
  });
}
