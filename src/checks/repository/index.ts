import { Finding, formatProblem } from '../../findings/finding';
import { groupBy } from '../../manifest/json';
import { clustersOf, indexOf } from '../../model/clusters';
import { Platform } from '../../model/platform';
import { laterApplications, stalledApplications } from './later-applications';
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
    if (units.length < 2 || !units.some(({ application }) => application) || own.every((unit) => serving.has(unit)))
      return [];
    const objects = indexOf(platform, {
      units: units.sort((a, b) => positions.get(a)! - positions.get(b)!),
      shared: [],
    });
    return [...laterApplications(objects, spare), ...stalledApplications(objects), ...sharedObjects(objects)];
  });
  const keyOf = (finding: Finding): string => `${finding.resource?.unit} ${formatProblem(finding)}`;
  return [...groupBy(findings, keyOf).values()].map(([first]) => first);
}
