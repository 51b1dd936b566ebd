import { DEFAULT_NAME } from '../bundle/charts';
import { KubeObject } from '../manifest/json';
import { annotationOf, labelOf, Resource } from '../manifest/resource';
import { claimsTakenBy, isCascadingApplication } from './claims';
import { isDisplaced } from './compact-crds';
import { Entry } from './inventory';
import { otherInstallersOf, wasAppliedByUs } from './ownership';
import { Precious, preciousKindOf, retentionMarkOf } from './retention';
import { comparePositions, isCrd, isNamespace } from './steps';
import { Survey } from './survey';
import { PlacedChart, Target, titleOf } from './target';

const SYSTEM_NAMESPACES = ['default', 'kube-system', 'kube-public', 'kube-node-lease'];

/** An object in the cluster that `delete` or `--prune` has considered. */
export interface Leftover extends Entry {
  readonly chart: PlacedChart;
  readonly live: KubeObject;
  /** Absent if it goes. */
  readonly keptBecause?: string;
  /** It is someone else's now, so the chart's inventory can forget it. */
  readonly disowned?: boolean;
}

export interface RemovalOptions {
  /** `Delete` takes all of the picked charts, and `Prune` what they no longer define. */
  readonly occasion: 'Delete' | 'Prune';
  readonly alsoDelete: ReadonlySet<Precious>;
}

type Verdict = Pick<Leftover, 'keptBecause' | 'disowned'>;

/** Whether deleting a Namespace or a CRD would delete the other object too. */
function contains({ resource, live }: Leftover, other: Resource): boolean {
  if (isNamespace(resource)) return other.namespace === resource.name;
  return isCrd(resource) && other.group === live.spec?.group && other.kind === live.spec?.names?.kind;
}

/** What exists of the picked charts, in the reverse of the order in which it was installed. */
function candidatesOf({ charts, connection }: Target, seen: Survey, { occasion }: RemovalOptions): Leftover[] {
  const keys = new Set<string>();
  const candidates = charts.flatMap((chart) => {
    const steps = occasion === 'Delete' ? chart.steps : [];
    const present = steps.flatMap(({ resources, phase, wave }) =>
      resources.map((resource) => ({ resource, phase, wave })),
    );
    const former = chart.partial ? [] : seen.histories.get(chart)!.former;
    return [...present, ...former].sort(comparePositions).flatMap((entry): Leftover[] => {
      const live = seen.live.get(entry.resource.key);
      if (!live || keys.has(entry.resource.key)) return [];
      keys.add(entry.resource.key);
      return [{ ...entry, resource: connection.inServedVersion(entry.resource), chart, live }];
    });
  });
  return candidates.reverse();
}

/** Gives the reason why an object is not the picked charts' to delete, if there is one. */
function ownershipOf({ charts, otherCharts }: Target, seen: Survey): (leftover: Leftover) => Verdict | undefined {
  const keysOf = (entries: readonly Entry[]): string[] => entries.map(({ resource }) => resource.key);
  const definers = new Map(otherCharts.flatMap((chart) => chart.resources.map(({ key }) => [key, chart] as const)));
  const listers = new Map(seen.foreign.flatMap((other) => keysOf(other.entries).map((key) => [key, other] as const)));
  const histories = [...seen.histories.values()];
  const listed = new Set(histories.flatMap(({ inventories }) => inventories.flatMap(({ entries }) => keysOf(entries))));
  const former = new Set(histories.flatMap((history) => keysOf(history.former)));
  // Two API groups can serve one object, as OpenShift's do RoleBindings.
  const inUse = new Map(
    charts.flatMap(({ resources }) => resources).map((one) => [seen.live.get(one.key)?.metadata.uid, one] as const),
  );

  return ({ resource: { key }, live, chart }) => {
    const [definer, lister] = [definers.get(key), listers.get(key)];
    if (definer) return { keptBecause: `${titleOf(definer)} defines it too`, disowned: lister !== undefined };
    if (lister)
      return { keptBecause: `it belongs to chart ${lister.chart} in namespace ${lister.home}`, disowned: true };
    if (!former.has(key)) {
      // With no inventory, as after kubectl or an earlier version of ours, the files are all there is to go by.
      const hasInventory = chart.name !== undefined && seen.histories.get(chart)!.inventories.length > 0;
      return hasInventory && !listed.has(key) ? { keptBecause: `${titleOf(chart)} did not apply it` } : undefined;
    }
    const alias = live.metadata.uid && inUse.get(live.metadata.uid);
    if (alias) return { keptBecause: `it is now ${labelOf(alias)} of ${alias.body.apiVersion}`, disowned: true };
    if (!wasAppliedByUs(live))
      return { keptBecause: 'cdk8s-waves did not apply what has this name now', disowned: true };
    const isTracked = annotationOf(live, 'argocd.argoproj.io/tracking-id');
    const [installer] = isTracked ? ['Argo CD'] : otherInstallersOf(live);
    return installer ? { keptBecause: `${installer} manages it too` } : undefined;
  };
}

/** A name that the user chose stands for one app, so `--prune` goes by it. All that `split` writes has one name. */
function whyUnrelated({ unrelated, chart }: Leftover, { occasion }: RemovalOptions): string | undefined {
  const isRetired = chart.resources.length === 0;
  if (!unrelated || isRetired || (occasion === 'Prune' && chart.name !== DEFAULT_NAME)) return undefined;
  return `it may be another app's of the same name. If not, use delete --retired ${chart.home}/${chart.name}`;
}

function whyRetained({ resource, live }: Leftover, { occasion, alsoDelete }: RemovalOptions): string | undefined {
  const precious = preciousKindOf(resource);
  if (!precious) {
    const mark = retentionMarkOf(resource.body, occasion) ?? retentionMarkOf(live, occasion);
    return mark && `it is marked ${mark}`;
  }
  if (!alsoDelete.has(precious)) return `pass --${precious} to delete it`;
  if (isDisplaced(resource, live) || isDisplaced({ ...resource, body: live }, live))
    return 'it is not our compact CRD, but one that someone else installed';
  return isNamespace(resource) && SYSTEM_NAMESPACES.includes(resource.name) ? 'it belongs to Kubernetes' : undefined;
}

/** Keeps the Namespaces and CRDs that would take along something that stays. */
async function keepContainers(
  { connection, charts, otherCharts }: Target,
  seen: Survey,
  candidates: readonly Leftover[],
  verdicts: Map<Leftover, Verdict>,
  { occasion, alsoDelete }: RemovalOptions,
): Promise<void> {
  const containers = candidates.filter(
    (one) => !verdicts.has(one) && (isNamespace(one.resource) || isCrd(one.resource)),
  );
  if (containers.length === 0) return;
  const considered = new Set(candidates.map(({ resource }) => resource.key));
  const tenants = [
    ...otherCharts.flatMap(({ resources }) => resources),
    ...seen.foreign.flatMap(({ entries }) => entries.map(({ resource }) => resource)),
  ].filter((other) => !considered.has(other.key) && containers.some((container) => contains(container, other)));
  const readable = tenants.filter((tenant) => tenant.body.metadata.name && connection.serves(tenant));
  const staying = [
    ...[...verdicts.keys()].map(({ resource }) => resource),
    ...(occasion === 'Prune' ? charts.flatMap(({ resources }) => resources) : []),
    ...(await connection.read(readable)).keys(),
  ];
  for (const container of containers) {
    // A StatefulSet's claims are in no bundle, so ask the cluster.
    const guardsClaims = isNamespace(container.resource) && !alsoDelete.has('claims');
    const query = ['persistentvolumeclaims', `--namespace=${container.resource.name}`];
    const [claim] = guardsClaims ? await connection.kubectl.get(query) : [];
    const tenant = staying.find((other) => contains(container, other));
    if (claim) verdicts.set(container, { keptBecause: `it holds claim ${claim.metadata.name}: pass --claims as well` });
    else if (tenant) verdicts.set(container, { keptBecause: `${labelOf(tenant)} would go with it` });
  }
}

/** Works out what would go, in order, and why the rest stays. Changes nothing. */
export async function planRemoval(target: Target, seen: Survey, options: RemovalOptions): Promise<Leftover[]> {
  const candidates = candidatesOf(target, seen, options);
  if (candidates.length === 0) return [];
  const whyNotOurs = ownershipOf(target, seen);
  const verdicts = new Map<Leftover, Verdict>();
  for (const candidate of candidates) {
    const verdict = whyNotOurs(candidate) ?? {
      keptBecause: whyRetained(candidate, options) ?? whyUnrelated(candidate, options),
    };
    if (verdict.keptBecause) verdicts.set(candidate, verdict);
  }
  const going = options.alsoDelete.has('claims') ? [] : candidates.filter((candidate) => !verdicts.has(candidate));
  const taken = await claimsTakenBy(target.connection, new Map(going.map(({ resource, live }) => [resource, live])));
  for (const candidate of going.filter(({ resource }) => taken.has(resource)))
    verdicts.set(candidate, { keptBecause: `${taken.get(candidate.resource)} would go with it: pass --claims` });
  await keepContainers(target, seen, candidates, verdicts, options);
  return candidates.map((candidate) => ({ ...candidate, ...verdicts.get(candidate) }));
}

export function goes({ keptBecause }: Leftover): boolean {
  return keptBecause === undefined;
}

/** What a deletion takes with it beyond the object itself. */
export function cautionOf({ resource, live }: Leftover): string[] {
  if (isNamespace(resource)) return [`${labelOf(resource)} takes everything in it, whoever put it there`];
  if (isCrd(resource)) return [`${labelOf(resource)} takes every ${live.spec?.names?.kind} in the cluster`];
  return isCascadingApplication(resource, live) ? [`${labelOf(resource)} takes what Argo CD deployed for it`] : [];
}
