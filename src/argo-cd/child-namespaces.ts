import { Chart } from 'cdk8s';
import { Problem } from '../chart/declarations';
import { ChartUnit } from '../chart/handover';
import { labelOf } from '../manifest/resource';
import { clustersOf, indexOf } from '../model/clusters';
import { Platform } from '../model/platform';
import { namespaceReferences } from '../model/references';
import { Reference } from '../model/references/reference';
import { resolve } from '../model/resolve';
import { Unit } from '../model/unit';

/** How the children of an app of apps come by the namespaces that no manifest declares. */
export interface ChildNamespaces {
  /** For each child, the siblings whose destination it uses, each with that namespace. */
  readonly creators: Map<Unit, Map<Unit, string>>;
  readonly warnings: Problem[];
}

/** We add no Namespace object: applied over one that exists, it would strip labels such as pod security's. */
function missing({ chart, name, sync }: ChartUnit, { from, name: namespace }: Reference): Problem {
  const why = namespace === sync?.namespace ? 'may not create it' : `creates only its destination, ${sync?.namespace}`;
  return {
    id: 'missing-namespace',
    about: chart,
    cause: `${labelOf(from)} needs the namespace ${namespace}, which no chart has, and the Application of chart ${name} ${why}`,
    fix: 'add the Namespace to a chart whose project permits it, or waive this if the cluster has it',
  };
}

export function childNamespaces(platform: Platform<ChartUnit>, children: ReadonlyMap<Chart, unknown>): ChildNamespaces {
  const result: ChildNamespaces = { creators: new Map(), warnings: [] };
  const isChild = (unit: Unit): boolean => children.has((unit as ChartUnit).chart);
  for (const cluster of clustersOf(platform).filter(({ units }) => units.some(isChild))) {
    const objects = indexOf(platform, cluster);
    for (const reference of objects.view(namespaceReferences)) {
      const [{ name }, unit] = [reference, platform.unitOf(reference.from)!];
      if (!isChild(unit)) continue;
      const { status, object, makers, makingUnits } = resolve(objects, reference);
      if (status === 'built-in' || object || makers.length > 0 || makingUnits.includes(unit)) continue;
      const creator = makingUnits.find((other) => isChild(other) && !platform.isDeclaredBefore(unit, other));
      if (creator) result.creators.set(unit, (result.creators.get(unit) ?? new Map()).set(creator, name));
      else result.warnings.push(missing(unit, reference));
    }
  }
  return result;
}
