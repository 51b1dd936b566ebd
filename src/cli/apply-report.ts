import { ApplyResult } from '../cluster/apply/apply';
import { Failure } from '../cluster/failure';
import { Install } from '../cluster/apply/install';
import { DryRunResult, mayChange } from '../cluster/preview/dry-run';
import { describePending } from '../cluster/apply/observe';
import { Block } from '../cluster/apply/task-graph';
import { isTask } from '../cluster/apply/tasks';
import { Preview } from '../cluster/preview/preview';
import { isPruned } from '../cluster/prune/plan';
import { Target, titleOf } from '../cluster/target';
import { acceptedAsJson, findingAsJson, identityAsJson } from '../findings/print';
import { Accepted } from '../findings/waivers';
import { count, someOf } from '../findings/wording';
import { labelOf, Resource } from '../manifest/resource';
import { describeLeftover, leftoverJson, leftoverSections, section } from './cluster-report';

const OBJECTS_NAMED = 8;

function plannedAction(dryRun: DryRunResult): string {
  if (dryRun.skipped) return 'skipped';
  if (dryRun.rejection) return 'rejected';
  if (dryRun.replace) return 'replaced';
  if (!dryRun.live) return 'created';
  return mayChange(dryRun) ? 'changed' : 'unchanged';
}

/** What is printed before the first write, beside the findings. */
export function planLines({ dryRuns, leftovers }: Preview, prunes: boolean): string[] {
  const skipped = dryRuns.filter((dryRun) => dryRun.skipped);
  const replaced = dryRuns.filter((dryRun) => dryRun.replace);
  return [
    ...skipped.map((dryRun) => `Skipped ${labelOf(dryRun.resource)}: ${dryRun.skipped}`),
    ...section(
      'To delete and make anew',
      replaced.map(({ resource }) => labelOf(resource)),
    ),
    ...section('To prune', leftovers.filter((leftover) => isPruned(leftover, prunes)).map(describeLeftover)),
  ];
}

export function dryRunLines({ charts }: Target, { dryRunOf }: Preview): string[] {
  const describe = (dryRun: DryRunResult): string => {
    const note = dryRun.whyUnchecked ? `not checked: ${dryRun.whyUnchecked}` : plannedAction(dryRun);
    return `${labelOf(dryRun.resource)} (${note})`;
  };
  return charts
    .flatMap(({ steps }) => steps)
    .flatMap(({ title, resources }) => {
      const sent = resources.map((resource) => dryRunOf.get(resource)!).filter(({ skipped }) => !skipped);
      return [`${title}: would apply ${count(sent.length, 'object')}`, ...sent.map((one) => `  ${describe(one)}`)];
    });
}

/** What a chart that failed has left behind: which of its changes have been made, and which have not. */
function describePartialApply(
  { chart, applied, removed }: Install,
  dryRuns: ReadonlyMap<Resource, DryRunResult>,
): string[] {
  const isChanged = (resource: Resource): boolean => !['unchanged', 'skipped'].includes(applied.get(resource)!.action);
  const unsent = chart.resources.filter((resource) => !applied.has(resource));
  const line = (heading: string, items: readonly string[]): string[] =>
    items.length > 0 ? [`${heading}: ${someOf(items, OBJECTS_NAMED)}`] : [];
  const changed = [...applied.keys()].filter(isChanged).map(labelOf);
  return [
    ...line('Changed', changed.length > 0 ? changed : ['nothing']),
    ...line('Deleted, and not made anew', unsent.filter((resource) => removed.has(resource)).map(labelOf)),
    ...line('Still to change', unsent.filter((resource) => mayChange(dryRuns.get(resource)!)).map(labelOf)),
  ];
}

/** One message for each thing that went wrong. */
export function errorsOf({ charts, pruneFailure }: ApplyResult, { dryRunOf }: Preview): string[] {
  const errors = charts.flatMap((result) => {
    const { chart, stops, blockedBy } = result;
    if (result.hasSucceeded) return [];
    const why = blockedBy ? `, as it needs ${titleOf(blockedBy)}` : '';
    if (blockedBy && result.applied.size === 0) return [`nothing of ${titleOf(chart)} was applied${why}`];
    const messages = stops.map(({ failure, waiting }) => [failure.message, ...section('What waits for it', waiting)]);
    if (messages.length === 0) messages.push([`${titleOf(chart)} stopped${why}`]);
    messages.at(-1)!.push(...describePartialApply(result, dryRunOf));
    return messages.map((lines) => lines.join('\n'));
  });
  return pruneFailure ? [...errors, `pruning stopped: ${pruneFailure.message}`] : errors;
}

export function summaryOf(
  { charts, pruned, leftovers, pruneFailure }: ApplyResult,
  options: { wait?: boolean; prune?: boolean },
): string[] {
  const complete = charts.filter(({ hasSucceeded }) => hasSucceeded);
  const pending = complete.flatMap((result) => result.pending).map(describePending);
  const why = pruneFailure ? 'pruning stopped' : 'not all is healthy';
  const rest = leftoverSections(leftovers, options.prune ? `Left over, as ${why}` : undefined);
  const pruning = pruned.length > 0 ? ` Pruned ${count(pruned.length, 'object')}.` : '';
  if (complete.length < charts.length) {
    const names = complete.map(({ chart }) => titleOf(chart));
    return [...rest, ...(names.length > 0 ? [`Applied in full: ${someOf(names, OBJECTS_NAMED)}.${pruning}`] : [])];
  }
  const left = leftovers.filter(({ isManagedElsewhere }) => !isManagedElsewhere).length;
  const remark = pruneFailure ? ' Pruning failed.' : left > 0 ? ` Left over: ${count(left, 'object')}.` : '';
  const done = `Applied ${count(charts.flatMap(({ chart }) => chart.steps).length, 'wave')}.${pruning}${remark}`;
  if (pending.length === 0) return [...rest, remark ? done : `${done} Everything is healthy.`];
  return [...rest, ...section(`${done} Still pending${options.wait ? '' : ' (--wait waits for these)'}`, pending)];
}

function failureJson(failure: Failure | undefined): object | undefined {
  return failure && { cause: failure.heading, details: failure.details, fix: failure.fix };
}

function waitJson({ before, reason, guess }: Block): object {
  const identity = isTask(before) ? identityAsJson(before.resource) : {};
  return { chart: before.chart.name, ...identity, reason, guess: Boolean(guess) };
}

function outcomeOf(result: Install | undefined): string {
  if (!result) return 'not-applied';
  if (result.blockedBy) return 'blocked';
  return result.hasSucceeded ? 'applied' : 'failed';
}

/** With no result, nothing was changed. In a dry run, each object's `action` is what would be done. */
export function applyJson(
  target: Target,
  preview: Preview,
  {
    passed,
    dryRun,
    result,
    accepted,
  }: { passed: boolean; dryRun: boolean; result?: ApplyResult; accepted: readonly Accepted[] },
): object {
  const charts = target.charts.map((chart, position) => {
    const done = result?.charts[position];
    const pending = new Map(
      done?.pending.map(({ resource, health }) => [resource.key, health.message || health.status]),
    );
    const waits = new Map(done?.held.map(({ task, block }) => [task.resource, waitJson(block)]));
    const objects = chart.steps.flatMap(({ resources, phase, wave }) =>
      resources.map((resource) => {
        const [planned, applied] = [preview.dryRunOf.get(resource)!, done?.applied.get(resource)];
        const unsent = done?.removed.has(resource) ? 'deleted' : 'not-applied';
        const action = dryRun || planned.rejection ? plannedAction(planned) : (applied?.action ?? unsent);
        const reason = planned.rejection ?? planned.skipped ?? (dryRun ? planned.whyUnchecked : undefined);
        return {
          ...identityAsJson(applied?.resource ?? resource),
          phase,
          wave,
          action,
          reason,
          pending: pending.get(resource.key),
          waitsFor: waits.get(resource),
        };
      }),
    );
    const failures = (done?.stops ?? []).map(({ failure }) => failureJson(failure));
    const blockedBy = done?.blockedBy?.name;
    return { name: chart.name, outcome: outcomeOf(done), blockedBy, failure: failures.at(0), failures, objects };
  });
  return {
    passed,
    dryRun,
    cluster: target.connection.name,
    findings: preview.findings.map(findingAsJson),
    accepted: accepted.map(acceptedAsJson),
    charts,
    pruned: (result?.pruned ?? []).map(leftoverJson),
    leftovers: (result ?? preview).leftovers.map(leftoverJson),
    pruneFailure: failureJson(result?.pruneFailure),
  };
}
