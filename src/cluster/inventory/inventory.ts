import { gunzipSync, gzipSync } from 'node:zlib';
import { Task } from '../../deployers/tasks';
import { KubeObject, list, record } from '../../manifest/json';
import { Connection, resourceOf } from '../client/connection';
import { isForbidden } from '../client/messages';
import { send } from '../client/send';
import { digestOf } from '../target';

const LABEL = 'cdk8s-waves/inventory';
const FORMAT = 1;
/** Half of what a ConfigMap can hold. A longer list is compressed. */
const LONGEST_PLAIN_LIST = 500_000;

/** An object that a chart has applied, or was about to. */
export interface Entry extends Task {
  /** Files that may be another app's have since been applied under the chart's name. */
  readonly unrelated?: boolean;
}

/** A Helm release is either installed, or partly installed, with the keys of the hooks that have run. */
export type ReleaseState = 'installed' | readonly string[];

/** What the cluster remembers of a chart, in one ConfigMap. Other versions read it, so fields may only be added. */
export interface Inventory {
  readonly chart: string;
  readonly home: string;
  readonly entries: readonly Entry[];
  readonly releases: Readonly<Record<string, ReleaseState>>;
  /** Digests of the set of charts that it was last applied with, and of earlier sets that have left a chart behind. */
  readonly folders: readonly string[];
}

export interface Inventories {
  readonly found: readonly Inventory[];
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

export function configMapOf({ chart, home, entries, releases, folders }: Inventory): KubeObject {
  const lines = entries.map(({ resource: { body, kind, namespace, name }, phase, wave, unrelated }) =>
    JSON.stringify([body.apiVersion, kind, namespace, name, phase, wave, ...(unrelated ? [true] : [])]),
  );
  const objects = lines.join('\n');
  const isLong = objects.length > LONGEST_PLAIN_LIST;
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: recordName(chart), namespace: home, labels: { [LABEL]: 'true' } },
    data: { chart: JSON.stringify({ format: FORMAT, name: chart, releases, folders }), ...(isLong ? {} : { objects }) },
    ...(isLong && { binaryData: { 'objects.gz': gzipSync(objects).toString('base64') } }),
  };
}

function parse(connection: Connection, { metadata, data, binaryData }: KubeObject): Inventory | undefined {
  try {
    const { format, name: chart, releases, folders } = JSON.parse(data.chart);
    // A copy under another name, as replication tools make, is not an inventory.
    if (format !== FORMAT || metadata.name !== recordName(chart)) return undefined;
    const objects: string =
      data.objects ??
      gunzipSync(Buffer.from(binaryData['objects.gz'], 'base64'), { maxOutputLength: 1 << 26 }).toString();
    const entries = objects
      .split('\n')
      .filter(Boolean)
      .map((line): Entry => {
        const [apiVersion, kind, namespace, name, phase, wave, unrelated] = JSON.parse(line);
        const resource = connection.locate(resourceOf({ apiVersion, kind, metadata: { namespace, name } }));
        return { resource: connection.inServedVersion(resource), phase, wave, unrelated };
      });
    return { chart, home: metadata.namespace, entries, releases: record(releases), folders: list(folders) };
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
  return result;
}

/** Returns why it could not be written, if so. */
export async function writeInventory(connection: Connection, inventory: Inventory): Promise<string | undefined> {
  const body = configMapOf(inventory);
  const { failed } = await send(connection, [{ resource: resourceOf(body), body }], {
    forceConflicts: true,
    unvalidated: true,
  });
  return [...failed.values()][0];
}

/** Returns why they could not be deleted, if so. */
export function deleteInventories(
  connection: Connection,
  inventories: readonly Inventory[],
): Promise<string | undefined> {
  return connection.discard(inventories.map((inventory) => resourceOf(configMapOf(inventory))));
}
