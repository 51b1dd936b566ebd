import { Resource } from '../../manifest/resource';
import { makersBehind } from '../../model/made-objects';
import { ObjectIndex } from '../../model/object-index';
import { allProvisions } from '../../model/provides';
import { allReferences } from '../../model/references';
import { Reference, Relation } from '../../model/references/reference';
import { targetOf } from '../../model/resolve';
import { Edge, Hazard, junction, MAY_HANG, Preference, present, Rule, Vertex } from '../edge';

/** For an edge that is for tidiness, and so is given up without a word. */
export const SILENT = { preference: Preference.SILENT };

/** For an edge that rests on something in `model/guesses`. */
export const GUESS = { ...SILENT, guess: true };

/** For a guess that is likely enough for `check` to warn of waves that break it. */
export const LIKELY = { ...GUESS, hazard: MAY_HANG };

/** For what is needed for all that manifests can show, so that it is given up last. */
export const NEEDED = { preference: Preference.STRONG, hazard: MAY_HANG };

/** For an object that the API server refuses until the other has been applied in an earlier wave. */
export const REJECTED: Hazard = { id: 'needs-later-object', outcome: 'rejected', inSameWave: true };

/** Most edges come through here, and `flatMap` is several times slower. */
function addTo(edges: Edge[], made: Edge | Edge[]): void {
  if (Array.isArray(made)) edges.push(...made);
  else edges.push(made);
}

/** What a rule asks of a target, asked of what makes it. Facts are less sure than a manifest, so it may give way. */
function ofMaker(edge: Edge, { kind, name }: Reference): Edge {
  return {
    ...edge,
    reason: `that makes ${kind} ${name}, which it needs`,
    preference: edge.preference ?? Preference.STRONG,
  };
}

/**
 * A rule that connects each reference of these relations to its target, or else to what makes that.
 * @param hasMakerRule another rule connects the makers
 */
export function alongReferences(
  relations: Relation[],
  connect: (target: Resource, reference: Reference, objects: ObjectIndex) => Edge | Edge[],
  { hasMakerRule = false } = {},
): Rule {
  return (objects) => {
    const edges: Edge[] = [];
    allReferences(objects, ...relations).forEach((reference) => {
      const target = targetOf(objects, reference);
      const made = target && connect(target, reference, objects);
      if (made) addTo(edges, made);
      else if (!hasMakerRule)
        for (const maker of makersBehind(objects, reference))
          edges.push(...[connect(maker, reference, objects)].flat().map((edge) => ofMaker(edge, reference)));
    });
    return edges;
  };
}

/** The relations whose rules read the target's own manifest, and so have nothing to say of a maker. */
const OF_MANIFESTS: Relation[] = [
  'volume',
  'storage-class',
  'gateway',
  'route-class',
  'class-parameters',
  'solver-class',
  'solver-ingress',
  'solver-gateway',
  'server',
  'policy',
  'parameter',
];

export const makerBeforeUser: Rule = (objects) =>
  (objects.view(allProvisions).objects.length > 0 ? allReferences(objects, ...OF_MANIFESTS) : []).flatMap((reference) =>
    makersBehind(objects, reference).map((maker) =>
      ofMaker(present(maker, reference.from, '', reference.optional ? SILENT : NEEDED), reference),
    ),
  );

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
  const all = Math.min(needed.length, users.length) > FEW ? junction(key) : undefined;
  const edges = all ? needed.map((before) => present(before, all, '')) : [];
  const sources: readonly Vertex[] = all ? [all] : needed;
  users.forEach((user) => sources.forEach((before) => addTo(edges, connect(before, user))));
  return edges;
}
