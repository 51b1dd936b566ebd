// Which inventory is whose. An installation is a chart's name in a namespace, and belongs to the app that it records.
import { isContainer } from '../../deployers/apply/retention';
import { asUnwaivable, errorAt, InputError } from '../../findings/finding';
import { Failure } from '../failure';
import { PlacedChart, Target, titleOf } from '../target';
import { addressOf, Entry, Inventory } from './inventory';

type Histories = ReadonlyMap<PlacedChart, { inventories: readonly Inventory[]; former: readonly Entry[] }>;

/** The two names, if they show that the inventory is another app's. Bundles before format 3 have only their folder. */
function contradiction({ stored, folder }: PlacedChart, inventory: Inventory): [string, string] | undefined {
  const [ours, theirs] = stored.app && inventory.app ? [stored.app, inventory.app] : [folder, inventory.folder];
  return ours && theirs && ours !== theirs ? [ours, theirs] : undefined;
}

export function mayBeOfApp(chart: PlacedChart, inventory: Inventory): boolean {
  return !contradiction(chart, inventory);
}

export function isOfApp({ stored }: PlacedChart, { app }: Inventory): boolean {
  return app !== undefined && app === stored.app;
}

export function isFromFolder(chart: PlacedChart, { folder }: Inventory): boolean {
  return folder !== undefined && folder === chart.folder;
}

/** Programs that one script or jsii runs have one app name, and then only their folders tell them apart. */
export function isFromOtherFolder(chart: PlacedChart, { folder }: Inventory): boolean {
  return folder !== undefined && chart.folder !== undefined && folder !== chart.folder;
}

/** Whether the bundles are older than the last that were applied, which named their app. */
function isRollback(chart: PlacedChart, inventory: Inventory): boolean {
  return inventory.chart === chart.name && inventory.app !== undefined && chart.stored.app === undefined;
}

/** What to record of the chart's app. A rollback, even from a copy, leaves it to the bundles that come next. */
export function ownerOf(chart: PlacedChart, earlier: readonly Inventory[]): Pick<Inventory, 'app' | 'folder'> {
  const newer = earlier.find((each) => isRollback(chart, each));
  if (newer) return { app: newer.app, folder: newer.folder ?? chart.folder };
  const last = earlier.find((each) => mayBeOfApp(chart, each));
  return { app: chart.stored.app ?? last?.app, folder: chart.folder ?? last?.folder };
}

/**
 * As `ownerOf`, for an `apply`. The doubt about what another folder has left is recorded too, or the next run would
 * find its own folder there and prune it.
 * @param hasRest whether the inventory will list more than the chart has
 */
export function ownerAfterApply(
  chart: PlacedChart,
  earlier: readonly Inventory[],
  hasRest: boolean,
): Pick<Inventory, 'app' | 'folder' | 'isShared'> {
  const shared = hasRest ? earlier.find((each) => mayBeShared(chart, each)) : undefined;
  if (!shared) return ownerOf(chart, earlier);
  // Of two apps that an earlier release saw, either may be the one that keeps the name.
  return { ...(shared.folder !== undefined && ownerOf(chart, earlier)), isShared: true };
}

function mayBeShared(chart: PlacedChart, inventory: Inventory): boolean {
  return (inventory.isShared || isFromOtherFolder(chart, inventory)) && !isRenamedFrom(chart, inventory);
}

function isRenamedFrom({ renamedFrom }: PlacedChart, inventory: Inventory): boolean {
  return renamedFrom.some((earlier) => addressOf(earlier) === addressOf(inventory));
}

/**
 * Whether the inventory follows the chart to the namespace where that now has most objects. It does if it is the app's
 * and lists all that the chart has, if the chart has all that it lists, or if the chart had objects in both namespaces
 * and still has. One that only reaches into the other's, as production may into staging's, is another installation.
 */
function hasMovedHome(chart: PlacedChart, inventory: Inventory): boolean {
  const keys = new Set(chart.resources.map(({ key }) => key));
  const listed = inventory.entries.filter(({ hasLeft }) => !hasLeft).map(({ resource }) => resource);
  const staysIn = (home: string): boolean => listed.some(({ namespace, key }) => namespace === home && keys.has(key));
  const isOwn = isFromFolder(chart, inventory) || (isOfApp(chart, inventory) && !isFromOtherFolder(chart, inventory));
  const listedKeys = new Set(listed.map(({ key }) => key));
  const named = chart.resources.filter(({ body }) => body.metadata.name);
  if (isOwn && !named.every(isContainer) && named.every(({ key }) => listedKeys.has(key))) return true;
  // A chart with only cluster-scoped objects has its inventory there.
  if (inventory.home === 'default' && listed.every(({ clusterScoped }) => clusterScoped))
    return listed.some(({ key }) => keys.has(key));
  if (!chart.formerHomes.has(inventory.home) && !(chart.formerHomes.size > 0 && staysIn(chart.home))) return false;
  if (listed.length > 0 && listed.every(({ key }) => keys.has(key))) return true;
  return staysIn(chart.home) && staysIn(inventory.home);
}

export function isInventoryOf(chart: PlacedChart, inventory: Inventory, name = chart.name): boolean {
  if (inventory.chart !== name || !mayBeOfApp(chart, inventory)) return false;
  return inventory.home === chart.home || hasMovedHome(chart, inventory);
}

function flagsFor(inventories: readonly Inventory[]): string {
  return inventories.map((each) => `--renamed-from ${addressOf(each)}`).join(' ');
}

/** @param all those of every picked chart that is refused, so that the advice works at the first try */
function refusal(chart: PlacedChart, inventory: Inventory, cause: string, all: readonly Inventory[]): InputError {
  const claim = isRollback(chart, inventory)
    ? `To roll back from this copy, add ${flagsFor(all)}`
    : `If all of it is this app's, pass ${flagsFor(all)} once`;
  const fix = `if these are two apps, give this chart another name. ${claim}`;
  const finding = { id: 'shared-chart-name', severity: 'error', cause, fix } as const;
  const [first] = chart.resources;
  const origin = { path: addressOf(inventory) };
  return new InputError([asUnwaivable(first ? errorAt(first, finding.id, cause, fix) : { ...finding, origin })]);
}

function rivalOf(chart: PlacedChart, found: readonly Inventory[], name = chart.name): Inventory | undefined {
  const atHome = found.find((each) => each.chart === name && each.home === chart.home);
  return atHome && !mayBeOfApp(chart, atHome) && !isRenamedFrom(chart, atHome) ? atHome : undefined;
}

/** Those of a picked chart. Throws if another app has its name in its namespace. */
export function inventoriesOf(
  { charts, otherCharts }: Target,
  chart: PlacedChart,
  found: readonly Inventory[],
  name: string | undefined,
): Inventory[] {
  const rival = rivalOf(chart, found, name);
  if (rival) {
    const [ours, theirs] = contradiction(chart, rival)!;
    const owner = `${titleOf(chart)} in namespace ${chart.home} belongs to the app ${theirs}`;
    const all = charts.flatMap((each) => rivalOf(each, found) ?? []);
    throw refusal(chart, rival, `${owner}, and these files are from ${ours}`, all);
  }
  const others = [...charts, ...otherCharts].filter((other) => other !== chart);
  const isAtHome = (other: PlacedChart, each: Inventory): boolean =>
    other.name === each.chart && other.home === each.home;
  return found.filter((each) => {
    if (isAtHome({ ...chart, name }, each)) return true;
    const holder = others.find((other) => isAtHome(other, each));
    if (!isRenamedFrom(chart, each)) return !holder && isInventoryOf(chart, each, name);
    if (!holder) return true;
    const heading = `${titleOf(chart)} cannot have been renamed from ${addressOf(each)}, which is still in these files`;
    throw new Failure(
      heading,
      [],
      'leave out --renamed-from: objects move between the charts of one folder by themselves',
    );
  });
}

function whyShared(chart: PlacedChart, inventory: Inventory): string {
  const title = titleOf(chart);
  if (isFromOtherFolder(chart, inventory))
    return `${title} was last applied from ${inventory.folder}, and these files are in ${chart.folder}`;
  return inventory.folder ? `${title} was applied from two folders` : `an earlier release saw two apps apply ${title}`;
}

/**
 * Throws before anything is deleted by an inventory that may list the objects of two apps.
 * @param deleting the charts of which something would be deleted
 */
export function refuseShared(deleting: readonly PlacedChart[], histories: Histories): void {
  const shared = [...histories]
    .filter(([chart]) => deleting.includes(chart))
    .flatMap(([chart, { inventories }]) =>
      inventories.filter((each) => mayBeShared(chart, each)).map((inventory) => ({ chart, inventory })),
    );
  if (shared.length === 0) return;
  const [{ chart, inventory }] = shared;
  const cause = `${whyShared(chart, inventory)}, so what would be deleted may be another app's`;
  throw refusal(
    chart,
    inventory,
    cause,
    shared.map((each) => each.inventory),
  );
}

/** As `refuseShared`, for `delete`. A retired chart is named by its address, which leaves no doubt. */
export function refuseSharedUninstall(histories: Histories): void {
  const doubtful = [...histories].filter(
    ([chart, { inventories, former }]) =>
      inventories.some((each) => isFromOtherFolder(chart, each)) ||
      (chart.resources.length > 0 && !chart.partial && former.length > 0),
  );
  refuseShared(
    doubtful.map(([chart]) => chart),
    histories,
  );
}
