// Charts often leave the labels off a hook, or off all but their hooks.
import { Resource } from '../../manifest/resource';
import { podTemplateOf } from '../pods';
import { releaseOf, renderedReleaseOf, sourceOf } from '../releases';

/** Whether an object with too few labels to tell may be of the same release as a hook. */
export function mayGoWith(resource: Resource, hook: Resource): boolean {
  if (renderedReleaseOf(resource) || renderedReleaseOf(hook) || sourceOf(resource) !== sourceOf(hook)) return false;
  const name = releaseOf(resource);
  return (!name || name === releaseOf(hook)) && (!resource.namespace || resource.namespace === hook.namespace);
}

/** A missing label matches any: first in the hook's source, and if that has no workload, in its whole namespace. */
export function possibleMembers(hook: Resource, neighbours: readonly Resource[]): Resource[] {
  const matching = releaseOf(hook) ? neighbours.filter((each) => !releaseOf(each)) : [...neighbours];
  const readWith = matching.filter((each) => !renderedReleaseOf(each) && sourceOf(each) === sourceOf(hook));
  return readWith.some(({ body }) => podTemplateOf(body)) ? readWith : matching;
}
