import { Finding } from '../findings/finding';
import { ObjectIndex } from '../model/object-index';
import { Timeline } from './order/timeline';

/** The objects of one cluster, with their waves. */
export interface Install {
  /** Report only on `objects.own`. The external ones are there to be looked up. */
  readonly objects: ObjectIndex;
  /** One for each line of waves. */
  readonly timelines: readonly Timeline[];
  /** The planner found no order, so the waves mean nothing. */
  readonly unordered: boolean;
}

/** Every synthesis runs every check, so a check is linear in the objects and loads nothing heavy until it must. */
export type Check = (install: Install) => Finding[];

/** A check of the waves of one sync. */
export type OrderCheck = (timeline: Timeline) => Finding[];
