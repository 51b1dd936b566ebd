import { UPDATE_CASES } from './update-cases';
import { offlineVerdict } from './verdict';

test.each(UPDATE_CASES)('$title is $verdict', (update) => {
  expect(offlineVerdict(update)).toBe(update.verdict);
});
