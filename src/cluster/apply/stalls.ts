// What a run has left undone, as failures that say what each holds back and why.
import { APPLY } from '../../deployers/apply';
import { someOf } from '../../findings/wording';
import { appendTo, groupBy } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Failure } from '../failure';
import { formatDuration } from '../progress';
import { PlacedChart, Target, titleOf } from '../target';
import { Refusal } from './batch';
import { describeStall, diagnose } from './diagnose';
import { hasFailed, Pending } from './observe';
import { Block, Job } from './task-graph';
import { Hold, isTask, Task, Work } from './tasks';

const REASONS_SHOWN = 10;
const FIRMEST_FIRST: readonly Hold[] = ['binding', 'need', 'loose'];

/** How a run has ended. */
export interface Halt {
  readonly work: Work;
  readonly failed: ReadonlyMap<Job, Failure | undefined>;
  readonly refused: ReadonlyMap<Task, Refusal>;
  /** Those that were sent and are not healthy. */
  readonly pending: ReadonlyMap<Task, Pending>;
  /** Those that never began. */
  readonly blocks: ReadonlyMap<Job, readonly Block[]>;
  /** The waits that were given up. */
  readonly passed: ReadonlyMap<Task, readonly Block[]>;
}

/** A task that was never sent. */
export interface Held {
  readonly task: Task;
  readonly block: Block;
  /** What has failed or stalled, at the end of the chain. */
  readonly cause: Job;
}

/** A failure, and in words what waits for the objects that it is about. */
export interface Stop {
  readonly chart: PlacedChart;
  readonly failure: Failure;
  readonly waiting: readonly string[];
}

function nameOfJob(job: Job): string {
  return isTask(job) ? labelOf(job.resource) : titleOf(job.chart);
}

/** Completes "it waits for ...". */
export function describeBlock({ before, reason, guess }: Block): string {
  return `${nameOfJob(before)}: ${reason.replace(/\s+/g, ' ').trim()}${guess ? ' (a guess)' : ''}`;
}

function adviceOn(failed: readonly Pending[]): string {
  if (failed.some(({ superseded }) => superseded)) return 'find out who else writes to it';
  const stays = failed.some(
    ({ resource, live }) => live && resource.body.metadata.name && !APPLY.recreates(resource.body),
  );
  return stays ? 'mend the cause, and delete what failed: it does not run again by itself' : 'mend the cause first';
}

/** For objects that have failed, or else have run out of time. */
export async function failureOfHealth(target: Target, title: string, pending: readonly Pending[]): Promise<Failure> {
  const failed = pending.filter(hasFailed);
  const details = (await diagnose(target.connection.kubectl, failed.length > 0 ? failed : pending)).map(describeStall);
  if (failed.length > 0) return new Failure(`${title} failed`, details, adviceOn(failed));
  const heading = `${title} is not healthy after ${formatDuration(target.timeoutMs)}`;
  return new Failure(heading, details, 'mend the cause, or if it only needs more time, raise --timeout');
}

function headingOf({ timeoutMs }: Target, { step: { title } }: Task, { remedy, isForeseen }: Refusal): string {
  if (!remedy) return `${title} could not be applied in ${formatDuration(timeoutMs)}`;
  return `${title} ${isForeseen ? 'would be' : 'was'} rejected`;
}

/** The failure of each job that is itself at fault. Those of one wave that fail alike share one. */
async function failuresOf(target: Target, { failed, refused, pending }: Halt): Promise<Map<Job, Failure>> {
  const failures = new Map<Job, Failure>();
  for (const alike of groupBy(failed, ([{ chart }, failure]) => `${chart.stored.name} ${failure!.message}`).values())
    for (const [job] of alike) failures.set(job, alike[0][1]!);
  for (const [heading, alike] of groupBy(refused, ([task, refusal]) => headingOf(target, task, refusal))) {
    const details = alike.map(([{ resource }, { message }]) => `${labelOf(resource)}: ${message}`);
    const fixes = new Set(alike.map(([, { remedy }]) => remedy ?? 'run the command again once that is up'));
    const failure = new Failure(heading, details, [...fixes].join('\nfix: '));
    for (const [task] of alike) failures.set(task, failure);
  }
  const stalled = groupBy(
    [...pending.keys()].filter((task) => !failed.has(task)),
    ({ step }) => step,
  );
  const explain = async (tasks: readonly Task[]): Promise<[Job, Failure][]> => {
    const seen = tasks.map((task) => pending.get(task)!);
    const failure = await failureOfHealth(target, tasks[0].step.title, seen);
    return tasks.map((task) => [task, failure]);
  };
  return new Map([...failures, ...(await Promise.all([...stalled.values()].map(explain))).flat()]);
}

/** Traces each job that never began to a cause, by the shortest chain and the firmest wait. */
function traced({ blocks }: Halt, causes: Iterable<Job>): Map<Job, Omit<Held, 'task'>> {
  const waiters = new Map<Job, [Job, Block][]>();
  for (const hold of FIRMEST_FIRST)
    for (const [job, own] of blocks)
      for (const block of own) if (block.hold === hold) appendTo(waiters, block.before, [job, block]);
  const found = new Map<Job, Omit<Held, 'task'>>();
  const queue = [...causes].map((cause) => [cause, cause]);
  for (const [before, cause] of queue) {
    for (const [job, block] of waiters.get(before) ?? []) {
      if (found.has(job)) continue;
      found.set(job, { block, cause });
      queue.push([job, cause]);
    }
  }
  return found;
}

function sentences(waits: readonly Omit<Held, 'cause'>[], [one, many]: readonly [string, string]): string[] {
  const lines = [...groupBy(waits, ({ block }) => describeBlock(block))].map(([what, alike]) => {
    const names = [...new Set(alike.map(({ task }) => labelOf(task.resource)))];
    return `${someOf(names)} ${names.length > 1 ? many : one} for ${what}`;
  });
  const more = lines.length > REASONS_SHOWN ? [`and ${lines.length - REASONS_SHOWN} more waits`] : [];
  return [...lines.slice(0, REASONS_SHOWN), ...more];
}

/** What went wrong, in the order of the files, and what was not sent because of it. */
export async function explainHalt(target: Target, halt: Halt): Promise<{ stops: Stop[]; held: Held[] }> {
  const failures = await failuresOf(target, halt);
  const causes = [...halt.work.tasks, ...halt.work.chores].filter((job) => failures.has(job));
  const held = [...traced(halt, causes)].flatMap(([task, rest]) => (isTask(task) ? { task, ...rest } : []));
  const heldBy = groupBy(held, ({ cause }) => failures.get(cause));
  const passed = [...halt.passed].flatMap(([task, blocks]) =>
    halt.blocks.has(task) ? [] : blocks.map((block) => ({ task, block })),
  );
  const passedBy = groupBy(passed, ({ block }) => failures.get(block.before));
  const stops = [...groupBy(causes, (job) => failures.get(job)!)].map(([failure, [{ chart }]]): Stop => {
    const waiting = [
      ...sentences(heldBy.get(failure) ?? [], ['waits', 'wait']),
      ...sentences(passedBy.get(failure) ?? [], ['has stopped waiting', 'have stopped waiting']),
    ];
    return { chart, failure, waiting };
  });
  return { stops, held };
}
