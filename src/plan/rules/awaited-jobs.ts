import { awaitedJobs, deletedJobs } from '../../model/guesses/awaited-jobs';
import { Preference, present, ready, Rule } from '../edge';
import { NEEDED } from './connect';

/** A workload that shows that it is not ready until a Job has run must not come before that Job. */
export const jobBeforeItsWaiters: Rule = (objects) =>
  awaitedJobs(objects).map(({ job, waiter, why }) => present(job, waiter, why, { ...NEEDED, guess: true }));

/** A Job that is deleted as soon as it ends may be gone before the sync has seen it succeed. */
export const jobBeforeItsCleaner: Rule = (objects) =>
  deletedJobs(objects).map(({ job, waiter, why }) =>
    ready(job, waiter, why, { preference: Preference.STRONG, guess: true }),
  );
