import { isContainer, ProtectedKind } from '../../deployers/apply/retention';
import { Finding } from '../../findings/finding';
import { holdsData } from '../../model/data';
import { Unit } from '../../model/unit';
import { releaseClaims } from '../apply/claims';
import { Leases } from '../apply/lease';
import { ClusterState, readClusterState } from '../inventory/cluster-state';
import { ownerOf, refuseSharedUninstall } from '../inventory/installations';
import { addressOf, deleteInventories, Inventory, KeyUse, writeInventory } from '../inventory/inventory';
import { deadlineOf, inInstallOrder, neighboursOf, PlacedChart, Target, titleOf } from '../target';
import { remove } from './delete-objects';
import { idOf } from './key-uses';
import { keysToRecord } from './keys';
import { Leftover, planRemoval, willBeDeleted, withLiveBody } from './plan';
import { removalSteps } from './removal-order';
import { harmOfRun } from '../preview/harm';

/**
 * Each step is gone before the next is touched, so an operator is still there to release its resources' finalizers.
 * @param gone gets each step's objects once they are gone, so it also tells how far a failed call came
 */
export async function removeInOrder(
  target: Target,
  leftovers: readonly Leftover[],
  leases: Leases,
  alsoDelete: ReadonlySet<ProtectedKind>,
  gone = new Set<Leftover>(),
): Promise<void> {
  for (const { title, leftovers: wave } of removalSteps(target, leftovers)) {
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
  /** The Secrets that each chart has used with data that stays. */
  readonly keys: ReadonlyMap<PlacedChart, readonly KeyUse[]>;
}

/** Works out what `delete` would do. Changes nothing. */
export async function planUninstall(target: Target, alsoDelete: ReadonlySet<ProtectedKind>): Promise<Uninstall> {
  const state = await readClusterState(target);
  refuseSharedUninstall(state.histories);
  const leftovers = await planRemoval(target, state, { occasion: 'Delete', alsoDelete });
  const deleted = leftovers.filter(willBeDeleted).map(withLiveBody);
  const keys = await keysToRecord(target, state, {
    isUninstall: true,
    deleted,
    deletesClaims: alsoDelete.has('claims'),
  });
  return { state, alsoDelete, leftovers, keys };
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
export async function harmOf(target: Target, plan: Uninstall): Promise<Finding[]> {
  const { leftovers, alsoDelete } = plan;
  const findings = await harmOfRun(
    target,
    { dryRuns: [], leftovers, isDropped: willBeDeleted },
    { alsoDelete, removal: 'Delete' },
  );
  return [...findings, ...dependentCharts(target, plan)];
}

/** What stays of the chart's inventory, if data does: all that is kept, so that no other installation takes it. */
function remainingInventory(
  { order }: Target,
  { state, leftovers, keys }: Uninstall,
  chart: PlacedChart,
): Inventory | undefined {
  const { inventories } = state.histories.get(chart)!;
  const kept = leftovers.filter((one) => one.chart === chart && !willBeDeleted(one) && !one.isManagedElsewhere);
  const isData = ({ resource, live, keyTo }: Leftover): boolean =>
    !!keyTo || (!isContainer(resource) && holdsData(order, { ...resource, body: live }) !== 'no');
  const hasData = kept.some(isData) || keys.get(chart)!.length > 0;
  if (chart.name === undefined || inventories.length === 0 || !hasData) return undefined;
  // A Secret that stays must not make the next install pass for an upgrade.
  const ids = inventories.flatMap(({ releases }) => Object.keys(releases));
  return {
    chart: chart.name,
    home: chart.home,
    entries: kept.map((entry) => ({ ...entry, hasLeft: true })),
    releases: Object.fromEntries(ids.map((id) => [id, []])),
    folders: [],
    keys: keys.get(chart),
    ...ownerOf(chart, inventories),
  };
}

/** Whether there is an inventory that will go. */
export function dropsInventory(target: Target, plan: Uninstall): boolean {
  return [...plan.state.histories].some(
    ([chart, { inventories }]) => !chart.partial && inventories.length > 0 && !remainingInventory(target, plan, chart),
  );
}

/** Notes which data each Secret is the key to. A run that is killed may already have deleted what shows that. */
async function recordKeys({ connection, progress }: Target, { state, keys }: Uninstall): Promise<void> {
  for (const [chart, { inventories }] of state.histories) {
    const [inventory] = inventories;
    const recorded = inventory?.keys ?? [];
    const ids = new Set(recorded.map(idOf));
    const added = keys.get(chart)!.filter((use) => !ids.has(idOf(use)));
    if (!inventory || added.length === 0) continue;
    const error = await writeInventory(connection, { ...inventory, keys: [...recorded, ...added] });
    if (error) progress.warn(`the inventory does not say which Secrets go with the data that stays: ${error}`);
  }
}

/** The inventories go last, so that a run that is killed can be repeated. */
export async function uninstall(target: Target, plan: Uninstall, leases: Leases): Promise<void> {
  const { connection } = target;
  await recordKeys(target, plan);
  await removeInOrder(target, plan.leftovers, leases, plan.alsoDelete);
  const spent: Inventory[] = [];
  let error: string | undefined;
  for (const [chart, { inventories }] of plan.state.histories) {
    if (chart.partial) continue;
    const rest = remainingInventory(target, plan, chart);
    if (rest) error = (await writeInventory(connection, rest)) ?? error;
    spent.push(...inventories.filter((each) => !rest || addressOf(each) !== addressOf(rest)));
  }
  error = (await deleteInventories(connection, spent)) ?? error;
  if (error) target.progress.warn(`the inventory stays, so the next install will count as an upgrade: ${error}`);
}
