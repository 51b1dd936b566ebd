import { ObjectIndex } from '../../model/object-index';
import { Update } from '../sides';
import { FieldChange, isUnder } from '../meaning/differences';
import { describeField, firstOf } from '../wording';

/** Why the API server refuses an update, or may. */
export interface Rejection {
  readonly reason: string;
  /** What only the cluster knows and the answer depends on. Absent if the refusal is certain. */
  readonly unless?: string;
  /** Set where admission refuses it. Otherwise it fails validation, with the status Invalid. */
  readonly status?: 'Forbidden';
  /** Absent if the usual advice holds. */
  readonly fix?: string;
}

/** @param objects the new objects */
export type UpdateRule = (update: Update, objects: ObjectIndex) => Rejection[];

export function changesUnder({ fields }: Update, ...patterns: readonly string[]): FieldChange[] {
  return fields.filter((field) => isUnder(field, ...patterns));
}

/** One rejection for all the fields, if there are any. */
export function rejectFields(
  fields: readonly FieldChange[],
  why = 'which cannot change once the object exists',
): Rejection[] {
  return fields.length === 0 ? [] : [{ reason: `${firstOf(fields.map(describeField), 2)}, ${why}` }];
}

export function immutable(...patterns: readonly string[]): UpdateRule {
  return (update) => rejectFields(changesUnder(update, ...patterns));
}

/** The changes to the spec, but for those to these fields of it. */
export function specChangesBeyond(update: Update, mutable: readonly string[]): FieldChange[] {
  const patterns = mutable.map((name) => `spec.${name}`);
  return changesUnder(update, 'spec').filter((field) => !isUnder(field, ...patterns));
}

/** Fields that may be filled in, and are fixed from then on. */
export function setOnce(...patterns: readonly string[]): UpdateRule {
  return (update) => rejectFields(changesUnder(update, ...patterns).filter(({ before }) => before !== undefined));
}
