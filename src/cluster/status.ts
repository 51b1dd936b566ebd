import { changedFields } from '../change/meaning';
import { HealthStatus } from '../deployers/argo-cd/health';
import { readinessOf } from '../deployers/argo-cd/health/readiness';
import { errorAt, Finding } from '../findings/finding';
import { labelOf, Resource } from '../manifest/resource';
import { diagnose } from './apply/diagnose';
import { freshHealthOf, Pending } from './apply/observe';
import { Step } from './apply/steps';
import { send } from './client/send';
import { absentChartFinding, departedCharts } from './inventory/absent-charts';
import { ClusterState, readClusterState } from './inventory/cluster-state';
import { mayBeAbsent, versionToFinish } from './inventory/finished';
import { differencesOf, Intent, intentsOf, withReplicas } from './preview/intents';
import { ownershipOf } from './preview/other-owners';
import { checkHiddenInventories } from './preview/preview';
import { Leftover, planRemoval } from './prune/plan';
import { PlacedChart, Target, titleOf } from './target';

const OBJECTS_DIAGNOSED = 64;

export interface ObjectStatus {
  readonly resource: Resource;
  readonly health: HealthStatus | 'Missing';
  readonly message: string;
  /** What its pods, claims and events say. */
  readonly causes: readonly string[];
  /** The fields that are not as the files have them. */
  readonly differences: readonly string[];
}

export interface Status {
  readonly charts: readonly {
    readonly chart: PlacedChart;
    readonly waves: readonly { readonly step: Step; readonly objects: readonly ObjectStatus[] }[];
  }[];
  readonly leftovers: readonly Leftover[];
  readonly findings: readonly Finding[];
}

/**
 * The fields of each object that an `apply` would change. A webhook may rewrite what is sent, so the server has the last
 * word on those that look different, where the user may ask it.
 */
async function differingFields(target: Target, intents: readonly Intent[]): Promise<Map<Resource, string[]>> {
  const suspects = intents
    .map((intent) => ({ ...withReplicas(intent, intent.live?.spec?.replicas), fields: differencesOf(target, intent) }))
    .filter(({ skipped, isOverwritten, fields }) => !skipped && !isOverwritten && fields.length > 0);
  const { accepted } = await send(target.connection, suspects, { dryRun: true, forceConflicts: true });
  return new Map(
    suspects.map((suspect) => {
      const [{ resource, live }, result] = [suspect, accepted.get(suspect)];
      const fields = result
        ? changedFields({ ...resource, body: live! }, { ...resource, body: result }, target.objects)
        : suspect.fields;
      return [resource, fields.map(({ path }) => path)];
    }),
  );
}

function checkFinished(target: Target, { histories }: ClusterState): Finding[] {
  return [...histories].flatMap(([chart, { inventories }]) => {
    const [finished, version] = [inventories[0]?.finished, versionToFinish(target, chart)];
    if (chart.partial || finished === undefined || version === undefined || finished === version) return [];
    const hook = chart.resources.find((resource) => mayBeAbsent(target, resource))!;
    const cause = `no run of this version of ${titleOf(chart)} has ended, so ${labelOf(hook)} may not have run`;
    return errorAt(hook, 'unfinished-run', cause, 'run apply');
  });
}

function checkLeftover({ resource, keptBecause, isManagedElsewhere }: Leftover): Finding[] {
  const cause = `${labelOf(resource)} is in the cluster, and no longer in the files`;
  const fix = keptBecause
    ? `delete it, or if it is to stay, waive left-over:${labelOf(resource)}`
    : 'run apply --prune';
  return isManagedElsewhere ? [] : [errorAt(resource, 'left-over', cause, fix)];
}

/** How the picked charts' objects compare with the files, and their health. Changes nothing. */
export async function statusOf(target: Target): Promise<Status> {
  const state = await readClusterState(target);
  const ownership = ownershipOf(target, state, await intentsOf(target, state));
  const differing = await differingFields(target, ownership.intents);
  const resources = target.charts.flatMap((chart) => chart.resources);
  const stuck = resources.flatMap((resource): Pending[] => {
    const live = state.live.get(resource.key);
    const health = live && (readinessOf(live) ?? freshHealthOf(live));
    return health && health.status !== 'Healthy' ? [{ resource, live, health }] : [];
  });
  const diagnosed = await diagnose(target.connection.kubectl, stuck, OBJECTS_DIAGNOSED);
  const stalls = new Map(diagnosed.map((stall) => [stall.resource, stall]));

  const statusOfOne = (resource: Resource): ObjectStatus[] => {
    const stall = stalls.get(resource);
    const differences = differing.get(resource) ?? [];
    const plain = { resource, message: '', causes: [], differences };
    if (stall) return [{ ...plain, health: stall.health.status, message: stall.health.message, causes: stall.causes }];
    if (state.live.has(resource.key)) return [{ ...plain, health: 'Healthy' }];
    return mayBeAbsent(target, resource) ? [] : [{ ...plain, health: 'Missing' }];
  };
  const charts = target.charts.map((chart) => {
    const waves = chart.steps.map((step) => ({ step, objects: step.resources.flatMap(statusOfOne) }));
    return { chart, waves: waves.filter(({ objects }) => objects.length > 0) };
  });
  const leftovers = await planRemoval(target, state, { occasion: 'Prune', alsoDelete: new Set() });
  const findings = [
    ...ownership.findings,
    ...checkHiddenInventories(state),
    ...checkFinished(target, state),
    ...leftovers.flatMap(checkLeftover),
    ...departedCharts(target, state).map((each): Finding => ({ ...absentChartFinding(each), severity: 'error' })),
  ];
  return { charts, leftovers, findings };
}

/** Whether it is as the files have it, and healthy. */
export function isInOrder({ health, differences }: ObjectStatus): boolean {
  return health === 'Healthy' && differences.length === 0;
}
