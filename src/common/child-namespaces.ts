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
import { NamespaceNeed } from '../plan/needs';
import { PlatformPlan } from '../plan/platform-plan';

/** We add no Namespace object: applied over one that exists, it would strip labels such as pod security's. */
function missing({ chart, name, sync }: ChartUnit, { from, name: namespace }: Reference, creator: string): Problem {
  const why = namespace === sync?.namespace ? 'may not create it' : `creates only the chart's own, ${sync?.namespace}`;
  return {
    id: 'missing-namespace',
    about: chart,
    cause: `${labelOf(from)} needs the namespace ${namespace}, which no chart has, and ${creator} ${name} ${why}`,
    fix: 'add the Namespace to a chart that may create it, or waive this if the cluster has it',
  };
}

/**
 * The namespaces that the children of a root use, and that neither a manifest nor a sibling brings in time.
 * @param creator what creates a chart's own namespace, up to the chart's name
 */
export function missingNamespaces(
  { order }: PlatformPlan,
  platform: Platform<ChartUnit>,
  children: ReadonlyMap<Chart, unknown>,
  creator: string,
): Problem[] {
  const isChild = (unit: Unit): boolean => children.has((unit as ChartUnit).chart);
  return clustersOf(platform)
    .filter(({ units }) => units.some(isChild))
    .flatMap((cluster) => {
      const objects = indexOf(platform, cluster);
      return objects.view(namespaceReferences).flatMap((reference) => {
        const unit = platform.unitOf(reference.from)!;
        const { status, mayBeThere, object, makers, makingUnits } = resolve(objects, reference);
        // What was not read may bring it, but nothing would make this child wait for that.
        const isBrought =
          status === 'built-in' || mayBeThere || object || makers.length > 0 || makingUnits.includes(unit);
        const isBySibling = ({ namespace, provider }: NamespaceNeed): boolean =>
          namespace === reference.name && isChild(provider);
        return !isChild(unit) || isBrought || order.namespaceNeedsOf(unit).some(isBySibling)
          ? []
          : missing(unit, reference, creator);
      });
    });
}
