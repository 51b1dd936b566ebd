import { posix } from 'node:path';
import { pathFrom } from '../../manifest/root-paths';
import { Input, InputUnit } from '../unit';
import { CHART_FILE } from './file-names';
import { inRepository, RepositoryOptions } from './read';
import { UnreachedFiles } from './unreached';

/** One side of a comparison, with a gap for each thing that deploys objects in a way that reading does not follow. */
export function withUnfollowed(input: Input, options: RepositoryOptions): Promise<Input> {
  const { root, folders, except } = options;
  const starts = folders.map(({ real }) => pathFrom(root, real));
  return inRepository(options, false, async (repository) => {
    const { units } = input;
    const { shown } = repository.checkout;
    const watched = new Set(
      units.flatMap(({ skipped }) =>
        skipped.flatMap(({ gap }) => (gap?.definition || gap?.part ? [...gap.inputs.keys()] : [])),
      ),
    );
    const inputsOf = (some: readonly InputUnit[]): Set<string> => new Set(some.flatMap(({ inputs = [] }) => inputs));
    const [used, installed] = [units, units.filter(({ application, flux }) => application ?? flux)].map(inputsOf);
    const unreached = new UnreachedFiles(repository, {
      starts,
      except: except && pathFrom(root, except),
      isUsed: (path) => used.has(shown(path)) || watched.has(path),
      isInstalled: (chart) => installed.has(shown(chart)) || watched.has(posix.join(chart, CHART_FILE)),
    });
    return { ...input, skipped: [...input.skipped, ...(await unreached.gaps())] };
  });
}
