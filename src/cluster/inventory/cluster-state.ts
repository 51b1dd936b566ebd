import { Finding } from '../../findings/finding';
import { count } from '../../findings/wording';
import { KubeObject } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Failure } from '../failure';
import { Entry, Inventory, readInventories, recordName } from './inventory';
import { shortenMessage } from '../client/messages';
import { mayBeOtherApp } from './shared-name';
import { Release, releasesOf } from './releases';
import { protectedKindOf } from '../../deployers/apply/retention';
import { digestOf, PlacedChart, Target } from '../target';

/** What the cluster remembers of one picked chart. */
export interface History {
  /** What its inventory is, or will be, filed under. Undefined if there is nothing to remember. */
  readonly recordedAs?: string;
  /** More than one only while the inventory moves to another namespace. */
  readonly inventories: readonly Inventory[];
  /** The objects that the inventories list, and that no picked chart defines now. */
  readonly former: readonly Entry[];
  readonly releases: readonly Release[];
  /** The user lacks the right to list ConfigMaps where its inventory would be. */
  readonly hidden: boolean;
}

/** The cluster before a command changes it. */
export interface ClusterState {
  readonly histories: ReadonlyMap<PlacedChart, History>;
  /** The inventories of all other charts. */
  readonly foreign: readonly Inventory[];
  /** The picked charts' objects, present and former, by key and with their managed fields. */
  readonly live: ReadonlyMap<string, KubeObject>;
  /** Why some objects could not be read, if so. They are missing from `live`. */
  readonly unread?: string;
}

function isInventoryOf(chart: PlacedChart, name: string | undefined, inventory: Inventory): boolean {
  if (inventory.chart !== name) return false;
  if (inventory.home === chart.home) return true;
  const keys = new Set(chart.resources.map(({ key }) => key));
  const resources = inventory.entries.map(({ resource }) => resource);
  // Another chart of this name, such as staging beside production, may have its inventory in a namespace that we use.
  const isStillThere = ({ namespace, key }: Resource): boolean => namespace === inventory.home && keys.has(key);
  if (chart.formerHomes.has(inventory.home) && resources.some(isStillThere))
    return !mayBeOtherApp(chart.resources, inventory.entries);
  // The chart had only cluster-scoped objects then.
  const hadNoNamespace = inventory.home === 'default' && resources.every(({ clusterScoped }) => clusterScoped);
  return hadNoNamespace && resources.some(({ key }) => keys.has(key));
}

/** Reads the inventories and the live objects, in two calls however many charts there are. Changes nothing. */
export async function readClusterState({ connection, charts, objects }: Target): Promise<ClusterState> {
  const namespaces = charts.flatMap(({ home, formerHomes }) => [home, ...formerHomes]);
  const { found, hidden, damaged } = await readInventories(connection, namespaces);
  const resources = charts.flatMap((chart) => chart.resources);
  const defined = new Set(resources.map(({ key }) => key));

  const historyOf = (chart: PlacedChart): History => {
    const releases = releasesOf(objects, chart.resources);
    // Files with no name still need a record of the hooks that have run.
    const recordedAs =
      chart.name ?? (releases.length > 0 ? `hooks-${digestOf(releases.map(({ id }) => id))}` : undefined);
    if (recordedAs !== undefined && damaged.has(`${chart.home}/${recordName(recordedAs)}`)) {
      const heading = `the inventory in ConfigMap/${chart.home}/${recordName(recordedAs)} cannot be read`;
      throw new Failure(heading, [], 'upgrade cdk8s-waves, or delete it, and with it the list of what is left over');
    }
    const inventories = found.filter((inventory) => isInventoryOf(chart, recordedAs, inventory));
    const listed = new Map(inventories.flatMap(({ entries }) => entries).map((entry) => [entry.resource.key, entry]));
    const isOtherApp = mayBeOtherApp(chart.resources, [...listed.values()]);
    const former = [...listed.values()]
      .filter(({ resource }) => !defined.has(resource.key))
      .map((entry) => (isOtherApp ? { ...entry, unrelated: true } : entry));
    return { recordedAs, inventories, former, releases, hidden: hidden.has(chart.home) };
  };
  const histories = new Map(charts.map((chart) => [chart, historyOf(chart)]));
  const own = new Set([...histories.values()].flatMap(({ inventories }) => inventories));

  const former = [...histories.values()].flatMap((history) => history.former.map(({ resource }) => resource));
  const readable = [...resources, ...former]
    .map((resource) => connection.inServedVersion(resource))
    .filter((resource) => resource.body.metadata.name && connection.serves(resource));
  const { found: live, error } = await connection.tryRead(readable, '--show-managed-fields');
  return {
    histories,
    foreign: found.filter((inventory) => !own.has(inventory)),
    live: new Map([...live].map(([{ key }, body]) => [key, body])),
    unread: error && shortenMessage(error.messages[0]),
  };
}

/** The same for a command that must not go by a part of it. */
export async function readWholeState(target: Target, toTell: 'installed' | 'left over'): Promise<ClusterState> {
  const state = await readClusterState(target);
  if (state.unread) throw new Failure(`cannot tell what is ${toTell}`, [state.unread], 'see that you can read it');
  return state;
}

/** The inventories of the charts that are in none of the files. */
function absentInventories({ otherCharts }: Target, { foreign }: ClusterState): Inventory[] {
  return foreign.filter((inventory) => !otherCharts.some((chart) => isInventoryOf(chart, chart.name, inventory)));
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

/** Charts that seem to have been taken out, renamed or moved. Only the user knows, so `--prune` keeps them. */
export function absentCharts(target: Target, state: ClusterState): Finding[] {
  const remembered = rememberedFolders(state);
  const resources = target.charts.flatMap((chart) => (chart.name === undefined ? [] : chart.resources));
  const ordinary = new Set(resources.filter((one) => one.namespace && !protectedKindOf(one)).map(({ key }) => key));
  const newcomers = target.charts.filter((chart) => state.histories.get(chart)!.inventories.length === 0);
  return absentInventories(target, state).flatMap(({ chart, home, entries, folders }): Finding[] => {
    const isRelated =
      (target.wholeFolders && remembered.has(folders[0])) ||
      entries.some(({ resource }) => ordinary.has(resource.key)) ||
      newcomers.some(({ name }) => name === chart);
    if (!isRelated || entries.length === 0 || resources.length === 0) return [];
    const cause = `the cluster also has a chart ${chart} in namespace ${home}, with ${count(entries.length, 'object')}`;
    const fix = `if it was removed, renamed or moved, clear what is left with delete --retired ${home}/${chart}`;
    const origin = { path: `${home}/${chart}` };
    return [{ id: 'absent-chart', severity: 'warning', origin, cause: `${cause}, which is not in these files`, fix }];
  });
}
