import { Finding } from './finding';
import { FindingId } from './ids';

/** A person gives a waiver, with a reason. A baseline is written by `check`, and holds only for that. */
type Way = 'waiver' | 'baseline';

const REFUSES: Partial<Record<FindingId, Way>> = {
  // The bundles would lose an object or have no order at all. `check` writes none, and a repository may have these.
  'duplicate-object': 'waiver',
  'malformed-wave': 'waiver',
  'pin-too-early': 'waiver',
  cycle: 'waiver',
  // Nothing or too little was checked, which only a person can decide to live with.
  'only-applications': 'baseline',
  'missing-program': 'baseline',
};

export function canBeAccepted({ id, unwaivable }: Pick<Finding, 'unwaivable'> & { id: string }, by: Way): boolean {
  return !unwaivable && REFUSES[id as FindingId] !== by;
}
