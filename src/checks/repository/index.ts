import { Finding, formatProblem } from '../../findings/finding';
import { groupBy } from '../../manifest/json';
import { clustersOf, indexOf } from '../../model/clusters';
import { Platform } from '../../model/platform';
import { allowingForDoubt, destinationOf } from '../../model/unit';
import { laterApplications, stalledApplications } from './later-applications';
import { namespaceInOtherCluster } from './other-cluster';
import { sharedObjects } from './shared-objects';

/** What goes wrong between the Applications of one cluster. */
export function checkApplications(platform: Platform): Finding[] {
  if (!platform.units.some(({ application }) => application)) return [];
  const clusters = clustersOf(platform);
  // What serves other clusters is judged in those, where more may bring what it needs.
  const serving = new Set(clusters.flatMap(({ shared }) => shared));
  const positions = new Map(platform.units.map((unit, position) => [unit, position]));
  const spare = indexOf(platform, { units: platform.units.filter((unit) => unit.spare), shared: [] });
  const findings = clusters.flatMap(({ units: own, shared }) => {
    const units = [...shared, ...own].filter(({ source }) => source !== undefined);
    const isRemote = units.some((unit) => destinationOf(unit) !== '');
    if ((units.length < 2 && !isRemote) || !units.some(({ application }) => application)) return [];
    if (own.every((unit) => serving.has(unit))) return [];
    const objects = indexOf(platform, {
      units: units.sort((a, b) => positions.get(a)! - positions.get(b)!),
      shared: [],
    });
    return [
      ...laterApplications(objects, spare),
      ...stalledApplications(objects),
      ...sharedObjects(objects),
      ...(isRemote ? namespaceInOtherCluster(objects) : []),
    ];
  });
  const keyOf = (finding: Finding): string => `${finding.resource?.unit} ${formatProblem(finding)}`;
  return [...groupBy(findings, keyOf).values()].flatMap(([first]) => {
    const unit = first.resource && platform.unitOf(first.resource);
    return allowingForDoubt(first, unit?.application?.document.origin.doubt);
  });
}
