import { gunzipSync, gzipSync } from 'node:zlib';
import { Task } from '../../deployers/tasks';
import { KubeObject, list, record, text } from '../../manifest/json';
import { Connection, resourceOf } from '../client/connection';
import { Deadline } from '../client/deadline';
import { isForbidden, isOutage } from '../client/messages';
import { send } from '../client/send';
import { digestOf } from '../target';

const LABEL = 'cdk8s-waves/inventory';
const FORMAT = 1;
/** Half of what a ConfigMap can hold. A longer list is compressed. */
const LONGEST_PLAIN_LIST = 500_000;
const PATIENCE_MS = 3000;

/** An object that a chart has applied, or was about to. */
export interface Entry extends Task {
  /** The chart has been applied without it since. */
  readonly hasLeft?: boolean;
}

/** That a Secret was used with some data, and so may be the key to it. Each is an object's label. */
export interface KeyUse {
  readonly secret: string;
  readonly data: string;
  /** The workload that had both, or the store itself if that names the Secret. */
  readonly user: string;
}

/** A Helm release is either installed, or partly installed, with the hooks that have run and whether it has rolled out. */
export type ReleaseState = 'installed' | readonly string[];

/** What the cluster remembers of a chart, in one ConfigMap. Other versions read it, so fields may only be added. */
export interface Inventory {
  readonly chart: string;
  readonly home: string;
  readonly entries: readonly Entry[];
  readonly releases: Readonly<Record<string, ReleaseState>>;
  /** Digests of the set of charts that it was last applied with, and of earlier sets that have left a chart behind. */
  readonly folders: readonly string[];
  /** The app that it belongs to. Absent until bundles that name one have been applied. */
  readonly app?: string;
  /** Where the bundles lay in their project, which stands in where either side names no app, and guards deletions. */
  readonly folder?: string;
  /** Two folders were applied under its name, or an earlier release saw two apps, so nobody knows whose the entries are. */
  readonly isShared?: boolean;
  /** For a chart with hooks that leave no trace, the digest of the version whose run last ended. Empty if none has. */
  readonly finished?: string;
  /** Those of its workloads and stores, past and present. */
  readonly keys?: readonly KeyUse[];
  /** If set, it is written only over this version of its ConfigMap. */
  readonly resourceVersion?: string;
}

export interface Inventories {
  readonly found: readonly Inventory[];
  /** All namespaces were searched. */
  readonly isWhole: boolean;
  /** The namespaces that could not be searched. */
  readonly hidden: ReadonlySet<string>;
  /** The ConfigMaps, as `namespace/name`, that cannot be understood. */
  readonly damaged: ReadonlySet<string>;
}

/** The name of a chart's inventory and of its Lease. */
export function recordName(chart: string): string {
  const plain = chart
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 100)
    .replace(/^-|-$/g, '');
  return `cdk8s-waves.${plain === chart ? chart : [plain, digestOf([chart])].filter(Boolean).join('-')}`;
}

export function configMapOf(inventory: Inventory): KubeObject {
  const { chart, home, entries, releases, folders, app, folder, isShared, finished, resourceVersion } = inventory;
  const lines = entries.map(({ resource: { body, kind, namespace, name }, phase, wave, hasLeft }) => {
    // The seventh is the mark by which an earlier release says that the object may be another app's.
    const more = hasLeft ? [false, { hasLeft }] : [];
    return JSON.stringify([body.apiVersion, kind, namespace, name, phase, wave, ...more]);
  });
  const keys = inventory.keys?.length
    ? inventory.keys.map(({ secret, data, user }) => [secret, data, user])
    : undefined;
  const summary = JSON.stringify({
    format: FORMAT,
    name: chart,
    releases,
    folders,
    app,
    folder,
    isShared,
    finished,
    keys,
  });
  const objects = lines.join('\n');
  const isLong = objects.length > LONGEST_PLAIN_LIST;
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: recordName(chart), namespace: home, labels: { [LABEL]: 'true' }, resourceVersion },
    data: { chart: summary, ...(isLong ? {} : { objects }) },
    ...(isLong && { binaryData: { 'objects.gz': gzipSync(objects).toString('base64') } }),
  };
}

function parse(connection: Connection, { metadata, data, binaryData }: KubeObject): Inventory | undefined {
  try {
    const { format, name: chart, releases, folders, app, folder, isShared, finished, keys } = JSON.parse(data.chart);
    // A copy under another name, as replication tools make, is not an inventory.
    if (format !== FORMAT || metadata.name !== recordName(chart)) return undefined;
    const objects: string =
      data.objects ??
      gunzipSync(Buffer.from(binaryData['objects.gz'], 'base64'), { maxOutputLength: 1 << 26 }).toString();
    const rows = objects
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    const entries = rows.map(([apiVersion, kind, namespace, name, phase, wave, , more]): Entry => {
      const resource = connection.locate(resourceOf({ apiVersion, kind, metadata: { namespace, name } }));
      return { resource: connection.inServedVersion(resource), phase, wave, hasLeft: more?.hasLeft };
    });
    return {
      chart,
      home: metadata.namespace,
      entries,
      releases: record(releases),
      folders: list(folders),
      app: text(app) || undefined,
      folder: text(folder) || undefined,
      isShared: isShared === true || rows.some((row) => row[6]) || undefined,
      finished,
      keys: list(keys).map(([secret, held, user]) => ({ secret: text(secret), data: text(held), user: text(user) })),
    };
  } catch {
    return undefined;
  }
}

function listIn({ kubectl }: Connection, where: string): Promise<KubeObject[] | undefined> {
  return kubectl.getUnless(['configmaps', where, `--selector=${LABEL}`], isForbidden);
}

/** Every inventory in the cluster, or for a user with fewer rights, those in and around these namespaces. */
export async function readInventories(connection: Connection, namespaces: readonly string[]): Promise<Inventories> {
  const result = { found: [] as Inventory[], hidden: new Set<string>(), damaged: new Set<string>() };
  const add = (configMap: KubeObject): readonly Entry[] => {
    const inventory = parse(connection, configMap);
    if (inventory) result.found.push(inventory);
    else result.damaged.add(`${configMap.metadata.namespace}/${configMap.metadata.name}`);
    return inventory?.entries ?? [];
  };
  const all = await listIn(connection, '--all-namespaces');
  all?.forEach(add);
  const toSearch = new Set(all ? [] : namespaces);
  for (const namespace of toSearch) {
    const configMaps = await listIn(connection, `--namespace=${namespace}`);
    if (!configMaps) result.hidden.add(namespace);
    for (const { resource } of configMaps?.flatMap(add) ?? []) if (resource.namespace) toSearch.add(resource.namespace);
  }
  return { ...result, isWhole: all !== undefined };
}

/** As `NAMESPACE/CHART`, which is how the flags take it. */
export function addressOf({ home, chart }: Pick<Inventory, 'home' | 'chart'>): string {
  return `${home}/${chart}`;
}

/** Returns why it could not be written, if so. */
export async function writeInventory(connection: Connection, inventory: Inventory): Promise<string | undefined> {
  const body = configMapOf(inventory);
  const pause = new Deadline(connection.kubectl.host.clock, PATIENCE_MS).backoff(1000);
  for (;;) {
    const options = { forceConflicts: true, unvalidated: true };
    const [error] = (await send(connection, [{ resource: resourceOf(body), body }], options)).failed.values();
    if (!error || !isOutage(error) || !(await pause())) return error;
  }
}

/**
 * Takes objects off the list of an installation that this run has no Lease of, and so only if nobody else writes to it
 * meanwhile. Returns why not, if so.
 */
export async function strikeOff(
  connection: Connection,
  seen: Inventory,
  keys: ReadonlySet<string>,
): Promise<string | undefined> {
  const { found, error } = await connection.tryRead([resourceOf(configMapOf(seen))]);
  const [configMap] = found.values();
  const inventory = configMap && parse(connection, configMap);
  if (!inventory) return error?.messages[0];
  const entries = inventory.entries.filter(({ resource }) => !keys.has(resource.key));
  return writeInventory(connection, { ...inventory, entries, resourceVersion: configMap.metadata.resourceVersion });
}

/** Returns why they could not be deleted, if so. */
export function deleteInventories(
  connection: Connection,
  inventories: readonly Inventory[],
): Promise<string | undefined> {
  return connection.discard(inventories.map((inventory) => resourceOf(configMapOf(inventory))));
}
