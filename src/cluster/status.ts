import { APPLY, runsOnce } from '../deployers/apply';
import { Finding } from '../findings/finding';
import { Resource } from '../manifest/resource';
import { HealthStatus } from '../deployers/argo-cd/health';
import { readinessOf } from '../deployers/argo-cd/health/readiness';
import { diagnose } from './apply/diagnose';
import { freshHealthOf, Pending } from './apply/observe';
import { Leftover, planRemoval } from './prune/plan';
import { Step } from './apply/steps';
import { absentCharts, readWholeState } from './inventory/cluster-state';
import { PlacedChart, Target } from './target';
import { soleEventOf } from '../model/releases';
import { isMadeAnew } from '../deployers/tasks';

const OBJECTS_DIAGNOSED = 64;

export interface ObjectStatus {
  readonly resource: Resource;
  readonly health: HealthStatus | 'Missing';
  readonly message: string;
  /** What its pods, claims and events say. */
  readonly causes: readonly string[];
}

export interface Status {
  readonly healthy: boolean;
  readonly charts: readonly {
    readonly chart: PlacedChart;
    readonly waves: readonly { readonly step: Step; readonly objects: readonly ObjectStatus[] }[];
  }[];
  readonly leftovers: readonly Leftover[];
  readonly findings: readonly Finding[];
}

/** What `apply` deletes or sends only on some occasions, and a finished run, say something only while they are there. */
function mayBeAbsent({ objects }: Target, resource: Resource): boolean {
  const { body } = resource;
  const expires = runsOnce(body) && body.spec?.ttlSecondsAfterFinished !== undefined;
  const isPassing = isMadeAnew(APPLY, body) || !!soleEventOf(objects, resource);
  return expires || isPassing || !body.metadata.name;
}

/** The health of the picked charts' objects. Changes nothing. */
export async function statusOf(target: Target): Promise<Status> {
  const state = await readWholeState(target, 'installed');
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
    if (stall) return [{ resource, health: stall.health.status, message: stall.health.message, causes: stall.causes }];
    if (state.live.has(resource.key)) return [{ resource, health: 'Healthy', message: '', causes: [] }];
    return mayBeAbsent(target, resource) ? [] : [{ resource, health: 'Missing', message: '', causes: [] }];
  };
  const charts = target.charts.map((chart) => {
    const waves = chart.steps.map((step) => ({ step, objects: step.resources.flatMap(statusOfOne) }));
    return { chart, waves: waves.filter(({ objects }) => objects.length > 0) };
  });
  return {
    healthy: resources.flatMap(statusOfOne).every(({ health }) => health === 'Healthy'),
    charts,
    leftovers: await planRemoval(target, state, { occasion: 'Prune', alsoDelete: new Set() }),
    findings: absentCharts(target, state),
  };
}
