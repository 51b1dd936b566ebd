import { appendTo, groupBy, list } from '../../manifest/json';
import { isBuiltInGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { Operated, operated } from '../../model/operators';
import { holders, whoCan, WRITE_VERBS } from '../../model/rbac';
import { resourcesOf } from '../../model/workloads';
import { Edge, isResource, Preference, ready, Vertex } from '../../plan/edge';
import { afterAll } from '../../plan/rules/connect';
import { edgesOf } from '../../plan/unit-edges';
import { stepTitle } from '../apply/steps';
import { Target } from '../target';
import { untangle } from '../../plan/untangle';
import { Leftover, willBeDeleted } from './plan';

/** Objects that are deleted together, and are gone before the next are touched. */
export interface RemovalStep {
  /** That of their wave, which may have several steps. */
  readonly title: string;
  readonly leftovers: readonly Leftover[];
}

function titleOf(leftover: Leftover): string {
  return stepTitle(leftover.chart.stored.name, leftover);
}

function isCustom({ group }: Resource): boolean {
  return !isBuiltInGroup(group);
}

/** These are released only once what uses them or lies in them is gone, so they must not go ahead of that. */
const OUTLASTING = ['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', 'CustomResourceDefinition'];

/** Whether a controller has to release it. One for load balancers puts its finalizer on Ingresses and Services. */
function hasFinalizer({ resource, live }: Leftover): boolean {
  return list(live.metadata.finalizers).length > 0 && (isCustom(resource) || !OUTLASTING.includes(resource.kind));
}

/** Kubernetes' own kinds have no operator, so any controller that may write one may be the one to release it. */
function controlled(objects: ObjectIndex, held: readonly Resource[]): Omit<Operated, 'reports'>[] {
  return [...groupBy(held, ({ group, kind }) => `${group}/${kind}`)].map(([key, resources]) => {
    const [{ group, kind }] = resources;
    const plural = objects.pluralOf(group, kind);
    const rights = [plural, `${plural}/status`].flatMap((each) => whoCan(objects, WRITE_VERBS, group, each));
    return { key, resources, operators: holders(rights, 'service') };
  });
}

/** The picked charts, with what has left them as the cluster has it. */
function objectsAround({ charts, order }: Target, leftovers: readonly Leftover[]): ObjectIndex {
  const defined = new Set(charts.flatMap(({ resources }) => resources.map(({ key }) => key)));
  const former = groupBy(
    leftovers.filter(({ resource }) => !defined.has(resource.key)),
    ({ chart }) => chart,
  );
  const documents = charts.flatMap((chart) => [
    ...chart.resources,
    ...(former.get(chart) ?? []).map(({ resource, live }) => ({ ...resource, body: live, unit: chart.stored.name })),
  ]);
  return new ObjectIndex(
    documents,
    [],
    order.platform,
    charts.map(({ stored }) => stored),
  );
}

/**
 * The edges of an install, each `ready` if the one must be gone before the other is touched. An operator outlasts its
 * resources even where it cannot start without them.
 */
function edgesOfRemoval(objects: ObjectIndex, isHeld: (vertex: Vertex) => boolean): Edge[] {
  const builtIn = objects.own.filter((resource) => isHeld(resource) && !isCustom(resource));
  const ofOperators = [...objects.view(operated), ...controlled(objects, builtIn)].flatMap(
    ({ key, operators, resources }) =>
      afterAll(`removal of ${key}`, resourcesOf(operators), resources, (operator, resource) =>
        ready(operator, resource, '', { preference: Preference.STRONG }),
      ),
  );
  const others = edgesOf(objects)
    .ofObjects.filter(({ waveOnly }) => !waveOnly)
    .map((edge): Edge => {
      const isFirm = !edge.guess && edge.preference !== Preference.SILENT;
      const preference = isFirm ? Preference.MEDIUM : Preference.SILENT;
      return { ...edge, strength: isHeld(edge.after) ? 'ready' : 'present', preference };
    });
  return ofOperators.concat(others);
}

/** By key, how late each object would be installed: in its wave, unless it needs something that comes later. */
function levelsOf(objects: ObjectIndex, floors: ReadonlyMap<string, number>, held: Set<string>): Map<string, number> {
  const edges = edgesOfRemoval(objects, (vertex) => isResource(vertex) && held.has(vertex.key));
  const { kept, groups } = untangle<Vertex, Edge>(objects.own, edges);
  const incoming = groupBy(kept, ({ after }) => after);
  const levels = new Map<Vertex, number>();
  const floorOf = (vertex: Vertex): number => floors.get(vertex.key) ?? -Infinity;
  const above = ({ before, strength }: Edge): number =>
    (levels.get(before) ?? -Infinity) + Number(strength === 'ready');
  const byKey = new Map(floors);
  for (const group of groups) {
    const least = group.flatMap((vertex) => [floorOf(vertex), ...(incoming.get(vertex) ?? []).map(above)]);
    const level = least.reduce((a, b) => Math.max(a, b));
    for (const vertex of group) {
      levels.set(vertex, level);
      if (byKey.has(vertex.key)) byKey.set(vertex.key, Math.max(level, byKey.get(vertex.key)!));
    }
  }
  return byKey;
}

/**
 * What is to be deleted, in order: the waves in reverse, but an object before whatever may have to release
 * its finalizers, wherever the waves have put the two.
 * @param leftovers in the reverse of their waves
 */
export function removalSteps(target: Target, leftovers: readonly Leftover[]): RemovalStep[] {
  const going = leftovers.filter(willBeDeleted);
  const waves = [...groupBy(going, titleOf).values()];
  const held = new Set(going.filter(hasFinalizer).map(({ resource }) => resource.key));
  // An operator may hold a Secret or a Service for as long as its own resource is there.
  const headStartOf = (resource: Resource): number => (held.has(resource.key) ? 1 + Number(isCustom(resource)) : 0);
  // Between two waves there is room for the longest chain. No manifest need show who releases a finalizer.
  const room = target.objects.own.length + leftovers.length + 3;
  const floors = new Map(
    waves.flatMap((wave, position) =>
      wave.map(({ resource }) => [resource.key, headStartOf(resource) - position * room] as const),
    ),
  );
  const mayNeedOperator = held.size > 0 || going.some(({ resource }) => isCustom(resource));
  const levels = mayNeedOperator ? levelsOf(objectsAround(target, leftovers), floors, held) : floors;
  const byLevel = new Map<number, Leftover[]>();
  for (const leftover of going) appendTo(byLevel, levels.get(leftover.resource.key)!, leftover);
  return [...byLevel]
    .sort(([a], [b]) => b - a)
    .flatMap(([, level]) => [...groupBy(level, titleOf)].map(([title, members]) => ({ title, leftovers: members })));
}
