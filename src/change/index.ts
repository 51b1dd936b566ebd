export { asApplied } from './as-applied';
export { compare, comparePlatforms } from './compare';
export type { Comparison, Move, ObjectChange } from './compare';
