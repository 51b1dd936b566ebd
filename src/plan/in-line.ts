// The order that pins and phases impose where objects are not sent wave by wave.
import { Phase } from '../deployers/deployer';
import { Edge, junction, Junction } from './edge';

/** Those that share a phase and a wave. */
export interface Rung<T> {
  readonly phase: Phase;
  readonly members: readonly T[];
  /** Stands for them and for all before them. */
  readonly done: Junction;
}

/** A fixed member comes after all of the earlier waves, and before all of the later ones. So does a whole phase. */
export function inLine<T, Tie>(
  rungs: readonly Rung<T>[],
  whyFixed: (member: T) => string | undefined,
  tie: (before: T | Junction, after: T | Junction, strength: Edge['strength'], reason?: string) => Tie,
): Tie[] {
  const ties: Tie[] = [];
  let barrier: Junction | undefined;
  rungs.forEach(({ phase, members, done }, position) => {
    const previous: Rung<T> | undefined = rungs[position - 1];
    const next = junction(`fixed of ${done.key}`);
    if (previous) ties.push(tie(previous.done, done, 'present'));
    if (previous && previous.phase !== phase) {
      barrier = junction(`start of ${done.key}`);
      ties.push(tie(previous.done, barrier, 'present', `the phase ${phase} follows ${previous.phase}`));
    }
    const fixed: Tie[] = [];
    for (const member of members) {
      const why = whyFixed(member);
      ties.push(tie(member, done, 'ready'));
      if (why) fixed.push(tie(member, next, 'ready', `that is in an earlier wave, and ${why}`));
      if (why && previous) ties.push(tie(previous.done, member, 'present', `it is in a later wave, and ${why}`));
      else if (barrier) ties.push(tie(barrier, member, 'present'));
    }
    if (fixed.length === 0) return;
    fixed.forEach((each) => ties.push(each));
    if (barrier) ties.push(tie(barrier, next, 'present'));
    barrier = next;
  });
  return ties;
}
