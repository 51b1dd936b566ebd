// Which waits a run gives up once nothing moves. A need that no manifest shows may run against any inferred edge.
import { runsOnce } from '../../deployers/apply';
import { KubeObject } from '../../manifest/json';
import { GATEWAY_API } from '../../model/ecosystems/gateways';
import { podTemplateOf } from '../../model/pods';
import { ADMISSION } from '../../model/references/others';
import { ROUTE_KINDS } from '../../model/routes/routes';
import { isKind } from '../../manifest/resource';
import { mayChange } from '../preview/dry-run';
import { freshHealthOf } from './observe';
import { Block, Job } from './task-graph';
import { isTask, Task } from './tasks';

/** Where a job stands that others wait for. A reporter's wait ends by itself. */
export type Standing = 'unhealthy' | 'reporting' | 'unsent' | 'failed';

/** Ever more is given up: waits for health, then waits for what cannot be sent, and at the end what is loose. */
export type Round = 'health' | 'presence' | 'last';

const ENTRANCES = [['', 'Service'], [GATEWAY_API, 'Gateway'], ...ROUTE_KINDS];
const LONGEST_PATIENCE_MS = 60_000;

/** For how long nothing must have moved before each round. */
export function roundsOf(timeoutMs: number): { round: Round; afterMs: number }[] {
  return [
    { round: 'health', afterMs: Math.min(timeoutMs / 5, LONGEST_PATIENCE_MS) },
    { round: 'presence', afterMs: timeoutMs / 2 },
  ];
}

/** Whether it changes a workload, a Service, a Gateway or a route that serves now, and would stop doing so without what it needs. */
function changesWhatWorks({ resource, dryRun }: Task): boolean {
  const { live } = dryRun;
  if (!live || !mayChange(dryRun)) return false;
  if (ENTRANCES.some(([group, kind]) => isKind(resource, group, kind))) return true;
  return podTemplateOf(live) !== undefined && !runsOnce(live) && isServing(live);
}

/** Whether a workload has a pod that is ready, or wants none. */
export function isServing(live: KubeObject): boolean {
  const { readyReplicas, availableReplicas, numberReady } = live.status ?? {};
  return (readyReplicas || availableReplicas || numberReady) > 0 || freshHealthOf(live).status === 'Healthy';
}

/** Whether it puts a webhook or an admission policy in force, or changes one. */
export function changesAdmission(job: Job): boolean {
  return isTask(job) && job.resource.group === ADMISSION && mayChange(job.dryRun);
}

/** Picks, of what blocks a task, that which it gives up in this round. */
export function judgeOf(
  round: Round,
  standingOf: (job: Job) => Standing,
): (task: Task, blocks: readonly Block[]) => (block: Block) => boolean {
  return (task, blocks) => {
    const isSent = ({ before }: Block): boolean => !['unsent', 'failed'].includes(standingOf(before));
    const mayPass = (block: Block): boolean => {
      const { before, hold, strength } = block;
      // Once a webhook is in force, the server itself refuses what comes too early. Before that, nothing does.
      if (!isSent(block) && strength === 'ready' && changesAdmission(before)) return false;
      if (hold === 'loose') return true;
      // One that is in force with no backend refuses all that it matches.
      if (!isSent(block) && changesAdmission(task)) return false;
      return round !== 'last' && standingOf(before) !== 'failed' && !changesWhatWorks(task);
    };
    // One that has to wait anyway keeps its order for when it can go on.
    if (blocks.some(({ hold }) => hold === 'binding')) return () => false;
    if (round === 'health')
      return (block) => mayPass(block) && ['unhealthy', 'failed'].includes(standingOf(block.before));
    const isFree = blocks.every(mayPass);
    return () => isFree;
  };
}
