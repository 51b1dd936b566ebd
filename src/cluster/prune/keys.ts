// Data that stays is of no use without its password or key, so the Secrets that were used with it stay too.
import { compareText, groupBy, list } from '../../manifest/json';
import { isKind, isNamespace, labelOf, Resource } from '../../manifest/resource';
import { deletesClaims } from '../../model/data';
import { ObjectIndex } from '../../model/object-index';
import { isForbidden } from '../client/messages';
import { ClusterState } from '../inventory/cluster-state';
import { Inventory, KeyUse } from '../inventory/inventory';
import { neighboursOf, PlacedChart, Target } from '../target';
import { CLAIM, idOf, pairOf, SecretName, secretsOf, templateClaimsOf, unreleased, usageIn } from './key-uses';
import { LiveClaims } from './live-claims';
import { listWorkloads } from './live-workloads';

export interface Removed {
  /** The picked charts are deleted, and not applied. */
  readonly isUninstall: boolean;
  /** Each with its live body. */
  readonly deleted: readonly Resource[];
  readonly deletesClaims: boolean;
}

export const NOTHING_REMOVED: Removed = { isUninstall: false, deleted: [], deletesClaims: false };

function inventoriesIn({ histories, foreign }: ClusterState): Inventory[] {
  return [...[...histories.values()].flatMap(({ inventories }) => inventories), ...foreign];
}

/** What the chart defines, and what it has left over. */
function heldBy(chart: PlacedChart, { histories }: ClusterState): Resource[] {
  return [...chart.resources, ...histories.get(chart)!.former.map(({ resource }) => resource)];
}

/** The same as the cluster has it. A Job that left in an earlier run has had its say in the record. */
function liveObjectsOf(chart: PlacedChart, state: ClusterState): Resource[] {
  const { former, inventories } = state.histories.get(chart)!;
  const hasRecord = inventories.some(({ keys }) => keys?.length);
  const left = former.filter(({ resource, hasLeft }) => !(hasRecord && hasLeft && resource.kind === 'Job'));
  return [...chart.resources, ...left.map(({ resource }) => resource)].flatMap((each) =>
    state.live.has(each.key) ? { ...each, body: state.live.get(each.key)! } : [],
  );
}

function secretsIn({ order }: Target, resources: readonly Resource[]): SecretName[] {
  const objects = new ObjectIndex(resources, [], order.platform);
  return objects.own.flatMap((resource) => secretsOf(objects, resource));
}

/** Gives the labels of what is left of some data after the removal. What may not be read counts as there. */
function survivorsOf(
  target: Target,
  state: ClusterState,
  claims: LiveClaims,
  removed: Removed,
): (data: string) => Promise<string[]> {
  const { connection, charts, otherCharts } = target;
  const losing = removed.deleted.filter((each) => removed.deletesClaims && deletesClaims(each, 'whenDeleted'));
  const lost = new Set([...removed.deleted.map(labelOf), ...losing.flatMap(templateClaimsOf)]);
  const own = new Set(charts.flatMap((chart) => heldBy(chart, state)).map(({ key }) => key));
  const known = new Map(
    [
      ...inventoriesIn(state).flatMap(({ entries }) => entries.map(({ resource }) => resource)),
      ...[...charts, ...otherCharts].flatMap(({ resources }) => resources),
    ].map((resource) => [labelOf(resource), resource]),
  );
  const exists = async (resource?: Resource): Promise<boolean> => {
    if (!resource || !connection.serves(resource)) return !!resource && connection.silentGroups.has(resource.group);
    if (state.live.has(resource.key)) return true;
    if (own.has(resource.key) && !charts.some(({ partial }) => partial)) return false;
    const { found, error } = await connection.tryRead([resource]);
    if (error && !error.messages.every(isForbidden)) throw error;
    return found.size > 0 || !!error;
  };
  return async (data) => {
    const [kind, namespace] = data.split('/');
    if (lost.has(data)) return [];
    if (kind !== CLAIM) return (await exists(known.get(data))) ? [data] : [];
    const labels = (await claims.in(namespace))?.map(labelOf) ?? [data.replace(/\*$/, '0')];
    return labels.filter((label) => !lost.has(label) && [label, label.replace(/\d+$/, '*')].includes(data));
  };
}

/** The workloads around these Secrets that are not the picked charts', whoever installed them. */
async function otherWorkloads(
  { connection, charts }: Target,
  state: ClusterState,
  claims: LiveClaims,
  secrets: readonly SecretName[],
): Promise<Resource[]> {
  const own = new Set(charts.flatMap((chart) => heldBy(chart, state)).map(({ key }) => key));
  const found: Resource[] = [];
  for (const namespace of new Set(secrets.map((secret) => secret.namespace)))
    if ((await claims.in(namespace))?.length !== 0) found.push(...(await listWorkloads(connection, namespace)));
  // Its owner speaks for one that has an owner.
  return found.filter(({ key, body }) => !own.has(key) && list(body.metadata.ownerReferences).length === 0);
}

/**
 * By the key of each Secret among the candidates, and of each that makes one, the data that it may be the key to.
 * @param candidates all that leaves, each with its live body, whether it is deleted or not
 */
export async function keysToKeptData(
  target: Target,
  state: ClusterState,
  claims: LiveClaims,
  candidates: readonly Resource[],
  removed: Removed,
): Promise<Map<string, string[]>> {
  const keys = new Map<string, string[]>();
  const secrets = secretsIn(target, candidates);
  if (secrets.length === 0) return keys;
  const defined = target.charts.flatMap(({ resources }) => resources);
  const staying = removed.isUninstall ? [] : defined;
  const next = usageIn(target, staying, secrets);
  const sources = [
    target.charts.flatMap((chart) => liveObjectsOf(chart, state)),
    defined.filter(({ key }) => !state.live.has(key)),
    neighboursOf(target).flatMap(({ resources }) => resources),
    await otherWorkloads(target, state, claims, secrets),
  ];
  const uses = [
    ...inventoriesIn(state).flatMap((inventory) => inventory.keys ?? []),
    ...sources.flatMap((resources) => usageIn(target, resources, secrets).uses),
    ...next.uses,
  ];
  // A Secret that something else now makes is not lost to the workloads that go on.
  const remade = new Set(secretsIn(target, staying).map(labelOf));
  const held = unreleased(uses, next).filter(({ secret, user }) => !(remade.has(secret) && next.dataOf.has(user)));
  const bySecret = groupBy(held, ({ secret }) => secret);

  const survivors = survivorsOf(target, state, claims, removed);
  const objects = new ObjectIndex(candidates, [], target.order.platform);
  for (const candidate of objects.own) {
    const used = secretsOf(objects, candidate).flatMap((secret) => bySecret.get(labelOf(secret)) ?? []);
    const kept = new Set<string>();
    for (const data of new Set(used.map((use) => use.data))) (await survivors(data)).forEach((one) => kept.add(one));
    kept.delete(labelOf(candidate));
    if (kept.size > 0) keys.set(candidate.key, [...kept]);
  }
  return keys;
}

/** What the inventory of each picked chart is to remember. The Secrets and the data may be any chart's. */
export async function keysToRecord(
  target: Target,
  state: ClusterState,
  removed: Removed,
): Promise<Map<PlacedChart, KeyUse[]>> {
  const { connection, charts, otherCharts } = target;
  const live = charts.flatMap((chart) => liveObjectsOf(chart, state));
  const listed = inventoriesIn(state).flatMap(({ entries }) => entries.map(({ resource }) => resource));
  const files = [...charts, ...otherCharts].flatMap(({ resources }) => resources);
  const secrets = [...secretsIn(target, [...files, ...live]), ...listed.filter((each) => isKind(each, '', 'Secret'))];
  const next = usageIn(target, removed.isUninstall ? [] : charts.flatMap(({ resources }) => resources), secrets);
  const present = usageIn(target, live, secrets).uses;
  const [nextIds, nextPairs] = [new Set(next.uses.map(idOf)), new Set(next.uses.map(pairOf))];
  const survivors = survivorsOf(target, state, new LiveClaims(connection), removed);
  const emptied = new Set(removed.deleted.filter(isNamespace).map(({ name }) => name));

  const records = new Map<PlacedChart, KeyUse[]>();
  for (const chart of charts) {
    const labels = new Set(heldBy(chart, state).map(labelOf));
    const isOwn = ({ user }: KeyUse): boolean => labels.has(user);
    const recorded = state.histories.get(chart)!.inventories.flatMap(({ keys = [] }) => keys);
    const recordedIds = new Set(recorded.map(idOf));
    // A workload that is new to both the Secret and the data takes over from one that has left, as after a rename.
    const handedOver = new Set(next.uses.filter((use) => isOwn(use) && !recordedIds.has(idOf(use))).map(pairOf));
    const uses = [
      ...recorded.filter((use) => next.dataOf.has(use.user) || !handedOver.has(pairOf(use))),
      ...present.filter((use) => isOwn(use) && !nextPairs.has(pairOf(use))),
      ...next.uses.filter(isOwn),
    ];
    const kept: KeyUse[] = [];
    for (const use of unreleased(uses, next).sort((a, b) => compareText(idOf(a), idOf(b)))) {
      if (emptied.has(use.secret.split('/')[1])) continue;
      if (nextIds.has(idOf(use)) || (await survivors(use.data)).length > 0) kept.push(use);
    }
    records.set(chart, kept);
  }
  return records;
}
