import { appendTo } from '../manifest/json';
import { ObjectIndex } from '../model/object-index';
import { Resource } from '../manifest/resource';
import { isFoundation, slowBecause } from '../model/ends';
import { lineOf, Unit } from '../model/unit';
import { annotatedEdges } from './dependencies';
import { Edge, junction, Junction, Preference, present, ready } from './edge';
import { inferEdges } from './rules';
import { storedEdges } from './stored-edges';
import { phaseIn } from '../model/applied';

/** All that orders the objects of a cluster. */
export interface ClusterEdges {
  /** What the user said of objects, in code, in a bundle or in an annotation. */
  readonly declared: readonly Edge[];
  /** Those of them that the objects themselves do not show. */
  readonly toStore: readonly Edge[];
  /** Those, and what the rules infer. */
  readonly ofObjects: readonly Edge[];
  /** What follows from one unit being declared after another. */
  readonly ofUnits: readonly Edge[];
}

/**
 * In one line of waves, a unit that was put after another comes after that one's objects, but for the slow ones.
 * An object that the earlier unit needs is exempt.
 */
export function unitAfterUnit(objects: ObjectIndex, line: (unit: Unit) => unknown = lineOf): Edge[] {
  const { platform } = objects;
  if (!platform.units.some(({ after }) => after.length > 0)) return [];
  const members = new Map<string | undefined, Resource[]>();
  for (const resource of objects.all)
    if (phaseIn(objects, resource) === 'Sync') appendTo(members, resource.unit, resource);

  const edges: Edge[] = [];
  const [starts, ends] = [new Map<Unit, Junction>(), new Map<Unit, Junction>()];
  const endOf = (unit: Unit): Junction => {
    if (ends.has(unit)) return ends.get(unit)!;
    const end = junction(`end of chart ${unit.name}`);
    ends.set(unit, end);
    if (starts.has(unit)) edges.push(present(starts.get(unit)!, end, ''));
    for (const member of members.get(unit.name) ?? []) {
      // A claim goes with its pod, which may be in the later unit.
      if (member.kind !== 'PersistentVolumeClaim' && !slowBecause(objects, member))
        edges.push(present(member, end, '', { yieldsToSlow: true }));
    }
    return end;
  };
  for (const unit of platform.units.filter(({ name }) => members.has(name))) {
    const earlier = platform.named(unit.after).filter((other) => line(other) === line(unit));
    if (earlier.length === 0) continue;
    const start = junction(`start of chart ${unit.name}`);
    starts.set(unit, start);
    for (const other of earlier)
      edges.push(ready(endOf(other), start, `chart ${unit.name} depends on chart ${other.name}`));
    for (const member of members.get(unit.name)!)
      if (!isFoundation(member)) edges.push(present(start, member, '', { preference: Preference.MEDIUM }));
  }
  return edges;
}

/** @param inCode the edges that constructs declare, which a bundle would hold */
export function edgesOf(objects: ObjectIndex, inCode: readonly Edge[] = []): ClusterEdges {
  const toStore = storedEdges(objects).concat(inCode);
  const declared = toStore.concat(annotatedEdges(objects));
  const ofUnits = unitAfterUnit(objects);
  // A bundle also holds the guesses of its plan, which the rules did not know when it was made.
  const stated = declared.filter(({ guess }) => !guess).concat(ofUnits);
  return { declared, toStore, ofUnits, ofObjects: declared.concat(inferEdges(objects, stated)) };
}
