import { Resource } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { Reference, Relation } from '../../model/references/reference';
import { targetOf } from '../../model/resolve';
import { Edge, Hazard, junction, MAY_HANG, Preference, present, Rule, Vertex } from '../edge';

/** For an edge that rests on a guess, or is for tidiness, and so is given up without a word. */
export const SILENT = { preference: Preference.SILENT };

/** For a guess that is likely enough for `check` to warn of waves that break it. */
export const LIKELY = { ...SILENT, hazard: MAY_HANG };

/** For what is needed for all that manifests can show, so that it is given up last. */
export const NEEDED = { preference: Preference.STRONG, hazard: MAY_HANG };

/** For an object that the API server refuses until the other has been applied in an earlier wave. */
export const REJECTED: Hazard = { id: 'needs-later-object', outcome: 'rejected', inSameWave: true };

/** A rule that connects each reference of these relations to its target, where a manifest declares that. */
export function alongReferences(
  relations: Relation[],
  connect: (target: Resource, reference: Reference, objects: ObjectIndex) => Edge | Edge[],
): Rule {
  return (objects) => {
    // Most edges come from here, and `flatMap` is several times slower.
    const edges: Edge[] = [];
    allReferences(objects, ...relations).forEach((reference) => {
      const target = targetOf(objects, reference);
      const made = target && connect(target, reference, objects);
      if (Array.isArray(made)) edges.push(...made);
      else if (made) edges.push(made);
    });
    return edges;
  };
}

/** Up to here an edge for each pair is cheap, and lets the planner give up one pair at a time. */
const FEW = 8;

/**
 * Connects each of `users` to all of `needed`, through a junction where there are many of both.
 * @param key tells this junction from every other
 */
export function afterAll<User>(
  key: string,
  needed: readonly Resource[],
  users: readonly User[],
  connect: (before: Vertex, user: User) => Edge | Edge[],
): Edge[] {
  if (Math.min(needed.length, users.length) <= FEW)
    return users.flatMap((user) => needed.flatMap((before) => connect(before, user)));
  const all = junction(key);
  return [...needed.map((before) => present(before, all, '')), ...users.flatMap((user) => connect(all, user))];
}
