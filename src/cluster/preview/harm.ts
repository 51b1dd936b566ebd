import { asApplied, compare } from '../../change';
import { isHarm, waiverFor } from '../../findings/acceptance';
import { Finding } from '../../findings/finding';
import { KubeObject } from '../../manifest/json';
import { Document } from '../../manifest/resource';
import { ownersAfter } from '../apply/ownership';
import { isPruned, Leftover, lossesOf } from '../prune/plan';
import { neighboursOf, Target } from '../target';
import { DryRunResult, mayChange, rejectedKeys } from './dry-run';
import { PreviewOptions } from './preview';

function liveDocuments({ resource, body, live, transfer, skipped }: DryRunResult): Document[] {
  if (!live) return [];
  if (skipped) return [resource];
  // Fields that are about to become ours go too, if the chart does not have them.
  const managedFields = ownersAfter(live, transfer)?.entries ?? live.metadata.managedFields;
  return [
    { body: asApplied({ ...live, metadata: { ...live.metadata, managedFields } }, body), origin: resource.origin },
  ];
}

function asDocument({ resource, live }: Leftover): Document {
  const { apiVersion, kind, metadata } = live;
  const identity: KubeObject = { apiVersion, kind, metadata: { name: metadata.name } };
  return { body: asApplied(live, identity), origin: resource.origin };
}

/** What is on both sides of the change, and may be harmed by it: the leftovers that stay, and the other charts. */
export function untouchedObjects(
  target: Target,
  dryRuns: readonly DryRunResult[],
  leftovers: readonly Leftover[],
  isDropped: (leftover: Leftover) => boolean,
): Document[] {
  const keys = new Set([...dryRuns, ...leftovers].map(({ resource }) => resource.key));
  return [
    ...leftovers.filter((leftover) => !isDropped(leftover)).map(asDocument),
    ...neighboursOf(target)
      .flatMap(({ resources }) => resources)
      .filter(({ key }) => !keys.has(key) && keys.add(key)),
  ];
}

/** Leaves out the harm that is known already, in other words. The files and the cluster may each show it. */
export function notAmong(known: readonly Finding[], findings: readonly Finding[]): Finding[] {
  const harms = new Set(known.filter(isHarm).map(waiverFor));
  return findings.filter((finding) => !harms.has(waiverFor(finding)));
}

/** Where going from what is in the cluster to the charts would lose data, stop traffic or open a route. */
export function predictHarm(
  target: Target,
  dryRuns: readonly DryRunResult[],
  leftovers: readonly Leftover[],
  { prune = false, alsoDelete }: PreviewOptions,
): Finding[] {
  const isFirstInstall = leftovers.length === 0 && !dryRuns.some(({ live }) => live);
  const isDropped = (leftover: Leftover): boolean => isPruned(leftover, prune);
  if (isFirstInstall || !(dryRuns.some(mayChange) || leftovers.some(isDropped))) return [];
  const untouched = untouchedObjects(target, dryRuns, leftovers, isDropped);
  const after = dryRuns
    .filter(({ live, skipped }) => live || !skipped)
    .map(({ resource, body, skipped }) => (skipped ? resource : { body, origin: resource.origin }));
  // What goes with an object depends on all its fields, whoever set them.
  const dropped = leftovers.filter(isDropped).map(({ resource, live }) => ({ body: live, origin: resource.origin }));
  const { findings } = compare(
    [...dryRuns.flatMap(liveDocuments), ...dropped, ...untouched],
    [...after, ...untouched],
    {
      rejected: rejectedKeys(dryRuns),
      facts: target.order.platform.facts,
      expectsRuns: true,
      alsoDelete,
    },
  );
  return [...findings, ...notAmong(findings, lossesOf(leftovers.filter(isDropped)))];
}
