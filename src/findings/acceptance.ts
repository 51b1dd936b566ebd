import { Finding } from './finding';
import { CHANGE_CLASSES, FindingId } from './ids';
import { CLUSTER_HARM } from './ids/cluster';
import { labelOf } from '../manifest/resource';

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
  'input-limit': 'baseline',
};

export function canBeAccepted({ id, unwaivable }: Pick<Finding, 'unwaivable'> & { id: string }, by: Way): boolean {
  return !unwaivable && REFUSES[id as FindingId] !== by;
}

const HARM: ReadonlySet<string> = new Set([
  ...CHANGE_CLASSES.data,
  ...CHANGE_CLASSES.exposure,
  ...CLUSTER_HARM,
  'generated-secret',
  'ignored-secret',
]);

/** Whether it loses data, opens a route or leaks a secret. A person accepts that for one object at a time. */
export function isHarm({ id, severity }: Pick<Finding, 'id' | 'severity'>): boolean {
  return severity === 'error' && HARM.has(id);
}

/** What `--waive` takes to accept this finding alone. */
export function waiverFor({ id, resource, place }: Finding): string {
  return resource ? `${id}:${labelOf(resource)}${place ? `@${place}` : ''}` : id;
}
