import { stepAt } from '../../deployers/deployer';
import { KubeObject } from '../../manifest/json';
import { lineageOf, Unit } from '../../model/unit';

/** Orders the objects of one unit's sync by phase, then wave. */
export function stepIn({ deployer }: Unit, body: KubeObject): number {
  const [{ phase, wave } = { phase: 'Sync', wave: 0 } as const] = deployer.positionsOf(body);
  return stepAt(phase, wave);
}

/** The sync that deploys both of two units, and its child on the way to each. A unit may be that sync itself. */
export interface Fork {
  readonly at: Unit;
  readonly towards: readonly [Unit | undefined, Unit | undefined];
}

/** Undefined where they meet only in a folder of roots, which says nothing of whether they share a cluster. */
export function forkOf(a: Unit, b: Unit): Fork | undefined {
  const [left, right] = [lineageOf(a), lineageOf(b)];
  const depth = left.findLastIndex((unit, at) => unit.source === right[at]?.source);
  const at = left[depth];
  if (!at || (!at.application && Math.max(left.length, right.length) > 2)) return undefined;
  return { at, towards: [left[depth + 1], right[depth + 1]] };
}
