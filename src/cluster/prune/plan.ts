import { APPLY } from '../../deployers/apply';
import { ProtectedKind, protectedKindOf } from '../../deployers/apply/retention';
import { ARGO_CD, isTrackedByArgoCd } from '../../deployers/argo-cd';
import { waveOf } from '../../deployers/argo-cd/waves';
import { comparePositions, Removal } from '../../deployers/deployer';
import { groupBy, KubeObject, list } from '../../manifest/json';
import { annotationOf, isCrd, labelOf, Resource } from '../../manifest/resource';
import { definesKind } from '../../model/provides';
import { claimFinder, claimsDeletedWith } from '../apply/claims';
import { otherInstallersOf, wasAppliedByUs } from '../apply/ownership';
import { tasksOf } from '../apply/steps';
import { ClusterState } from '../inventory/cluster-state';
import { Entry } from '../inventory/inventory';
import { isSuperseded } from '../preview/compact-crds';
import { PlacedChart, Target, titleOf } from '../target';

/** An object in the cluster that `delete` or `--prune` has considered. */
export interface Leftover extends Entry {
  readonly chart: PlacedChart;
  readonly live: KubeObject;
  /** Absent if it is to be deleted. */
  readonly keptBecause?: string;
  /** It is someone else's now, so the chart's inventory can forget it. */
  readonly disowned?: boolean;
  /** It is kept only because this wave of its chart has no file. */
  readonly absentWave?: number;
}

export interface RemovalOptions {
  /** `Delete` takes all of the picked charts, and `Prune` what they no longer define. */
  readonly occasion: Removal;
  readonly alsoDelete: ReadonlySet<ProtectedKind>;
  /** The user vouches that no file is missing, and that no other app has the chart's name. */
  readonly forcePrune?: boolean;
}

type Retention = Pick<Leftover, 'keptBecause' | 'disowned' | 'absentWave'>;

/** Deleting OpenShift's Project deletes its Namespace. */
function isNamespaceOrProject(resource: Resource): boolean {
  return protectedKindOf(resource) === 'namespaces';
}

/** Whether deleting a Namespace or a CRD would delete the other object too. */
function contains({ resource, live }: Leftover, other: Resource): boolean {
  return isNamespaceOrProject(resource) ? other.namespace === resource.name : definesKind(live, other);
}

/** What exists of the picked charts, in the reverse of the order in which it was installed. */
function candidatesOf(
  { charts, connection, order }: Target,
  state: ClusterState,
  { occasion }: RemovalOptions,
): Leftover[] {
  const keys = new Set<string>();
  const candidates = charts.flatMap((chart) => {
    const present = occasion === 'Delete' ? tasksOf(chart.steps) : [];
    const former = chart.partial ? [] : state.histories.get(chart)!.former;
    return [...present, ...former].sort(comparePositions).flatMap((entry): Leftover[] => {
      const live = state.live.get(entry.resource.key);
      if (!live || keys.has(entry.resource.key)) return [];
      keys.add(entry.resource.key);
      return [{ ...entry, resource: connection.inServedVersion(entry.resource), chart, live }];
    });
  });
  // Charts that need each other went through their waves side by side.
  const stages = groupBy(candidates, ({ chart }) => order.stageOf(chart.stored));
  return [...stages.values()].flatMap((stage) => stage.sort(comparePositions)).reverse();
}

/** What has taken over an object of ours, as an ExternalSecret or a Certificate does the Secret that it replaces. */
function controllerOf(live: KubeObject): string | undefined {
  const owner = list(live.metadata.ownerReferences).find((reference) => reference?.controller);
  if (owner) return `${owner.kind} ${owner.name}`;
  const certificate = live.kind === 'Secret' && annotationOf(live, 'cert-manager.io/certificate-name');
  return certificate ? `Certificate ${certificate}` : undefined;
}

/** Gives the reason why an object is not the picked charts' to delete, if there is one. */
function ownershipOf(
  { charts, otherCharts }: Target,
  state: ClusterState,
): (leftover: Leftover) => Retention | undefined {
  const keysOf = (entries: readonly Entry[]): string[] => entries.map(({ resource }) => resource.key);
  const definers = new Map(otherCharts.flatMap((chart) => chart.resources.map(({ key }) => [key, chart] as const)));
  const listers = new Map(state.foreign.flatMap((other) => keysOf(other.entries).map((key) => [key, other] as const)));
  const histories = [...state.histories.values()];
  const listed = new Set(histories.flatMap(({ inventories }) => inventories.flatMap(({ entries }) => keysOf(entries))));
  const former = new Set(histories.flatMap((history) => keysOf(history.former)));
  // Two API groups can serve one object, as OpenShift's do RoleBindings.
  const inUse = new Map(
    charts.flatMap(({ resources }) => resources).map((one) => [state.live.get(one.key)?.metadata.uid, one] as const),
  );

  return ({ resource: { key }, live, chart }) => {
    const [definer, lister] = [definers.get(key), listers.get(key)];
    if (definer) return { keptBecause: `${titleOf(definer)} defines it too`, disowned: lister !== undefined };
    if (lister)
      return { keptBecause: `it belongs to chart ${lister.chart} in namespace ${lister.home}`, disowned: true };
    if (!former.has(key)) {
      // With no inventory, as after kubectl or an earlier version of ours, the files are all there is to go by.
      const hasInventory = chart.name !== undefined && state.histories.get(chart)!.inventories.length > 0;
      return hasInventory && !listed.has(key) ? { keptBecause: `${titleOf(chart)} did not apply it` } : undefined;
    }
    const alias = live.metadata.uid && inUse.get(live.metadata.uid);
    if (alias) return { keptBecause: `it is now ${labelOf(alias)} of ${alias.body.apiVersion}`, disowned: true };
    if (!wasAppliedByUs(live))
      return { keptBecause: 'cdk8s-waves did not apply what has this name now', disowned: true };
    const [installer = controllerOf(live)] = isTrackedByArgoCd(live) ? [ARGO_CD.name] : otherInstallersOf(live);
    return installer ? { keptBecause: `${installer} manages it too` } : undefined;
  };
}

function whyUnrelated({ unrelated, chart }: Leftover, { occasion, forcePrune }: RemovalOptions): string | undefined {
  const isRetired = chart.resources.length === 0;
  if (!unrelated || isRetired || forcePrune) return undefined;
  const doubt = "it may be another app's of the same name";
  if (occasion === 'Prune') return `${doubt}, or its file may be missing. If neither, pass --force-prune`;
  return `${doubt}. If not, use delete --retired ${chart.home}/${chart.name}`;
}

/** Where the headers cannot tell, a file that is missing looks just like a wave whose objects have all left. */
function absentWaveOf({ stored, resources }: PlacedChart, toDelete: readonly Leftover[]): number | undefined {
  if (stored.missingWaves) return stored.missingWaves[0];
  const waves = new Set(resources.map(({ body }) => waveOf(body)));
  return toDelete.find(({ wave }) => !waves.has(wave))?.wave;
}

/** While a wave has no file, its chart's leftovers are all kept, since what that wave runs may still use them. */
function keepForAbsentWaves(
  { charts }: Target,
  toDelete: readonly Leftover[],
  retentions: Map<Leftover, Retention>,
): void {
  for (const chart of charts.filter(({ stored }) => stored.name !== '')) {
    const own = toDelete.filter((leftover) => leftover.chart === chart);
    const absentWave = own.length > 0 ? absentWaveOf(chart, own) : undefined;
    if (absentWave === undefined) continue;
    const keptBecause = `the file of wave ${absentWave} may be missing. If not, pass --force-prune`;
    for (const leftover of own) retentions.set(leftover, { keptBecause, absentWave });
  }
}

function whyRetained({ resource, live }: Leftover, { occasion, alsoDelete }: RemovalOptions): string | undefined {
  const kept = APPLY.whyKept(resource.body, occasion, alsoDelete) ?? APPLY.whyKept(live, occasion, alsoDelete);
  if (kept) return kept;
  const isTheirs = isSuperseded(resource, live) || isSuperseded({ ...resource, body: live }, live);
  return isTheirs ? 'it is not our compact CRD, but one that someone else installed' : undefined;
}

/** Keeps the Namespaces and CRDs whose deletion would also delete something that stays. */
async function keepContainers(
  { connection, charts, otherCharts }: Target,
  state: ClusterState,
  candidates: readonly Leftover[],
  retentions: Map<Leftover, Retention>,
  { occasion, alsoDelete }: RemovalOptions,
): Promise<void> {
  const containers = candidates.filter(
    (one) => !retentions.has(one) && (isNamespaceOrProject(one.resource) || isCrd(one.resource)),
  );
  if (containers.length === 0) return;
  const considered = new Set(candidates.map(({ resource }) => resource.key));
  const tenants = [
    ...otherCharts.flatMap(({ resources }) => resources),
    ...state.foreign.flatMap(({ entries }) => entries.map(({ resource }) => resource)),
  ].filter((other) => !considered.has(other.key) && containers.some((container) => contains(container, other)));
  const readable = tenants.filter((tenant) => tenant.body.metadata.name && connection.serves(tenant));
  const staying = [
    ...[...retentions.keys()].map(({ resource }) => resource),
    ...(occasion === 'Prune' ? charts.flatMap(({ resources }) => resources) : []),
    ...(await connection.read(readable)).keys(),
  ];
  const claimInside = claimFinder(connection);
  for (const container of containers) {
    const claim = alsoDelete.has('claims') ? undefined : await claimInside(container.resource, container.live);
    const tenant = staying.find((other) => contains(container, other));
    if (claim) retentions.set(container, { keptBecause: `it holds claim ${claim}: pass --claims as well` });
    else if (tenant) retentions.set(container, { keptBecause: `${labelOf(tenant)} would go with it` });
  }
}

/** Works out what would be deleted, in order, and why the rest stays. Changes nothing. */
export async function planRemoval(target: Target, state: ClusterState, options: RemovalOptions): Promise<Leftover[]> {
  const candidates = candidatesOf(target, state, options);
  if (candidates.length === 0) return [];
  const whyNotOurs = ownershipOf(target, state);
  const retentions = new Map<Leftover, Retention>();
  for (const candidate of candidates) {
    const retention = whyNotOurs(candidate) ?? {
      keptBecause: whyRetained(candidate, options) ?? whyUnrelated(candidate, options),
    };
    if (retention.keptBecause) retentions.set(candidate, retention);
  }
  const toDelete = (): Leftover[] => candidates.filter((candidate) => !retentions.has(candidate));
  const taken = await claimsDeletedWith(target.connection, options.alsoDelete.has('claims') ? [] : toDelete());
  for (const [candidate, claim] of taken)
    retentions.set(candidate, { keptBecause: `${claim} would go with it: pass --claims` });
  if (options.occasion === 'Prune' && !options.forcePrune) keepForAbsentWaves(target, toDelete(), retentions);
  await keepContainers(target, state, candidates, retentions, options);
  return candidates.map((candidate) => ({ ...candidate, ...retentions.get(candidate) }));
}

export function willBeDeleted({ keptBecause }: Leftover): boolean {
  return keptBecause === undefined;
}
