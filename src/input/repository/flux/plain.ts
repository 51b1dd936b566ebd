// The Flux objects among files that are taken as they lie, such as one file or an output folder.
import { posix, resolve } from 'node:path';
import { FLUX_FOLDER, parseHeader } from '../../../bundle/format';
import { FLUX_ROOT } from '../../../manifest/annotations';
import { annotationOf, Document, nameOf } from '../../../manifest/resource';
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

/** Tells the Kustomizations that apply the bundles of this very unit, as those of a FluxSync do. */
function appliesBundlesOf({ documents, folder }: InputUnit, root: string): (document: Document) => boolean {
  const headers = documents.flatMap(({ comments }) => parseHeader(comments) ?? []);
  const outputs = documents.flatMap(({ body }) =>
    annotationOf(body, FLUX_ROOT) ? posix.join(pathOf(body.spec), '../..') : [],
  );
  const places = folder && headers.length > 0 ? [pathFrom(root, resolve(folder))] : [];
  return ({ body }) => {
    if (!isFluxObject(body) || body.kind !== 'Kustomization') return false;
    const path = pathOf(body.spec);
    // The children of a root may lie in the folders of environments.
    const isWritten = path.endsWith(posix.join(FLUX_FOLDER, nameOf(body)));
    return [...places, ...(isWritten ? outputs : [])].some((place) => isUnder(place, path));
  };
}

/** The unit, and one for each Flux object that deploys more than the unit holds. */
export function followFluxIn(unit: InputUnit, options: RepositoryOptions): Promise<InputUnit[]> {
  const isRead = appliesBundlesOf(unit, options.root);
  const documents = unit.documents.filter((each) => !isRead(each));
  return inRepository(options, false, async (repository) => {
    const reading = new SourceReader(repository, unit.documents[0].origin);
    reading.add(documents);
    const reader = new ClusterReader(repository, new Follower(repository));
    const cluster = await reader.read('.', [{ type: 'file', path: '.', reading, branches: [] }]);
    const { units } = await Assembly.of(repository, new RepositoryScan(repository), [...cluster.layers], [cluster]);
    return [unit, ...units];
  });
}
