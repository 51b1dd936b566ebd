import { isApplied } from '../../model/applied';
import { keyedView } from '../../model/object-index';
import { Update } from '../sides';
import { UPDATE_RULES } from './built-in';
import { Rejection } from './rejection';
import { transitionRules } from './transition-rules';

/** Why the API server would refuse an update, given the new objects. */
export const rejectionsOf = keyedView((objects, update: Update): Rejection[] => {
  const { after } = update;
  const rules = isApplied(objects, after) ? (UPDATE_RULES[`${after.group}/${after.kind}`] ?? [transitionRules]) : [];
  return rules.flatMap((rule) => rule(update, objects));
});
