// Charts that seem to have been taken out, renamed or moved. Only the user knows, so `--prune` keeps them.
import { projectOf } from '../../bundle/app-name';
import { isContainer } from '../../deployers/apply/retention';
import { Finding } from '../../findings/finding';
import { count } from '../../findings/wording';
import { digestOf, PlacedChart, Target } from '../target';
import { ClusterState } from './cluster-state';
import { isFromFolder, isFromOtherFolder, isInventoryOf, isOfApp, mayBeOfApp } from './installations';
import { addressOf, Inventory } from './inventory';

/** The inventories of the charts that are in none of the files, and have not been deleted. */
function absentInventories({ otherCharts }: Target, { foreign }: ClusterState): Inventory[] {
  return foreign.filter(
    (inventory) =>
      inventory.entries.some(({ hasLeft }) => !hasLeft) &&
      !otherCharts.some((chart) => isInventoryOf(chart, inventory)),
  );
}

function rememberedFolders({ histories }: ClusterState): Set<string> {
  return new Set([...histories.values()].flatMap(({ inventories }) => inventories.flatMap(({ folders }) => folders)));
}

/** The `folders` of the inventories that this run writes. */
export function foldersOf(target: Target, state: ClusterState): string[] {
  const remembered = rememberedFolders(state);
  if (!target.wholeFolders) return [...remembered];
  const present = digestOf([...target.charts, ...target.otherCharts].map(({ home, name }) => `${home}/${name}`));
  // Those of the charts that --chart leaves out count too, since one of them may be the next to go.
  const inUse = state.foreign.map(({ folders }) => folders[0]);
  return [...new Set([present, ...inUse.filter((folder) => remembered.has(folder))])];
}

/** Whether it is in the chart's namespace or has one of its objects. Namespaces and CRDs are shared by strangers too. */
function isBeside(chart: PlacedChart, { home, entries }: Inventory): boolean {
  if (home === chart.home) return true;
  const keys = new Set(chart.resources.filter((each) => !isContainer(each)).map(({ key }) => key));
  return entries.some(({ resource, hasLeft }) => !hasLeft && keys.has(resource.key));
}

/** The charts that were applied with these, or from their folder, and have since left it. */
export function departedCharts(target: Target, state: ClusterState): Inventory[] {
  if (!target.wholeFolders) return [];
  const remembered = rememberedFolders(state);
  const charts = [...target.charts, ...target.otherCharts];
  return absentInventories(target, state).filter((each) => {
    // One folder may be synthesised for staging and then for production.
    const namesakes = charts.filter(({ name }) => name === each.chart);
    if (namesakes.length > 0 && !namesakes.some((chart) => isBeside(chart, each))) return false;
    const isSibling = (chart: PlacedChart): boolean =>
      isFromFolder(chart, each) && mayBeOfApp(chart, each) && isBeside(chart, each);
    return remembered.has(each.folders[0]) || charts.some(isSibling);
  });
}

function isNew({ histories }: ClusterState, chart: PlacedChart): boolean {
  return histories.get(chart)!.inventories.length === 0;
}

/** The charts that this one may be a new name of. Its program and its folder may have been renamed with it. */
export function possiblePredecessors(target: Target, state: ClusterState, chart: PlacedChart): Inventory[] {
  const isOfProject = ({ app }: Inventory): boolean =>
    app !== undefined && chart.stored.app !== undefined && projectOf(app) === projectOf(chart.stored.app);
  const related = (isNew(state, chart) ? absentInventories(target, state) : []).filter(
    (each) => mayBeOfApp(chart, each) || isFromFolder(chart, each) || isOfProject(each),
  );
  return [...new Set([...departedCharts(target, state), ...related])];
}

export function absentChartFinding(inventory: Inventory): Finding {
  const [{ chart, home, entries }, path] = [inventory, addressOf(inventory)];
  const cause = `the cluster also has a chart ${chart} in namespace ${home}, with ${count(entries.length, 'object')}`;
  const fix = `if it was renamed or moved, pass --renamed-from ${path}. If it was removed, use delete --retired ${path}`;
  return {
    id: 'absent-chart',
    severity: 'warning',
    origin: { path },
    cause: `${cause}, which is not in these files`,
    fix,
  };
}

export function absentCharts(target: Target, state: ClusterState): Finding[] {
  const named = target.charts.filter(({ name, resources }) => name !== undefined && resources.length > 0);
  if (named.length === 0) return [];
  const added = named.filter((chart) => isNew(state, chart));
  const mayHaveBecome = (chart: PlacedChart, each: Inventory): boolean =>
    isBeside(chart, each) && (isFromFolder(chart, each) || (isOfApp(chart, each) && !isFromOtherFolder(chart, each)));
  const related = absentInventories(target, state).filter((each) => added.some((chart) => mayHaveBecome(chart, each)));
  return [...new Set([...departedCharts(target, state), ...related])].map(absentChartFinding);
}
