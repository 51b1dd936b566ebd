import { strictestFor } from '../deployers/apply';
import { ApplyMethod, Deployer } from '../deployers/deployer';
import { Resource } from '../manifest/resource';
import { annotated } from '../model/annotated';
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
  return checkedDeployerOf(objects, resource).hasWaves;
}

/** A view: the annotated objects for which they do. */
export function annotatedInWaves(objects: ObjectIndex): Resource[] {
  return objects.view(annotated).filter((resource) => isInWaves(objects, resource));
}
