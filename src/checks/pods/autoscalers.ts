import { about, Finding, warningAt } from '../../findings/finding';
import { labelOf } from '../../manifest/resource';
import { ObjectIndex } from '../../model/object-index';
import { allReferences } from '../../model/references';
import { ignoresReplicas, replicasOf } from '../../model/replicas';
import { targetOf } from '../../model/resolve';

/** With self-heal, Argo CD takes each step of the autoscaler for drift, and undoes it. */
export function replicasFightAutoscaler(objects: ObjectIndex): Finding[] {
  const scaled = new Set(allReferences(objects, 'scale-target').flatMap((each) => targetOf(objects, each) ?? []));
  return [...scaled].flatMap((resource) => {
    const [written, { fewest, most, autoscaler }] = [resource.body.spec?.replicas, replicasOf(objects, resource)];
    if (!autoscaler || written == null || (fewest === written && most === written)) return [];
    if (!objects.platform.unitOf(resource)?.sync?.healsItself || ignoresReplicas(objects, resource)) return [];
    const cause = `${labelOf(resource)} sets replicas, so Argo CD's self-heal undoes whatever ${labelOf(autoscaler)} does`;
    const fix = "leave replicas out, or list /spec/replicas in the Application's ignoreDifferences";
    return about(warningAt(resource, 'replicas-fight-autoscaler', cause, fix), 'replicas');
  });
}
