// The Flux objects among files that are taken as they lie, such as one file or an output folder.
import { resolve } from 'node:path';
import { pathFrom } from '../../../manifest/root-paths';
import { isFluxObject } from '../../../model/flux';
import { InputUnit } from '../../unit';
import { Assembly } from '../assembly';
import { isUnder } from '../checkout';
import { Follower } from '../follow';
import { inRepository, RepositoryOptions } from '../read';
import { RepositoryScan } from '../scan';
import { SourceReader } from '../sources/source-reader';
import { ClusterReader } from './cluster';
import { pathOf } from './path';

/** The unit, and one for each Flux object that deploys more than the unit holds. */
export function followFluxIn(unit: InputUnit, options: RepositoryOptions): Promise<InputUnit[]> {
  const place = unit.folder && pathFrom(options.root, resolve(unit.folder));
  const documents = unit.documents.filter(
    ({ body }) => !(isFluxObject(body) && body.kind === 'Kustomization' && place && isUnder(place, pathOf(body.spec))),
  );
  return inRepository(options, false, async (repository) => {
    const reading = new SourceReader(repository, unit.documents[0].origin);
    reading.add(documents);
    const reader = new ClusterReader(repository, new Follower(repository));
    const cluster = await reader.read('.', [{ type: 'file', path: '.', reading, branches: [] }]);
    const { units } = await Assembly.of(repository, new RepositoryScan(repository), [...cluster.layers], [cluster]);
    return [unit, ...units];
  });
}
