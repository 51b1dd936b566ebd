import { protectedKindOf } from '../deployers/apply/retention';
import { hookOf } from '../deployers/argo-cd/hooks';
import { isBuiltInGroup } from '../manifest/kinds';
import { isKind, Resource } from '../manifest/resource';
import { holdsData } from '../model/data';
import { ObjectIndex } from '../model/object-index';

/**
 * The objects whose bundles must tell a deployer to keep them. A StatefulSet that deletes its claims and an Application
 * with a finalizer are not among them, since whoever wrote those fields asked for the deletion.
 */
export function dataHolders(objects: ObjectIndex): Resource[] {
  const mayHold = (first: Resource): boolean =>
    isBuiltInGroup(first.group) ? !!protectedKindOf(first) : !isKind(first, 'argoproj.io', 'Application');
  const holds = (resource: Resource): boolean =>
    !resource.external && holdsData(objects, resource) !== 'no' && !hookOf(resource.body);
  return objects.kinds.flatMap((resources) => (mayHold(resources[0]) ? resources.filter(holds) : []));
}
