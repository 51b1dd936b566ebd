// Which inventory is whose. An installation is a chart's name in a namespace, and belongs to the app that it records.
import { asUnwaivable, errorAt, InputError } from '../../findings/finding';
import { Failure } from '../failure';
import { PlacedChart, Target, titleOf } from '../target';
import { addressOf, Inventory } from './inventory';

/** The two names, if they show that the inventory is another app's. Bundles before format 3 have only their folder. */
function contradiction({ stored, folder }: PlacedChart, inventory: Inventory): [string, string] | undefined {
  const [ours, theirs] = stored.app && inventory.app ? [stored.app, inventory.app] : [folder, inventory.folder];
  return ours && theirs && ours !== theirs ? [ours, theirs] : undefined;
}

export function mayBeOfApp(chart: PlacedChart, inventory: Inventory): boolean {
  return !contradiction(chart, inventory);
}

/** What to record of the chart's app. Earlier bundles, as in a rollback, do not make it forget. */
export function ownerOf(chart: PlacedChart, earlier: readonly Inventory[]): Pick<Inventory, 'app' | 'folder'> {
  const last = earlier.find((each) => mayBeOfApp(chart, each));
  return { app: chart.stored.app ?? last?.app, folder: chart.folder ?? last?.folder };
}

export function isRenamedFrom({ renamedFrom }: PlacedChart, inventory: Inventory): boolean {
  return renamedFrom.some((earlier) => addressOf(earlier) === addressOf(inventory));
}

/**
 * Whether the inventory follows the chart to the namespace where that now has most objects. It does if the chart has
 * all that it lists, or had objects in both namespaces and still has. One that only reaches into the other's, as
 * production may into staging's, is another installation.
 */
function hasMovedHome(chart: PlacedChart, inventory: Inventory): boolean {
  const keys = new Set(chart.resources.map(({ key }) => key));
  const listed = inventory.entries.filter(({ hasLeft }) => !hasLeft).map(({ resource }) => resource);
  const staysIn = (home: string): boolean => listed.some(({ namespace, key }) => namespace === home && keys.has(key));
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

function refusal(chart: PlacedChart, inventory: Inventory, cause: string): InputError {
  const flag = `--renamed-from ${addressOf(inventory)}`;
  const fix = `if these are two apps, give this chart another name. If all of it is this app's, pass ${flag} once`;
  const finding = { id: 'shared-chart-name', severity: 'error', cause, fix } as const;
  const [first] = chart.resources;
  const origin = { path: addressOf(inventory) };
  return new InputError([asUnwaivable(first ? errorAt(first, finding.id, cause, fix) : { ...finding, origin })]);
}

/** Those of a picked chart. Throws if another app has its name in its namespace. */
export function inventoriesOf(
  { charts, otherCharts }: Target,
  chart: PlacedChart,
  found: readonly Inventory[],
  name: string | undefined,
): Inventory[] {
  const rival = found.find((each) => each.chart === name && each.home === chart.home && !mayBeOfApp(chart, each));
  if (rival && !isRenamedFrom(chart, rival)) {
    const [ours, theirs] = contradiction(chart, rival)!;
    const owner = `${titleOf(chart)} in namespace ${chart.home} belongs to the app ${theirs}`;
    throw refusal(chart, rival, `${owner}, and these files are from ${ours}`);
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

/** Throws before anything is deleted by an inventory that may list the objects of two apps. */
export function refuseShared(chart: PlacedChart, inventories: readonly Inventory[]): void {
  const shared = inventories.find((each) => each.isShared && !isRenamedFrom(chart, each));
  const cause = `an earlier release saw two apps apply ${titleOf(chart)}, so what is left over may be the other's`;
  if (shared) throw refusal(chart, shared, cause);
}
