// What each object must wait for under Flux, which never gives a wait up and dry-runs a whole Kustomization first.
import { stepAt } from '../../deployers/deployer';
import { isSentBefore, isStaged } from '../../deployers/flux/stages';
import { groupBy } from '../../manifest/json';
import { isBuiltInGroup, isFluxGroup } from '../../manifest/kinds';
import { isKind, Resource } from '../../manifest/resource';
import { phaseIn } from '../../model/applied';
import { isFoundation, slowBecause } from '../../model/ends';
import { possibleInstallers } from '../../model/guesses/crd-installers';
import { suppliersOf } from '../../model/guesses/infrastructure';
import { storesByNamespace } from '../../model/guesses/job-stores';
import { runsToEnd } from '../../model/helm-hooks';
import { interceptions } from '../../model/interceptions';
import { automaticReleases, waitsForPerson } from '../../model/knowledge';
import { ObjectIndex } from '../../model/object-index';
import { operands, runTimeKinds } from '../../model/run-time-kinds';
import { unseenNeedsOf } from '../../model/self-sufficient';
import { Edge, isResource, isWeak, junction, Preference, Vertex } from '../edge';
import { derivedOfRoutes, guardedRoutesOfWider, Guarding, policiesOfPods, settingsOfRoutes } from '../guards';
import { inLine } from '../in-line';
import { Plan, PlannedObject } from '../plan';
import { helmHookEdges } from '../rules/helm-hooks';
import { namespaceMakers } from '../rules/namespaces';
import { unitAfterUnit } from '../unit-edges';

export interface Tie extends Pick<Edge, 'before' | 'after' | 'reason' | 'preference'> {
  /** `present` allows one Kustomization for both, `applied` takes an earlier one, and `ready` a health check too. */
  readonly strength: Edge['strength'] | 'applied';
}

type IsTaken = (resource: Resource) => boolean;

/** The cluster has Flux's kinds, or there would be no Flux to apply anything. */
function lacksCrd(objects: ObjectIndex, { group, kind }: Resource): boolean {
  return !isBuiltInGroup(group) && !isFluxGroup(group) && !objects.definitionOf(group, kind);
}

/** It gives way to a loop, in which the plain tie that it strengthens still holds. */
export function appliedFirst(before: Vertex, after: Vertex, reason: string): Tie {
  return { before, after, strength: 'applied', reason, preference: Preference.STRONG };
}

/** Whether the dry run of the one may fail until the other exists, which in one Kustomization would be for ever. */
function mayBeRefused(objects: ObjectIndex, { before, after, hazard }: Edge): boolean {
  if (!isResource(before) || !isResource(after) || isStaged(before)) return false;
  if (hazard?.outcome === 'rejected' && hazard.inSameWave) return true;
  if (isKind(after, '', 'Pod')) return before.kind === 'ServiceAccount';
  // An operator's webhook may look up what its resource refers to.
  return !isBuiltInGroup(after.group) && objects.view(interceptions).has(after);
}

/** What gives nodes, a network or addresses, which the very release that defines its kind may need to turn healthy. */
function suppliers(objects: ObjectIndex): Set<Vertex> {
  return new Set(suppliersOf(objects, 'network', 'nodes', 'load-balancers').filter((each) => lacksCrd(objects, each)));
}

function mayBeNeededByRelease(objects: ObjectIndex, { before, after }: Edge): boolean {
  if (!objects.view(suppliers).has(after) || !isResource(before)) return false;
  return objects.view(automaticReleases).some(({ resource }) => resource === before) && !unseenNeedsOf(objects, before);
}

/** Flux never runs a failed Job again, so it must not use up its tries while what it calls is still steps away. */
function callsOfJobs({ objects, edges }: Plan): Edge[] {
  const stores = new Set<Vertex>([...objects.view(storesByNamespace).values()].flat());
  const calls = edges.filter(
    ({ before, after, hazard, waveOnly }) =>
      isResource(after) && runsToEnd(after) && !waveOnly && (hazard !== undefined || stores.has(before)),
  );
  const junctions = new Set(calls.flatMap(({ before }) => (isResource(before) ? [] : before)));
  return calls.concat(edges.filter(({ after }) => !isResource(after) && junctions.has(after)));
}

function neededTies(plan: Plan): Tie[] {
  const { objects, edges } = plan;
  const ofJobs = new Set([...objects.view(helmHookEdges).order, ...callsOfJobs(plan)]);
  const makers = objects.view(namespaceMakers);
  return edges.flatMap((edge): Tie[] => {
    const { before, after, strength, reason, binds } = edge;
    const user = isResource(after) ? after : undefined;
    if (user && strength === 'present' && makers.get(user.namespace)?.maker === before)
      return [appliedFirst(before, after, reason)];
    const bringsKind = user && strength === 'ready' && edge.guess && lacksCrd(objects, user);
    if (isWeak(edge) && !ofJobs.has(edge) && !bringsKind) return [];
    if (edge.catchesUp) return [{ ...edge, strength: 'present' }];
    if (strength === 'ready' && mayBeNeededByRelease(objects, edge)) return [{ ...edge, strength: 'applied' }];
    const isRace = binds && user && isResource(before) && !isSentBefore(before, user);
    const needsLayer = strength === 'present' && (isRace || mayBeRefused(objects, edge));
    return needsLayer ? [edge, appliedFirst(before, after, reason)] : [edge];
  });
}

/** Pods start later than their policy is sent, and a route is closed until its settings come. A wider route is not. */
function guardTies(objects: ObjectIndex, isTaken: IsTaken): Tie[] {
  const tie = ({ guard, after, reason }: Guarding, strength: Tie['strength']): Tie => ({
    before: guard,
    after,
    strength,
    reason,
    preference: Preference.WEAK,
  });
  return [
    ...[policiesOfPods, settingsOfRoutes, derivedOfRoutes, guardedRoutesOfWider]
      .flatMap((rule) => rule(objects, isTaken))
      .map((each) => tie(each, 'present')),
    ...guardedRoutesOfWider(objects, isTaken)
      .filter(({ guard, after }) => !isSentBefore(guard, after))
      .map((each) => tie(each, 'applied')),
  ];
}

function pinTies(objects: ObjectIndex, placed: readonly PlannedObject[]): Tie[] {
  const phaseOf = (resource: Resource): NonNullable<ReturnType<typeof phaseIn>> => phaseIn(objects, resource)!;
  const fixed = new Set(
    placed.flatMap(({ resource, pinned }) => (pinned || phaseOf(resource) !== 'Sync' ? resource : [])),
  );
  if (fixed.size === 0) return [];
  // Whatever else the chart has may need those, a first hook too.
  const inOrder = placed.filter(({ resource }) => fixed.has(resource) || !isFoundation(resource));
  const rungs = [...groupBy(inOrder, ({ resource, wave }) => stepAt(phaseOf(resource), wave))]
    .sort(([a], [b]) => a - b)
    .map(([step, some]) => ({
      phase: phaseOf(some[0].resource),
      members: some.map(({ resource }) => resource),
      done: junction(`chart ${some[0].resource.unit} up to ${step}`),
    }));
  return inLine<Resource, Tie>(
    rungs,
    (resource) => (fixed.has(resource) ? 'is pinned' : undefined),
    (before, after, strength, reason = '') => ({
      before,
      after,
      strength: isResource(before) && slowBecause(objects, before) ? 'applied' : strength,
      reason,
      preference: isResource(after) ? Preference.MEDIUM : undefined,
    }),
  );
}

/** A guess is among them only where it is strong or of a Job, or the object could not even be sent if it were right. */
export function tiesOf(plan: Plan, isTaken: IsTaken): Tie[] {
  const { objects, placed } = plan;
  const byChart = groupBy(
    placed.filter(({ resource }) => isTaken(resource)),
    ({ resource }) => resource.unit,
  );
  return [
    neededTies(plan),
    guardTies(objects, isTaken),
    unitAfterUnit(objects, ({ root }) => root),
    ...[...byChart.values()].map((ofChart) => pinTies(objects, ofChart)),
  ].flat();
}

/**
 * The resources whose CRD may come from something that is installed with them, though nothing shows from what. Until
 * it does they fail their Kustomization, so they must not share one with it or with what it needs.
 */
export function resourcesInDoubt(objects: ObjectIndex, isTaken: IsTaken): Resource[] {
  const kinds = objects
    .view(runTimeKinds)
    .filter(({ evidence, isDeclared, providers }) =>
      evidence ? evidence === 'guessed' || providers.some((each) => waitsForPerson(objects, each)) : !isDeclared,
    )
    .filter(({ group }) => !isFluxGroup(group));
  const makers = kinds.length > 0 ? [...possibleInstallers(objects), ...operands(objects)].filter(isTaken) : [];
  const groups = [...new Set(makers.map(({ group }) => group))];
  return kinds.flatMap(({ group, resources }) => (groups.some((other) => other !== group) ? resources : []));
}
