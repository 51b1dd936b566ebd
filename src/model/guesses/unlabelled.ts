// Charts often leave the labels off a hook, or off all but their hooks.
import { Resource } from '../../manifest/resource';
import { podTemplateOf } from '../pods';
import { releaseIdOf, releaseOf, renderedReleaseOf, sourceOf } from '../releases';

/** Whether an object with too few labels to tell may be of the same release as a hook. */
export function mayGoWith(resource: Resource, hook: Resource): boolean {
  if (renderedReleaseOf(resource) || renderedReleaseOf(hook) || sourceOf(resource) !== sourceOf(hook)) return false;
  const name = releaseOf(resource);
  return (!name || name === releaseOf(hook)) && (!resource.namespace || resource.namespace === hook.namespace);
}

/**
 * A missing label matches any: first in the hook's source, and if that has no workload, in its whole namespace.
 * @param near these are searched before the rest
 */
export function possibleMembers(
  hook: Resource,
  neighbours: readonly Resource[],
  near: ReadonlySet<Resource>,
): Resource[] {
  const matching = releaseOf(hook) ? neighbours.filter((each) => !releaseOf(each)) : [...neighbours];
  const isReadWith = (each: Resource): boolean => !renderedReleaseOf(each) && sourceOf(each) === sourceOf(hook);
  const isAlike = (each: Resource): boolean => releaseIdOf(each) === releaseIdOf(hook);
  const beside = matching.filter((each) => near.has(each));
  const circles = [beside, matching].flatMap((all) => [all.filter(isAlike), all.filter(isReadWith), all]);
  return circles.find((circle) => circle.some(({ body }) => podTemplateOf(body))) ?? beside;
}
