import { ProtectedKind } from '../../deployers/apply/retention';
import { Finding, warningAt } from '../../findings/finding';
import { lostWith } from '../../model/data';
import { groupBy } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Unit } from '../../model/unit';
import { releaseClaims } from '../apply/claims';
import { Leases } from '../apply/lease';
import { stepTitle } from '../apply/steps';
import { ClusterState, History, readWholeState } from '../inventory/cluster-state';
import { deleteInventories, Inventory, writeInventory } from '../inventory/inventory';
import { deadlineOf, inInstallOrder, neighboursOf, PlacedChart, Target, titleOf } from '../target';
import { remove } from './delete-objects';
import { Leftover, planRemoval, willBeDeleted } from './plan';
import { compare } from '../../change';
import { untouchedObjects } from '../preview/harm';

/** What is to be deleted, by wave and in order. */
export function byWave(leftovers: readonly Leftover[]): Map<string, Leftover[]> {
  return groupBy(leftovers.filter(willBeDeleted), (one) => stepTitle(one.chart.stored.name, one));
}

/**
 * Each wave is gone before the next is touched, so an operator is still there to release its resources' finalizers.
 * @param gone gets each wave's objects once they are gone, so it also tells how far a failed call came
 */
export async function removeInOrder(
  target: Target,
  leftovers: readonly Leftover[],
  leases: Leases,
  alsoDelete: ReadonlySet<ProtectedKind>,
  gone = new Set<Leftover>(),
): Promise<void> {
  for (const [title, wave] of byWave(leftovers)) {
    const deadline = deadlineOf(target);
    await leases.confirm(wave[0].chart);
    for (const { resource, live } of alsoDelete.has('claims') ? [] : wave)
      await releaseClaims(target.connection, resource, live, deadline);
    const resources = wave.map(({ resource, live }) => ({ ...resource, body: live }));
    await remove(target, resources, title, deadline).finally(() => target.progress.ended(title));
    target.progress.ended(title, { outcome: 'deleted', objects: wave.length, elapsedMs: deadline.elapsedMs });
    wave.forEach((leftover) => gone.add(leftover));
  }
}

export interface Uninstall {
  readonly state: ClusterState;
  readonly leftovers: readonly Leftover[];
  readonly alsoDelete: ReadonlySet<ProtectedKind>;
}

/** Works out what `delete` would do. Changes nothing. */
export async function planUninstall(target: Target, alsoDelete: ReadonlySet<ProtectedKind>): Promise<Uninstall> {
  const state = await readWholeState(target, 'installed');
  return { state, alsoDelete, leftovers: await planRemoval(target, state, { occasion: 'Delete', alsoDelete }) };
}

/** The charts that stay, although they need one that is deleted. */
function dependentCharts(target: Target, { leftovers }: Uninstall): Finding[] {
  const [{ charts }, otherCharts] = [target, neighboursOf(target)];
  const going = new Set<Unit>(leftovers.filter(willBeDeleted).map(({ chart }) => chart.stored));
  if (going.size === 0 || otherCharts.length === 0) return [];
  // Those that stay come first, so that one's own copy of an object is what serves the others.
  const { order } = inInstallOrder(target.order.platform, [...otherCharts, ...charts]);
  const risk = 'and is not being deleted: if it is installed, it may stop working';
  return otherCharts.flatMap((chart) =>
    [...order.dependenciesOf(chart.stored)]
      .filter((unit) => going.has(unit))
      .map(({ name }): Finding => ({
        id: 'chart-still-needed',
        severity: 'warning',
        origin: { file: chart.stored.documents[0].origin.file },
        cause: `${titleOf(chart)} depends on ${titleOf({ name: name || undefined })} ${risk}`,
        fix: 'delete that too, or keep what it needs',
      })),
  );
}

/** What the deletion harms beyond the objects that it lists. */
export function harmOf(target: Target, plan: Uninstall): Finding[] {
  const losses = plan.leftovers.filter(willBeDeleted).flatMap(({ resource, live }) => {
    const lost = lostWith(target.order, { ...resource, body: live }, plan.alsoDelete);
    return lost
      ? warningAt(resource, 'data-removed', `${labelOf(resource)} takes ${lost}`, 'save what you still need first')
      : [];
  });
  const { leftovers, alsoDelete } = plan;
  const staying = untouchedObjects(target, [], leftovers, willBeDeleted);
  const going = leftovers.filter(willBeDeleted).map(({ resource, live }) => ({ body: live, origin: resource.origin }));
  const { facts } = target.order.platform;
  const { findings } = compare([...going, ...staying], staying, { facts, alsoDelete, removal: 'Delete' });
  return [...losses, ...findings, ...dependentCharts(target, plan)];
}

/** What stays of the chart's inventory: the objects that were kept, as they may be another app's of its name. */
function remainingInventory(
  chart: PlacedChart,
  { inventories, releases }: History,
  { leftovers }: Uninstall,
): Inventory | undefined {
  const entries = leftovers.filter(
    (one) => one.chart === chart && one.unrelated && !willBeDeleted(one) && !one.disowned,
  );
  if (entries.length === 0 || chart.resources.length === 0) return undefined;
  const inventory = inventories.find(({ home }) => home === chart.home) ?? inventories[0];
  const others = Object.entries(inventory.releases).filter(([id]) => !releases.some((own) => own.id === id));
  return { ...inventory, entries, releases: Object.fromEntries(others) };
}

/** The inventories are deleted last, so that a run that is killed can be repeated. */
export async function uninstall(target: Target, plan: Uninstall, leases: Leases): Promise<void> {
  await removeInOrder(target, plan.leftovers, leases, plan.alsoDelete);
  const spent: Inventory[] = [];
  let error: string | undefined;
  for (const [chart, history] of plan.state.histories) {
    if (chart.partial) continue;
    const rest = remainingInventory(chart, history, plan);
    if (rest) error = (await writeInventory(target.connection, rest)) ?? error;
    spent.push(...history.inventories.filter(({ home }) => home !== rest?.home));
  }
  error = (await deleteInventories(target.connection, spent)) ?? error;
  if (error) target.progress.warn(`the inventory stays, so the next install will count as an upgrade: ${error}`);
}
