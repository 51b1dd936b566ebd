import { FindingId } from '../findings/ids';
import { ObjectIndex } from '../model/object-index';
import { Resource } from '../manifest/resource';

/** Stands for several objects at once, so that many waiting for many costs a sum of edges, not a product. */
export interface Junction {
  readonly key: string;
  readonly junction: true;
}

export type Vertex = Resource | Junction;

export function isResource(vertex: Vertex): vertex is Resource {
  return !('junction' in vertex);
}

/** How readily the planner gives an edge up when it closes a loop or crosses a pin. Lower gives way first. */
export enum Preference {
  /** Tidiness only: dropped without a word. */
  SILENT = 1,
  WEAK = 2,
  MEDIUM = 3,
  STRONG = 4,
}

export interface Edge {
  readonly before: Vertex;
  readonly after: Vertex;
  /** `ready`: `before` is healthy first, so at least one wave earlier. `present`: the same wave or earlier. */
  readonly strength: 'ready' | 'present';
  /**
   * Completes "`after` waits for `before`: ...". On a path through junctions, one edge has it and the others leave it
   * empty.
   */
  readonly reason: string;
  /** Absent on an edge that must hold. */
  readonly preference?: Preference;
  /** No field or fact shows the need. On a path through junctions, the edge with the reason says so. */
  readonly guess?: boolean;
  /** To send `after` early would do harm rather than fail, so `apply` waits however long it takes. */
  readonly binds?: boolean;
  /** Its controller brings `after` up once `before` is healthy, and nothing is lost until then. Flux does not wait. */
  readonly catchesUp?: boolean;
  /** Of such edges into one object, only the one whose `before` comes earliest is kept. */
  readonly earliestOnly?: boolean;
  /** Decides the wave alone, and not which of the two is first in the file. */
  readonly waveOnly?: boolean;
  /** Given up when `after` is in the last wave, where nothing waits for either. */
  readonly yieldsInLastWave?: boolean;
  /** Given up when `before` cannot turn healthy without a slow object. */
  readonly yieldsToSlow?: boolean;
  /** What `check` reports when written waves break this edge. Absent where Argo CD copes. */
  readonly hazard?: Hazard;
}

/** Whether it only tidies the waves, so that a deployer without them can do without it. */
export function isWeak({ waveOnly, preference }: Edge): boolean {
  return waveOnly === true || (preference !== undefined && preference <= Preference.WEAK);
}

/** How an install goes wrong when an edge is broken. */
export interface Hazard {
  readonly id: FindingId;
  /** `rejected` fails the apply. `stuck` keeps `after` unhealthy, which matters only if its wave is waited for. */
  readonly outcome: 'rejected' | 'stuck';
  /** Whether sharing a wave is already enough to go wrong. */
  readonly inSameWave?: boolean;
  /** The need is likely but not certain, so `check` only warns. */
  readonly guess?: boolean;
  /** What to change, where moving `before` earlier is not the answer. */
  readonly fix?: string;
}

export type EdgeOptions = Omit<Edge, 'before' | 'after' | 'strength' | 'reason'>;

const NO_OPTIONS: EdgeOptions = {};

export function ready(before: Vertex, after: Vertex, reason: string, options?: EdgeOptions): Edge {
  return edge(before, after, 'ready', reason, options);
}

export function present(before: Vertex, after: Vertex, reason: string, options?: EdgeOptions): Edge {
  return edge(before, after, 'present', reason, options);
}

export function edge(
  before: Vertex,
  after: Vertex,
  strength: Edge['strength'],
  reason: string,
  options = NO_OPTIONS,
): Edge {
  // Every edge has every field, which keeps the planner's loops over them fast.
  const { preference, guess, binds, catchesUp, earliestOnly, waveOnly, yieldsInLastWave, yieldsToSlow, hazard } =
    options;
  return {
    before,
    after,
    strength,
    reason,
    preference,
    guess,
    binds,
    catchesUp,
    earliestOnly,
    waveOnly,
    yieldsInLastWave,
    yieldsToSlow,
    hazard,
  };
}

export function junction(key: string): Junction {
  return { key, junction: true };
}

/**
 * A guess that none of `users` works before all of `needed` exist. Where it would close a loop, only that one user
 * gives it up.
 */
export function guessedAfterAll(
  key: string,
  needed: readonly Vertex[],
  users: readonly Vertex[],
  reason: string,
): Edge[] {
  if (needed.length === 0) return [];
  const all = junction(key);
  return [
    ...needed.map((before) => present(before, all, '')),
    ...users.map((after) => present(all, after, reason, { preference: Preference.SILENT, guess: true })),
  ];
}

/** Makes a gate of an object that nothing in the input waits for. The reason completes "it is a gate because ...". */
export function staysEarly(resource: Resource, reason: string): Edge {
  return ready(resource, junction(`after ${resource.key}`), reason);
}

/** For an object that stays unhealthy until the other exists. */
export const HANGS_WITHOUT: EdgeOptions = { hazard: { id: 'needs-later-object', outcome: 'stuck' } };

/** For one that then turns healthy by itself. */
export const CATCHES_UP: EdgeOptions = { ...HANGS_WITHOUT, catchesUp: true };

/** For an object that probably stays unhealthy until the other exists. */
export const MAY_HANG: Hazard = { id: 'needs-later-object', outcome: 'stuck', guess: true };

/** A pure function from objects to explained edges. */
export type Rule = (objects: ObjectIndex) => Edge[];
