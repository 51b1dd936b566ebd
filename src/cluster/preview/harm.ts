import { asApplied, compare } from '../../change';
import { CompareOptions } from '../../change/compare';
import { isHarm, waiverFor } from '../../findings/acceptance';
import { Finding, isError } from '../../findings/finding';
import { KubeObject } from '../../manifest/json';
import { Document, Resource } from '../../manifest/resource';
import { ownersAfter } from '../apply/ownership';
import { resourceOf } from '../client/connection';
import { isPruned, Leftover, lossesOf, withLiveBody } from '../prune/plan';
import { neighboursOf, Target } from '../target';
import { bystandersOf } from './bystanders';
import { DryRunResult, mayChange, rejectedKeys, settledAmong } from './dry-run';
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

/** What a run sends, and what it deletes. */
export interface Run {
  readonly dryRuns: readonly DryRunResult[];
  readonly leftovers: readonly Leftover[];
  isDropped(leftover: Leftover): boolean;
}

/** @param bystanders objects as the cluster has them, which count for more than another chart's files */
function findingsOf(
  target: Target,
  { dryRuns, leftovers, isDropped }: Run,
  options: CompareOptions,
  bystanders: readonly Resource[] = [],
): Finding[] {
  const seen = new Set(bystanders.map(({ key }) => key));
  const inFiles = untouchedObjects(target, dryRuns, leftovers, isDropped);
  const untouched = [...inFiles.filter(({ body }) => !seen.has(resourceOf(body).key)), ...bystanders];
  const after = dryRuns
    .filter(({ live, skipped }) => live || !skipped)
    .map(({ resource, body, skipped }) => (skipped ? resource : { body, origin: resource.origin }));
  // What goes with an object depends on all its fields, whoever set them.
  const dropped = leftovers.filter(isDropped).map(({ resource, live }) => ({ body: live, origin: resource.origin }));
  return compare([...dryRuns.flatMap(liveDocuments), ...dropped, ...untouched], [...after, ...untouched], {
    rejected: rejectedKeys(dryRuns),
    isSettled: settledAmong(dryRuns),
    facts: target.order.platform.facts,
    expectsRuns: true,
    ...options,
  }).findings;
}

/**
 * What the run opens, given the routes and pods that only the cluster has. It is a comparison of its own, since an open
 * route of someone else's must not excuse the loss of a guard in the files.
 */
export async function harmToBystanders(target: Target, run: Run, options: CompareOptions): Promise<Finding[]> {
  const { dryRuns, leftovers, isDropped } = run;
  const deleted = leftovers.filter(isDropped).map(withLiveBody);
  const own = new Set([...dryRuns, ...leftovers].map(({ resource }) => resource.key));
  const found = await bystandersOf(target.connection, { sent: dryRuns.filter(mayChange), deleted });
  const bystanders = found.filter(({ key }) => !own.has(key) && own.add(key));
  if (bystanders.length === 0) return [];
  return findingsOf(target, run, options, bystanders).filter((finding) => isError(finding) && isHarm(finding));
}

export async function harmOfRun(target: Target, run: Run, options: CompareOptions): Promise<Finding[]> {
  const findings = findingsOf(target, run, options);
  return [...findings, ...notAmong(findings, await harmToBystanders(target, run, options))];
}

/** Where going from what is in the cluster to the charts would lose data, stop traffic or open a route. */
export async function predictHarm(
  target: Target,
  dryRuns: readonly DryRunResult[],
  leftovers: readonly Leftover[],
  { prune = false, alsoDelete }: PreviewOptions,
): Promise<Finding[]> {
  const isFirstInstall = leftovers.length === 0 && !dryRuns.some(({ live }) => live);
  const isDropped = (leftover: Leftover): boolean => isPruned(leftover, prune);
  if (isFirstInstall || !(dryRuns.some(mayChange) || leftovers.some(isDropped))) return [];
  const findings = await harmOfRun(target, { dryRuns, leftovers, isDropped }, { alsoDelete });
  return [...findings, ...notAmong(findings, lossesOf(leftovers.filter(isDropped)))];
}
