// Which Job a workload cannot do without, as far as command lines and variables show. A Job's own name is no evidence.
import { isForceReplaced } from '../../deployers/argo-cd/sync-options';
import { compareText, getOrInsert, list, record, text } from '../../manifest/json';
import { Resource } from '../../manifest/resource';
import { deployedHookOf, isApplied, phaseIn } from '../applied';
import { isUpgradeOnly, stageOf } from '../helm-hooks';
import { ObjectIndex } from '../object-index';
import { grantsOf, workloadsThatCan } from '../rbac';
import { ReleaseWorkloads, workloadsAround } from '../hooked-releases';
import { selectedBy, Workload, workloadOf, workloads } from '../workloads';
import { callsOf, callsOfWorkloads, wordsOf } from './calls';
import { storesAt } from './stores';

/** A Job, and a workload that seems to need it. */
export interface AwaitedJob {
  readonly job: Resource;
  readonly waiter: Resource;
  /** Completes "the waiter waits for the Job: ...". */
  readonly why: string;
}

const WAITS = /wait|until|while|depend/i;
/** Stands for any word about a migration. */
const MIGRATION = ' migration';

function tokensOf(words: readonly string[]): string[] {
  return words.join(' ').match(/[a-z0-9][-a-z0-9]*/g) ?? [];
}

/** The words of the init containers that wait for something. */
function awaitedBy(workload: Workload): string[] {
  return list(workload.pod.initContainers).flatMap((container) => {
    const { name, image, env } = record(container);
    const variables = list(env).map((variable) => text(variable?.name));
    const words = wordsOf({ ...workload, containers: [record(container)] });
    const tokens = WAITS.test([name, image, ...variables, ...words].join(' ')) ? tokensOf(words) : [];
    return tokens.length > 0 && /migrat/.test([text(name), ...words].join(' ')) ? [...tokens, MIGRATION] : tokens;
  });
}

function runsAfterwards(objects: ObjectIndex, { resource, life }: Workload): boolean {
  const isLate = phaseIn(objects, resource) === 'PostSync' || stageOf(objects, resource) === 'post-install';
  return life === 'task' && isLate && !isUpgradeOnly(objects, resource);
}

/** For each release, its post-install Jobs by what they may bring about: a migration, or an object that they name. */
function byOutcome(objects: ObjectIndex, jobs: readonly Workload[]): Map<ReleaseWorkloads, Map<string, Workload>> {
  const found = new Map<ReleaseWorkloads, Map<string, Workload>>();
  for (const job of jobs.toSorted((a, b) => compareText(a.resource.key, b.resource.key))) {
    const release = workloadsAround(objects, job.resource);
    if (!release) continue;
    const known = getOrInsert(found, release, () => new Map());
    const words = wordsOf(job);
    const outcomes = grantsOf(objects, job).length > 0 ? tokensOf(words).filter(({ length }) => length > 3) : [];
    if (/migrat/.test(words.join(' '))) outcomes.push(MIGRATION);
    for (const outcome of outcomes) known.set(outcome, job);
  }
  return found;
}

/** An init container waits for what a post-install Job of its release does. */
function awaitedOutcomes(objects: ObjectIndex, jobs: readonly Workload[]): AwaitedJob[] {
  return [...byOutcome(objects, jobs)].flatMap(([{ members }, outcomes]) =>
    members.flatMap((waiter) =>
      awaitedBy(waiter).flatMap((token): AwaitedJob[] => {
        const isUnknownHost = token.includes('-') && !objects.find('', 'Service', waiter.resource.namespace, token);
        if (token !== MIGRATION && !isUnknownHost) return [];
        const job = outcomes.get(token) ?? outcomes.get(token.split('-')[0]);
        const what = token === MIGRATION ? 'a migration, which that Job runs' : `${token}, which that Job may make`;
        return job ? [{ job: job.resource, waiter: waiter.resource, why: `its init container waits for ${what}` }] : [];
      }),
    ),
  );
}

/** A Service that publishes pods which are not ready lets a Job reach a server that is ready only once it has. */
function initialisedBy(objects: ObjectIndex, job: Workload): AwaitedJob[] {
  if (!/\b(init|bootstrap)/.test(wordsOf(job).join(' '))) return [];
  const services = (objects.view(callsOfWorkloads).get(job) ?? []).flatMap(({ service }) => service ?? []);
  return services
    .filter(({ body }) => body.spec?.publishNotReadyAddresses === true)
    .flatMap((service) => selectedBy(objects, service))
    .filter(({ containers }) => containers.some(({ readinessProbe }) => readinessProbe))
    .map(({ resource }) => ({ job: job.resource, waiter: resource, why: 'that Job initialises it' }));
}

/** The Jobs without which a workload shows that it is not ready. */
export function awaitedJobs(objects: ObjectIndex): AwaitedJob[] {
  const all = objects.view(workloads);
  const tasks = all.filter(({ life, resource }) => life === 'task' && !isUpgradeOnly(objects, resource));
  if (tasks.length === 0) return [];
  const named = all.flatMap((workload) =>
    awaitedBy(workload).flatMap((token): AwaitedJob[] => {
      const waiter = workload.resource;
      const job = objects.find('batch', 'Job', waiter.namespace, token);
      if (!job || job === waiter || !isApplied(objects, job) || isUpgradeOnly(objects, job)) return [];
      return [{ job, waiter, why: 'its init container waits for that Job' }];
    }),
  );
  const late = tasks.filter((job) => runsAfterwards(objects, job));
  return [...named, ...awaitedOutcomes(objects, late), ...tasks.flatMap((job) => initialisedBy(objects, job))];
}

/** The lines of its command that speak of deleting. A script may name a Job only to wait for it. */
function deletionsBy(cleaner: Workload): string[] {
  const script = wordsOf(cleaner).join(' ').replaceAll('\\\n', ' ');
  return script.split('\n').filter((line) => /\bdelete\b/.test(line));
}

/** The Jobs that a post-install Job may delete, and names for that. */
export function deletedJobs(objects: ObjectIndex): AwaitedJob[] {
  return workloadsThatCan(objects, 'task', ['delete'], 'batch', 'jobs')
    .filter((cleaner) => runsAfterwards(objects, cleaner))
    .flatMap((cleaner) =>
      [...new Set(tokensOf(deletionsBy(cleaner)))]
        .flatMap((name) => objects.find('batch', 'Job', cleaner.resource.namespace, name) ?? [])
        .filter((job) => job !== cleaner.resource)
        .map((job) => ({ job, waiter: cleaner.resource, why: 'it deletes that Job' })),
    );
}

/** An ordinary Job cannot be changed, so it belongs to the install. It may set up a store that an upgrade's hook calls. */
export function jobsThatPrepareFor(objects: ObjectIndex, hook: Resource, members: readonly Workload[]): Workload[] {
  const storesOf = (caller?: Workload): Workload[] => (caller ? storesAt(objects, callsOf(objects, caller)) : []);
  const stores = storesOf(workloadOf(objects, hook));
  return members.filter((member) => {
    const { life, resource } = member;
    const runsAgain = deployedHookOf(objects, resource) !== undefined || isForceReplaced(resource.body);
    return life === 'task' && !runsAgain && storesOf(member).some((store) => stores.includes(store));
  });
}
