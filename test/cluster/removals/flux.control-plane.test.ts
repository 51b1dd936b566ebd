import { AROUND_FLUX, FLUX_ROOT, UNDER_FLUX } from '../../change/removals/flux';
import { filesOf, foretoldInRepository } from '../../change/removals/table';
import {
  describeWithFlux,
  expectReconciled,
  hasApplied,
  KUSTOMIZATIONS,
  readyConditionOf,
  startFlux,
} from '../flux/programs';
import { applyObjects, eventually, listObjects, startGit } from '../harness';
import { Observer, publish } from './observe';

describeWithFlux('diff foretells what real Flux does', () => {
  let observer: Observer;

  beforeAll(async () => {
    const publishSide = (isNew: boolean) => publish({ ...AROUND_FLUX, ...filesOf(UNDER_FLUX, isNew) });
    startGit();
    const first = publishSide(false);
    startFlux();
    applyObjects(FLUX_ROOT);
    await expectReconciled(first);
    await eventually(() =>
      expect(listObjects('helmreleases').filter((each) => readyConditionOf(each).status !== 'True')).toEqual([]),
    );
    observer = await Observer.of(UNDER_FLUX);

    const second = publishSide(true);
    await eventually(
      () => {
        const behind = listObjects(KUSTOMIZATIONS).filter((each) => !hasApplied(each, second));
        expect(behind.map((each) => [each.metadata.name, readyConditionOf(each).message])).toEqual([
          ['immutable', expect.stringContaining('spec is immutable')],
        ]);
      },
      { seconds: 120 },
    );
    await observer.settle();
  }, 480_000);

  test.each(UNDER_FLUX)('when $change', async (row) => {
    expect(observer.fatesIn(row)).toEqual(row.fates);
    expect(await foretoldInRepository(row, AROUND_FLUX)).toEqual(row.fates);
  });
});
