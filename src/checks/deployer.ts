import { strictestFor } from '../deployers/apply';
import { ApplyMethod, Deployer } from '../deployers/deployer';
import { FLUX_SYNC } from '../deployers/flux/sync';
import { Resource } from '../manifest/resource';
import { annotated } from '../model/annotated';
import { isOfFluxUser, mayGoToArgoCd } from '../model/argo-cd-use';
import { ObjectIndex } from '../model/object-index';

/** The deployer that an object is checked for. */
export function checkedDeployerOf({ platform }: ObjectIndex, resource: Resource): Deployer {
  return strictestFor(platform.unitOf(resource)?.deployer);
}

export function applyMethodOf(objects: ObjectIndex, resource: Resource): ApplyMethod {
  const { syncOptions } = objects.platform.unitOf(resource) ?? {};
  return checkedDeployerOf(objects, resource).applyMethodOf(resource.body, syncOptions);
}

export function needsKindAtStart(objects: ObjectIndex, resource: Resource): boolean {
  const { syncOptions } = objects.platform.unitOf(resource) ?? {};
  return checkedDeployerOf(objects, resource).needsKindAtStart(resource.body, syncOptions);
}

/** Whether waves, hooks and sync options mean anything to the object's deployer. */
export function isInWaves(objects: ObjectIndex, resource: Resource): boolean {
  return checkedDeployerOf(objects, resource).hasWaves && !isOfFluxUser(objects, resource);
}

/** For a finding of harm, which is told even where nothing shows Argo CD: someone may yet point it at the folder. */
export function syncerOf(objects: ObjectIndex, resource: Resource): string {
  const { deployer } = objects.platform.unitOf(resource) ?? {};
  if (deployer && !deployer.hasWaves) return deployer.name;
  return mayGoToArgoCd(objects, resource) ? 'Argo CD' : 'a GitOps controller that is given these files';
}

/** What reads the annotations for waves and hooks, as the object's owner knows it. */
export function annotationReaderOf(objects: ObjectIndex, resource: Resource): string {
  return mayGoToArgoCd(objects, resource) ? 'Argo CD' : 'cdk8s-waves';
}

/** A view: the annotated objects for which they do, or from which a FluxSync makes its order. */
export function annotatedInWaves(objects: ObjectIndex): Resource[] {
  const isRead = (each: Resource): boolean =>
    isInWaves(objects, each) || checkedDeployerOf(objects, each) === FLUX_SYNC;
  return objects.view(annotated).filter(isRead);
}
