import { hookOf, MAKE_SYNC_HOOK } from '../../deployers/argo-cd/hooks';
import { warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { mayGoToArgoCd } from '../../model/argo-cd-use';
import { Check } from '../check';

/** A busy Argo CD can take this long to look at a Job again. */
const SAFE_SECONDS = 10;

/**
 * Argo CD holds a hook with a finalizer until it has seen the result. An ordinary Job that is gone looks as if it had
 * never run.
 */
export const vanishingJob: Check = ({ objects }) =>
  objects.ofKind('batch', 'Job').flatMap((job) => {
    const seconds = job.body.spec?.ttlSecondsAfterFinished;
    if (job.external || typeof seconds !== 'number' || seconds >= SAFE_SECONDS || hookOf(job.body)) return [];
    if (!mayGoToArgoCd(objects, job)) return [];
    return warningAt(
      job,
      'vanishing-job',
      `${labelOf(job)} is deleted ${seconds} s after it finishes, so Argo CD may never see its result, ` +
        'and will find it missing ever after',
      `${MAKE_SYNC_HOOK}, or remove ttlSecondsAfterFinished`,
    );
  });
