// The table's fates are those that test/cluster/removals sees on the real deployers, of which CI has only `apply`.
import { bundlesOf, UNDER_APPLY } from '../change/removals/apply';
import { AROUND_ARGO_CD, UNDER_ARGO_CD } from '../change/removals/argo-cd';
import { AROUND_FLUX, UNDER_FLUX } from '../change/removals/flux';
import { foretold, foretoldInRepository } from '../change/removals/table';

describe('diff foretells what happens', () => {
  test.each(UNDER_ARGO_CD)('under Argo CD, when $change', async (row) => {
    expect(await foretoldInRepository(row, AROUND_ARGO_CD)).toEqual(row.fates);
  });

  test.each(UNDER_FLUX)('under Flux, when $change', async (row) => {
    expect(await foretoldInRepository(row, AROUND_FLUX)).toEqual(row.fates);
  });

  test.each(UNDER_APPLY)('under apply, when $change', async (row) => {
    expect(await foretold(row, bundlesOf(row, false), bundlesOf(row, true))).toEqual(row.fates);
  });
});
