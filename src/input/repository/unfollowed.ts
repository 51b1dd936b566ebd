import { posix } from 'node:path';
import { pathFrom } from '../../manifest/root-paths';
import { Input, InputUnit } from '../unit';
import { isUnder } from './checkout';
import { CHART_FILE, isPassedOver } from './file-names';
import { deploysByFlux, FluxGaps } from './flux-gaps';
import { inRepository, RepositoryOptions } from './read';
import { UnreachedFiles } from './unreached';

/**
 * One side of a comparison, with a gap for each thing that deploys objects in a way that reading does not follow.
 * @param isWhole all that the folders hold was read, and not just one file
 */
export async function withUnfollowed(input: Input, options: RepositoryOptions, isWhole: boolean): Promise<Input> {
  if (!isWhole && !input.units.some(({ documents }) => documents.some(deploysByFlux))) return input;
  const { root, folders, except } = options;
  const starts = isWhole ? folders.map(({ real }) => pathFrom(root, real)) : [];
  const isRead = (folder: string): boolean =>
    starts.some((start) => isUnder(start, folder) && !posix.relative(start, folder).split('/').some(isPassedOver));
  return inRepository(options, false, async (repository) => {
    const flux = new FluxGaps(repository, input.units, isRead);
    const units = await Promise.all(
      input.units.map(async (unit) => ({ ...unit, skipped: [...unit.skipped, ...(await flux.of(unit))] })),
    );
    const { shown } = repository.checkout;
    const watched = new Set(
      units.flatMap(({ skipped }) =>
        skipped.flatMap(({ gap }) => (gap?.definition || gap?.part ? [...gap.inputs.keys()] : [])),
      ),
    );
    const inputsOf = (some: readonly InputUnit[]): Set<string> => new Set(some.flatMap(({ inputs = [] }) => inputs));
    const [used, installed] = [units, units.filter(({ application }) => application)].map(inputsOf);
    const unreached = new UnreachedFiles(repository, {
      starts,
      except: except && pathFrom(root, except),
      isUsed: (path) => used.has(shown(path)) || watched.has(path),
      isInstalled: (chart) => installed.has(shown(chart)) || watched.has(posix.join(chart, CHART_FILE)),
    });
    return { ...input, units, skipped: [...input.skipped, ...(await unreached.gaps())] };
  });
}
