import { APPLY } from '../../deployers/apply';
import { KubeObject } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { Edge, Junction, Preference } from '../../plan/edge';
import { HookRun } from '../inventory/hook-runs';
import { DryRunResult } from '../preview/dry-run';
import { PlacedChart } from '../target';
import { Step } from './steps';

/** One sending of one object. A hook may have several. */
export interface Task {
  readonly key: string;
  readonly chart: PlacedChart;
  /** Names it in messages. The tasks of one step that are due together are sent together. */
  readonly step: Step;
  readonly resource: Resource;
  /** Replaced if a hook has deleted the object since. */
  dryRun: DryRunResult;
  /** Set if it is a Helm hook. */
  readonly hookRun?: HookRun;
  /** It is done once it is healthy. Any other is done once it is sent. */
  readonly isAwaited: boolean;
  /** What has its name is deleted first. */
  readonly isMadeAnew: boolean;
  /** Runs once it is done or has failed for good, and before anything that waits for it to be done. */
  afterwards?(succeeded: boolean): Promise<void>;
}

export function isMadeAnew({ resource, skipped, replace }: DryRunResult): boolean {
  return !skipped && (Boolean(replace) || APPLY.recreates(resource.body));
}

/** By an object's body, the first of its tasks. That one stands for it where something waits. */
export function firstTasks(tasks: readonly Task[]): Map<KubeObject, Task> {
  return new Map(tasks.toReversed().map((task) => [task.resource.body, task]));
}

/** Work on no one object, which is done in its turn. */
export interface Chore {
  readonly key: string;
  readonly chart: PlacedChart;
  run(): Promise<void>;
}

export type Point = Task | Chore | Junction;

export function isTask(point: Point): point is Task {
  return 'resource' in point;
}

export function isJunction(point: Point): point is Junction {
  return 'junction' in point;
}

/**
 * What follows from not waiting.
 * - `binding`: harm, or a breach of the user's word. It never gives way.
 * - `need`: the object is refused or stays unhealthy for a while. It gives way unless that would stop what works.
 * - `loose`: perhaps nothing. It always gives way.
 */
export type Hold = 'binding' | 'need' | 'loose';

/** An edge between tasks. A path through junctions is loose if any part is, and else binding if any part is. */
export interface Wait extends Pick<Edge, 'reason' | 'guess'> {
  readonly before: Point;
  readonly after: Point;
  /** Unlike `present`, `accepted` rules out one call for both, in which the first might be refused. */
  readonly strength: Edge['strength'] | 'accepted';
  readonly hold: Hold;
  /** How readily it is dropped from a loop. Those with none must form no loop among themselves. */
  readonly preference?: Preference;
}

export function binding(before: Point, after: Point, strength: Wait['strength'], reason = ''): Wait {
  return { before, after, strength, reason, hold: 'binding' };
}

/** All that one `apply` does before it prunes. */
export interface Work {
  /** Chart by chart, in the order of their files. */
  readonly tasks: readonly Task[];
  readonly chores: readonly Chore[];
  readonly waits: readonly Wait[];
}
