import { FLUX } from '../../deployers/flux';
import { IF_NOT_PRESENT, isMarked } from '../../deployers/flux/marks';
import { about, Finding, warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { ignoresReplicas, replicasOf } from '../../model/replicas';
import { targetOf } from '../../model/resolve';

/** Flux, and Argo CD with self-heal, take each step of the autoscaler for drift, and undo it. */
export function replicasFightAutoscaler(objects: ObjectIndex): Finding[] {
  const scaled = new Set(allReferences(objects, 'scale-target').flatMap((each) => targetOf(objects, each) ?? []));
  return [...scaled].flatMap((resource) => {
    const [written, { fewest, most, autoscaler }] = [resource.body.spec?.replicas, replicasOf(objects, resource)];
    if (!autoscaler || written == null || (fewest === written && most === written)) return [];
    const unit = objects.platform.unitOf(resource);
    if (!unit?.sync?.healsItself || ignoresReplicas(objects, resource)) return [];
    if (isMarked(resource.body, IF_NOT_PRESENT) && unit.deployer === FLUX) return [];
    const healer = unit.deployer.hasWaves ? "Argo CD's self-heal" : 'Flux';
    const cause = `${labelOf(resource)} sets replicas, so ${healer} undoes whatever ${labelOf(autoscaler)} does`;
    const ignored =
      unit.flux?.kind === 'HelmRelease'
        ? "the HelmRelease's driftDetection.ignore"
        : "the Application's ignoreDifferences";
    const fix = `leave replicas out${!unit.deployer.hasWaves && unit.flux?.kind !== 'HelmRelease' ? '' : `, or list /spec/replicas in ${ignored}`}`;
    return about(warningAt(resource, 'replicas-fight-autoscaler', cause, fix), 'replicas');
  });
}
