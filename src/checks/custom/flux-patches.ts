// An object that no followed Kustomization applies may be written for one whose patches complete it.
import { leavesOf, list } from '../../manifest/json';
import { isFluxGroup } from '../../manifest/kinds';
import { Resource } from '../../manifest/resource';
import { isFluxObject } from '../../model/flux';
import { ObjectIndex } from '../../model/object-index';

/** A view: the words of each patch. Patches often give a kind its defaults. */
function patches({ all, platform }: ObjectIndex): Set<string>[] {
  const bodies = new Set([...all, ...platform.units.flatMap(({ documents }) => documents)].map(({ body }) => body));
  const written = [...bodies].filter(isFluxObject).flatMap(({ spec }) => list(spec?.patches));
  return [...new Set(written.map((patch) => leavesOf(patch).join(' ')))].map((patch) => new Set(patch.split(/\W+/)));
}

/** Whether some patch mentions its kind, and each key of the field if one is given. */
export function mayBePatchedByFlux(objects: ObjectIndex, resource: Resource, field = ''): boolean {
  const unit = objects.platform.unitOf(resource);
  if (unit?.flux) return false;
  // Flux's own objects often get their defaults from a kustomization above, which no longer names this folder.
  if (unit?.spare && isFluxGroup(resource.group)) return true;
  const needed = [resource.kind, ...(field.replace(/\[.*?\]/g, '').match(/\w+/g) ?? [])];
  return objects.view(patches).some((words) => needed.every((word) => words.has(word)));
}
