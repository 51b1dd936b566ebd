// One Flux Kustomization, from its source to the objects that kustomize-controller applies.
import { isOnlyTracked } from '../../../deployers/flux/marks';
import { Document } from '../../../manifest/resource';
import { FluxObject } from '../../../model/flux';
import { ReadInPart } from '../../unit';
import { Checkout } from '../checkout';
import { isPassedOver } from '../file-names';
import { Fingerprint } from '../fingerprint';
import { Repository } from '../repository';
import { KustomizeBuild } from '../sources/kustomize-build';
import { SourceReader } from '../sources/source-reader';
import { FluxBuild } from './build';
import { addDefinition, addFolderAt, addReferred, hiddenValueGaps } from './gaps';
import { HeldObjects } from './held';
import { looksLocal, pathOf } from './path';
import { Substituter, withCommonMetadata } from './post-build';
import { Ancestry, Variables, variablesOf } from './variables';

export interface KustomizationReading {
  readonly reading: SourceReader;
  /** What it lists in its inventory and never applies. */
  readonly tracked?: readonly Document[];
  /** Undefined if it was not built. */
  readonly built?: {
    readonly build: FluxBuild;
    readonly variables: Variables;
    readonly unset: Substituter['unset'];
    /** The variables that its objects may still hold, since their values are not known. */
    readonly unknown: ReadonlySet<string>;
  };
}

export async function readFluxKustomization(
  repository: Repository,
  flux: FluxObject,
  cluster: HeldObjects,
  ancestry: Ancestry,
): Promise<KustomizationReading> {
  const reading = new SourceReader(repository, flux.document.origin);
  const path = pathOf(flux.spec);
  const fail = (error: unknown, source?: Checkout, kustomize?: KustomizeBuild): Promise<void> =>
    reading.fail(error, 'its path', async (inputs: Fingerprint) => {
      addDefinition(inputs, flux, cluster);
      if (kustomize) return kustomize.addTo(inputs, error instanceof ReadInPart ? error : undefined);
      addReferred(inputs, flux, cluster, flux.spec.sourceRef);
      inputs.addObstacle(error);
      // A folder at its path counts whatever the source is, since this may be a fork, or what an artifact is pushed from.
      const isCompared = repository.isScanned(path) && !path.split('/').some(isPassedOver);
      if (source ?? (looksLocal(repository.checkout, path) && !isCompared))
        await addFolderAt(inputs, reading, source ?? repository.checkout, flux);
    });
  let source: Checkout | undefined;
  let build: FluxBuild;
  try {
    source = await cluster.open(flux.spec.sourceRef, flux.document);
    if (repository.excludes(source, path)) {
      reading.exclude(source.shown(path));
      // What it holds may be the very thing that another Kustomization needs.
      reading.complete = false;
      return { reading };
    }
    reading.use(source, []);
    build = await FluxBuild.of(repository, source, flux);
  } catch (error) {
    await fail(error, source);
    return { reading };
  }
  reading.usesOwnFiles = build.reader.usesOwnFiles;
  build.reader.used.forEach((each) => reading.used.add(each));
  const variables = variablesOf(flux, cluster, ancestry);
  const substituter = new Substituter(flux, build, variables);
  const documents = substituter.run().map((each) => withCommonMetadata(each, flux));
  reading.add(documents.filter(({ body }) => !isOnlyTracked(body)));
  reading.problems.push(...substituter.problems);
  if (build.error) await fail(build.errorFor(flux), source, build.kustomize);
  if (repository.reading.compares) reading.skipped.push(...hiddenValueGaps(variables, substituter.hidden));
  const tracked = documents.filter(({ body }) => isOnlyTracked(body));
  const unknown = new Set([...ancestry.inherited, ...substituter.unknown]);
  return { reading, tracked, built: { build, variables, unset: substituter.unset, unknown } };
}
