import { asApplied, harmOf } from '../change';
import { Finding } from '../manifest/finding';
import { CHANGE_CLASSES } from '../manifest/finding-ids/change';
import { KubeObject } from '../manifest/json';
import { Document } from '../manifest/resource';
import { Forecast, mayChange } from './judge';
import { ownersAfter } from './ownership';
import { goes, Leftover } from './removal';
import { Target } from './target';

/** What would be rejected is the server's to say, and a restart is what an update is for. */
const HARMS = new Set<string>([...CHANGE_CLASSES.data, ...CHANGE_CLASSES.traffic, ...CHANGE_CLASSES.door]);

function before({ resource, body, live, handover, skipped }: Forecast): Document[] {
  if (!live) return [];
  if (skipped) return [resource];
  // Fields that are about to become ours go too, if the chart does not have them.
  const managedFields = ownersAfter(live, handover)?.entries ?? live.metadata.managedFields;
  return [
    { body: asApplied({ ...live, metadata: { ...live.metadata, managedFields } }, body), origin: resource.origin },
  ];
}

function asDocument({ resource, live }: Leftover): Document {
  const { apiVersion, kind, metadata } = live;
  const identity: KubeObject = { apiVersion, kind, metadata: { name: metadata.name } };
  return { body: asApplied(live, identity), origin: resource.origin };
}

/** Where going from what is in the cluster to the charts would lose data, stop traffic or open a route. */
export function foreseenHarm(
  { otherCharts }: Target,
  forecasts: readonly Forecast[],
  leftovers: readonly Leftover[],
  prunes: boolean,
): Finding[] {
  const isFirstInstall = leftovers.length === 0 && !forecasts.some(({ live }) => live);
  const isDropped = (leftover: Leftover): boolean => prunes && goes(leftover);
  if (isFirstInstall || !(forecasts.some(mayChange) || leftovers.some(isDropped))) return [];
  const keys = new Set([...forecasts, ...leftovers].map(({ resource }) => resource.key));
  // A Service may select the pods of a chart that was not picked.
  const bystanders = otherCharts
    .flatMap(({ resources }) => resources)
    .filter(({ key }) => !keys.has(key) && keys.add(key));
  const after = forecasts
    .filter(({ live, skipped }) => live || !skipped)
    .map(({ resource, body, skipped }) => (skipped ? resource : { body, origin: resource.origin }));
  const findings = harmOf(
    [...forecasts.flatMap(before), ...leftovers.map(asDocument), ...bystanders],
    [...after, ...leftovers.filter((leftover) => !isDropped(leftover)).map(asDocument), ...bystanders],
  );
  return findings.filter(({ id }) => HARMS.has(id));
}
