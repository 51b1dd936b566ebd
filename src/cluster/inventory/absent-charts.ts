// Charts that seem to have been taken out, renamed or moved. Only the user knows, so `--prune` keeps them.
import { Finding } from '../../findings/finding';
import { count } from '../../findings/wording';
import { digestOf, PlacedChart, Target } from '../target';
import { ClusterState } from './cluster-state';
import { isInventoryOf, mayBeOfApp } from './installations';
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
  const inUse = absentInventories(target, state).map(({ folders }) => folders[0]);
  return [...new Set([present, ...inUse.filter((folder) => remembered.has(folder))])];
}

/** The charts that were applied with these, and have since left their folder. */
export function departedCharts(target: Target, state: ClusterState): Inventory[] {
  const remembered = rememberedFolders(state);
  return absentInventories(target, state).filter(({ folders }) => target.wholeFolders && remembered.has(folders[0]));
}

/** The charts that this one may be a new name of. Where none of the picked has an inventory, nothing remembers. */
export function possiblePredecessors(target: Target, state: ClusterState, chart: PlacedChart): Inventory[] {
  const isFirstRun = [...state.histories.values()].every(({ inventories }) => inventories.length === 0);
  if (!isFirstRun) return departedCharts(target, state);
  return absentInventories(target, state).filter((inventory) => mayBeOfApp(chart, inventory));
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
  const related = named
    .filter((chart) => state.histories.get(chart)!.inventories.length === 0)
    .flatMap((chart) => {
      const isNamesake = (each: Inventory): boolean => each.chart === chart.name && mayBeOfApp(chart, each);
      const isOfApp = ({ app }: Inventory): boolean => app !== undefined && app === chart.stored.app;
      return [
        ...absentInventories(target, state).filter(isNamesake),
        ...possiblePredecessors(target, state, chart).filter(isOfApp),
      ];
    });
  return [...new Set([...departedCharts(target, state), ...related])].map(absentChartFinding);
}
