import { Finding } from '../findings/finding';
import { clustersOf, indexOf } from '../model/clusters';
import { Platform } from '../model/platform';
import { foundIn, Unit } from '../model/unit';
import { ClusterNeeds } from '../plan/needs';
import { edgesOf } from '../plan/unit-edges';
import { UnitOrder } from '../plan/unit-order';
import { runChecks } from './index';
import { checkApplications } from './repository';
import { unmetNeeds } from './unmet-needs';

/** Checks a platform with its waves as written. The findings are not yet waived. */
export function checkAsWritten(platform: Platform): Finding[] {
  const installs = clustersOf(platform).map((cluster) => {
    const objects = indexOf(platform, cluster);
    return { objects, edges: edgesOf(objects).ofObjects };
  });
  // The checks of Flux judge its dependsOn.
  const isOrdered = platform.units.some(({ after, flux }) => after.length > 0 && !flux);
  const needs = isOrdered ? installs.map(({ objects, edges }) => new ClusterNeeds(objects, edges)) : [];
  const unitOf = ({ resource }: Finding): Unit | undefined => resource && platform.unitOf(resource);
  return [
    ...installs.flatMap(({ objects, edges }) => runChecks(objects, edges)),
    ...unmetNeeds(new UnitOrder(platform, needs).unmet),
    ...checkApplications(platform),
  ].map((finding) => {
    const unit = unitOf(finding);
    return unit?.source === undefined ? finding : foundIn({ ...unit, name: unit.source }, finding);
  });
}
