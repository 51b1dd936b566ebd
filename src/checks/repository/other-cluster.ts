import { Finding, titleOf, warningAt } from '../../findings/finding';
import { labelOf, nameOf } from '../../manifest/resource';
import { isApplied } from '../../model/applied';
import { ObjectIndex } from '../../model/object-index';
import { namespaceReferences } from '../../model/references';
import { resolve } from '../../model/resolve';
import { destinationOf, lineageOf, Unit } from '../../model/unit';

/** One parent serves many clusters, and each asks about it. */
const NAMESPACES = new WeakMap<Unit, ReadonlySet<string>>();

function namespacesOf(unit: Unit): ReadonlySet<string> {
  if (!NAMESPACES.has(unit))
    NAMESPACES.set(
      unit,
      new Set(unit.documents.flatMap(({ body }) => (body.kind === 'Namespace' ? nameOf(body) : []))),
    );
  return NAMESPACES.get(unit)!;
}

/** A Namespace that lies beside an Application is made in the Application's cluster, and not in its destination. */
export function namespaceInOtherCluster(objects: ObjectIndex): Finding[] {
  const applied = objects.own.filter((each) => isApplied(objects, each));
  return namespaceReferences(objects, applied).flatMap((reference) => {
    const { from, name, optional } = reference;
    const unit = objects.platform.unitOf(from);
    const holder = unit && lineageOf(unit).find((above) => namespacesOf(above).has(name));
    if (optional || !holder || destinationOf(holder) === destinationOf(unit)) return [];
    const { status, mayBeThere } = resolve(objects, reference);
    if (status !== 'missing' || mayBeThere) return [];
    const cause =
      `${labelOf(from)} goes to the cluster ${unit.application?.cluster}, where nothing makes the namespace ${name}. ` +
      `${titleOf(holder)} makes it, but in another cluster`;
    const fix = `move the Namespace into ${titleOf(unit)}, or give that the sync option CreateNamespace=true`;
    return warningAt(from, 'namespace-in-other-cluster', cause, fix);
  });
}
