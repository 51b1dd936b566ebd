import { compare } from '../../src/change';
import { SURROUNDINGS, UpdateCase } from './update-cases';

/** What the offline comparison makes of an update. */
export function offlineVerdict({ before, after }: UpdateCase): string {
  const side = (body: any) => [...SURROUNDINGS, body].map((one) => ({ body: one, origin: {} }));
  const { changes, findings } = compare(side(before), side(after));
  const ids: string[] = findings.map(({ id }) => id);
  if (ids.includes('unjudged-update')) return 'unjudged';
  if (ids.includes('rejected-update')) return 'rejected';
  if (ids.includes('workload-restarts') && after.kind !== 'Pod') return 'restarts';
  return changes.length > 0 ? 'accepted' : 'same';
}
