import { isDeepStrictEqual } from 'node:util';
import { withWave } from '../deployers/argo-cd/waves';
import { helmHookTypes } from '../deployers/helm';
import { Resource } from '../manifest/resource';
import { deployedHookOf } from './applied';
import { ObjectIndex } from './object-index';
import { isCompactCrd } from '../manifest/annotations';

/** A second definition of an object. */
export interface Repeat {
  readonly first: Resource;
  readonly again: Resource;
  /** Apart from their waves. */
  readonly areEqual: boolean;
  /** Helm lets a hook share its name with an ordinary object, or with a hook for another occasion. */
  readonly areForOneOccasion: boolean;
}

function repeatOf(objects: ObjectIndex, first: Resource, again: Resource): Repeat {
  const occasionOf = (resource: Resource): string => {
    const hook = deployedHookOf(objects, resource);
    return hook ? `${hook.types} ${helmHookTypes(resource.body)}` : '';
  };
  const areEqual = isDeepStrictEqual(withWave(first.body, 0), withWave(again.body, 0));
  return { first, again, areEqual, areForOneOccasion: occasionOf(first) === occasionOf(again) };
}

/** Those within one unit. */
export function repeatsIn(objects: ObjectIndex): Repeat[] {
  return objects.duplicates.map(([again, first]) => repeatOf(objects, first, again));
}

/** Those between units. */
export function copiesIn(objects: ObjectIndex): Repeat[] {
  return [...objects.copies].flatMap(([original, copies]) => {
    // A compact CRD of ours gives way to any other.
    const [first, ...others] = [original, ...copies].filter(({ body }) => !isCompactCrd(body));
    return others.map((again) => repeatOf(objects, first, again));
  });
}
