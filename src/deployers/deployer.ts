import { KubeObject } from '../manifest/json';
import { Resource } from '../manifest/resource';
import { Remover } from './fate';

/** The phases of an install, in order. */
export const PHASES = ['PreSync', 'Sync', 'PostSync'] as const;
export type Phase = (typeof PHASES)[number];

/** A moment in the install of one unit. */
export interface Position {
  readonly phase: Phase;
  readonly wave: number;
}

/** Client-side apply keeps a copy of the object in an annotation, and the other two do not. */
export type ApplyMethod = 'client-side' | 'server-side' | 'replace';

/** The tool that puts a unit into a cluster. Tools read the same annotations, and do not all make the same of them. */
export interface Deployer extends Remover {
  /** As messages call it. */
  readonly name: string;
  /** Whether it applies a unit wave by wave. */
  readonly hasWaves: boolean;
  /** Whether it gives hook annotations any meaning. */
  readonly runsHooks: boolean;
  /** Whether its settings make it pass over some kinds. */
  readonly excludesKinds: boolean;
  /** Whether it fills in placeholders before the cluster sees them. */
  readonly substitutesVariables: boolean;
  /** When an install applies the object: once, in several phases if it is a hook, or never. */
  positionsOf(body: KubeObject): Position[];
  /** Within one wave, it applies the kinds of a lower rank first. */
  rankOf(kind: string): number;
  /** Whether it waits for the object to be healthy. Any other is done once it exists. */
  waitsFor(resource: Pick<Resource, 'group' | 'kind' | 'body'>): boolean;
  /** How it sends the object, given the sync options of its unit. */
  applyMethodOf(body: KubeObject, ofUnit?: readonly string[]): ApplyMethod;
  /** Whether a dry run fails the whole install if the cluster does not know the object's kind beforehand. */
  needsKindAtStart(body: KubeObject, ofUnit?: readonly string[]): boolean;
  /** Whether it deletes the object and creates it anew where it would update another. */
  recreates(body: KubeObject): boolean;
  /** Whether it deletes the object once the sync has succeeded. */
  deletesAfterSync(body: KubeObject): boolean;
}

export function comparePositions(a: Position, b: Position): number {
  return PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || a.wave - b.wave;
}

const WAVES_PER_PHASE = 2 ** 33;

/** A position as one number, which in the Sync phase is the wave. */
export function stepAt(phase: Phase, wave: number): number {
  return phase === 'Sync' ? wave : (PHASES.indexOf(phase) - 1) * WAVES_PER_PHASE + wave;
}
