import { isDeepStrictEqual } from 'node:util';
import { withWave } from '../deployers/argo-cd/waves';
import { helmHookTypes } from '../deployers/helm';
import { groupBy } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { deployedHookOf } from './applied';
import { ObjectIndex } from './object-index';
import { isCompactCrd } from '../manifest/annotations';

/** A second definition of an object. */
export interface Repeat {
  readonly first: Resource;
  readonly again: Resource;
}

/** Helm lets a hook share its name with an ordinary object, or with a hook for another occasion. */
export function occasionOf(objects: ObjectIndex, resource: Resource): string {
  const hook = deployedHookOf(objects, resource);
  return hook ? `${hook.types} ${helmHookTypes(resource.body)}` : '';
}

/** The definitions, in any unit, that differ by more than their wave from the first one for the same occasion. */
export function rivalsIn(objects: ObjectIndex): Repeat[] {
  const definitions = [...objects.own, ...objects.duplicates.map(([again]) => again)];
  // A compact CRD of ours gives way to any other.
  const named = definitions.filter(({ body }) => body.metadata.name && !isCompactCrd(body));
  const alike = groupBy(named, (resource) => `${resource.key} ${occasionOf(objects, resource)}`);
  return [...alike.values()].flatMap(([first, ...others]) =>
    others
      .filter((again) => !isDeepStrictEqual(withWave(first.body, 0), withWave(again.body, 0)))
      .map((again) => ({ first, again })),
  );
}
