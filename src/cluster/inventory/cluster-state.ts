import { KubeObject } from '../../manifest/json';
import { labelOf, Resource } from '../../manifest/resource';
import { HookedRelease, hookedReleasesOf } from '../../model/hooked-releases';
import { shortenMessage } from '../client/messages';
import { Failure } from '../failure';
import { digestOf, PlacedChart, Target } from '../target';
import { inventoriesOf } from './installations';
import { Entry, Inventory, readInventories, recordName } from './inventory';
import { hasSoleHooks, Release, releaseAsFound } from './releases';

/** What the cluster remembers of one picked chart. */
export interface History {
  /** What its inventory is, or will be, filed under. Undefined if there is nothing to remember. */
  readonly recordedAs?: string;
  /** More than one only while the inventory moves to another name or namespace. */
  readonly inventories: readonly Inventory[];
  /** The objects that the inventories list, and that no picked chart defines now. */
  readonly former: readonly Entry[];
  /** Those that have hooks in it. Their other objects may lie in any picked chart. */
  readonly releases: readonly Release[];
  /** The user lacks the right to list ConfigMaps where its inventory would be. */
  readonly hidden: boolean;
}

/** The cluster before a command changes it. */
export interface ClusterState {
  readonly histories: ReadonlyMap<PlacedChart, History>;
  /** The inventories of all other installations. */
  readonly foreign: readonly Inventory[];
  /** False if there may be more of those, where the user may not look. */
  readonly seesAll: boolean;
  /** The picked charts' objects by key, with their managed fields: the present, and for a whole chart the former too. */
  readonly live: ReadonlyMap<string, KubeObject>;
}

/** Throws unless it knows of each object whether it is there: one that looks absent is checked for no harm. */
async function readLive({ connection }: Target, resources: readonly Resource[]): Promise<Map<string, KubeObject>> {
  const named = resources.filter(({ body }) => body.metadata.name).map((each) => connection.inServedVersion(each));
  const silent = named.filter((each) => !connection.serves(each) && connection.silentGroups.has(each.group));
  const served = named.filter((each) => connection.serves(each));
  const { found, error } = await connection.tryRead(served, '--show-managed-fields');
  const reasons = [
    ...silent.map((each) => `${labelOf(each)}: the API of ${each.group} does not answer`),
    ...(error?.messages.map(shortenMessage) ?? []),
  ];
  if (reasons.length === 0) return new Map([...found].map(([{ key }, body]) => [key, body]));
  const fix = 'see that you can read it. If this change mends that, first apply only the files that do';
  throw new Failure('cannot tell what is in the cluster', [...new Set(reasons)], fix);
}

function entriesOf(inventories: readonly Inventory[]): Map<string, Entry> {
  return new Map(inventories.flatMap(({ entries }) => entries).map((entry) => [entry.resource.key, entry]));
}

/** Reads the inventories and the live objects, in two calls however many charts there are. Changes nothing. */
export async function readClusterState(target: Target): Promise<ClusterState> {
  const { connection, charts, objects } = target;
  const namespaces = charts.flatMap(({ home, formerHomes, renamedFrom }) => [
    home,
    ...formerHomes,
    ...renamedFrom.map((earlier) => earlier.home),
  ]);
  const { found, isWhole, hidden, damaged } = await readInventories(connection, namespaces);
  const resources = charts.flatMap((chart) => chart.resources);
  const defined = new Set(resources.map(({ key }) => key));

  const historyOf = (chart: PlacedChart): Omit<History, 'releases'> & { releases: HookedRelease[] } => {
    const releases = hookedReleasesOf(objects, chart.resources, resources);
    // Files with no name still need a record of the hooks that have run.
    const withSoleHooks = releases.filter((release) => hasSoleHooks(objects, release));
    const naming = withSoleHooks.length > 0 ? withSoleHooks : releases;
    const recordedAs = chart.name ?? (naming.length > 0 ? `hooks-${digestOf(naming.map(({ id }) => id))}` : undefined);
    if (recordedAs !== undefined && damaged.has(`${chart.home}/${recordName(recordedAs)}`)) {
      const heading = `the inventory in ConfigMap/${chart.home}/${recordName(recordedAs)} cannot be read`;
      throw new Failure(heading, [], 'upgrade cdk8s-waves, or delete it, and with it the list of what is left over');
    }
    const inventories = inventoriesOf(target, chart, found, recordedAs);
    const former = [...entriesOf(inventories).values()].filter(({ resource }) => !defined.has(resource.key));
    return { recordedAs, inventories, former, releases, hidden: hidden.has(chart.home) };
  };
  const histories = new Map(charts.map((chart) => [chart, historyOf(chart)]));
  const own = new Set([...histories.values()].flatMap(({ inventories }) => inventories));
  const former = [...histories].flatMap(([{ partial }, history]) => (partial ? [] : history.former));
  const live = await readLive(target, [...resources, ...former.map(({ resource }) => resource)]);
  const listed = entriesOf([...own]);
  const asFound = [...histories].map(([chart, history]): [PlacedChart, History] => {
    const evidence = { objects, chart, inventories: history.inventories, former: history.former, listed, live };
    return [chart, { ...history, releases: history.releases.map((release) => releaseAsFound(release, evidence)) }];
  });
  return {
    histories: new Map(asFound),
    foreign: found.filter((inventory) => !own.has(inventory)),
    seesAll: isWhole,
    live,
  };
}
