import { Resource } from '../manifest/resource';
import { FluxObject } from '../model/flux';
import { ObjectIndex } from '../model/object-index';

/** The Kustomization or HelmRelease of a repository that deploys the object. Its owner has no waves and no constructs. */
export function fluxObjectAbove({ platform }: ObjectIndex, resource: Resource): FluxObject | undefined {
  return platform.unitOf(resource)?.flux;
}
