import { asApplied, compare, Comparison } from '../../change';
import { ProtectedKind } from '../../deployers/apply/retention';
import { Finding, warningAt } from '../../findings/finding';
import { KubeObject } from '../../manifest/json';
import { Document, labelOf } from '../../manifest/resource';
import { willBeDeleted } from '../prune/plan';
import { Target } from '../target';
import { driftOf } from './drift';
import { DryRunResult, rejectedKeys, settledAmong, rejectedUpdates } from './dry-run';
import { harmToBystanders, notAmong, untouchedObjects } from './harm';
import { preview } from './preview';
import { serverWarnings } from './server-warnings';

/** With a dry run, the live object and its result. Without, the manifest and the live fields that it would set. */
function sidesOf({ resource, body, live, result }: DryRunResult): [Document[], Document[]] {
  const placed = (one: KubeObject): Document[] => [{ body: one, origin: resource.origin, unit: resource.unit }];
  if (!live) return [[], placed(body)];
  return result ? [placed(live), placed(result)] : [placed(asApplied(live, body)), placed(body)];
}

function dryRunFindings({ resource, live, result, rejection, whyUnchecked }: DryRunResult): Finding[] {
  const label = labelOf(resource);
  if (!live || rejection) return [];
  if (result) return driftOf(resource, live, result);
  const cause = `the server cannot judge ${label} before the earlier waves are applied: ${whyUnchecked}`;
  return whyUnchecked ? [warningAt(resource, 'unjudged-update', cause, 'apply the earlier changes first to know')] : [];
}

/**
 * Compares the charts with the cluster, as `apply --prune` would change it. The notes say what that would keep.
 * Changes nothing.
 */
export async function compareLive(target: Target): Promise<Comparison & { notes: string[] }> {
  const options = { forceConflicts: true, prune: true, alsoDelete: new Set<ProtectedKind>() };
  const { state, dryRuns, leftovers, findings, warnings } = await preview(target, options);
  const sent = dryRuns.filter(({ skipped }) => !skipped);
  const sides = sent.map(sidesOf);
  const pruned = leftovers.filter(willBeDeleted).map(({ live, chart }) => ({
    body: live,
    origin: { path: 'the cluster' },
    unit: chart.stored.name,
  }));
  const others = [
    ...[...target.charts, ...target.otherCharts].flatMap(({ resources }) => resources),
    ...[...state.live.values()].map((body) => ({ body, origin: {} })),
  ];
  const [before, after] = [[...sides.flatMap(([old]) => old), ...pruned], sides.flatMap(([, now]) => now)];
  const untouched = untouchedObjects(target, dryRuns, leftovers, willBeDeleted);
  const comparison = compare(before.concat(untouched), after.concat(untouched), {
    others,
    faults: 'beyond-fields',
    kubeVersion: await target.connection.kubeVersion(),
    alsoDelete: options.alsoDelete,
    rejected: rejectedKeys(dryRuns),
    isSettled: settledAmong(dryRuns),
    facts: target.order.platform.facts,
  });
  const run = { dryRuns, leftovers, isDropped: willBeDeleted };
  const opened = await harmToBystanders(target, run, { alsoDelete: options.alsoDelete });
  const notes = leftovers.flatMap(({ resource, keptBecause }) =>
    keptBecause ? [`${labelOf(resource)} is left over, and apply --prune keeps it: ${keptBecause}`] : [],
  );
  const unchanged = comparison.unchanged - untouched.length;
  return {
    ...comparison,
    unchanged,
    findings: [
      ...findings,
      ...rejectedUpdates(sent),
      ...sent.flatMap(dryRunFindings),
      ...(await serverWarnings(target.connection, sent, warnings)),
      ...notAmong(findings, comparison.findings),
      ...notAmong([...findings, ...comparison.findings], opened),
    ],
    notes,
  };
}
