import { posix } from 'node:path';
import { InputError } from '../../../findings/finding';
import { withDoubt } from '../../../manifest/resource';
import { isPastLimit } from '../../files/refusal';
import { NotRead } from '../../unit';
import { CHART_FILE } from '../file-names';
import { readDirectory } from './directory';
import { readLocalChart } from './helm';
import { RepositoryPath } from './helm-values';
import { kustomizationIn } from './kustomization';
import { readKustomization } from './kustomize';
import { SourceReader } from './source-reader';

/** Most plugins wrap one of Argo CD's own tools, and fill in secrets or variables. So the folder is read as with none. */
export async function readBesidePlugin(reader: SourceReader, place: RepositoryPath): Promise<never> {
  const { checkout, path } = place;
  reader.use(checkout, [path, ...checkout.files(path)]);
  const reason = `${checkout.shown(path)} needs a plugin, and no plugin is run`;
  const trial = new SourceReader(reader.repository, reader.origin, reader.application);
  try {
    if (kustomizationIn(checkout, path)) await readKustomization(trial, place, {});
    else if (checkout.isFile(posix.join(path, CHART_FILE))) await readLocalChart(trial, place, {});
    else await readDirectory(trial, checkout, path, {});
  } catch (error) {
    // The plugin may well do what is lacking.
    if (!(error instanceof InputError || error instanceof NotRead) || isPastLimit(error)) throw error;
  }
  reader.use(checkout, trial.used);
  reader.charts.push(...trial.charts);
  reader.add(trial.documents.map((each) => withDoubt(each, { reason: `it may yet be changed: ${reason}` })));
  throw new NotRead(reason);
}
