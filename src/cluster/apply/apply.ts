import { APPLY } from '../../deployers/apply';
import { count } from '../../findings/wording';
import { groupBy } from '../../manifest/json';
import { asFailure, Failure } from '../failure';
import { foldersOf } from '../inventory/absent-charts';
import { readClusterState } from '../inventory/cluster-state';
import { strikeOff } from '../inventory/inventory';
import { describeOwner } from '../preview/other-owners';
import { Preview } from '../preview/preview';
import { keysToRecord, NOTHING_REMOVED } from '../prune/keys';
import { isPruned, Leftover, planRemoval } from '../prune/plan';
import { removeInOrder } from '../prune/uninstall';
import { deadlineOf, PlacedChart, Target, titleOf } from '../target';
import { ApplyOptions, Install, Session } from './install';
import { Leases } from './lease';
import { describePending, freshHealthOf, hasFailed, observe, pendingWhenSent, Watched } from './observe';
import { Run } from './run';
import { explainHalt, failureOfHealth } from './stalls';
import { workOf } from './work';

/** What an `apply` did. */
export interface ApplyResult {
  readonly charts: readonly Install[];
  readonly pruned: readonly Leftover[];
  /** What the charts no longer define, and is still there. */
  readonly leftovers: readonly Leftover[];
  readonly pruneFailure?: Failure;
}

/** The charts that are not healthy, and those that they need: what runs of them may still use the old objects. */
function findUnhealthyCharts({ order }: Target, installs: readonly Install[]): Set<PlacedChart> {
  const byName = new Map(installs.map(({ chart }) => [chart.stored.name, chart]));
  const charts = new Set(installs.filter(({ hasSucceeded }) => !hasSucceeded).map(({ chart }) => chart));
  for (const { stored } of charts) {
    const declared = order.predecessorsOf(stored, ({ name }) => byName.has(name));
    for (const { name } of [...declared, ...order.dependenciesOf(stored)])
      if (byName.has(name)) charts.add(byName.get(name)!);
  }
  return charts;
}

async function awaitHealth(target: Target, title: string, watched: readonly Watched[]): Promise<void> {
  const pause = deadlineOf(target).backoff(1000);
  let pending = pendingWhenSent(watched);
  while (pending.length > 0 && !pending.some(hasFailed)) {
    target.progress.waiting(title, `waiting for ${count(pending.length, 'object')}`, pending.map(describePending));
    if (!(await pause())) break;
    pending = await observe(target.connection, pending);
  }
  if (pending.length > 0) throw await failureOfHealth(target, title, pending);
}

/** A working Ingress or load balancer is pruned only once the new ones of its kind work, however slow those are. */
async function awaitReplacements({ target }: Session, install: Install, toDelete: readonly Leftover[]): Promise<void> {
  const working = toDelete.filter(
    ({ chart, live }) => chart === install.chart && freshHealthOf(live).status === 'Healthy',
  );
  const sortOf = ({ kind, spec }: Leftover['live']): string => (kind === 'Service' ? `${kind} ${spec?.type}` : kind);
  const sorts = new Set(working.map(({ live }) => sortOf(live)));
  const successors = install.pending.filter(
    ({ resource }) => APPLY.waitsFor(resource) && sorts.has(sortOf(resource.body)),
  );
  const title = `what replaces the leftovers of ${titleOf(install.chart)}`;
  await awaitHealth(target, title, successors).finally(() => target.progress.ended(title));
  install.pending = install.pending.filter((pending) => !successors.includes(pending));
}

/** Until this is done, both inventories list the object, and so neither installation deletes or changes it. */
async function completeMoves({ target, preview }: Session, installs: readonly Install[]): Promise<void> {
  const done = preview.moves.filter(({ resource }) => installs.some(({ applied }) => applied.has(resource)));
  for (const [owner, moves] of groupBy(done, ({ from }) => from)) {
    const error = await strikeOff(target.connection, owner, new Set(moves.map(({ resource }) => resource.key)));
    if (error) target.progress.warn(`${describeOwner(owner)} still lists what has moved here: ${error}`);
  }
}

async function prune(
  session: Session,
  installs: readonly Install[],
  unhealthy: ReadonlySet<PlacedChart>,
): Promise<Omit<ApplyResult, 'charts'>> {
  const { target, leases, preview } = session;
  const { alsoDelete } = session.options;
  const pruned = new Set<Leftover>();
  let { leftovers } = preview;
  let pruneFailure: Failure | undefined;
  const isDue = (leftover: Leftover): boolean =>
    isPruned(leftover, session.options.prune) && !unhealthy.has(leftover.chart);
  try {
    for (const install of installs) await awaitReplacements(session, install, leftovers.filter(isDue));
    // Another chart may have taken an object over since the preview, so plan again, and prune only what was announced.
    const announced = new Map(leftovers.filter(isDue).map((leftover) => [leftover.resource.key, leftover]));
    leftovers = await planRemoval(target, await readClusterState(target), { occasion: 'Prune', alsoDelete });
    const toDelete = leftovers.filter(
      ({ resource: { key }, takes }) => announced.has(key) && (!takes || announced.get(key)!.takes),
    );
    await removeInOrder(target, toDelete, leases, alsoDelete, pruned);
  } catch (error) {
    pruneFailure = asFailure(error);
  }
  return { pruned: [...pruned], leftovers: leftovers.filter((leftover) => !pruned.has(leftover)), pruneFailure };
}

/**
 * Applies what the preview planned, each object as soon as it has what it needs. A failure holds back only what waits
 * for it. It is in the result, and is not thrown.
 */
export async function applyCharts(
  target: Target,
  preview: Preview,
  leases: Leases,
  options: ApplyOptions,
): Promise<ApplyResult> {
  const session: Session = {
    target,
    leases,
    preview,
    folders: foldersOf(target, preview.state),
    options: { ...options, lateNamespaces: preview.lateNamespaces },
  };
  const installs = new Map(target.charts.map((chart) => [chart, new Install(session, chart)]));
  for (const { chart, resource, disowned } of preview.leftovers)
    if (disowned) installs.get(chart)!.inventory.forget(resource);
  for (const [chart, keys] of await keysToRecord(target, preview.state, NOTHING_REMOVED))
    installs.get(chart)!.inventory.noteKeys(keys);
  for (const { inventory } of installs.values()) preview.leftToOwner.forEach((each) => inventory.forget(each));
  const charts = [...installs.values()];
  const halt = await new Run(session, installs, workOf(session, charts)).toEnd();
  const { stops, held } = await explainHalt(target, halt);
  for (const stop of stops) installs.get(stop.chart)!.stops.push(stop);
  for (const each of held) installs.get(each.task.chart)!.held.push(each);
  await Promise.all(charts.map((install) => install.close()));
  await completeMoves(session, charts);

  const unhealthy = findUnhealthyCharts(target, charts);
  const prunes = preview.leftovers.some(
    (leftover) => isPruned(leftover, options.prune) && !unhealthy.has(leftover.chart),
  );
  const rest = prunes ? await prune(session, charts, unhealthy) : { pruned: [], leftovers: preview.leftovers };
  for (const { chart, resource } of rest.pruned) installs.get(chart)!.inventory.forget(resource);
  for (const chart of new Set(rest.pruned.map((leftover) => leftover.chart)))
    await leases.confirm(chart).then(() => installs.get(chart)!.inventory.save(), asFailure);
  return { charts, ...rest };
}
