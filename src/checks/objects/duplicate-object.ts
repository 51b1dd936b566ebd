import { errorAt, formatOrigin } from '../../manifest/finding';
import { labelOf } from '../../manifest/resource';
import { Check } from '../check';

/** Whichever is applied last wins, so one of the two is silently lost. */
export const duplicateObject: Check = ({ objects }) =>
  objects.duplicates.map(([again, first]) =>
    errorAt(
      again,
      'duplicate-object',
      `${labelOf(again)} is defined twice, at ${formatOrigin(first.origin)} and at ${formatOrigin(again.origin)}`,
      'remove or rename one of them',
    ),
  );
