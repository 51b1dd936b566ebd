import { AROUND_FLUX, FLUX_ROOT, UNDER_FLUX } from '../../change/removals/flux';
import { filesOf, foretoldInRepository, Stage } from '../../change/removals/table';
import { describeWithFlux, KUSTOMIZATIONS, readyConditionOf, startFlux } from '../flux/programs';
import { applyObjects, eventually, listObjects, startGit } from '../harness';
import { Observer, publish } from './observe';

/** Ready is no guide, since with so many at a short interval some are always at work. */
const hasApplied = ({ metadata, status }: any, revision: string) =>
  status?.observedGeneration === metadata.generation && status.lastAppliedRevision?.endsWith(revision);

/** The Kustomizations that follow the first source and have not applied this commit, each with its reason. */
const behind = (revision: string) =>
  listObjects(KUSTOMIZATIONS)
    .filter((each) => !each.spec.suspend && each.spec.sourceRef.name === 'flux-system' && !hasApplied(each, revision))
    .map((each) => [each.metadata.name, readyConditionOf(each).message]);

describeWithFlux('diff foretells what real Flux does', () => {
  let observer: Observer;

  beforeAll(async () => {
    const publishSide = (stage: Stage) => publish({ ...AROUND_FLUX, ...filesOf(UNDER_FLUX, stage) });
    startGit();
    const first = publishSide('unpaused');
    startFlux();
    applyObjects(FLUX_ROOT);
    await Observer.of(UNDER_FLUX);
    await eventually(() => expect(behind(first)).toEqual([]), { seconds: 120 });
    await eventually(() =>
      expect(listObjects('helmreleases').filter((each) => readyConditionOf(each).status !== 'True')).toEqual([]),
    );
    const paused = publishSide('old');
    await eventually(() => expect(behind(paused)).toEqual([]), { seconds: 120 });
    observer = await Observer.of(UNDER_FLUX);

    const second = publishSide('new');
    await eventually(
      () => {
        expect(behind(second)).toEqual([['immutable', expect.stringContaining('spec is immutable')]]);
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
