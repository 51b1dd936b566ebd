// Whether an object's owner is to be told what Argo CD would make of it.
import { APPLY } from '../deployers/apply';
import { ARGO_CD } from '../deployers/argo-cd';
import { hookOf } from '../deployers/argo-cd/hooks';
import { helmHookTypes } from '../deployers/helm';
import { Resource } from '../manifest/resource';
import { ARGO } from './ecosystems/argo-cd';
import { isFlux } from './flux';
import { ObjectIndex } from './object-index';

function showsArgoCd(objects: ObjectIndex): boolean {
  return (
    ['Application', 'ApplicationSet', 'AppProject'].some((kind) => objects.ofKind(ARGO, kind).length > 0) ||
    objects.platform.units.some(({ deployer, firstInstall }) => deployer === ARGO_CD || firstInstall !== undefined)
  );
}

function showsOnlyFlux(objects: ObjectIndex): boolean {
  return objects.platform.units.some(({ flux }) => flux) && !objects.view(showsArgoCd);
}

/** Whether people wrote it in a repository that Flux deploys, even if no Kustomization applies it. They have no waves or constructs. */
export function isOfFluxUser(objects: ObjectIndex, resource: Resource): boolean {
  const { deployer, source, bundleName } = objects.platform.unitOf(resource) ?? {};
  if (source === undefined || bundleName !== undefined) return false;
  return deployer === APPLY ? objects.view(showsOnlyFlux) : isFlux(deployer);
}

/** Our own charts all have waves, so those prove nothing. Any other plain files may be meant for it. */
export function mayGoToArgoCd(objects: ObjectIndex, resource: Resource): boolean {
  const { deployer = APPLY, bundleName } = objects.platform.unitOf(resource) ?? {};
  if (deployer !== APPLY) return deployer === ARGO_CD;
  if (isOfFluxUser(objects, resource)) return false;
  const isItsHook = hookOf(resource.body) !== undefined && helmHookTypes(resource.body).length === 0;
  return bundleName === undefined || isItsHook || objects.view(showsArgoCd);
}
