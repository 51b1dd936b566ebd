import { APPLY } from '../../deployers/apply';
import { flagFor, isContainer, ProtectedKind, protectedKindOf } from '../../deployers/apply/retention';
import { ARGO_CD, isTrackedByArgoCd } from '../../deployers/argo-cd';
import { comparePositions } from '../../deployers/deployer';
import { destroys, Removal } from '../../deployers/fate';
import { errorAt, Finding } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { groupBy, KubeObject, list } from '../../manifest/json';
import { annotationOf, labelOf, Resource } from '../../manifest/resource';
import { holdsData, lostWith } from '../../model/data';
import { definesKind } from '../../model/provides';
import { isMadeFrom } from '../../model/routes/claims';
import { otherInstallersOf, wasAppliedByUs } from '../apply/ownership';
import { tasksOf } from '../apply/steps';
import { ClusterState } from '../inventory/cluster-state';
import { Entry } from '../inventory/inventory';
import { isSuperseded } from '../preview/compact-crds';
import { describeOwner } from '../preview/other-owners';
import { PlacedChart, Target, titleOf } from '../target';
import { keysToKeptData } from './keys';
import { LiveClaims } from './live-claims';

/** An object in the cluster that `delete` or `--prune` has considered. */
export interface Leftover extends Entry {
  readonly chart: PlacedChart;
  readonly live: KubeObject;
  /** Absent if it is to be deleted. */
  readonly keptBecause?: string;
  /** It is someone else's now, so the chart's inventory can forget it. */
  readonly disowned?: boolean;
  /** Another chart, tool or controller has it too, so it is not for this chart to be rid of. */
  readonly isManagedElsewhere?: boolean;
  /** For a Secret or what makes one, the labels of the data that stays and that it may be the key to. */
  readonly keyTo?: readonly string[];
  /** The data that its deletion takes along, if it is to be deleted. */
  readonly takes?: string;
}

export interface RemovalOptions {
  /** `Delete` takes all of the picked charts, and `Prune` what they no longer define. */
  readonly occasion: Removal;
  readonly alsoDelete: ReadonlySet<ProtectedKind>;
}

type Retention = Pick<Leftover, 'keptBecause' | 'disowned' | 'isManagedElsewhere' | 'keyTo'>;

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
    if (lister) return { keptBecause: `it belongs to ${describeOwner(lister)}`, disowned: true };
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

function whyRetained({ order }: Target, { resource, live }: Leftover, options: RemovalOptions): string | undefined {
  const circumstances = { holdsData: holdsData(order, { ...resource, body: live }), alsoDelete: options.alsoDelete };
  const kept = [resource.body, live]
    .flatMap((body) => APPLY.removalOf(body, options.occasion, circumstances))
    .find((fate) => !destroys(fate))?.because;
  if (kept) return kept;
  const isTheirs = isSuperseded(resource, live) || isSuperseded({ ...resource, body: live }, live);
  return isTheirs ? 'it is not our compact CRD, but one that someone else installed' : undefined;
}

/** The name of a claim that deleting the object would delete too. */
async function claimGoingWith(claims: LiveClaims, { resource, live }: Leftover): Promise<string | undefined> {
  if (!isNamespaceOrProject(resource)) return claims.deletedWith(resource, live);
  const inside = await claims.in(resource.name);
  return inside ? inside[0]?.name : '(any, as you may not list them)';
}

export function withLiveBody({ resource, live }: Leftover): Resource {
  return { ...resource, body: live };
}

async function keepKeys(
  target: Target,
  state: ClusterState,
  claims: LiveClaims,
  candidates: readonly Leftover[],
  retentions: Map<Leftover, Retention>,
  { occasion, alsoDelete }: RemovalOptions,
): Promise<void> {
  const own = candidates.filter((one) => !retentions.get(one)?.disowned);
  const keys = await keysToKeptData(target, state, claims, own.map(withLiveBody), {
    isUninstall: occasion === 'Delete',
    deleted: own.filter((one) => !retentions.has(one)).map(withLiveBody),
    deletesClaims: alsoDelete.has('claims'),
  });
  for (const leftover of own) {
    const keyTo = keys.get(leftover.resource.key);
    if (!keyTo) continue;
    const keptBecause = `it may hold the key to ${someOf(keyTo)}, and stays until that is gone`;
    retentions.set(leftover, { keptBecause, ...retentions.get(leftover), keyTo });
  }
}

/** Keeps the Namespaces and CRDs whose deletion would also delete something that stays. */
async function keepContainers(
  { connection, charts, otherCharts }: Target,
  state: ClusterState,
  candidates: readonly Leftover[],
  retentions: Map<Leftover, Retention>,
  { occasion }: RemovalOptions,
): Promise<void> {
  const containers = candidates.filter((one) => !retentions.has(one) && isContainer(one.resource));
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
  for (const container of containers) {
    const tenant = staying.find((other) => contains(container, other));
    if (tenant) retentions.set(container, { keptBecause: `${labelOf(tenant)} would go with it` });
  }
}

/** Works out what would be deleted, in order, and why the rest stays. Changes nothing. */
export async function planRemoval(target: Target, state: ClusterState, options: RemovalOptions): Promise<Leftover[]> {
  const candidates = candidatesOf(target, state, options);
  if (candidates.length === 0) return [];
  const whyNotOurs = ownershipOf(target, state);
  const retentions = new Map<Leftover, Retention>();
  const claims = new LiveClaims(target.connection);
  const claimsTaken = new Map<Leftover, string>();
  for (const candidate of candidates) {
    const elsewhere = whyNotOurs(candidate);
    const keptBecause = elsewhere?.keptBecause ?? whyRetained(target, candidate, options);
    const claim = keptBecause ? undefined : await claimGoingWith(claims, candidate);
    if (keptBecause) retentions.set(candidate, { ...elsewhere, keptBecause, isManagedElsewhere: !!elsewhere });
    else if (claim && options.alsoDelete.has('claims')) claimsTaken.set(candidate, `claim ${claim}`);
    else if (claim)
      retentions.set(candidate, { keptBecause: `claim ${claim} would go with it: pass ${flagFor('claims')}` });
  }
  await keepKeys(target, state, claims, candidates, retentions, options);
  await keepContainers(target, state, candidates, retentions, options);
  return candidates.map((candidate) => {
    if (retentions.has(candidate)) return { ...candidate, ...retentions.get(candidate) };
    const lost = lostWith(target.order, { ...candidate.resource, body: candidate.live }, options.alsoDelete);
    return { ...candidate, takes: lost ?? claimsTaken.get(candidate) };
  });
}

export function willBeDeleted({ keptBecause }: Leftover): boolean {
  return keptBecause === undefined;
}

/**
 * Whether a run of `apply` deletes it. What the library derived from a route that stays goes even without `--prune`,
 * since it would keep that route's requests from it.
 */
export function isPruned(leftover: Leftover, prune: boolean | undefined): boolean {
  const { resource, live, chart } = leftover;
  return willBeDeleted(leftover) && (prune || isMadeFrom({ ...resource, body: live }, chart.resources));
}

/** The data that goes. Each of these objects would be kept if no flag asked for it. */
export function lossesOf(leftovers: readonly Leftover[]): Finding[] {
  return leftovers.flatMap(({ resource, live, takes }) => {
    const cause = `deleting ${labelOf(resource)} deletes ${takes}`;
    return takes
      ? errorAt({ ...resource, body: live }, 'data-removed', cause, 'keep it, or save what it holds first')
      : [];
  });
}
