import { phaseOf } from '../deployers/argo-cd/hooks';
import { WAIT_FOR } from '../manifest/annotations';
import { getOrInsert } from '../manifest/json';
import { isKind, Resource } from '../manifest/resource';
import { bindsAtOnce, claimConsumers } from '../model/claims';
import { runsOnSchedule } from '../model/ends';
import { makersBehind } from '../model/made-objects';
import { ObjectIndex } from '../model/object-index';
import { allReferences } from '../model/references';
import { Wait } from '../model/references/waits';
import { targetOf } from '../model/resolve';
import { resourcesOf, selectedBy } from '../model/workloads';
import { edge, Edge, HANGS_WITHOUT, junction, Junction, Preference, present, ready, Vertex } from './edge';

/** The objects of one construct. Pass the same group for the same construct, and its edges are made once. */
export interface Group {
  readonly key: string;
  readonly members: readonly Resource[];
}

/** The user's word that one group needs another. */
export interface Dependency {
  readonly before: Group;
  readonly after: Group;
  readonly strength: Edge['strength'];
  readonly reason: string;
}

function isClaim(resource: Resource): boolean {
  return isKind(resource, '', 'PersistentVolumeClaim');
}

function isInSync({ body }: Resource): boolean {
  return phaseOf(body) === 'Sync';
}

/** Waiting for a claim before its pod exists would hang, so where a claim is involved `ready` is only a preference. */
export function dependencyEdges(objects: ObjectIndex, dependencies: readonly Dependency[]): Edge[] {
  const edges: Edge[] = [];
  const junctions = new Map<string, Junction>();
  const once = (key: string, connect: (made: Junction) => void): Junction => {
    if (!junctions.has(key)) {
      junctions.set(key, junction(key));
      connect(junctions.get(key)!);
    }
    return junctions.get(key)!;
  };
  const canBind = (claim: Resource): boolean => objects.view(claimConsumers).has(claim) || bindsAtOnce(objects, claim);

  const connect = (
    before: Vertex,
    after: Resource,
    strength: Edge['strength'],
    reason: string,
    gently: boolean,
  ): void => {
    if (strength === 'ready' && gently)
      edges.push(present(before, after, reason), ready(before, after, reason, { preference: Preference.SILENT }));
    else edges.push(edge(before, after, strength, reason, reason ? HANGS_WITHOUT : undefined));
  };
  const start = ({ key, members }: Group, strength: Edge['strength']): Junction =>
    once(`${strength} for ${key}`, (made) => {
      for (const member of members) connect(made, member, strength, '', isClaim(member));
      // A group with no objects still passes the order on.
      if (members.length === 0) edges.push(present(made, end({ key, members }), ''));
    });
  const end = ({ key, members }: Group): Junction =>
    once(`end of ${key}`, (made) => {
      for (const member of members)
        if (!isClaim(member) && !runsOnSchedule(member)) edges.push(present(member, made, ''));
    });

  // Many groups may depend on one large one, whose members are then looked through only once.
  const special = new Map<string, { claims: Resource[]; hooks: Resource[] }>();
  const partsOf = ({ key, members }: Group): { claims: Resource[]; hooks: Resource[] } =>
    getOrInsert(special, `${members.length} ${key}`, () => ({
      claims: members.filter(isClaim),
      hooks: members.filter((member) => !isInSync(member)),
    }));

  for (const { before, after, strength, reason } of dependencies) {
    const directly = (target: Resource, source: Resource): void =>
      connect(
        target,
        source,
        (isClaim(target) && !canBind(target)) || runsOnSchedule(target) ? 'present' : strength,
        reason,
        isClaim(target) || isClaim(source),
      );
    if (before.members.length === 1 && after.members.length === 1) {
      directly(before.members[0], after.members[0]);
      continue;
    }
    edges.push(present(end(before), start(after, strength), reason));
    for (const claim of partsOf(before).claims) {
      edges.push(present(claim, start(after, 'present'), reason));
      if (canBind(claim)) edges.push(present(claim, start(after, strength), reason, { preference: Preference.SILENT }));
    }
    // Junctions order only the Sync phase.
    for (const hook of partsOf(after).hooks) before.members.forEach((target) => directly(target, hook));
    for (const hook of partsOf(before).hooks)
      after.members.filter(isInSync).forEach((source) => directly(hook, source));
  }
  return edges;
}

/** The edges that plain YAML declares. To wait for what an operator makes is to wait for the resource that asks for it. */
export function annotatedEdges(objects: ObjectIndex): Edge[] {
  const alone = (resource: Resource): Group => ({ key: resource.key, members: [resource] });
  const dependencies = allReferences(objects, 'wait-for').flatMap((reference) => {
    const { from, holder } = reference;
    const target = targetOf(objects, reference);
    const { strength } = holder as Wait;
    // A Service is healthy as soon as it exists, so it is what answers there that is meant.
    const backends = target && isKind(target, '', 'Service') ? resourcesOf(selectedBy(objects, target)) : [];
    return (target ? [target, ...backends] : makersBehind(objects, reference))
      .filter((before) => before !== from)
      .map((before) => ({
        before: alone(before),
        after: alone(from),
        strength,
        reason: `its annotation ${WAIT_FOR} says so`,
      }));
  });
  return dependencyEdges(objects, dependencies);
}
