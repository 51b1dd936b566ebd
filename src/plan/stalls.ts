import { groupBy } from '../manifest/json';
import { Unit } from '../model/unit';
import { Need } from './needs';

/** A unit that never turns healthy, since its parent waits for it before it brings what that needs. */
export interface Stall<N> {
  readonly unit: Unit;
  /** Its own, or that of a unit which it needs in turn. */
  readonly need: N;
}

/**
 * Where the waves of sibling Applications cannot work, for an app of apps of ours and for a repository's alike.
 * @param isLate whether what meets the need comes in a later wave than the unit
 */
export function stallsOf<N extends Pick<Need, 'unit' | 'provider' | 'blocks'>>(
  needs: readonly N[],
  isAwaited: (unit: Unit) => boolean,
  isLate: (unit: Unit, need: N) => boolean,
): Stall<N>[] {
  const blocking = needs.filter(({ blocks }) => blocks);
  const byProvider = groupBy(blocking, ({ provider }) => provider);
  return blocking
    .filter((need) => isLate(need.unit, need))
    .flatMap((need) => {
      const reached = new Set([need.unit]);
      for (const unit of reached) for (const each of byProvider.get(unit) ?? []) reached.add(each.unit);
      return [...reached].flatMap((unit) => (isAwaited(unit) && isLate(unit, need) ? { unit, need } : []));
    });
}
