// From what was read of a cluster to what its units have of their own.
import { asWarning, Finding } from '../../../findings/finding';
import { deploymentByFlux } from '../../../model/child-units';
import { fluxKeyOf } from '../../../model/flux';
import { InputUnit, Skipped } from '../../unit';
import { Repository } from '../repository';
import { RepositoryScan } from '../scan';
import { FluxCluster, Layer } from './cluster';
import { labelOf } from './cluster-labels';
import { withoutRings } from './dependencies';
import { ClusterFaults } from './faults';
import { startGap } from './gaps';
import { ClusterSetup } from './setup';
import { VariableFaults } from './variable-faults';
import { missingVariableSources } from './variable-sources';

export type LayerUnit = Pick<InputUnit, 'name' | 'after' | 'tracked' | 'bootstrapNamespaces' | 'problems' | 'skipped'> &
  ReturnType<typeof deploymentByFlux>;

/** A skipped line has only a file, so the reason names the object. */
function skippedOf({ flux, reading }: Layer): Skipped[] {
  return reading.skipped.map((each) => {
    if (each.isExcluded || each.gap?.definition) return each;
    const gap = each.gap && { ...each.gap, definition: flux.document };
    return { ...each, reason: `${flux.kind} ${flux.name}: ${each.reason}`, gap };
  });
}

/** @param unique gives a name that no other unit has */
export async function unitsOfLayers(
  repository: Repository,
  scan: RepositoryScan,
  clusters: readonly FluxCluster[],
  unique: (name: string) => string,
): Promise<Map<Layer, LayerUnit>> {
  const { clusterLabels, compares } = repository.reading;
  // Releases that lie loose beside a cluster are no second cluster.
  const trees = clusters.filter(({ layers }) => layers.some(({ flux }) => flux.kind === 'Kustomization'));
  const labels = clusterLabels.labelsOf([
    ...new Set((trees.length > 0 ? trees : clusters).map(({ folder }) => folder)),
  ]);
  const units = new Map<Layer, LayerUnit>();
  if (clusters.length === 0) return units;
  const setup = await ClusterSetup.of(repository, scan);
  for (const cluster of clusters) {
    const { layers, folder, start } = cluster;
    const label = labels.get(folder) ?? labelOf(folder);
    const names = new Map(
      layers.map((each) => [
        each,
        unique(`${fluxKeyOf(each.flux)}${each.host && ` in ${each.host.replace(/^>/, '')}`}${label}`),
      ]),
    );
    const byKey = new Map(layers.map((each) => [`${each.host} ${fluxKeyOf(each.flux)}`, each]));
    const after = withoutRings(layers, ({ host, flux }) =>
      flux.dependsOn.flatMap((each) => byKey.get(`${host} ${fluxKeyOf(each)}`) ?? []),
    );
    const [faults, missing] = [new ClusterFaults(cluster), missingVariableSources(cluster, setup)];
    const ofVariables = new VariableFaults(cluster);
    for (const layer of layers) {
      const { flux, host, reading, tracked, holder } = layer;
      const deployment = deploymentByFlux(flux, host);
      const problems = [
        ...reading.problems,
        ...ofVariables.of(layer),
        ...faults.of(layer, deployment.sync.destination),
        ...(missing.get(layer) ?? []),
      ];
      // Flux does not build it until a person resumes it.
      const isIdle = ({ id }: Finding): boolean =>
        flux.spec.suspend === true && id !== 'input-limit' && id !== 'missing-program';
      units.set(layer, {
        ...deployment,
        name: names.get(layer)!,
        after: after.get(layer)!.map((each) => names.get(each)!),
        tracked,
        bootstrapNamespaces: setup.namespaces,
        problems: problems.map((each) => (isIdle(each) ? asWarning(each) : each)),
        skipped: [...skippedOf(layer), ...(compares && start && !holder ? [startGap(start)] : [])],
      });
    }
  }
  return units;
}
