import { warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { deployedHookOf } from '../../model/applied';
import { mayGoToArgoCd } from '../../model/argo-cd-use';
import { Check } from '../check';

const MAX_JOB_NAME = 63;

/** The API server shortens a long `generateName`, but Argo CD names a hook itself and does not. */
export const longHookName: Check = ({ objects }) =>
  objects.ofKind('batch', 'Job').flatMap((job) => {
    const { metadata, spec } = job.body;
    const phase =
      !job.external && !metadata?.name && spec?.manualSelector !== true && deployedHookOf(objects, job)?.phases.at(-1);
    if (!phase || !mayGoToArgoCd(objects, job)) return [];
    // It adds the revision, the phase and the time in seconds.
    const room = MAX_JOB_NAME - `1234567-${phase}-1234567890`.length;
    if (job.name.length <= room) return [];
    return warningAt(
      job,
      'long-hook-name',
      `Argo CD would give ${labelOf(job)} a name of over ${MAX_JOB_NAME} characters, which the API server rejects`,
      `shorten its generateName to ${room} characters`,
    );
  });
