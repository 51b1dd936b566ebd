import { compareText, getOrInsert, list, record, text } from '../../manifest/json';
import { isApplied, phaseIn } from '../../model/applied';
import { callsOfWorkloads, wordsOf } from '../../model/guesses/calls';
import { certificateMakers } from '../../model/guesses/certificate-makers';
import { ObjectIndex } from '../../model/object-index';
import { grantsOf, workloadsThatCan } from '../../model/rbac';
import { isUpgradeOnly, stageOf } from '../../model/helm-hooks';
import { ReleaseWorkloads, workloadsAround } from '../../model/releases';
import { selectedBy, Workload, workloads } from '../../model/workloads';
import { Edge, Preference, present, ready, Rule, staysEarly } from '../edge';
import { NEEDED } from './connect';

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
    if (/migrat/.test([job.resource.name, ...words].join(' '))) outcomes.push(MIGRATION);
    for (const outcome of outcomes) known.set(outcome, job);
  }
  return found;
}

/** An init container waits for what a post-install Job of its release does. */
function outcomeBeforeWaiter(objects: ObjectIndex, jobs: readonly Workload[]): Edge[] {
  return [...byOutcome(objects, jobs)].flatMap(([{ members }, outcomes]) =>
    members.flatMap((waiter) =>
      awaitedBy(waiter).flatMap((token): Edge[] => {
        const isUnknownHost = token.includes('-') && !objects.find('', 'Service', waiter.resource.namespace, token);
        if (token !== MIGRATION && !isUnknownHost) return [];
        const job = outcomes.get(token) ?? outcomes.get(token.split('-')[0]);
        const what = token === MIGRATION ? 'a migration, which that Job runs' : `${token}, which that Job may make`;
        return job ? [present(job.resource, waiter.resource, `its init container waits for ${what}`, NEEDED)] : [];
      }),
    ),
  );
}

/** A Service that publishes pods which are not ready lets a Job reach a server that is ready only once it has. */
function initialiserBeforeServer(objects: ObjectIndex, job: Workload): Edge[] {
  if (!/\b(init|bootstrap)/.test([job.resource.name, ...wordsOf(job)].join(' '))) return [];
  const services = (objects.view(callsOfWorkloads).get(job) ?? []).flatMap(({ service }) => service ?? []);
  return services
    .filter(({ body }) => body.spec?.publishNotReadyAddresses === true)
    .flatMap((service) => selectedBy(objects, service))
    .filter(({ containers }) => containers.some(({ readinessProbe }) => readinessProbe))
    .map(({ resource }) => present(job.resource, resource, 'that Job initialises it', NEEDED));
}

/** A workload that shows that it is not ready until a Job has run must not come before that Job. */
export const jobBeforeItsWaiters: Rule = (objects) => {
  const all = objects.view(workloads);
  const tasks = all.filter(({ life, resource }) => life === 'task' && !isUpgradeOnly(objects, resource));
  if (tasks.length === 0) return [];
  const named = all.flatMap((waiter) =>
    awaitedBy(waiter).flatMap((token): Edge[] => {
      const { resource } = waiter;
      const job = objects.find('batch', 'Job', resource.namespace, token);
      if (!job || job === resource || !isApplied(objects, job) || isUpgradeOnly(objects, job)) return [];
      return [present(job, resource, 'its init container waits for that Job', NEEDED)];
    }),
  );
  const late = tasks.filter((job) => runsAfterwards(objects, job));
  return [
    ...named,
    ...outcomeBeforeWaiter(objects, late),
    ...tasks.flatMap((job) => initialiserBeforeServer(objects, job)),
  ];
};

/** A Job that is deleted as soon as it ends may be gone before the sync has seen it succeed. */
export const jobBeforeItsCleaner: Rule = (objects) =>
  workloadsThatCan(objects, 'task', ['delete'], 'batch', 'jobs')
    .filter((cleaner) => runsAfterwards(objects, cleaner))
    .flatMap((cleaner) =>
      [...new Set(tokensOf(wordsOf(cleaner)))]
        .flatMap((name) => objects.find('batch', 'Job', cleaner.resource.namespace, name) ?? [])
        .filter((job) => job !== cleaner.resource)
        .map((job) => ready(job, cleaner.resource, 'it deletes that Job', { preference: Preference.STRONG })),
    );

/** As a hook in the last wave it would make Argo CD wait for every load balancer, and going early risks nothing. */
export const certificateMakerFirst: Rule = (objects) =>
  [...objects.view(certificateMakers)].map((job) => staysEarly(job, 'it makes a certificate, and needs nothing later'));
