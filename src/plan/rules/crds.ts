import { text } from '../../manifest/json';
import { resourcesDefinedBy } from '../../model/provides';
import { holders, whoCan } from '../../model/rbac';
import { Edge, Preference, present, ready, Rule } from '../edge';
import { SILENT } from './connect';

/** A kind is served only a moment after its CRD is applied, and a controller that watches it crashes until then. */
export const crdBeforeUsers: Rule = (objects) =>
  objects.ofKind('apiextensions.k8s.io', 'CustomResourceDefinition').flatMap((crd): Edge[] => {
    const { group, names } = crd.body.spec ?? {};
    const granted = [text(names?.plural), '*'].flatMap((resource) => whoCan(objects, [], text(group), resource));
    const reason = 'its permissions name that kind';
    return [
      ...resourcesDefinedBy(objects, crd).map((resource) => ready(crd, resource, 'that defines its kind')),
      ...holders(granted).flatMap(({ resource: watcher }) => [
        // Sharing a wave costs only a restart, and a permission does not prove a need.
        ready(crd, watcher, reason, SILENT),
        present(crd, watcher, reason, { preference: Preference.STRONG }),
      ]),
    ];
  });
